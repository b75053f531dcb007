"""Whether what lit up is the type's hologram, and whether it runs over the portrait."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Gray

# Foil is laminated with some play, and a specimen is cropped with some: in document widths and degrees.
MAX_SHIFT = 0.08
TURNS, STRETCHES = (-1.2, 1.2), (0.98, 1.02)
SURROUNDINGS = (15, 15)
# Noise fits somewhere about this well. The mask then stays where it was enrolled.
CHANCE_FIT = 8.0
# Line art keeps next to none of its area when five pixels are shaved off it; a painted patch keeps more.
SOLID = 0.35
# A patch matches when it is about five times as hot as the rest of the page, and well above codec noise.
CONTRAST_SCALE, CONTRAST_FLOOR = 2.6, 0.005
# In document widths from the edge of the portrait's box.
PORTRAIT_DEPTHS, BESIDE_PORTRAIT = (0.06, 0.05, 0.04, 0.03, 0.02), 0.12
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
    solid = cv2.erode(drawn, np.ones((11, 11), np.uint8)).sum() > SOLID * drawn.sum()
    match, expected = (_contrast(heat, drawn), drawn) if solid else _best_fit(heat, drawn)
    near = cv2.dilate(expected, np.ones((3, 3), np.uint8)) > 0.25
    lit = lit_share(heat, expected, near, np.ones_like(near))
    return Shape(expected, near, match, lit, stray=float((heat[~near] ** 2).sum() / (expected.sum() + 1e-6)))


def lit_share(heat: Array, expected: Array, near: Array, part: Array) -> float:
    around = part & ~near & (cv2.dilate(near.astype(np.uint8), np.ones(SURROUNDINGS, np.uint8)) > 0)
    inside = float((heat * expected)[part].sum() / (expected[part].sum() + 1e-6))
    return max(0.0, inside - float(heat[around].sum() / (around.sum() + 1e-6)))


def _contrast(heat: Array, drawn: Array) -> float:
    """For a mask that only outlines an area: how much hotter it is than the rest, on `match`'s scale."""
    away = cv2.dilate(drawn, np.ones(SURROUNDINGS, np.uint8)) == 0
    inside, outside = ((heat**2 * part).sum() / (part.sum() + 1e-6) for part in (drawn, away))
    return float(CONTRAST_SCALE * inside / (outside + CONTRAST_FLOOR))


def _best_fit(heat: Array, drawn: Array) -> tuple[float, Array]:
    correlate = _Correlator(heat)
    best = correlate(drawn, np.eye(2))
    for turn in TURNS:
        best = max(best, correlate(drawn, cv2.getRotationMatrix2D((0, 0), turn, 1)[:, :2]), key=_score)
    for axis in np.eye(2):
        tries = [correlate(drawn, np.diag(1 + axis * (stretch - 1)) @ best[2]) for stretch in STRETCHES]
        best = max(best, *tries, key=_score)
    return best[0], best[1] if best[0] >= CHANCE_FIT else drawn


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
    box = region(heat.shape, portrait)
    # The box is not exact, so only the deeper half of the mask in it is surely on the portrait.
    for depth in PORTRAIT_DEPTHS:
        inside = region(heat.shape, portrait, -depth)
        if shape.expected[inside].sum() >= max(MIN_OVER_PORTRAIT, shape.expected[box].sum() / 2):
            break
    if shape.expected[inside].sum() < MIN_OVER_PORTRAIT:
        return None
    beside = region(heat.shape, portrait, BESIDE_PORTRAIT) & ~box
    return Coverage(*(lit_share(heat, shape.expected, shape.near, part) for part in (inside, beside)))


def region(shape: tuple[int, ...], box: Box, margin: float = 0) -> Array:
    """The pixels of a box grown by `margin` document widths."""
    height, width = shape[:2]
    grown = np.multiply(box, (width, height, width, height)) + np.array([-1, -1, 1, 1]) * margin * width
    left, top, right, bottom = np.maximum(grown.round().astype(int), 0)
    pixels = np.zeros((height, width), bool)
    pixels[top:bottom, left:right] = True
    return pixels
