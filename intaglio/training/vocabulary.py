"""Fitting the visual words, and the documents that every type's SVM is trained against."""

import numpy as np

from intaglio.documents import geometry, vocabulary
from intaglio.documents.pyramid import Pyramid
from intaglio.evaluation.splits import fingerprints
from intaglio.inference.bundle import ModelRecord
from intaglio.simulator.camera import compressed
from intaglio.training.material import Artworks, is_artwork, photos
from intaglio.training.run import TrainingRun

WORDS = 256
DOCUMENTS = 120


def train(run: TrainingRun) -> None:
    rng = np.random.default_rng(run.seed)
    count = max(8, round(DOCUMENTS * run.effort))
    artworks = Artworks(run, count // 2, 800)
    described = []
    for done in range(count):
        artwork = compressed(artworks.pick(rng), int(rng.integers(40, 95)))
        keypoints = vocabulary.describe(Pyramid(artwork), geometry.frame_quad(artwork), rng.uniform(0, 1.2))
        described.append(keypoints.flipped(*vocabulary.FLIPS[rng.choice(4, p=[0.55, 0.15, 0.15, 0.15])]))
        run.progress("describing documents", done + 1, count)
    # Real captures shape the words, but are no negatives: their types are the ones that get enrolled.
    real = [
        vocabulary.describe(Pyramid(pixels), np.array(capture.quad))
        for capture, pixels in photos(run, "reading captures")
        if capture.quad is not None
    ]
    descriptors = np.concatenate([keypoints.unit_descriptors for keypoints in described + real])
    words = vocabulary.fit_vocabulary(descriptors, WORDS, run.seed)
    others = np.array([vocabulary.bag(keypoints, words) for keypoints in described], np.float16)
    run.out.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(run.out / "vocabulary.npz", words=words, others=others)
    used = [capture for capture in run.captures if is_artwork(capture) or capture.quad is not None]
    training = {"simulated": count, "groups": fingerprints(capture.group for capture in used)}
    ModelRecord(training=training).write(run.out, "vocabulary")
