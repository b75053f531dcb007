"""What a file holds once it is opened."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from intaglio.arrays import Image


@dataclass(frozen=True)
class Photo:
    pixels: Image
    """Upright, at full resolution. May be read-only."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]


@dataclass(frozen=True)
class Frame:
    time: float
    """Seconds since the clip's first frame."""
    size: tuple[int, int]
    """Width and height, upright. It can change within a clip."""
    rgb: Callable[[], Image]
    """Converts on each call, so a frame that is kept takes only the decoder's compact form."""


@runtime_checkable
class Clip(Protocol):
    @property
    def fps(self) -> float:
        """The rate at which it was recorded, from its timestamps."""

    def frames(self, fps: float) -> Iterator[Frame]:
        """About `fps` frames a second, in order, none twice. Each call starts from the beginning."""


def sample(times: Sequence[float], fps: float) -> list[int]:
    """Positions in the ascending `times` of the frame nearest to each tick of a clock at `fps`."""
    ticks = (np.asarray(times) - times[0]) * fps
    nearest = np.round(ticks)
    best_first = np.lexsort((np.abs(ticks - nearest), nearest))
    return best_first[np.unique(nearest[best_first], return_index=True)[1]].tolist()
