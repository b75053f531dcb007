"""Fine detail that comes and goes on a registered document, after light and glare are explained away.

Shading, exposure, a lamp's color and the veil of glare all scale and offset the print, slowly
across the page. So each frame is fitted locally as gain * resting picture + offset, and what the
fit leaves is held against the noise that misregistration and the codec make at that place.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.documents.geometry import halve

# Sizes are in pixels of the halved stack: video keeps color at half resolution anyway.
DETAIL, FIT = (15, 15), (21, 21)
# Fingers and the background show this far into a page.
MARGIN = 6
# Levels darker than usual at which a finger, or the edge of the frame, is in the way.
COVERED = 60
# Where glare is sampled.
CELLS = np.s_[8::16, 8::16]
# Brightness, then red against green, then yellow against blue.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0.707, -0.707, 0], [0.408, 0.408, -0.816]], np.float32)
# A glint starts at this many times the expected noise, and counts in full at that many.
ONSET, FULL = 3.0, 8.0


@dataclass(frozen=True)
class Glints:
    resting: Image
    """(height, width, 3): the document with nothing lit."""
    strength: Array
    """(n, height, width), 0 to 1: how surely each pixel is lit in each frame."""
    change: Array
    """(n, height, width, 3): what the fit left, in OPPONENTS."""
    sheen: Array
    """(n, rows, columns): how much brighter each part of the page is than the frame's exposure explains."""

    @cached_property
    def heat(self) -> Array:
        """(height, width), 0 to 1: where something lit up."""
        return self.strength.max(axis=0)


def find_glints(frames: Array) -> Glints:
    small = [halve(frame) for frame in frames]
    resting = _resting(small)
    detail = resting - cv2.blur(resting, DETAIL)
    power = cv2.blur(detail * detail, FIT) + 12
    edges = cv2.transform(resting, OPPONENTS)
    edges = cv2.morphologyEx(edges, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    luma_edges, color_edges = edges[..., 0].copy(), cv2.blur(np.hypot(edges[..., 1], edges[..., 2]), (5, 5))
    luma_floor = 1.5 + 0.12 * luma_edges
    color_floor = 0.6 + 0.14 * color_edges + 0.02 * luma_edges
    level = cv2.blur(resting, DETAIL).mean(axis=2) + 8

    strength, change, sheen = [], [], []
    for frame in small:
        pixels = frame.astype(np.float32)
        smooth = cv2.blur(pixels, DETAIL)
        own = pixels - smooth
        gain = (cv2.blur(own * detail, FIT) + 10) / power
        left = own - gain * detail
        # A bright glint raised the local mean, which would leave a dark ring around it.
        left += cv2.blur(left - np.clip(left, -8, 8), DETAIL)
        left = cv2.transform(left, OPPONENTS)
        luma, first, second = cv2.split(left)
        color = cv2.magnitude(first, second)

        brightness = cv2.transform(smooth, OPPONENTS[:1]) + 8
        shine = brightness / np.median((brightness / level)[::8, ::8]) - level
        glare = cv2.dilate(np.abs(shine), np.ones((5, 5), np.uint8))
        luma_noise = luma_floor + 0.12 * glare + 0.8 * cv2.blur(np.abs(luma), (31, 31))
        color_noise = color_floor + 0.025 * glare + 1.0 * float(np.median(color[::4, ::4]))
        surprise = cv2.magnitude(np.maximum(luma, 0) / luma_noise, color / color_noise)
        open_to_view = cv2.erode(shine, np.ones((11, 11), np.uint8)) > -COVERED
        strength.append(np.clip((surprise - ONSET) / (FULL - ONSET), 0, 1) * open_to_view)
        change.append(left)
        sheen.append(shine[CELLS])
    lit = np.stack(strength)
    lit[:, :MARGIN] = lit[:, -MARGIN:] = lit[:, :, :MARGIN] = lit[:, :, -MARGIN:] = 0
    return Glints(cv2.convertScaleAbs(resting), lit, np.stack(change), np.stack(sheen))


def _resting(frames: list[Image]) -> Array:
    """The median over time, of detail and of shading apart, so that changing light does not mix them."""
    chosen = frames[:: 1 + len(frames) // 24]
    shading = [cv2.blur(frame, DETAIL) for frame in chosen]
    detail = [
        cv2.addWeighted(frame, 1, smooth, -1, 128) for frame, smooth in zip(chosen, shading, strict=True)
    ]
    return _median(shading).astype(np.float32) + _median(detail) - 128


def _median(pictures: list[Image]) -> Image:
    """By exchanging neighbors, which on whole pictures is many times faster than sorting each pixel."""
    pictures = list(pictures)
    for sweep in range(len(pictures)):
        for at in range(sweep % 2, len(pictures) - 1, 2):
            first, second = pictures[at : at + 2]
            pictures[at : at + 2] = cv2.min(first, second), cv2.max(first, second)
    return pictures[len(pictures) // 2]
