"""Random colors and fields that the rest of the simulator draws with."""

import colorsys

import cv2
import numpy as np

from intaglio.arrays import Array

Color = tuple[int, int, int]
Range = tuple[float, float]


def random_color(rng: np.random.Generator, saturation: Range = (0, 1), value: Range = (0, 1)) -> Color:
    red, green, blue = colorsys.hsv_to_rgb(rng.random(), rng.uniform(*saturation), rng.uniform(*value))
    return int(red * 255), int(green * 255), int(blue * 255)


def saturation(vivid: float | Array) -> Array:
    """The (3, 3) matrix that scales color and keeps luma: 0 gives gray. (n, 1, 1) gives n of them."""
    return vivid * np.eye(3) + (1 - vivid) * np.array([0.299, 0.587, 0.114])


def skin_color(rng: np.random.Generator) -> Color:
    red = rng.uniform(110, 245)
    return int(red), int(red * rng.uniform(0.7, 0.82)), int(red * rng.uniform(0.55, 0.68))


def smooth_field(rng: np.random.Generator, size: tuple[int, int], cells: tuple[int, int]) -> Array:
    """(height, width) float32 of about unit deviation, which varies over `cells` across and down."""
    coarse = rng.standard_normal((max(cells[1], 2), max(cells[0], 2)), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def grain(rng: np.random.Generator, size: tuple[int, int]) -> Array:
    """(height, width) float32 white noise of unit deviation."""
    return rng.standard_normal(size[::-1], np.float32)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def to_bytes(image: Array) -> Array:
    return cv2.convertScaleAbs(np.maximum(image, 0))
