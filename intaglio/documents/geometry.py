"""Quads and the perspective maps between them. Coordinates put a pixel's corner at (0, 0)."""

from collections.abc import Iterable

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Gray, Image, Quad

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
# A phone's main camera, about 28 mm equivalent, in long sides of the frame.
FOCAL_LENGTH = 0.8


def corners(width: float, height: float) -> Quad:
    return UNIT_SQUARE * np.array([width, height], np.float32)


def frame_quad(image: Array) -> Quad:
    return corners(image.shape[1], image.shape[0])


def homography(source: Quad, target: Quad) -> Array:
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def project(points: Array, matrix: Array) -> Array:
    return cv2.perspectiveTransform(points.reshape(-1, 1, 2).astype(np.float32), matrix).reshape(-1, 2)


def expand(quad: Quad, margin: float) -> Quad:
    """Grow each side by a fraction of the document, in the document's own plane."""
    return project(UNIT_SQUARE * (1 + 2 * margin) - margin, homography(UNIT_SQUARE, quad))


def _sides(quad: Quad) -> Array:
    return np.hypot(*(quad[[1, 2, 3, 0]] - quad).T)


def side_lengths(quad: Quad) -> tuple[float, float]:
    """Mean width and mean height."""
    top, right, bottom, left = _sides(quad)
    return float(top + bottom) / 2, float(right + left) / 2


def area(quad: Quad) -> float:
    return abs(cv2.contourArea(quad.astype(np.float32)))


def is_mirrored(quad: Quad) -> bool:
    """A mirror turns the document's clockwise corners counter-clockwise."""
    return bool(cv2.contourArea(quad.astype(np.float32), oriented=True) < 0)


def shared_area(first: Quad, second: Quad) -> float:
    hulls = [cv2.convexHull(quad.astype(np.float32)) for quad in (first, second)]
    return float(cv2.intersectConvexConvex(*hulls)[0])


def iou(first: Quad, second: Quad) -> float:
    shared = shared_area(first, second)
    return shared / max(area(first) + area(second) - shared, 1e-9)


def is_plausible(quad: Quad) -> bool:
    """Whether a camera could see a flat rectangle like this: convex, and not seen edge-on."""
    if not np.isfinite(quad).all() or not cv2.isContourConvex(quad.astype(np.float32)):
        return False
    sides = _sides(quad)
    opposite = sides / np.maximum(sides[[2, 3, 0, 1]], 1e-9)
    return bool(sides.min() > 8 and opposite.max() < 2 and area(quad) > 0.6 * np.prod(side_lengths(quad)))


def shrink(image: Array, long_side: int) -> Array:
    """At most `long_side` pixels on the longer side, without aliasing."""
    height, width = image.shape[:2]
    scale = long_side / max(height, width)
    return image if scale >= 1 else resize(image, max(1, round(width * scale)), max(1, round(height * scale)))


def resize(image: Array, width: int, height: int) -> Array:
    # OpenCV's area filter is fast only at exactly half size, so halve first and interpolate the rest.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = halve(image)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def halve(image: Array) -> Array:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def rectify(image: Image, quad: Quad, width: int, height: int) -> Image:
    """The quad's content as an upright rectangle. What lies outside the image repeats its border."""
    if side_lengths(quad)[0] > 2 * width:
        left, top = np.clip(quad.min(axis=0).astype(int) - 2, 0, np.array(image.shape[1::-1]) - 2)
        right, bottom = np.maximum(quad.max(axis=0).astype(int) + 4, (left + 2, top + 2))
        return rectify(halve(image[top:bottom, left:right]), (quad - (left, top)) / 2, width, height)
    return warp(image, quad, width, height)


def warp(image: Array, quad: Quad, width: int, height: int) -> Array:
    """As `rectify`, but only for a quad of at most twice that size: a larger one would alias."""
    matrix = homography(quad - 0.5, corners(width, height) - 0.5)
    return cv2.warpPerspective(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def enclosed(lines: list[Array]) -> Quad:
    """The quad between its top, right, bottom and left lines, each as dx, dy, x, y."""
    dx, dy, x, y = np.array(lines, float).T
    homogeneous = np.column_stack([-dy, dx, x * dy - y * dx])
    crossings = np.cross(homogeneous[[3, 0, 1, 2]], homogeneous)
    with np.errstate(divide="ignore", invalid="ignore"):
        return (crossings[:, :2] / crossings[:, 2:]).astype(np.float32)


def cut(image: Array, box: Box) -> Array:
    """The view of an image that a box covers."""
    height, width = image.shape[:2]
    return image[int(box[1] * height) : int(box[3] * height), int(box[0] * width) : int(box[2] * width)]


def mask_outside(boxes: Iterable[Box], size: tuple[int, int]) -> Gray:
    mask = np.full(size[::-1], 255, np.uint8)
    for box in boxes:
        cut(mask, box)[:] = 0
    return mask


def _sides_in_space(quad: Quad, size: tuple[int, int]) -> Array:
    """(2, 3): the top and the left side of the parallelogram that a phone's main camera sees as this quad."""
    return homography(UNIT_SQUARE, (quad - np.divide(size, 2)) / (FOCAL_LENGTH * max(size)))[:, :2].T


def estimate_aspect(quad: Quad, size: tuple[int, int]) -> float:
    width, height = np.linalg.norm(_sides_in_space(quad, size), axis=1)
    return float(width / height)


def skew(quad: Quad, size: tuple[int, int]) -> float:
    """The cosine of the corner's angle in space: 0 for a rectangle."""
    top, left = _sides_in_space(quad, size)
    return float(abs(top @ left) / (np.linalg.norm(top) * np.linalg.norm(left)))
