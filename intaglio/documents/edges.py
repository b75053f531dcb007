"""Moving a rough quad onto the document's edges."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry
from intaglio.documents.pyramid import Pyramid

_LENGTH = 384
_REACH = 32
# A step of this size in log intensity is a sure edge. Stronger ones count no more, so that a
# faint but unbroken border beats a bold line of text.
_SURE_STEP = 0.02
# Of the long side. A side of the locator's that is farther off follows a shadow or the sheet's edge.
_FARTHEST_CROP = 0.05
_PARALLEL = 0.025
_TRUST = 0.75
_CROP_DOUBT = 0.012
# Outside a document there may be more edges, such as those of the sheet that it lies on.
_INWARD_BIAS = 0.25
_PIECES = 16
# Every line through a band: its rows at the two ends, and the cell that it crosses in each piece.
_ENDS = np.indices((2 * _REACH, 2 * _REACH))
_CROSSED = np.array(
    [
        np.round(_ENDS[0] + (_ENDS[1] - _ENDS[0]) * (piece + 0.5) / _PIECES).astype(int) * _PIECES + piece
        for piece in range(_PIECES)
    ]
)


def recrop(frame: Pyramid, aligned: Quad, located: Quad) -> Quad:
    """The real edges of a document to which a specimen was aligned.

    Specimens are cropped by hand, up to 4% off, so their sides have the right directions but not
    quite the right places. Each side moves toward the locator's, where that runs parallel to it.
    """
    to_image = geometry.homography(geometry.UNIT_SQUARE, aligned)
    shifts = geometry.project(located, np.linalg.inv(to_image)) - geometry.UNIT_SQUARE[:, None]
    nearest = shifts[range(4), np.linalg.norm(shifts, axis=2).argmin(axis=1)]
    # For each corner and axis, the shift of the other corner of the side that this axis moves.
    partner = np.stack([nearest[::-1, 0], nearest[[1, 0, 3, 2], 1]], axis=1)
    shift, lengths = (nearest + partner) / 2, np.array(geometry.side_lengths(aligned))
    agreed = (np.abs(nearest - partner) < _PARALLEL) & (
        np.abs(shift) * lengths < _FARTHEST_CROP * lengths.max()
    )
    moved = geometry.project(geometry.UNIT_SQUARE + _TRUST * shift * agreed, to_image)
    return refine(frame, moved, _CROP_DOUBT, stiffness=3)


def refine(frame: Pyramid, quad: Quad, doubt: float, stiffness: float = 0) -> Quad:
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
        first, last = _best_line(frame.rectify(band, _LENGTH, 2 * _REACH), stiffness)
        to_band = geometry.homography(geometry.corners(_LENGTH, 2 * _REACH), band)
        a, b = geometry.project(np.array([[0, first], [_LENGTH, last]]), to_band)
        lines.append(np.array([*(b - a), *a]))
    refined = geometry.enclosed(lines)
    return refined if geometry.is_plausible(refined) else quad


def _best_line(band: Image, stiffness: float) -> tuple[float, float]:
    """The rows, at the band's two ends, of the straight edge that runs along most of it."""
    level = cv2.log(cv2.GaussianBlur(band, (0, 0), 2, sigmaY=1).astype(np.float32) + 12)
    step = np.tanh(cv2.Sobel(level, cv2.CV_32F, 0, 1, ksize=1) / _SURE_STEP)
    step = step.reshape(2 * _REACH, _PIECES, -1, 3).mean(axis=2)
    evidence: Array = np.abs(step).mean(axis=2)
    strength = evidence.take(_CROSSED).mean(axis=0)
    first, last = _ENDS
    expected = _REACH * (1 + _INWARD_BIAS) - 0.5
    distance = ((first - expected) ** 2 + (last - expected) ** 2) / (2 * _REACH**2)
    distance += stiffness * ((last - first) / (2 * _REACH)) ** 2
    best = np.unravel_index(np.argmax(np.maximum(strength, 0.15) * (1 - 0.7 * distance)), strength.shape)
    return float(best[0] + 0.5), float(best[1] + 0.5)
