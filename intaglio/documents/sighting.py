"""A document seen in one frame."""

from dataclasses import dataclass

from intaglio.arrays import Quad
from intaglio.documents.types import Template


@dataclass(frozen=True)
class Sighting:
    quad: Quad
    """The document's own top-left corner first, so counter-clockwise in a mirrored frame."""
    aspect: float
    template: Template | None = None
    located: Quad | None = None
    """The outline in which the template was recognized, in this same frame."""
