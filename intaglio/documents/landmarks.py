"""Confirming a type by geometry: small pieces of its specimen must reappear where they belong."""

import cv2
import numpy as np

from intaglio.arrays import Array, Gray, Quad
from intaglio.documents import geometry
from intaglio.documents.pyramid import Pyramid

VIEW_SIZE = (480, 320)
PIECE = (32, 16)
_MOST_LANDMARKS = 220
_INLIER_PIXELS = 2.0
# Of a matched pair against a held corner.
_PAIR_WEIGHT = 6
# Correlation from which a piece counts as found. Unrelated lines of text reach about 0.5.
_SIMILAR = 0.5
_IN_PLACE = 0.65
# On real frames the right type has a support of 0.4 or more, and a wrong one 0.15 at most.
CONFIRMED = 0.27


def detail(frame: Pyramid, quad: Quad, border: int = 0) -> Array:
    """The document's print as float32 contrast, free of shading, with `border` pixels around it."""
    size = np.add(VIEW_SIZE, 2 * border)
    to_image = geometry.homography(geometry.corners(*VIEW_SIZE), quad)
    window = geometry.project(geometry.corners(*size) - border, to_image)
    level = cv2.log(frame.gray(window, *size.tolist()).astype(np.float32) + 12)
    return cv2.GaussianBlur(level, (0, 0), 0.8) - cv2.GaussianBlur(level, (0, 0), 3)


def choose(view: Array, usable: Gray) -> Array:
    """(n, 2) top-left corners of the pieces that pin down both x and y, away from what is not `usable`."""
    across, down = (cv2.Sobel(view, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    xx, yy, xy = (cv2.blur(product, PIECE, anchor=(0, 0)) for product in (across**2, down**2, across * down))
    strength = xx + yy - np.hypot(xx - yy, 2 * xy)
    strength *= cv2.erode(usable, np.ones(PIECE[::-1], np.uint8), anchor=(0, 0), borderValue=0) > 0
    # Far above what sensor noise and JPEG leave on blank paper.
    floor = 4e-4
    places: list[tuple[int, int]] = []
    while len(places) < _MOST_LANDMARKS:
        _, best, _, (x, y) = cv2.minMaxLoc(strength)
        if best < floor:
            break
        places.append((x, y))
        reach_x, reach_y = PIECE[0] * 5 // 8, PIECE[1] * 5 // 8
        strength[max(0, y - reach_y) : y + reach_y, max(0, x - reach_x) : x + reach_x] = 0
    return np.array(places, np.int32).reshape(-1, 2)


def pieces_at(view: Array, places: Array) -> Array:
    return np.lib.stride_tricks.sliding_window_view(view, PIECE[::-1])[places[:, 1], places[:, 0]]


def align(frame: Pyramid, quad: Quad, places: Array, pieces: Array, reach: int) -> Quad | None:
    """Move `quad`, by up to `reach` pixels of the view, to where the pieces fit best."""
    view = detail(frame, quad, reach)
    shifts, peaks = np.zeros((len(places), 2), np.float32), np.zeros(len(places))
    for index, ((x, y), piece) in enumerate(zip(places, pieces, strict=True)):
        area = view[y : y + PIECE[1] + 2 * reach, x : x + PIECE[0] + 2 * reach]
        _, peaks[index], _, shifts[index] = cv2.minMaxLoc(
            cv2.matchTemplate(area, piece, cv2.TM_CCOEFF_NORMED)
        )
    found = peaks > _SIMILAR
    if found.sum() < 8:
        return None
    centers = (places + np.divide(PIECE, 2)).astype(np.float32)[found]
    matrix = robust_fit(centers, centers + shifts[found] - reach, _INLIER_PIXELS)
    if matrix is None:
        return None
    flat = geometry.corners(*VIEW_SIZE)
    aligned = geometry.project(flat, geometry.homography(flat, quad) @ matrix)
    return aligned if geometry.is_plausible(aligned) else None


def in_place(frame: Pyramid, quad: Quad, places: Array, pieces: Array) -> Array:
    """For each landmark, whether it is found within a pixel of where it belongs."""
    areas = np.lib.stride_tricks.sliding_window_view(detail(frame, quad, 1), (PIECE[1] + 2, PIECE[0] + 2))
    around = areas[places[:, 1], places[:, 0]]
    expected = pieces - pieces.mean(axis=(1, 2), keepdims=True)
    needed = _IN_PLACE * np.sqrt(_dots(expected, expected))
    found = np.zeros(len(places), bool)
    for x, y in np.ndindex(3, 3):
        seen = around[:, y : y + PIECE[1], x : x + PIECE[0]]
        spread = _dots(seen, seen) - np.einsum("nyx->n", seen) ** 2 / (PIECE[0] * PIECE[1])
        found |= _dots(seen, expected) > needed * np.sqrt(spread.clip(1e-6))
    return found


def _dots(first: Array, second: Array) -> Array:
    return np.einsum("nyx,nyx->n", first, second)


def robust_fit(source: Array, target: Array, tolerance: float) -> Array | None:
    """The homography that most pairs agree on, with the view's corners held lightly in place.

    Landmarks often crowd in a header. Without the corners, a fit that is exact there would swing
    wildly at the far side of the document.
    """
    affine, agree = cv2.estimateAffine2D(source, target, ransacReprojThreshold=1.5 * tolerance)
    if affine is None:
        return None
    matrix, agree = np.vstack([affine, [0, 0, 1]]), agree.ravel() > 0
    flat = geometry.corners(*VIEW_SIZE)
    # A loose tolerance first lets in the pairs that only perspective explains.
    for slack in (3, 2, 1.5, 1, 1):
        anchors = geometry.project(flat, matrix)
        weights = np.r_[_PAIR_WEIGHT * agree, np.ones(4)]
        matrix = _least_squares(np.vstack([source, flat]), np.vstack([target, anchors]), weights)
        agree = np.linalg.norm(geometry.project(source, matrix) - target, axis=1) < slack * tolerance
    return matrix


def _least_squares(source: Array, target: Array, weights: Array) -> Array:
    """A homography near the identity, where the linear fit is as good as OpenCV's slow iterated one."""
    equations = np.zeros((len(source), 2, 8))
    equations[:, 0, :3] = equations[:, 1, 3:6] = np.column_stack([source, np.ones(len(source))])
    equations[:, :, 6:] = -target[:, :, None] * source[:, None, :]
    roots = np.sqrt(weights).repeat(2)
    solution, *_ = np.linalg.lstsq(equations.reshape(-1, 8) * roots[:, None], target.ravel() * roots)
    return np.append(solution, 1).reshape(3, 3)
