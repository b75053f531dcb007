"""Whether what lit up is the type's hologram, and whether it runs over the portrait."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Gray

# Foil is laminated with some play, and a specimen is cropped with some: in document widths and degrees.
MAX_SHIFT = 0.05
TURNS, STRETCHES = (-1.2, 1.2), (0.98, 1.02)
SURROUNDINGS = (15, 15)
# In document widths from the portrait's box, which is not exact: surely inside, surely outside, still near.
PORTRAIT_MARGINS = (-0.018, 0.012, 0.12)
# Pixels of the heat map; about 10 square millimeters of a passport.
MIN_OVER_PORTRAIT = 40


@dataclass(frozen=True)
class Shape:
    expected: Array
    """(height, width), 0 to 1: the mask, moved to where it fits best."""
    near: Array
    """(height, width) bool: on the mask, give or take a pixel."""
    match: float
    """How far the best fit stands out from the mask laid anywhere else, in standard deviations."""
    lit: float
    """The share of the mask that lit up, less the share of its surroundings."""
    stray: float
    """What lit up away from the mask, in areas of the mask."""


def fit_mask(heat: Array, mask: Gray) -> Shape:
    height, width = heat.shape
    drawn = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    # Lines are thinner than a pixel here, and shine as brightly as solid shapes.
    drawn = np.sqrt(drawn)
    correlate = _Correlator(heat)
    best = correlate(drawn, np.eye(2))
    for turn in TURNS:
        best = max(best, correlate(drawn, cv2.getRotationMatrix2D((0, 0), turn, 1)[:, :2]), key=_score)
    for axis in np.eye(2):
        tries = [correlate(drawn, np.diag(1 + axis * (stretch - 1)) @ best[2]) for stretch in STRETCHES]
        best = max(best, *tries, key=_score)
    match, expected, _ = best

    near = cv2.dilate(expected, np.ones((3, 3), np.uint8)) > 0.25
    lit = lit_share(heat, expected, near, np.ones_like(near))
    return Shape(expected, near, match, lit, stray=float((heat[~near] ** 2).sum() / (expected.sum() + 1e-6)))


def lit_share(heat: Array, expected: Array, near: Array, part: Array) -> float:
    around = part & ~near & (cv2.dilate(near.astype(np.uint8), np.ones(SURROUNDINGS, np.uint8)) > 0)
    inside = float((heat * expected)[part].sum() / (expected[part].sum() + 1e-6))
    return max(0.0, inside - float(heat[around].sum() / (around.sum() + 1e-6)))


def _score(fit: tuple[float, Array, Array]) -> float:
    return fit[0]


class _Correlator:
    """A matched filter on fine detail, so that a broad patch of light matches no mask."""

    def __init__(self, picture: Array) -> None:
        self._shape = tuple(cv2.getOptimalDFTSize(side) for side in picture.shape)
        self._spectrum = self._transform(picture)

    def _transform(self, picture: Array) -> Array:
        padded = np.zeros(self._shape, np.float32)
        padded[: picture.shape[0], : picture.shape[1]] = picture - cv2.blur(picture, SURROUNDINGS)
        return cv2.dft(padded)

    def __call__(self, drawn: Array, linear: Array) -> tuple[float, Array, Array]:
        size = np.array(drawn.shape[::-1])
        matrix = np.c_[linear, size / 2 - linear @ size / 2]
        product = cv2.mulSpectrums(
            self._spectrum, self._transform(cv2.warpAffine(drawn, matrix, size)), 0, conjB=True
        )
        reach = round(MAX_SHIFT * size[0])
        scores = np.roll(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT), (reach, reach), axis=(0, 1))
        _, peak, _, place = cv2.minMaxLoc(scores[: 2 * reach + 1, : 2 * reach + 1])
        chance = np.concatenate(
            [scores[2 * reach + 1 :].ravel(), scores[: 2 * reach + 1, 2 * reach + 1 :].ravel()]
        )
        matrix[:, 2] += np.subtract(place, reach)
        return peak / (float(chance.std()) + 1e-6), cv2.warpAffine(drawn, matrix, size), linear


@dataclass(frozen=True)
class Coverage:
    over: float
    """The share of the mask over the portrait that lit up."""
    beside: float
    """The same for the mask just outside the portrait, which had the same light."""


def cover(heat: Array, shape: Shape, portrait: Box) -> Coverage | None:
    """None when too little of the mask lies over the portrait to ask for it."""
    inside, outside, around = (region(heat.shape, portrait, margin) for margin in PORTRAIT_MARGINS)
    if shape.expected[inside].sum() < MIN_OVER_PORTRAIT:
        return None
    return Coverage(
        *(lit_share(heat, shape.expected, shape.near, part) for part in (inside, around & ~outside))
    )


def region(shape: tuple[int, ...], box: Box, margin: float = 0) -> Array:
    """The pixels of a box grown by `margin` document widths."""
    height, width = shape[:2]
    grown = np.multiply(box, (width, height, width, height)) + np.array([-1, -1, 1, 1]) * margin * width
    left, top, right, bottom = np.maximum(grown.round().astype(int), 0)
    pixels = np.zeros((height, width), bool)
    pixels[top:bottom, left:right] = True
    return pixels
