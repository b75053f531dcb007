"""DeepQD tells copies by patches at the capture's own resolution, and an overview looks for the screen."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks import copies
from intaglio.checks.contract import NetworkCheck, Subject
from intaglio.documents import geometry
from intaglio.findings import Measurement

OVERVIEW_SIZE = 224
# These were chosen on real household photos and on the simulated calibration set. Scans are rare in
# training; the overview learned from drawn devices, and is too sure of itself in real rooms; and below
# a level of 60 a grid sinks into the noise.
_PRIOR_LOG_ODDS = (0, 0, 0.5)
_OVERVIEW_LOG_ODDS = -1
_DIM = 60
# One patch of 24 then gives even odds at most: it may be a piece of fine guilloche.
_MOST_FROM_A_PATCH = 3


def overview_of(scene: Image) -> Image:
    return geometry.resize(scene, OVERVIEW_SIZE, OVERVIEW_SIZE)


def patches(subject: Subject) -> Array | None:
    inside = np.concatenate([still.patches for still in subject.observation.stills])
    return inside if len(inside) else None


def overviews(subject: Subject) -> Array:
    return np.stack([overview_of(still.scene) for still in subject.observation.stills])


def score(subject: Subject, logits: Array, device_odds: Array) -> Measurement:
    odds = logits - logits[:, :1]
    pooled = odds.mean(axis=0)
    # Moire shows only where the picture is bright and even, so a few clear patches outweigh many blank ones.
    evidence = np.minimum(odds[:, 1], _MOST_FROM_A_PATCH) + np.log(_visibility(subject))
    structure = np.logaddexp.reduce(evidence) - np.log(len(odds))
    device = device_odds.mean() + _OVERVIEW_LOG_ODDS
    pooled[1] = np.logaddexp(structure, device)
    details = {"screen_structure": round(float(structure), 2), "device_in_view": round(float(device), 2)}
    return copies.measurement(subject, pooled, _PRIOR_LOG_ODDS).model_copy(update={"details": details})


def _visibility(subject: Subject) -> Array:
    """Of a black patch the network can only say even odds, and that is no evidence of a screen."""
    levels = [
        cv2.cvtColor(patch[::4], cv2.COLOR_RGB2GRAY).mean()
        for still in subject.observation.stills
        for patch in still.patches
    ]
    return np.clip(np.divide(levels, _DIM), 0.05, 1) ** 2


CHECK = NetworkCheck("deepqd", {"deepqd": patches, "overview": overviews}, score)
