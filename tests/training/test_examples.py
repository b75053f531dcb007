import cv2
import numpy as np

from intaglio.training import overview_examples
from intaglio.training.run import TrainingRun
from intaglio.training.varying import varied


def test_the_examples_do_not_depend_on_the_number_of_cores(tmp_path, monkeypatch):
    made = []
    for cores in (1, 2):
        monkeypatch.setattr(cv2, "getNumThreads", lambda cores=cores: cores)
        made.append(overview_examples.examples(TrainingRun([], None, tmp_path, tmp_path, effort=0.003)))
    np.testing.assert_equal(*made)
    assert np.bincount(made[0][1]).tolist() == [16, 12, 8]


def test_varying_a_patch_blurs_nothing():
    checkered = np.tile(np.array([[60, 120], [120, 60]], np.uint8)[..., None], (20, 4, 4, 3))
    for patch in varied(checkered, np.random.default_rng(0)).cpu().numpy():
        darker, lighter = np.unique(patch[..., 1])
        assert abs(lighter / darker - 2) < 0.05
