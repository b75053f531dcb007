"""Whether one portrait is shown throughout a clip, and in the case's other captures.

This compares prints, not faces: two photographs of one person are different portraits.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Image
from intaglio.documents import geometry

TILES, TILE = (4, 5), 12
# Two captures of one document are framed alike to within this many pixels of the scaled portrait.
PLAY = 7
# A portrait with less of the clip's usual detail, or more of it washed out, is not compared.
MIN_DETAIL, MAX_WASHED_OUT = 0.4, 0.1


def portrait_differences(
    frames: Sequence[Image], stills: Sequence[Image], portrait: Box
) -> tuple[float, float]:
    """Among the frames, and from them to rectified `stills`: 0 for one portrait, towards 1 for two."""
    crops = [_crop(picture, portrait) for picture in (*frames, *stills)]
    details = [_detail(crop) for crop in crops]
    usual = np.median(details[: len(frames)], axis=0)[PLAY:-PLAY, PLAY:-PLAY]
    tiles = np.stack([_tiles(_aligned(detail, usual)) for detail in details])
    energy = np.linalg.norm(tiles, axis=2)
    unit = tiles / (energy[..., None] + 0.05)
    # Glare and the hologram spoil some tiles; another portrait spoils them all.
    alike = np.quantile(np.einsum("itp,jtp->ijt", unit, unit, optimize=True), 0.7, axis=2)

    detail = np.median(energy, axis=1)
    washed_out = np.array([(crop > 245).mean() for crop in crops])
    washed_out -= np.median(washed_out[: len(frames)])
    clear = (detail > MIN_DETAIL * np.median(detail[: len(frames)])) & (washed_out < MAX_WASHED_OUT)
    clear &= alike.diagonal() > 0.85
    shown = np.flatnonzero(clear[: len(frames)])
    if len(shown) < 2:
        return 0.0, 0.0
    typical = alike[shown[alike[np.ix_(shown, shown)].sum(axis=1).argmax()]]
    # Within the clip a second portrait takes two frames that agree with each other and not with the first.
    second = alike - np.maximum.outer(typical, typical) - np.eye(len(alike))
    elsewhere = 1 - alike[shown][:, len(frames) + np.flatnonzero(clear[len(frames) :])].max(axis=0)
    return float(second[np.ix_(shown, shown)].max(initial=0)), float(elsewhere.max(initial=0))


def _crop(picture: Image, portrait: Box) -> Array:
    """The middle of the portrait: its frame and backdrop are the same for every holder."""
    left, top, right, bottom = np.multiply(portrait, picture.shape[1::-1] * 2)
    quad = geometry.corners(right - left, bottom - top) + np.array([left, top])
    width, height = (2 * (count * TILE + 2 * PLAY) for count in TILES)
    return geometry.halve(cv2.cvtColor(geometry.rectify(picture, quad, width, height), cv2.COLOR_RGB2GRAY))


def _detail(crop: Array) -> Array:
    level = np.log(crop.astype(np.float32) + 30)
    return cv2.GaussianBlur(level, (0, 0), 0.7) - cv2.GaussianBlur(level, (0, 0), 2)


def _aligned(detail: Array, usual: Array) -> Array:
    left, top = cv2.minMaxLoc(cv2.matchTemplate(detail, usual, cv2.TM_CCOEFF_NORMED))[3]
    return detail[top : top + usual.shape[0], left : left + usual.shape[1]]


def _tiles(detail: Array) -> Array:
    return detail.reshape(TILES[1], TILE, TILES[0], TILE).swapaxes(1, 2).reshape(-1, TILE * TILE)
