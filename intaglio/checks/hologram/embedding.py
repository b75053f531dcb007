"""The score of Pouliquen et al. (ICDAR 2024): how much a learned embedding changes over a clip."""

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Gray
from intaglio.checks.hologram.shape import region

# The paper's region is 357 of 1,123 pixels wide, and holds half the face and the hologram on it.
REGION_WIDTH = 0.32
# Where ICAO 9303 puts the portrait.
USUAL_PORTRAIT: Box = (0.04, 0.22, 0.32, 0.75)


def portrait_regions(frames: Array, mask: Gray | None, portrait: Box | None, side: int) -> Array:
    """(n, side, side, 3): around the hologram over the portrait, or wherever most of it is."""
    height, width = frames.shape[1:3]
    span = min(round(REGION_WIDTH * width), height)
    weight = region((height, width), portrait or USUAL_PORTRAIT, 0.04).astype(np.float32)
    if mask is not None:
        weight = (weight + 0.05) * cv2.resize(mask, (width, height))
    density = cv2.blur(cv2.blur(weight, (span // 2,) * 2), (span // 2,) * 2)
    left, top = np.clip(np.subtract(cv2.minMaxLoc(density)[3], span // 2), 0, (width - span, height - span))
    return np.stack(
        [cv2.resize(frame[top : top + span, left : left + span], (side, side)) for frame in frames]
    )


def cumulative_distances(embeddings: Array) -> Array:
    """The mean pairwise cosine distance among the first 1, 2, ... n frames. The last is the clip's."""
    unit = embeddings / (np.linalg.norm(embeddings, axis=1, keepdims=True) + 1e-9)
    counts = np.arange(len(unit))
    return np.tril(1 - unit @ unit.T, -1).sum(axis=1).cumsum() / np.maximum(counts.cumsum(), 1)
