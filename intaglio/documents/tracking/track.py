"""What is kept of one document while a clip streams past."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from intaglio.arrays import Gray, Image, Quad
from intaglio.documents import geometry
from intaglio.documents.sighting import Sighting
from intaglio.documents.tracking import pose
from intaglio.documents.tracking.keyframe import Keyframe, clarity
from intaglio.documents.tracking.views import Views
from intaglio.documents.tracking.windows import Origin, cut_windows, gathered
from intaglio.observation import STACK_WIDTH, Stack, Still

# Each change of keyframe hands on its own small error, so only a clearly better frame takes over.
CLEARER = 1.25


@dataclass(frozen=True)
class Track:
    sighting: Sighting
    """With the quad of the best frame, at its `size`."""
    size: tuple[int, int]
    frame: Image
    """The best frame; smaller than `size` above 1080p."""
    stills: tuple[Still, ...]
    """Best first, and spread in time."""
    stack: Stack
    tilt_degrees: float | None


@dataclass(frozen=True)
class _Layer:
    time: float
    pixels: Image
    quad: Quad
    frame_size: tuple[int, int]
    windows: dict[Origin, Image]


class Trail:
    """A track in the making."""

    def __init__(self, sighting: Sighting, time: float, image: Image, cropped: bool) -> None:
        self._cropped = cropped
        self.sighting = sighting
        self.sighted_clarity = 0.0
        self.quad = sighting.quad
        self._layers: list[_Layer] = []
        self._views = Views()
        self.anchor(time, image, sighting.quad)

    def __len__(self) -> int:
        return len(self._layers)

    @property
    def size(self) -> tuple[int, int]:
        return STACK_WIDTH, 2 * round(STACK_WIDTH / self.sighting.aspect / 2)

    def clarity_at(self, gray: Gray, quad: Quad) -> float:
        return clarity(geometry.rectify(gray, quad, *self.size))

    def shows(self, other: Trail) -> bool:
        """Whether the other trail's document is in this one's best frame."""
        gray = cv2.cvtColor(self._views.frame, cv2.COLOR_RGB2GRAY)
        return other.keyframe.search(gray) is not None

    def anchor(self, time: float, image: Image, quad: Quad) -> None:
        """Add a frame whose quad comes from recognition, and register later ones to it."""
        self.keyframe = Keyframe(self._keep(time, image, quad), geometry.is_mirrored(quad))
        self.sighted_clarity = self.keyframe.clarity

    def add(self, time: float, image: Image, quad: Quad) -> None:
        gray = self._keep(time, image, quad)
        if clarity(gray) * _visible(quad, image) ** 4 > CLEARER * self.keyframe.clarity:
            self.keyframe = Keyframe(gray, geometry.is_mirrored(quad))

    def reframe(self, sighting: Sighting, time: float, image: Image) -> None:
        """Take a better sighting of the latest frame, and move what was kept into its framing."""
        old_outline = geometry.corners(*self.size)
        outline = geometry.project(sighting.quad, geometry.homography(self.quad, old_outline))
        self.sighting = sighting

        def moved(quad: Quad) -> Quad:
            return geometry.project(outline, geometry.homography(old_outline, quad))

        self._views.reframe(moved)
        self._layers = [
            replace(layer, pixels=geometry.rectify(layer.pixels, outline, *self.size), quad=moved(layer.quad))
            for layer in self._layers[:-1]
        ]
        self.anchor(time, image, sighting.quad)

    def thin(self) -> None:
        """Drop the layer whose neighbors are closest in time."""
        times = np.array([layer.time for layer in self._layers])
        del self._layers[1 + int(np.argmin(times[2:] - times[:-2]))]

    def finish(self) -> Track:
        layers, aspect = self._layers, self.sighting.aspect
        tilts = (
            None if self._cropped else np.array([pose.tilt(at.quad, aspect, at.frame_size) for at in layers])
        )
        stack = Stack(
            frames=np.stack([layer.pixels for layer in layers]),
            times=np.array([layer.time for layer in layers]),
            quads=np.stack([layer.quad for layer in layers]),
            tilts=tilts,
            windows=gathered([at.windows for at in layers], [at.quad for at in layers]),
        )
        views, sighting = self._views, replace(self.sighting, quad=self._views.quad, located=None)
        tilted = None if tilts is None else pose.tilt_range(tilts)
        return Track(sighting, views.size, views.frame, views.stills(sighting), stack, tilted)

    def _keep(self, time: float, image: Image, quad: Quad) -> Gray:
        self.quad = quad
        pixels = geometry.rectify(image, quad, *self.size)
        windows = {} if self._cropped else cut_windows(image, quad)
        self._layers.append(_Layer(time, pixels, quad, (image.shape[1], image.shape[0]), windows))
        gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        # The stack's pixels cannot tell a large document from a larger one, and the still checks can.
        merit = clarity(gray) * _visible(quad, image) ** 8 * geometry.area(quad) ** 0.25
        self._views.offer(time, image, replace(self.sighting, quad=quad), merit)
        return gray


def _visible(quad: Quad, image: Image) -> float:
    return geometry.shared_area(quad, geometry.frame_quad(image)) / geometry.area(quad)
