"""From which direction the camera saw the document."""

import cv2
import numpy as np

from intaglio.arrays import Array, Quad
from intaglio.documents import geometry


def tilt(quad: Quad, aspect: float, size: tuple[int, int]) -> Array:
    """Degrees between the line of sight and the document's normal, along its x and y axes."""
    rays = (quad - np.array(size) / 2) / (geometry.FOCAL_LENGTH * max(size))
    if geometry.is_mirrored(quad):
        rays = rays * (-1, 1)
    model = np.c_[geometry.corners(aspect, 1) - (aspect / 2, 0.5), np.zeros(4)]
    _, rotation, position = cv2.solvePnP(model, rays, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    camera = -cv2.Rodrigues(rotation)[0].T @ position.ravel()
    return np.degrees(np.arctan2(camera[:2], abs(camera[2])))


def tilt_range(tilts: Array) -> float:
    """The angle between the two most different views."""
    return float(np.linalg.norm(tilts[:, None] - tilts, axis=2).max())
