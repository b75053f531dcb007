"""Everything that is measured on a clip, before any of it is weighed."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Box, Gray
from intaglio.checks.hologram.glints import OPPONENTS, Glints
from intaglio.checks.hologram.motion import Motion, light_travel, measure_motion
from intaglio.checks.hologram.shape import Coverage, Shape, cover, fit_mask
from intaglio.documents.tracking.pose import tilt_range
from intaglio.observation import Stack


@dataclass(frozen=True)
class Evidence:
    shape: Shape
    coverage: Coverage | None
    """None when the hologram does not run over a portrait."""
    motion: Motion
    printed: float
    """`Shape.match` of the colors that never change."""
    light_travel: float
    tilt_degrees: float | None
    frames: int


def gather(stack: Stack, glints: Glints, mask: Gray, portrait: Box | None) -> Evidence:
    shape = fit_mask(glints.heat, mask)
    colors = cv2.transform(glints.resting.astype(np.float32), OPPONENTS[1:])
    ink = np.linalg.norm(colors - cv2.blur(colors, (15, 15)), axis=2)
    return Evidence(
        shape,
        cover(glints.heat, shape, portrait) if portrait else None,
        measure_motion(glints, shape.near, stack.tilts),
        printed=fit_mask(np.minimum(ink / 20, 1), mask).match,
        light_travel=light_travel(glints),
        tilt_degrees=None if stack.tilts is None else tilt_range(stack.tilts),
        frames=len(stack.frames),
    )
