"""The best frames of one document, for the still checks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from intaglio.arrays import Image, Quad
from intaglio.documents import geometry
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import make_still
from intaglio.observation import Still

VIEWS = 3
SECONDS_BETWEEN_VIEWS = 0.5
# A frame of up to 1080p is kept, since most are soon bettered. At 4K it takes 25 MB, and its still 3 MB.
WHOLE_PIXELS = 1920 * 1200


@dataclass(frozen=True)
class _View:
    time: float
    merit: float
    quad: Quad
    content: Image | Still


class Views:
    """Best first, and spread in time."""

    frame: Image
    """The best one, halved until it has at most WHOLE_PIXELS."""
    size: tuple[int, int]
    """Its width and height in the clip."""

    def __init__(self) -> None:
        self._kept: list[_View] = []

    @property
    def quad(self) -> Quad:
        """In the best one, at its `size`."""
        return self._kept[0].quad

    def offer(self, time: float, image: Image, sighting: Sighting, merit: float) -> None:
        new = _View(time, merit, sighting.quad, image)
        kept: list[_View] = []
        for view in sorted([*self._kept, new], key=lambda view: -view.merit):
            if all(abs(view.time - better.time) >= SECONDS_BETWEEN_VIEWS for better in kept):
                kept.append(view)
        if kept[0] is new:
            self.frame, self.size = image, (image.shape[1], image.shape[0])
            while _is_large(self.frame):
                self.frame = geometry.halve(self.frame)
        self._kept = [
            replace(view, content=make_still(image, sighting, time))
            if view is new and _is_large(image)
            else view
            for view in kept[:VIEWS]
        ]

    def reframe(self, moved: Callable[[Quad], Quad]) -> None:
        """A still that is cut already cannot be moved, so then the choice begins again."""
        movable = not any(isinstance(view.content, Still) for view in self._kept)
        self._kept = [replace(view, quad=moved(view.quad)) for view in self._kept if movable]

    def stills(self, sighting: Sighting) -> tuple[Still, ...]:
        return tuple(
            view.content
            if isinstance(view.content, Still)
            else make_still(view.content, replace(sighting, quad=view.quad), view.time)
            for view in self._kept
        )


def _is_large(image: Image) -> bool:
    return image.shape[0] * image.shape[1] > WHOLE_PIXELS
