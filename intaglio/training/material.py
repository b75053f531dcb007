"""The documents that simulated training scenes show, and real stills to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from intaglio.arrays import Image
from intaglio.documents import geometry
from intaglio.evaluation.labels import LabelledCapture
from intaglio.media import Photo, open_media
from intaglio.settings import Settings
from intaglio.simulator.artwork import draw
from intaglio.simulator.backgrounds import photograph_crop
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.noise import log_uniform, saturation
from intaglio.training.run import TrainingRun

# Far from the seeds of the samples, of `intaglio simulate` and of the benchmarks.
FIRST_TRAINING_SEED = 1_000_000_000
# Of the photographs that are held in memory: under 3 GB.
_MOST_PIXELS = 1_200_000_000


def photos(run: TrainingRun, what: str) -> Iterator[tuple[LabelledCapture, Image]]:
    for done, capture in enumerate(run.captures):
        run.progress(what, done + 1, len(run.captures))
        for medium in open_media(capture.path, Settings()):
            if isinstance(medium, Photo):
                yield capture, medium.pixels


class Artworks:
    """Fictional designs, and the flat artwork among the captures: those labelled `scan` and cropped."""

    def __init__(self, run: TrainingRun, count: int, width: int) -> None:
        seeds = range(FIRST_TRAINING_SEED + run.seed * count, FIRST_TRAINING_SEED + (run.seed + 1) * count)
        self.drawn = [
            geometry.shrink(
                draw(Design(seed), Holder.from_seed(seed), "front" if seed % 6 else "back"), width
            )
            for seed in seeds
        ]
        flat = replace(run, captures=[capture for capture in run.captures if is_artwork(capture)])
        self.given = [geometry.shrink(image, width) for _, image in photos(flat, "reading artwork")]

    def pick(self, rng: np.random.Generator) -> Image:
        """One of them, with its colors changed so that no design can be learned by heart."""
        pool = self.given if self.given and rng.random() < 0.5 else self.drawn
        return _recolored(pool[rng.integers(len(pool))], rng)


class Photographs:
    """Captures as real content for simulated cameras and screens."""

    def __init__(self, run: TrainingRun, wanted: Sequence[LabelledCapture], long_side: int) -> None:
        sample = wanted[:: 1 + len(wanted) * long_side**2 // _MOST_PIXELS]
        self._images = [
            geometry.shrink(image, long_side)
            for _, image in photos(replace(run, captures=sample), "reading photographs")
            if max(image.shape) > 0.3 * long_side
        ]

    def __len__(self) -> int:
        return len(self._images)

    def pick(self, rng: np.random.Generator, aspect: float, least: int) -> Image:
        """A part of one, flipped and at times recolored."""
        part = cv2.flip(self.part(rng, aspect, least), int(rng.integers(-1, 2)))
        return _recolored(part, rng) if rng.random() < 0.5 else part

    def part(self, rng: np.random.Generator, aspect: float, least: int) -> Image:
        """As it was taken. While there are few, the simulator's photographs help out."""
        if rng.random() < 2 / (2 + len(self)):
            return photograph_crop(rng, (round(512 * aspect), 512))
        return self.own_part(rng, aspect, least)

    def own_part(self, rng: np.random.Generator, aspect: float, least: int) -> Image:
        """Of one of the captures, and `least` pixels high or more if it can be."""
        image = self._images[rng.integers(len(self._images))]
        most = min(image.shape[0], image.shape[1] / aspect)
        height = log_uniform(rng, min(least, most), most)
        rows, columns = int(height), int(height * aspect)
        top, left = rng.integers(np.subtract(image.shape[:2], (rows, columns)) + 1)
        return image[top : top + rows, left : left + columns]


def _recolored(image: Image, rng: np.random.Generator) -> Image:
    luma = saturation(0)
    mixing = np.eye(3)[rng.permutation(3) if rng.random() < 0.4 else [0, 1, 2]]
    # A negative fade is more contrast.
    vivid, fade = rng.uniform(0.3, 1.3), rng.uniform(-0.5, 0.25) * (rng.random() < 0.6)
    matrix = (luma + vivid * (mixing - luma @ mixing)) * (1 - fade)
    return cv2.transform(image, np.column_stack([matrix, np.full(3, 255 * fade)]))


def is_artwork(capture: LabelledCapture) -> bool:
    return capture.label == "scan" and capture.cropped
