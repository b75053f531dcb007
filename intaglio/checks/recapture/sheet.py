"""A copy that is still on its sheet: blank paper all round it, and an edge that runs exactly along its own.

A real document may lie on white paper too, but a hand seldom lays it as straight as a printer does.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from intaglio.arrays import Array
from intaglio.documents import geometry
from intaglio.observation import Still

# Lengths are in rows, of which the document's long side has 200. An A4 sheet ends within `_OUTSIDE`.
_LONG_SIDE, _INSIDE, _OUTSIDE = 200, 30, 320
_PIECES, _COLUMNS = 16, 8
# Specimens are cropped up to 4% off, so a nearer edge may be the document's own.
_LEAST_MARGIN = 8
# That much blank paper on one side is no white border of a card.
_LEAST_BLANK = 30
# How far past an edge the desk has to stay darker.
_BEYOND = 17
# In log levels. Ink only darkens, so in no color is the paper darker than the print, but for uneven light.
_LEAST_LIGHTNESS = -0.1
_EDGE_STEP = 0.12
_LEAST_IN_LINE = 10


def misalignment(still: Still) -> float | None:
    """Degrees between the document and the edge of the blank sheet around it. None if no such edge shows."""
    margins = []
    for strip, length in _strips(still):
        if _lightness(strip) < _LEAST_LIGHTNESS:
            return None
        margins.append((strip, length))
    sides = [(*_paper_ends(strip), length) for strip, length in margins]
    if max(np.median(ends) for ends, _, _ in sides) < _LEAST_BLANK:
        return None
    turns = [_turn(ends[found], np.flatnonzero(found) * length / _PIECES) for ends, found, length in sides]
    return min((turn for turn in turns if turn is not None), default=None)


def _strips(still: Still) -> Iterator[tuple[Array, float]]:
    """For each side: log levels across it, as (3, rows outward, pieces) and NaN off the frame; its length."""
    corners = geometry.frame_quad(still.document) * (_LONG_SIDE / max(still.document.shape))
    to_scene = geometry.homography(corners, still.scene_quad - 0.5)
    opaque = cv2.cvtColor(still.scene, cv2.COLOR_RGB2RGBA)
    width, flags = _PIECES * _COLUMNS, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for start, along in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True):
        length = float(np.linalg.norm(along))
        outward = along[::-1] * (1, -1) / length
        to_plane = np.vstack(
            [np.column_stack([along / width, outward, start - _INSIDE * outward]), (0, 0, 1)]
        )
        strip = cv2.warpPerspective(opaque, to_scene @ to_plane, (width, _INSIDE + _OUTSIDE), flags=flags)
        strip = cv2.resize(strip.astype(np.float32), (_PIECES, len(strip)), interpolation=cv2.INTER_AREA)
        planes = np.stack(cv2.split(strip))
        yield np.where(planes[3] > 254, np.log(planes[:3] + 10), np.nan), length


def _lightness(strip: Array) -> float:
    """Of the margin over the document beside it, in the color where it is least. Low off the frame."""
    ink, margin = np.median(strip[:, : _INSIDE - 4], axis=1), strip[:, _INSIDE + 2 : _INSIDE + 12]
    return float(np.median(np.nan_to_num(margin - ink[:, None], nan=-1).min(axis=0).max(axis=0)))


def _paper_ends(strip: Array) -> tuple[Array, Array]:
    """For each piece: how far the paper reaches, and whether it ends at an edge and not with the frame."""
    outside, pieces = strip[:, _INSIDE:], np.arange(_PIECES)
    smooth = np.mean([outside[:, row : row + _OUTSIDE - 4] for row in range(5)], axis=0)
    falls = (smooth[:, :-6] - smooth[:, 6:]).max(axis=0) > _EDGE_STEP
    found, last_white = falls.any(axis=0), falls.argmax(axis=0)
    # The center of the steepest fall among the next rows.
    rows = (last_white + np.arange(3, 12)[:, None]).clip(max=_OUTSIDE - 2)
    steps = np.nan_to_num(outside[:, rows, pieces] - outside[:, rows + 1, pieces]).max(axis=0)
    ends = np.average(rows + 0.5, axis=0, weights=steps.clip(1e-6) ** 2)
    # The same white beyond it makes it a ruled line, or the rim of a passport's other page on a white table.
    beyond = smooth[:, (last_white + _BEYOND).clip(max=smooth.shape[1] - 1), pieces]
    returns = (smooth[:, last_white, pieces] - beyond).max(axis=0) < _EDGE_STEP
    return np.where(found, ends, np.isfinite(outside[0]).sum(axis=0)), found & ~returns


def _turn(ends: Array, places: Array) -> float | None:
    """In degrees, of the straight line through most of the ends. Pens and fingers may hide the others."""
    if len(ends) < _LEAST_IN_LINE:
        return None
    first, second = np.triu_indices(len(ends), 1)
    offsets = ends - places * np.median((ends[first] - ends[second]) / (places[first] - places[second]))
    in_line = np.abs(offsets - np.median(offsets)) < 1
    if in_line.sum() < _LEAST_IN_LINE or np.median(ends) < _LEAST_MARGIN:
        return None
    return abs(float(np.degrees(np.arctan(np.polyfit(places[in_line], ends[in_line], 1)[0]))))
