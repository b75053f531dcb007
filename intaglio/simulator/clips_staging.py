"""How a document is moved and lit during a clip. No label has a say in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents.geometry import frame_quad, homography
from intaglio.simulator.hologram import Lamp, deflection
from intaglio.simulator.noise import log_uniform, smooth_field, to_bytes
from intaglio.simulator.pose import Pose

TORCH_SHARE = 0.35


class Motion:
    """A wrist rocking a document about both axes, unevenly, in a hand that shakes."""

    def __init__(
        self, rng: np.random.Generator, aspect: float, size: tuple[int, int], tilting: float
    ) -> None:
        self._aspect, self._size, self._fill = aspect, size, rng.uniform(0.66, 0.78)
        # Rows: tilt about x and y, roll, offset in x and y. Columns: the movement, its unevenness, shake.
        rocking = rng.permutation([rng.uniform(14, 24), rng.uniform(6, 18)]) * tilting
        self._swing = np.array([*rocking, 3 * tilting, 0.02, 0.02])[:, None] * (1, 0.25, 0.04)
        self._hertz = rng.uniform((0.25, 0.6, 3), (0.6, 1.1, 8), (5, 3)) * rng.choice([0.5, 1, 1, 1])
        self._phase = rng.uniform(0, 2 * np.pi, (5, 3))
        self._rest = rng.uniform(-1, 1, 5) * (5, 5, 3, 0.01, 0.01)

    def pose(self, time: float) -> Pose:
        waves = self._swing * np.sin(2 * np.pi * self._hertz * time + self._phase)
        about_x, about_y, roll, across, down = self._rest + waves.sum(axis=1)
        return Pose((about_x, about_y), roll, self._fill, (across, down))

    def seen_from_page(self, time: float, lamps: list[Lamp]) -> tuple[Array, list[Lamp]]:
        """The camera, and lamps given in the camera's frame, in the document's frame."""
        rotation, translation = self.pose(time).place(self._aspect, self._size)
        moved = [Lamp((lamp.position - translation) @ rotation, lamp.radius, lamp.color) for lamp in lamps]
        return -translation @ rotation, moved


def room_lamps(rng: np.random.Generator) -> list[Lamp]:
    """In the camera's frame: the phone's torch, or bulbs and tubes behind the applicant."""
    if rng.random() < TORCH_SHARE:
        return [Lamp(np.array([0.1, -0.1, 0]), np.full(2, 0.02), np.ones(3, np.float32))]
    lamps = []
    for _ in range(rng.integers(1, 4)):
        turn, aside = rng.uniform(0, 2 * np.pi), rng.uniform(0.1, 0.6)
        position = np.array([aside * np.cos(turn), aside * np.sin(turn), -1]) * rng.uniform(4, 15)
        radius = log_uniform(rng, 0.015, 0.06) * rng.permutation([1, rng.choice([1, 1, 4])])
        color = np.exp(rng.normal(0, 0.15) * np.array([1, 0, -1])) * rng.uniform(0.5, 1)
        lamps.append(Lamp(position, radius, color.astype(np.float32)))
    return lamps


class Laminate:
    """Glare: the lamps' reflections in a surface that is neither flat nor smooth."""

    def __init__(self, rng: np.random.Generator, size: tuple[int, int]) -> None:
        small = (160, 160 * size[1] // size[0])
        across = np.linspace(-0.5, 0.5, small[0], dtype=np.float32)
        down = np.linspace(-0.5, 0.5, small[1], dtype=np.float32) * (size[1] / size[0])
        self._x, self._y = np.meshgrid(across, down)
        bend, peel = rng.uniform(0.005, 0.04), rng.uniform(0.002, 0.012)
        self._slopes = [
            bend * smooth_field(rng, small, (4, 3)) + peel * smooth_field(rng, small, (70, 50))
            for _ in range(2)
        ]
        self._gloss, self._haze = rng.uniform(0.8, 2.5), rng.uniform(0.1, 0.4)

    def glare(self, camera: Array, lamps: list[Lamp], quad: Quad, size: tuple[int, int]) -> Image:
        """What is added to a frame of `size` in which the document lies at `quad`."""
        total = np.zeros((*self._x.shape, 3), np.float32)
        for lamp in lamps:
            tilts = zip(
                deflection(self._x, self._y, camera, lamp), self._slopes, lamp.radius.tolist(), strict=True
            )
            across, down = ((tilt + slope) / (radius + 0.04) for tilt, slope, radius in tilts)
            miss = across**2 + down**2
            shine = self._gloss * np.exp(-np.minimum(miss, 30)) + self._haze / (1 + miss / 3)
            total += shine[..., None] * (255 * lamp.color**0.45)
        return cv2.warpPerspective(to_bytes(total), homography(frame_quad(total) - 0.5, quad - 0.5), size)


@dataclass(frozen=True)
class Exposure:
    """Automatic exposure and white balance: they settle after the start, and step now and then."""

    start: Array
    cast: Array
    step_times: Array
    steps: Array

    @classmethod
    def random(cls, rng: np.random.Generator, seconds: float) -> Exposure:
        unsettled = rng.random() < 0.3
        start = unsettled * (rng.uniform(0, 0.7) + rng.normal(0, 0.2) * np.array([1, 0, -1]))
        cast = rng.normal(0, 0.08 if rng.random() < 0.2 else 0.02, 3)
        count = rng.poisson(seconds / 2)
        steps = rng.normal(0, 0.06, (count, 1)) + rng.normal(0, 0.015, (count, 3))
        return cls(start, cast - cast.max(), rng.uniform(0, seconds, count), steps)

    def gains(self, time: float) -> Array:
        drift = np.clip(self.steps[self.step_times < time].sum(axis=0), -0.2, 0.08)
        return np.exp(self.cast + self.start * np.exp(-time / 0.35) + drift)
