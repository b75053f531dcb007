"""Holograms as fields of diffraction gratings, and the light that they send to a camera.

At a point of the page, add the unit vectors towards the lamp and the camera and keep the part that
lies in the page: the deflection. A mirror shines where it is zero. A grating of period d sends the
wavelength d * |deflection| to the camera, if the deflection runs across its grooves.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Gray
from intaglio.simulator.artwork import WIDTH
from intaglio.simulator.designs import Design, word
from intaglio.simulator.noise import smooth_field

# Micrometers: where a sensor's red, green and blue respond most, and how widely.
_WAVELENGTHS, _BANDWIDTH = np.array([0.61, 0.54, 0.46], np.float32), 0.035
# Matte gratings mix many periods, so their light is nearly white.
_SILVER_BANDWIDTH = 0.16
SILVERY_SHARE = 0.2


@dataclass(frozen=True)
class Lamp:
    position: Array
    """In the document's frame: its width is 1, its center the origin, and z points into the page."""
    radius: Array
    """Half its apparent size along x and y, in radians."""
    color: Array
    """Linear RGB, against the light that the page itself returns."""


@dataclass(frozen=True)
class Gratings:
    """The pixels of a page that carry a grating."""

    shape: tuple[int, int]
    rows: Array
    columns: Array
    cover: Array
    direction: Array
    """(2, n) unit vectors across the grooves."""
    period: Array
    bandwidth: float
    spread: float
    """How far, in radians, the grooves scatter light to their sides."""

    def light(self, camera: Array, lamps: list[Lamp]) -> Array:
        """(n, 3) linear RGB that reaches the camera."""
        height, width = self.shape
        x, y = (
            ((self.columns - width / 2) / width).astype("f"),
            ((self.rows - height / 2) / width).astype("f"),
        )
        total = np.zeros((3, len(x)), np.float32)
        for lamp in lamps:
            dx, dy = deflection(x, y, camera, lamp)
            along = np.abs(dx * self.direction[0] + dy * self.direction[1])
            aside = dx * self.direction[1] - dy * self.direction[0]
            size = float(lamp.radius.mean())
            band = np.hypot(self.bandwidth, self.period * size / 2)
            miss = ((along * self.period - _WAVELENGTHS[:, None]) / band) ** 2
            miss += (aside / float(np.hypot(self.spread, size))) ** 2
            total += np.exp(-np.minimum(miss, 30) / 2) * lamp.color[:, None]
        return (total * self.cover).T

    def without(self, box: Box) -> Gratings:
        x, y = self.columns / self.shape[1], self.rows / self.shape[0]
        return replace(self, cover=self.cover * ((x < box[0]) | (x > box[2]) | (y < box[1]) | (y > box[3])))


def deflection(x: Array, y: Array, camera: Array, lamp: Lamp) -> tuple[Array, Array]:
    across, down = np.zeros_like(x), np.zeros_like(y)
    for source_x, source_y, source_z in (camera.tolist(), lamp.position.tolist()):
        distance = np.sqrt((source_x - x) ** 2 + (source_y - y) ** 2 + source_z**2)
        across, down = across + (source_x - x) / distance, down + (source_y - y) / distance
    return across, down


@dataclass(frozen=True)
class Hologram:
    elements: Array
    """(height, width) uint8: the number of the element at each pixel, or 0."""
    angles: Array
    periods: Array
    """Of each element's grating: radians, and micrometers."""
    silvery: bool
    spread: float

    @property
    def mask(self) -> Gray:
        return (self.elements > 0).astype(np.uint8) * 255

    def laminated(self, size: tuple[int, int], rng: np.random.Generator) -> Gratings:
        """On one document of `size` pixels, where the foil never lands quite as designed."""
        height, width = self.elements.shape
        slip = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 0.35), rng.normal(1, 0.004))
        slip[:, 2] += rng.uniform(-0.015, 0.015, 2) * width
        elements = cv2.warpAffine(self.elements, slip, (width, height), flags=cv2.INTER_NEAREST)
        cover = cv2.resize((elements > 0).astype(np.float32), size, interpolation=cv2.INTER_AREA)
        grown = cv2.dilate(elements, np.ones((3, 3), np.uint8))
        rows, columns = np.nonzero(cover > 0.05)
        element = cv2.resize(grown, size, interpolation=cv2.INTER_NEAREST_EXACT)[rows, columns]
        angle = self.angles[element] + 0.06 * smooth_field(rng, size, (12, 8))[rows, columns]
        return Gratings(
            (size[1], size[0]),
            rows,
            columns,
            cover[rows, columns],
            np.array([np.cos(angle), np.sin(angle)], np.float32),
            self.periods[element].astype(np.float32),
            _SILVER_BANDWIDTH if self.silvery else _BANDWIDTH,
            self.spread,
        )


@lru_cache(maxsize=8)
def hologram_of(design: Design, variant: int = 0) -> Hologram:
    """Thin line art with a few solid shapes, one motif on the portrait's edge. Variants are forgeries."""
    rng = np.random.default_rng([design.seed, 5, variant])
    pen = _Pen(np.zeros((round(WIDTH / design.aspect), WIDTH), np.uint8), rng)
    size = np.array(pen.canvas.shape[::-1])
    left, top, right, bottom = design.portrait
    edge = right - rng.uniform(0, 0.05) if left < 0.5 else left + rng.uniform(0, 0.05)
    motifs = (pen.rosette, pen.globe, pen.star)
    motifs[rng.integers(3)](np.array([edge, top + (bottom - top) * rng.uniform(0.35, 0.9)]) * size, 0.085)
    for _ in range(rng.integers(2, 5)):
        motifs[rng.integers(3)](rng.uniform(0.1, 0.9, 2) * size, rng.uniform(0.035, 0.07))
    for _ in range(rng.integers(1, 3)):
        (pen.vine, pen.vine, pen.lettering)[rng.integers(3)]()
    # Most gratings of a design run about one way, so that one movement of the wrist shows them.
    angles = rng.uniform(0, np.pi) + rng.normal(0, rng.uniform(0.4, 1.2), 256)
    periods = rng.uniform(1.0, 1.5) * np.exp(rng.normal(0, 0.2, 256))
    return Hologram(pen.canvas, angles, periods, rng.random() < SILVERY_SHARE, rng.uniform(0.04, 0.08))


def foil(design: Design, rng: np.random.Generator) -> Hologram:
    """Craft foil over the whole page or the portrait's half: one plain grating, or confetti."""
    size = (WIDTH, round(WIDTH / design.aspect))
    cells = 1 if rng.random() < 0.5 else int(rng.integers(6, 60))
    flakes = rng.integers(1, 256, (cells, cells), np.uint8)
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 90), WIDTH / cells)
    elements = cv2.warpAffine(flakes, turn, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_WRAP)
    if rng.random() < 0.4:
        elements[np.s_[:, WIDTH // 2 :] if design.portrait[0] < 0.5 else np.s_[:, : WIDTH // 2]] = 0
    return Hologram(elements, rng.uniform(0, np.pi, 256), rng.uniform(1, 1.6, 256), False, 0.07)


@dataclass
class _Pen:
    """Draws motifs. Each stroke is an element, with a grating of its own."""

    canvas: Gray
    rng: np.random.Generator

    def _element(self) -> int:
        return int(self.rng.integers(1, 256))

    def _oval(self, center: Array, axes: tuple[float, float], turn: float, thickness: int) -> None:
        box = (tuple(center), (2 * axes[0], 2 * axes[1]), np.degrees(turn))
        cv2.ellipse(self.canvas, box, self._element(), thickness)

    def rosette(self, center: Array, radius: float) -> None:
        reach = radius * WIDTH
        for turn in np.linspace(0, 2 * np.pi, self.rng.integers(9, 20), endpoint=False):
            self._oval(center + 0.7 * reach * _unit(turn), (0.4 * reach, 0.12 * reach), turn, 2)
        self.star(center, radius * self.rng.uniform(0.4, 0.6))

    def globe(self, center: Array, radius: float) -> None:
        reach, turn = 0.8 * radius * WIDTH, self.rng.uniform(0, np.pi)
        for share in np.linspace(0.2, 1, self.rng.integers(2, 5)):
            self._oval(center, (reach, reach * share), turn, 2)
            self._oval(center, (reach * share, reach), turn, 2)
        for _ in range(7):
            axes = (self.rng.uniform(0.1, 0.3) * reach, self.rng.uniform(0.1, 0.3) * reach)
            self._oval(center + self.rng.uniform(-0.55, 0.55, 2) * reach, axes, self.rng.uniform(0, 3), -1)

    def star(self, center: Array, radius: float) -> None:
        points, waist = self.rng.integers(5, 11), self.rng.uniform(0.3, 0.5)
        step, reach = np.pi / points, 0.85 * radius * WIDTH
        for turn in self.rng.uniform(0, np.pi) + 2 * step * np.arange(points):
            ray = [(0, 0), waist * _unit(turn - step), _unit(turn), waist * _unit(turn + step)]
            cv2.fillPoly(self.canvas, [(center + reach * np.array(ray)).astype(np.int32)], self._element())

    def vine(self) -> None:
        start, end = self.rng.uniform(0.1, 0.9, 2)
        knots = np.c_[np.linspace(0, 1, 7), np.linspace(start, end, 7)]
        knots = (knots + self.rng.normal(0, 0.06, (7, 2))) * self.canvas.shape[::-1]
        for stretch in np.split(cv2.resize(knots, (2, 120), interpolation=cv2.INTER_CUBIC), 10):
            cv2.polylines(self.canvas, [stretch.astype(np.int32)], False, self._element(), 2)
            if self.rng.random() < 0.7:
                for turn in self.rng.uniform(0, 7) + np.array([-1.1, 0, 1.1]):
                    self._oval(stretch[-1] + 26 * _unit(turn), (16, 7), turn, -1)

    def lettering(self) -> None:
        x, y = (self.rng.uniform((0.05, 0.2), (0.5, 0.9)) * self.canvas.shape[::-1]).astype(int).tolist()
        for place, letter in enumerate(word(self.rng, (3, 4))):
            stamp = cv2.putText(np.zeros_like(self.canvas), letter, (x + 50 * place, y), 0, 2, 255, 4)
            self.canvas[stamp > 127] = self._element()


def _unit(turn: float) -> Array:
    return np.array([np.cos(turn), np.sin(turn)])
