from importlib.resources import files

import numpy as np

from intaglio.checks.mrz.alphabet import CLASSES, PITCH, STRIP_CELLS
from intaglio.inference.bundle import Bundle
from intaglio.training import mrz, mrz_strips
from intaglio.training.run import TrainingRun


def accuracy(bundle):
    rng = np.random.default_rng(99)
    strips, classes, _ = map(np.stack, zip(*(mrz_strips.example(rng) for _ in range(60)), strict=True))
    wide = np.pad(strips, ((0, 0), (0, 0), (0, STRIP_CELLS * PITCH - strips.shape[2])), "edge")
    named = bundle.network("mrz")(wide[..., None])[:, : classes.shape[1], :CLASSES].argmax(axis=2)
    return (named == classes)[classes != mrz_strips.IGNORED].mean()


def test_a_short_run_from_the_shipped_weights_leaves_a_working_recognizer(tmp_path):
    shipped = Bundle(files("intaglio") / "default" / "bundle")

    mrz.train(TrainingRun([], None, tmp_path, tmp_path / "work", start=shipped, effort=0.001))

    assert accuracy(shipped) > 0.88
    assert accuracy(Bundle(tmp_path)) > accuracy(shipped) - 0.01
