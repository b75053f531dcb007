import numpy as np
import pytest

from intaglio.evaluation import splits
from intaglio.evaluation.labels import LabelledCapture
from intaglio.inference.bundle import Bundle
from intaglio.releases import Shelf
from intaglio.simulator.clips import film, write_clip
from intaglio.simulator.designs import Design, Holder
from intaglio.training.hologram import Example, augmented, best_threshold, f_score, train, triplet
from intaglio.training.run import TrainingRun


def clip(number, genuine, holder):
    """Each frame's pixels say which clip and which moment it is."""
    regions = np.zeros((6, 16, 16, 3), np.uint8)
    regions[..., 0], regions[..., 1] = number, np.arange(6)[:, None, None]
    return Example(regions, genuine, holder)


def test_triplets_follow_the_papers_rules():
    clips = [clip(0, True, "a"), clip(1, False, "a"), clip(2, True, "b"), clip(3, False, "alone")]
    rng, anchors = np.random.default_rng(0), set()
    for _ in range(100):
        (number, moment), positive, negative = (tuple(image[0, 0, :2]) for image in triplet(clips, rng))
        anchors.add(number)
        if clips[number].genuine:
            assert (positive, negative) == ((number, moment), (number, moment + 1))
        else:
            assert (positive[0], negative[0]) == (1, 0)
    assert anchors == {0, 1, 2}


def test_a_triplet_is_turned_as_one_and_jittered_apart():
    image = np.zeros((64, 64, 3), np.uint8)
    image[:28, :28] = 150
    corners = set()
    for seed in range(30):
        images = augmented([image] * 3, np.random.default_rng(seed))
        brightest = set(images.reshape(3, 2, 32, 2, 32, 3).mean(axis=(2, 4, 5)).reshape(3, 4).argmax(axis=1))
        assert len(brightest) == 1
        corners |= brightest
        assert not (images == images[0]).all()
    assert len(corners) > 2


def test_the_threshold_has_the_best_f_score():
    scores, genuine = np.array([1.0, 2, 3, 4, 5, 6]), np.array([False, False, True, False, True, True])
    assert best_threshold(scores, genuine) == 4.5
    assert f_score(scores < 4.5, genuine) == pytest.approx(6 / 7)


def test_training_on_own_and_simulated_clips_writes_a_model_that_serves(tmp_path):
    group = next(name for name in map(str, range(20)) if splits.split_of(name) == "train")
    held_out = next(name for name in map(str, range(20)) if splits.split_of(name) != "train")
    rng = np.random.default_rng(0)
    frames = film(
        Design(1), Holder.from_seed(1), "hologram_none", rng, cropped=True, size=(512, 0), seconds=2
    )
    write_clip(tmp_path / "clip.mp4", frames, 5)
    captures = [
        LabelledCapture(path=tmp_path / "clip.mp4", label="hologram_none", group=name, cropped=True)
        for name in (group, held_out)
    ]
    release = Shelf(tmp_path).default()
    train(
        TrainingRun(captures, release, tmp_path / "out", tmp_path / "work", release.bundle, effort=0.002),
        side=64,
    )

    bundle = Bundle(tmp_path / "out")
    record = bundle.record("hologram")
    assert record.training["groups"] == splits.fingerprints([group])
    assert record.training["clips"]["own"] == 2
    assert record.training["threshold"] > 0
    pictures = rng.integers(256, size=(3, *record.input_shape), dtype=np.uint8)
    assert not np.allclose(bundle.network("hologram")(pictures)[0], bundle.network("hologram")(pictures)[1])
