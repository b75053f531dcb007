"""DeepQD tells copies by patches at the capture's own resolution, and an overview by the whole frame."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks import copies
from intaglio.checks.contract import NetworkCheck, Subject
from intaglio.checks.scale import suspicion
from intaglio.documents import geometry
from intaglio.findings import Measurement
from intaglio.reasons import Reason

OVERVIEW_SIZE = 224
# These were chosen on real household photos and on the simulated calibration set. Scans are rare in
# training, dull scenes pass for prints, and below a level of 60 a grid sinks into the noise.
_PRIOR_LOG_ODDS = (0, -0.2, 0.5)
_DIM = 60
# One patch alone then gives about even odds at most: it may be a piece of fine guilloche.
_MOST_FROM_A_PATCH = 3
# The overview learned from drawn devices, and is too sure of itself in real rooms. Its log odds of a screen
# only tip the patches', from those of a usual document, until the device is plainly in view.
_USUAL_VIEW, _TIPPING, _PLAINLY_IN_VIEW = -5.5, 0.2, 1
# A printed document lies on no sheet, so the lack of one does not speak against a print.
_SHEET_FROM, _SHEET_WEIGHT = -1.2, 0.7
# Doubtful and failing log odds of a screen, for a clip, whose hologram looks as real in a replay. Real frames
# of genuine documents reach about this after H.264, and a cropped clip's straightening adds to that.
_REPLAY = (-0.5, 0.5)
_PARTS = ("screen_structure", "print_structure", "device_in_view", "sheet_in_view")


def overview_of(scene: Image) -> Image:
    return geometry.resize(scene, OVERVIEW_SIZE, OVERVIEW_SIZE)


def patches(subject: Subject) -> Array | None:
    inside = np.concatenate([still.patches for still in subject.observation.stills])
    return inside if len(inside) else None


def overview(subject: Subject) -> Array:
    """Of the best still alone: a device stays in view all through a clip."""
    return overview_of(subject.observation.stills[0].scene)[None]


def score(subject: Subject, logits: Array, view_logits: Array) -> Measurement:
    odds = logits[:, 1:] - logits[:, :1]
    pooled = odds.mean(axis=0)
    # Moire shows only where the picture is bright and even, so a few clear patches outweigh many blank ones.
    evidence = np.minimum(odds[:, 0], _MOST_FROM_A_PATCH) + np.log(_visibility(subject))
    pooled[0] = np.logaddexp.reduce(evidence) - np.log(len(odds))
    pooled += _PRIOR_LOG_ODDS
    device, sheet = view_logits[0, 1:] - view_logits[0, 0]
    details = {
        name: round(float(part), 2) for name, part in zip(_PARTS, (*pooled[:2], device, sheet), strict=True)
    }
    pooled[0] += _TIPPING * (device - _USUAL_VIEW) + (1 - _TIPPING) * max(device - _PLAINLY_IN_VIEW, 0)
    pooled[1] += _SHEET_WEIGHT * max(sheet - _SHEET_FROM, 0)
    found = copies.measurement(subject, pooled)
    signals, stack = dict(found.signals), subject.observation.stack
    if stack and stack.tilts is not None:
        signals[Reason.REPLAY_SUSPECTED] = suspicion(pooled[0], *_REPLAY)
    return found.model_copy(update={"signals": signals, "details": details})


def _visibility(subject: Subject) -> Array:
    """Of a black patch the network can only say even odds, and that is no evidence of a screen."""
    levels = [
        cv2.cvtColor(patch[::4], cv2.COLOR_RGB2GRAY).mean()
        for still in subject.observation.stills
        for patch in still.patches
    ]
    return np.clip(np.divide(levels, _DIM), 0.05, 1) ** 2


CHECK = NetworkCheck("deepqd", {"deepqd": patches, "overview": overview}, score)
