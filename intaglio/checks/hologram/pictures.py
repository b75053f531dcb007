"""What a reviewer sees of the hologram."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks.hologram.glints import Glints
from intaglio.checks.hologram.shape import Shape

EXPECTED, SEEN, STRAY = (70, 130, 255), (60, 255, 90), (255, 150, 30)
BEST_FRAMES = 3


def pictures(frames: Array, glints: Glints, shape: Shape | None) -> dict[str, Image]:
    """A heat map (blue expected, green seen there, orange seen elsewhere) and the best lit frames."""
    near = shape.near if shape else np.zeros(glints.heat.shape, bool)
    canvas = np.repeat(glints.resting.mean(axis=2, keepdims=True) * 0.35, 3, axis=2)
    layers = [(shape.expected, EXPECTED)] if shape else []
    for cover, color in (*layers, (glints.heat * near, SEEN), (glints.heat * ~near, STRAY)):
        canvas += (color - canvas) * cover[..., None]
    shown = glints.strength[:, near if shape else ~near].sum(axis=1)
    best = np.argsort(-shown, kind="stable")[:BEST_FRAMES]
    return {
        "hologram_heat_map": cv2.resize(canvas.astype(np.uint8), frames.shape[2:0:-1]),
        **{f"hologram_frame_{rank}": frames[frame] for rank, frame in enumerate(best, 1)},
    }
