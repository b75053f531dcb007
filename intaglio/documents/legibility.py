"""How well a frame shows its document: size, sharpness, light and reflections."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.documents import geometry, landmarks
from intaglio.documents.sighting import Sighting
from intaglio.observation import Quality

_FINE, _COARSE = 0.8, 2.4
_WASHED_OUT = 238


def measure_quality(image: Image, sighting: Sighting, document: Image) -> Quality:
    quad = sighting.quad
    if document.shape[0] > document.shape[1]:
        document = cv2.rotate(document, cv2.ROTATE_90_CLOCKWISE)
    view = geometry.resize(document, *landmarks.VIEW_SIZE)
    gray = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
    return Quality(
        width=max(geometry.side_lengths(quad)),
        outside=max(0.0, 1 - geometry.shared_area(quad, geometry.frame_quad(image)) / geometry.area(quad)),
        blur=1000 * _edge_width(gray) / landmarks.VIEW_SIZE[0],
        glare=_glare(gray, sighting),
        brightness=float(
            np.percentile(cv2.max(cv2.max(view[::4, ::4, 0], view[::4, ::4, 1]), view[::4, ::4, 2]), 85)
        ),
    )


def _edge_width(gray: Array) -> float:
    """The blur's standard deviation in pixels, from how little further blurring flattens the edges."""
    inner = gray[16:-16, 16:-16].astype(np.float32)
    slopes = []
    for sigma in (_FINE, _COARSE):
        smooth = cv2.GaussianBlur(inner, (0, 0), sigma)
        across, down = (cv2.Sobel(smooth, cv2.CV_32F, *order)[::2, ::2] for order in ((1, 0), (0, 1)))
        # Eighth powers, so that the strongest edges speak and noise does not.
        squares = [slope * slope for slope in (across, down, across + down, across - down)]
        slopes.append([np.mean(np.square(np.square(square)), dtype=float) ** 0.25 for square in squares])
    ratio = max(float(np.min(np.divide(slopes[0], np.add(slopes[1], 1e-6)))), 1.02)
    return float(np.sqrt(max((_COARSE**2 - ratio * _FINE**2) / (ratio - 1), 0)))


def _glare(gray: Array, sighting: Sighting) -> float:
    """The share of the print that lies in white areas too wide to be the gaps between its lines."""
    washed = cv2.morphologyEx(
        (gray >= _WASHED_OUT).astype(np.uint8), cv2.MORPH_OPEN, np.ones((33, 33), np.uint8)
    )
    if sighting.template is None:
        # Margins are often blank and white; the middle of a document never is.
        return float(geometry.cut(washed, (0.15, 0.15, 0.85, 0.7)).mean())
    # The boldest half: a bright but readable photo loses the faint background patterns.
    places = sighting.template.features["places"]
    x, y = (places[: len(places) // 2] + np.divide(landmarks.PIECE, 2)).astype(int).T
    return float(washed[y, x].mean())
