"""DeepQD tells copies by patches at the capture's own resolution, and an overview by the whole frame."""

from enum import IntEnum

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks import copies
from intaglio.checks.contract import NetworkCheck, Subject
from intaglio.checks.scale import suspicion
from intaglio.findings import Measurement
from intaglio.reasons import Reason

OVERVIEW_SIZE = 224
# These were chosen on real household photos and on the simulated calibration set. Scans are rare in
# training, dull scenes pass for prints, and below a level of 60 a grid sinks into the noise.
_PRIOR_LOG_ODDS = (0, -0.2, 0.5)
_DIM = 60
# One patch alone then gives about even odds at most: it may be a piece of fine guilloche.
_MOST_FROM_A_PATCH = 3
# The overview learned from drawn copies, and is too sure of itself on real ones. So its log odds of a screen
# only tip the patches', from those of a usual document, and weigh more as they near even odds.
_USUAL_LOOK, _TIPPING = -4.5, 0.2
_SUSPECT_LOOK, _SUSPECT_WEIGHT = -1, 0.3
_PLAINLY_IN_VIEW, _DEVICE_WEIGHT = -0.5, 0.6
# A printed document may lie on no sheet, and a small picture of a sheet shows no halftone: either is enough.
_PRINT_LOOK_FROM, _PRINT_LOOK_WEIGHT = 1, 0.5
# Doubtful and failing log odds of a screen, for a clip, whose hologram looks as real in a replay. Real frames
# of genuine documents reach about this after H.264, and a cropped clip's straightening adds to that.
_REPLAY = (-0.5, 0.5)
_PARTS = ("screen_structure", "print_structure", "screen_look", "print_look", "device_in_view")


class Sight(IntEnum):
    """The overview's classes. A `SCREEN` fills the frame; of a `DEVICE`, more than the picture shows."""

    SCENE, SCREEN, PRINT, DEVICE = range(4)


def overview_of(scene: Image) -> Image:
    """The network notices aliasing, so frames of every shape get the exact filter."""
    return cv2.resize(scene, (OVERVIEW_SIZE, OVERVIEW_SIZE), interpolation=cv2.INTER_AREA)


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
    screen, printed, device = _looks(view_logits[0])
    parts = (*pooled[:2], screen, printed, device)
    details = {name: round(float(part), 2) for name, part in zip(_PARTS, parts, strict=True)}
    pooled[0] += _TIPPING * (screen - _USUAL_LOOK) + _SUSPECT_WEIGHT * max(screen - _SUSPECT_LOOK, 0)
    pooled[0] += _DEVICE_WEIGHT * max(device - _PLAINLY_IN_VIEW, 0)
    pooled[1] = np.logaddexp(pooled[1], _PRINT_LOOK_WEIGHT * (printed - _PRINT_LOOK_FROM))
    found = copies.measurement(subject, pooled)
    signals, stack = dict(found.signals), subject.observation.stack
    if stack and stack.tilts is not None:
        signals[Reason.REPLAY_SUSPECTED] = suspicion(pooled[0], *_REPLAY)
    return found.model_copy(update={"signals": signals, "details": details})


def _looks(logits: Array) -> tuple[float, float, float]:
    """Log odds of any screen and of a print against a scene, and of a device against all else."""
    odds = logits - logits[Sight.SCENE]
    return (
        np.logaddexp(odds[Sight.SCREEN], odds[Sight.DEVICE]),
        odds[Sight.PRINT],
        odds[Sight.DEVICE] - np.logaddexp.reduce(np.delete(odds, Sight.DEVICE)),
    )


def _visibility(subject: Subject) -> Array:
    """Of a black patch the network can only say even odds, and that is no evidence of a screen."""
    levels = [
        cv2.cvtColor(patch[::4], cv2.COLOR_RGB2GRAY).mean()
        for still in subject.observation.stills
        for patch in still.patches
    ]
    return np.clip(np.divide(levels, _DIM), 0.05, 1) ** 2


CHECK = NetworkCheck("deepqd", {"deepqd": patches, "overview": overview}, score)
