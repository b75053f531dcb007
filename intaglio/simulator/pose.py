"""How a document is held in front of a phone."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Quad
from intaglio.documents.geometry import FOCAL_LENGTH, UNIT_SQUARE


@dataclass(frozen=True)
class Pose:
    tilt: tuple[float, float] = (0.0, 0.0)
    """Degrees about the document's x and y axes."""
    roll: float = 0.0
    fill: float = 0.85
    """The document's size against the largest that would fit the frame when it is not rolled."""
    offset: tuple[float, float] = (0.0, 0.0)
    """Of its center from the frame's, in fractions of the frame."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> Pose:
        """As a careful applicant would hold it: whole in the frame, and nearly upright."""
        tilt, offset = rng.uniform(-14, 14, 2), rng.uniform(-0.03, 0.03, 2)
        return cls((tilt[0], tilt[1]), rng.uniform(-5, 5), rng.uniform(0.62, 0.78), (offset[0], offset[1]))

    def place(self, aspect: float, size: tuple[int, int]) -> tuple[Array, Array]:
        """Rotation and translation into the camera's frame, for a centered document of width 1."""
        rotation = (
            cv2.Rodrigues(np.radians([0, 0, self.roll]))[0] @ cv2.Rodrigues(np.radians([*self.tilt, 0.0]))[0]
        )
        width = self.fill * min(size[0], size[1] * aspect)
        return rotation, np.array([*np.multiply(self.offset, size), FOCAL_LENGTH * max(size)]) / width

    def quad(self, aspect: float, size: tuple[int, int]) -> Quad:
        rotation, translation = self.place(aspect, size)
        points = (UNIT_SQUARE - 0.5) * (1, 1 / aspect) @ rotation[:, :2].T + translation
        return (FOCAL_LENGTH * max(size) * points[:, :2] / points[:, 2:] + np.divide(size, 2)).astype(
            np.float32
        )
