"""DeepQD tells copies by patches at the capture's own resolution, and an overview by the whole frame."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks import copies
from intaglio.checks.contract import NetworkCheck, Subject
from intaglio.documents import geometry
from intaglio.findings import Measurement

OVERVIEW_SIZE = 224
# These were chosen on real household photos and on the simulated calibration set. Scans are rare in
# training, dull scenes pass for prints, and below a level of 60 a grid sinks into the noise.
_PRIOR_LOG_ODDS = (0, -1, 0.5)
_DIM = 60
# One patch alone then gives about even odds at most: it may be a piece of fine guilloche.
_MOST_FROM_A_PATCH = 3
# The overview learned from drawn devices, and is too sure of itself in real rooms. Its log odds count in
# full only from `_PLAINLY_IN_VIEW`. Short of that, their excess over a real document's tips the patches'.
_PLAINLY_IN_VIEW = (3.5, 4)
_USUAL_VIEW, _TIPPING = -4, 0.15
_PARTS = ("screen_structure", "print_structure", "device_in_view", "sheet_in_view")


def overview_of(scene: Image) -> Image:
    return geometry.resize(scene, OVERVIEW_SIZE, OVERVIEW_SIZE)


def patches(subject: Subject) -> Array | None:
    inside = np.concatenate([still.patches for still in subject.observation.stills])
    return inside if len(inside) else None


def overviews(subject: Subject) -> Array:
    """Each also turned over. Where the network only guesses, the two answers differ and partly cancel."""
    views = np.stack([overview_of(still.scene) for still in subject.observation.stills])
    return np.concatenate([views, views[:, ::-1, ::-1].swapaxes(1, 2)])


def score(subject: Subject, logits: Array, view_logits: Array) -> Measurement:
    odds = logits[:, 1:] - logits[:, :1]
    pooled = odds.mean(axis=0)
    # Moire shows only where the picture is bright and even, so a few clear patches outweigh many blank ones.
    evidence = np.minimum(odds[:, 0], _MOST_FROM_A_PATCH) + np.log(_visibility(subject))
    pooled[0] = np.logaddexp.reduce(evidence) - np.log(len(odds))
    pooled += _PRIOR_LOG_ODDS
    view = (view_logits[:, 1:] - view_logits[:, :1]).mean(axis=0)
    parts = [*pooled[:2], *(view - _PLAINLY_IN_VIEW)]
    details = {name: round(float(part), 2) for name, part in zip(_PARTS, parts, strict=True)}
    pooled[:2] = np.logaddexp(pooled[:2] + _TIPPING * np.maximum(view - _USUAL_VIEW, 0), parts[2:])
    return copies.measurement(subject, pooled).model_copy(update={"details": details})


def _visibility(subject: Subject) -> Array:
    """Of a black patch the network can only say even odds, and that is no evidence of a screen."""
    levels = [
        cv2.cvtColor(patch[::4], cv2.COLOR_RGB2GRAY).mean()
        for still in subject.observation.stills
        for patch in still.patches
    ]
    return np.clip(np.divide(levels, _DIM), 0.05, 1) ** 2


CHECK = NetworkCheck("deepqd", {"deepqd": patches, "overview": overviews}, score)
