"""Cutting out of a frame what the still checks look at."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry
from intaglio.documents.legibility import measure_quality
from intaglio.documents.pyramid import Pyramid
from intaglio.documents.sighting import Sighting
from intaglio.observation import PATCH_SIZE, Still

DOCUMENT_SIDE = 1024
SCENE_SIDE = 640
# Moire often shows in a few places only. Half as many patches missed it on some real screens.
_MOST_PATCHES = (8, 6)


def make_still(image: Image, sighting: Sighting, time: float = 0.0) -> Still:
    return cut_still(Pyramid(image), sighting, time)


def cut_still(frame: Pyramid, sighting: Sighting, time: float = 0.0) -> Still:
    image, quad, aspect = frame.image, sighting.quad, sighting.aspect
    long_side = np.clip(max(geometry.side_lengths(quad)), 64, DOCUMENT_SIDE)
    width = long_side * min(1, aspect)
    document = frame.rectify(quad, round(width), round(width / aspect))
    scene = frame.shrink(SCENE_SIDE)
    return Still(
        time=time,
        document=document,
        scene=scene,
        scene_quad=(quad * np.divide(scene.shape, image.shape)[1::-1]).astype(np.float32),
        patches=inner_patches(image, quad),
        margin_patches=margin_patches(image, quad),
        quality=measure_quality(image, sighting, document),
    )


def outlined(still: Still) -> Image:
    """The scene with the document's outline drawn on it, for a reviewer."""
    corners = np.round(still.scene_quad).astype(np.int32)
    return cv2.polylines(still.scene.copy(), [corners], True, (0, 200, 90), 2, cv2.LINE_AA)


def inner_patches(image: Image, quad: Quad) -> Array:
    width, height = geometry.side_lengths(quad)
    most = _MOST_PATCHES if width >= height else _MOST_PATCHES[::-1]
    across, down = (_spread(side, count) for side, count in zip((width, height), most, strict=True))
    return _patches(image, quad, np.array([(x, y) for y in down for x in across]))


def _spread(side: float, most: int) -> Array:
    """The centers of patches along one side, in fractions of it. They overlap little."""
    inset = min(0.5, max(0.08, 0.62 * PATCH_SIZE / side))
    return np.linspace(inset, 1 - inset, min(most, max(4, round(side / PATCH_SIZE))))


def margin_patches(image: Image, quad: Quad) -> Array:
    x, y = (0.02 + 0.65 * PATCH_SIZE / side for side in geometry.side_lengths(quad))
    centers = [(0.3, -y), (0.7, -y), (1 + x, 0.5), (0.7, 1 + y), (0.3, 1 + y), (-x, 0.5)]
    return _patches(image, quad, np.array(centers))


def _patches(image: Image, quad: Quad, centers: Array) -> Array:
    """Those of the patches around `centers`, in fractions of the document, that are whole in the frame."""
    origins = geometry.project(centers, geometry.homography(geometry.UNIT_SQUARE, quad)) - PATCH_SIZE / 2
    origins = np.unique(np.round(origins).astype(int), axis=0)
    whole = ((origins >= 0) & (origins + PATCH_SIZE <= image.shape[1::-1])).all(axis=1)
    patches = [image[top : top + PATCH_SIZE, left : left + PATCH_SIZE] for left, top in origins[whole]]
    return np.array(patches, np.uint8).reshape(-1, PATCH_SIZE, PATCH_SIZE, 3)
