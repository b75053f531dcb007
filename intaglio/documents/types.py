"""An enrolled type as it is stored: one folder, with a template for each side."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from intaglio.arrays import Array, Gray, Image
from intaglio.documents import geometry
from intaglio.findings import Record, Side, TypeFacts


class TypeRecord(Record):
    format: Literal[1] = 1
    sides: dict[Side, TypeFacts]

    @classmethod
    def read(cls, folder: Path) -> TypeRecord:
        return cls.model_validate_json((folder / "type.json").read_bytes())


@dataclass(frozen=True)
class Template:
    """One side of a type. Pictures load on first use."""

    facts: TypeFacts
    folder: Path

    def file(self, name: str) -> Path:
        return self.folder / f"{self.facts.side}-{name}"

    @cached_property
    def specimen(self) -> Image:
        """Upright, with its portrait blanked."""
        return cv2.imdecode(np.fromfile(self.file("specimen.png"), np.uint8), cv2.IMREAD_COLOR_RGB)

    @cached_property
    def hologram_mask(self) -> Gray | None:
        """Framed like the specimen, 255 where the hologram is."""
        if self.facts.hologram != "masked":
            return None
        return cv2.imdecode(np.fromfile(self.file("hologram.png"), np.uint8), cv2.IMREAD_GRAYSCALE)

    def impersonal(self, size: tuple[int, int]) -> Gray:
        """Of `size`: 255 where the specimen shows the design, 0 where it was blanked."""
        return geometry.mask_outside(self.features["personal"], size)

    @cached_property
    def features(self) -> dict[str, Array]:
        """What the side is recognized by; see `templates.features`."""
        with np.load(self.file("features.npz")) as stored:
            return dict(stored)
