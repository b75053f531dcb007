"""Moving a rough quad onto the document's edges."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry

_LENGTH = 384
_REACH = 32
# A step of this size in log intensity is a sure edge. Stronger ones count no more, so that a
# faint but unbroken border beats a bold line of text.
_SURE_STEP = 0.02
_FARTHEST_CROP = 0.08
_PARALLEL = 0.025
_TRUST = 0.75
_CROP_DOUBT = 0.012
# Outside a document there may be more edges, such as those of the sheet that it lies on.
_INWARD_BIAS = 0.25


def recrop(image: Image, aligned: Quad, located: Quad) -> Quad:
    """The real edges of a document to which a specimen was aligned.

    Specimens are cropped by hand, up to 4% off, so their sides have the right directions but not
    quite the right places. Each side moves toward the locator's, where that runs parallel to it.
    """
    to_image = geometry.homography(geometry.UNIT_SQUARE, aligned)
    shifts = geometry.project(located, np.linalg.inv(to_image)) - geometry.UNIT_SQUARE[:, None]
    nearest = shifts[range(4), np.linalg.norm(shifts, axis=2).argmin(axis=1)]
    # For each corner and axis, the shift of the other corner of the side that this axis moves.
    partner = np.stack([nearest[::-1, 0], nearest[[1, 0, 3, 2], 1]], axis=1)
    agreed = _TRUST * (nearest + partner) / 2 * (np.abs(nearest - partner) < _PARALLEL)
    moved = geometry.project(geometry.UNIT_SQUARE + agreed * (np.abs(agreed) < _FARTHEST_CROP), to_image)
    return refine(image, moved, _CROP_DOUBT, stiffness=3)


def refine(image: Image, quad: Quad, doubt: float, stiffness: float = 0) -> Quad:
    """`doubt` is how far each side may be off, as a standard deviation in fractions of the width.

    `stiffness` keeps the sides from turning.
    """
    to_image = geometry.homography(geometry.UNIT_SQUARE, quad)
    lengths = geometry.side_lengths(quad)
    lines = []
    for side in range(4):
        start, end = geometry.UNIT_SQUARE[side], geometry.UNIT_SQUARE[(side + 1) % 4]
        along = end - start
        inward = np.array([-along[1], along[0]]) * 3 * doubt * max(lengths) / lengths[1 - side % 2]
        start, end = start + 0.06 * along, end - 0.06 * along
        band = geometry.project(
            np.array([start - inward, end - inward, end + inward, start + inward]), to_image
        )
        first, last = _best_line(geometry.rectify(image, band, _LENGTH, 2 * _REACH), stiffness)
        to_band = geometry.homography(geometry.corners(_LENGTH, 2 * _REACH), band)
        a, b = geometry.project(np.array([[0, first], [_LENGTH, last]]), to_band)
        lines.append(np.array([*(b - a), *a]))
    refined = geometry.enclosed(lines)
    return refined if geometry.is_plausible(refined) else quad


def _best_line(band: Image, stiffness: float) -> tuple[float, float]:
    """The rows, at the band's two ends, of the straight edge that runs along most of it."""
    level = cv2.log(cv2.GaussianBlur(band, (0, 0), 2, sigmaY=1).astype(np.float32) + 12)
    step = np.tanh(cv2.Sobel(level, cv2.CV_32F, 0, 1, ksize=1) / _SURE_STEP)
    pieces = 16
    step = step.reshape(2 * _REACH, pieces, -1, 3).mean(axis=2)
    evidence: Array = np.abs(step).mean(axis=2)
    first, last = np.meshgrid(*[np.arange(2 * _REACH)] * 2, indexing="ij")
    rows = np.round(first[..., None] + (last - first)[..., None] * (np.arange(pieces) + 0.5) / pieces).astype(
        int
    )
    strength = evidence[rows, np.arange(pieces)].mean(axis=2)
    expected = _REACH * (1 + _INWARD_BIAS) - 0.5
    distance = ((first - expected) ** 2 + (last - expected) ** 2) / (2 * _REACH**2)
    distance += stiffness * ((last - first) / (2 * _REACH)) ** 2
    best = np.unravel_index(np.argmax(np.maximum(strength, 0.15) * (1 - 0.7 * distance)), strength.shape)
    return float(best[0] + 0.5), float(best[1] + 0.5)
