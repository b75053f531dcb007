import cv2
import numpy as np

from intaglio.checks.deepqd import Sight
from intaglio.evaluation.labels import LabelledCapture
from intaglio.training import overview_examples
from intaglio.training.run import TrainingRun
from intaglio.training.varying import varied


def frames_of(captures, folder, effort):
    return np.stack([*overview_examples.examples(TrainingRun(captures, None, folder, folder, effort=effort))])


def test_the_examples_do_not_depend_on_the_number_of_cores(tmp_path, monkeypatch):
    made = []
    for cores in (1, 2):
        monkeypatch.setattr(cv2, "getNumThreads", lambda cores=cores: cores)
        made.append(frames_of([], tmp_path, 0.004))
    np.testing.assert_equal(*made)
    assert made[0].shape == (3, len(overview_examples.SIGHTS), 224, 224, 3)
    assert np.bincount(overview_examples.SIGHTS).tolist() == [7, 3, 3, 2]


def test_a_real_screen_is_never_shown_as_anything_else(tmp_path):
    """A black capture stays black through every camera, and no simulated frame is."""
    cv2.imwrite(str(tmp_path / "black.png"), np.zeros((300, 400, 3), np.uint8))
    captures = [LabelledCapture(path=tmp_path / "black.png", label="screen", group="one")] * 8
    black = frames_of(captures, tmp_path, 0.01).max(axis=(2, 3, 4)) == 0
    assert {overview_examples.SIGHTS[place] for place in black.nonzero()[1]} == {Sight.SCREEN}


def test_varying_a_patch_blurs_nothing():
    checkered = np.tile(np.array([[60, 120], [120, 60]], np.uint8)[..., None], (20, 4, 4, 3))
    for patch in varied(checkered, np.random.default_rng(0)).cpu().numpy():
        darker, lighter = np.unique(patch[..., 1])
        assert abs(lighter / darker - 2) < 0.05
