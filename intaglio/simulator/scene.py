"""Putting a document into a lit scene, before any camera."""

import cv2
import numpy as np

from intaglio.arrays import Array, Gray, Image, Quad
from intaglio.documents.geometry import UNIT_SQUARE, frame_quad, homography, project, resize, side_lengths
from intaglio.simulator.noise import Color, skin_color, smooth_field, to_bytes

# ID-1 cards: 3.18 mm of 85.6.
CORNER_RADIUS = 0.037
_TURNS = np.linspace(0, np.pi / 2, 6) + np.pi * np.array([[1], [1.5], [0], [0.5]])
ROUNDING = (1 - 2 * UNIT_SQUARE)[:, None] + np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=2)
"""(4, 6, 2): from each corner of a rectangle to the points of its arc, at a radius of 1."""


def blend(image: Image, paint: Image | Color, cover: Gray) -> None:
    """Lay paint over the image in place, as far as `cover` (0 to 255) says."""
    left, top, width, height = cv2.boundingRect(cover)
    if width:
        window = np.s_[top : top + height, left : left + width]
        layer = paint[window] if isinstance(paint, np.ndarray) else cv2.add(image[window] * 0, (*paint, 0))
        weight = cover[window].astype(np.float32)
        image[window] = cv2.blendLinear(layer, image[window], weight, 255 - weight)


def polygon(image: Array, points: Array) -> Gray:
    outline = np.round((points - 0.5) * 16).astype(np.int32)
    return cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [outline], 255, cv2.LINE_AA, shift=4)


def lay(
    image: Image, document: Image, quad: Quad, *, radius: float = CORNER_RADIUS, shadow: float = 0.4
) -> None:
    """Draw the document onto the image in place, with rounded corners and a shadow."""
    width = side_lengths(quad)[0]
    aspect = document.shape[1] / document.shape[0]
    if document.shape[1] > 1.4 * width:
        document = resize(document, round(1.3 * width), round(1.3 * width / aspect))
    outline = project(
        UNIT_SQUARE[:, None] + ROUNDING * (radius, radius * aspect), homography(UNIT_SQUARE, quad)
    )
    if shadow:
        spread = max(3, int(width * 0.015))
        dimming = cv2.blur(polygon(image, outline + spread / 3), (spread, spread))
        cv2.multiply(image, cv2.merge([255 - cv2.convertScaleAbs(dimming, alpha=shadow)] * 3), image, 1 / 255)
    matrix = homography(frame_quad(document) - 0.5, quad - 0.5)
    warped = cv2.warpPerspective(document, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    blend(image, warped, polygon(image, outline))


def hold(image: Image, quad: Quad, rng: np.random.Generator) -> None:
    """Draw fingers over the document's edge, in place. The same generator state gives the same grip."""
    to_image = homography(UNIT_SQUARE, quad)
    skin, side = np.array(skin_color(rng)), rng.integers(2)
    thickness = side_lengths(quad)[0] * rng.uniform(0.1, 0.17)
    grips = (
        [[(0.02, 0.5), (-0.5, 0.9)]]
        if rng.random() < 0.5
        else [[(0.2, y), (-0.5, 2 * y - 0.5)] for y in (-0.05, 1.05)]
    )
    for grip in grips:
        ends = (
            np.array(grip)
            + rng.normal(0, 1, (2, 2)) * (0.015, 0.015)
            - (thickness / side_lengths(quad)[0] / 3, 0)
        )
        tip, base = project(ends * (1 - 2 * side, 1) + (side, 0), to_image).astype(int).tolist()
        for share, shade in ((1, 0.75), (0.85, 0.88), (0.6, 1)):
            cv2.line(image, tip, base, (skin * shade).tolist(), max(1, int(thickness * share)), cv2.LINE_AA)


def lighting(rng: np.random.Generator, size: tuple[int, int], harsh: bool = False) -> Array:
    """(height, width, 3) float32 gains: uneven light, what white balance leaves of its color, shadows."""
    small = (max(8, size[0] // 8), max(8, size[1] // 8))
    level = rng.uniform(0.55 if harsh else 0.8, 1.05) * np.exp(
        rng.uniform(0.02, 0.1) * smooth_field(rng, small, (3, 3))
    )
    warmth, tint = rng.normal(0, 0.16 if harsh else 0.05), rng.normal(0, 0.14 if harsh else 0.015)
    color = np.exp([warmth, tint, -warmth])
    if rng.random() < (0.5 if harsh else 0.15):
        x, y = np.meshgrid(np.arange(small[0]), np.arange(small[1]))
        turn, period = rng.uniform(0, np.pi), max(small) * rng.uniform(0.15 if harsh else 1, 2)
        wave = np.sin(2 * np.pi * (x * np.cos(turn) + y * np.sin(turn)) / period + rng.uniform(0, 7))
        level = level * (
            1 - rng.uniform(0.1, 0.55 if harsh else 0.25) * np.clip(wave * rng.uniform(2, 12), 0, 1)
        )
    return cv2.resize((level[..., None] * color / color.max()).astype(np.float32), size)


def illuminate(image: Image, gains: Array) -> Image:
    return cv2.multiply(image, gains, dtype=cv2.CV_8U)


def add_glare(image: Image, quad: Quad, center: tuple[float, float], radius: float, strength: float) -> Image:
    """A lamp's reflection in the laminate. `center` and `radius` are in fractions of the document."""
    height, width = image.shape[:2]
    ((x, y),) = project(np.array([center]), homography(UNIT_SQUARE, quad))
    across, down = np.meshgrid(np.linspace(0, width, width // 4), np.linspace(0, height, height // 4))
    distance = ((across - x) ** 2 + (down - y) ** 2) / (radius * side_lengths(quad)[0]) ** 2
    shine = cv2.resize(
        to_bytes(255 * strength * (np.exp(-distance) + 0.15 / (1 + distance))), (width, height)
    )
    return cv2.add(image, cv2.merge([cv2.multiply(shine, polygon(image, quad), scale=1 / 255)] * 3))
