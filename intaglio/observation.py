"""The pixels that `classify` hands to the checks."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, SkipValidation

from intaglio.arrays import Array
from intaglio.findings import CaptureFacts

Pixels = Annotated[Array, SkipValidation]

PATCH_SIZE = 96
STACK_WIDTH = 512
STACK_FPS = 5.0
STACK_FRAMES = 48


class Observed(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)


class Quality(Observed):
    width: float
    """The document's long side, in pixels of the capture."""
    outside: float
    """Share of the document that lies outside the frame."""
    blur: float
    """Width of the edges in their most blurred direction, in thousandths of the document's width."""
    glare: float
    """Share of the document washed out by reflections."""
    brightness: float
    """Level of the document's light areas, 0 to 255."""


class Still(Observed):
    """One look at the document: a photo, or one of a clip's best frames."""

    time: float
    document: Pixels
    """(height, width, 3) RGB: rectified, upright and not mirrored, at most 1,024 pixels wide."""
    scene: Pixels
    """(height, width, 3) RGB: the whole frame, at most 640 pixels on its long side."""
    scene_quad: Pixels
    """(4, 2): where the document lies in `scene`."""
    patches: Pixels
    """(n, PATCH_SIZE, PATCH_SIZE, 3) RGB from inside the document, never resampled."""
    margin_patches: Pixels
    """The same from just outside the document; there may be none."""
    quality: Quality


class Window(Observed):
    """One place in a clip's frame, whenever the document covered it."""

    frames: Pixels
    """(n, PATCH_SIZE, PATCH_SIZE, 3) RGB, never resampled."""
    path: Pixels
    """(n, 2): where one point of the document near the window lay in each."""


class Stack(Observed):
    """At most STACK_FRAMES frames of a clip, about STACK_FPS a second, registered to each other."""

    frames: Pixels
    """(n, height, STACK_WIDTH, 3) RGB, framed like the specimen."""
    times: Pixels
    """(n,) seconds."""
    quads: Pixels
    """(n, 4, 2): where the document lay in each frame of the capture."""
    tilts: Pixels | None
    """(n, 2) degrees between the line of sight and the document's normal, along the document's
    x and y axes. None for a cropped clip, which has no pose."""
    windows: tuple[Window, ...] = ()
    """Empty for a cropped clip, where the document does not move."""


class Observation(Observed):
    facts: CaptureFacts
    stills: tuple[Still, ...] = ()
    """Best first. Empty when there is no document."""
    stack: Stack | None = None
