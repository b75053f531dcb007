"""Pieces of a clip's frames at places that stay put while the document moves through them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from intaglio.arrays import Image, Quad
from intaglio.documents import geometry
from intaglio.observation import PATCH_SIZE, Window

Origin = tuple[int, int]

_PER_FRAME = 8
_ACROSS_THE_SHORT_SIDE = 6


def cut_windows(image: Image, quad: Quad) -> dict[Origin, Image]:
    """Of a lattice over the frame, those nearest the document's center that lie wholly on it."""
    step = max(PATCH_SIZE, min(image.shape[:2]) // _ACROSS_THE_SHORT_SIDE)
    origins = list(product(*(range(0, side - PATCH_SIZE + 1, step) for side in image.shape[1::-1])))
    if not origins:
        return {}
    outlines = np.array(origins)[:, None] + geometry.corners(PATCH_SIZE, PATCH_SIZE)
    from_center = geometry.project(outlines, geometry.homography(quad, geometry.UNIT_SQUARE - 0.5))
    reach = np.abs(from_center).reshape(len(origins), -1).max(axis=1)
    chosen = [origins[index] for index in np.argsort(reach)[:_PER_FRAME] if reach[index] < 0.48]
    return {(x, y): image[y : y + PATCH_SIZE, x : x + PATCH_SIZE].copy() for x, y in chosen}


def gathered(cut: Sequence[dict[Origin, Image]], quads: Sequence[Quad]) -> tuple[Window, ...]:
    """From each frame's windows and quad, each window's frames."""
    windows = []
    for origin in sorted({origin for frame in cut for origin in frame}):
        seen = [index for index, frame in enumerate(cut) if origin in frame]
        to_frame = [geometry.homography(geometry.UNIT_SQUARE, quads[index]) for index in seen]
        center = np.add([origin], PATCH_SIZE / 2)
        point = np.mean([geometry.project(center, np.linalg.inv(each)) for each in to_frame], axis=0)
        path = np.concatenate([geometry.project(point, each) for each in to_frame])
        windows.append(Window(frames=np.stack([cut[index][origin] for index in seen]), path=path))
    return tuple(windows)
