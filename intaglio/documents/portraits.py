"""Finding the holder's portrait, and its ghost images, on a specimen."""

import cv2
import numpy as np
from skimage import data, feature

from intaglio.arrays import Box, Image
from intaglio.documents import geometry

_SEARCH_SIDE = 400
# How many overlapping detections make a face. Print and emblems gather up to about 10.
_SURE, _LIKELY = 14, 5
# A main portrait's face is at least this many pixels wide; smaller ones are ghost images.
_SMALLEST_MAIN = 48


def find_portraits(specimen: Image) -> tuple[Box | None, list[Box]]:
    """The main portrait, if there is one, and everything else that surely shows a face."""
    gray = cv2.cvtColor(geometry.shrink(specimen, _SEARCH_SIDE), cv2.COLOR_RGB2GRAY)
    cascade = feature.Cascade(data.lbp_frontal_face_cascade_filename())

    def faces(smallest: int, largest: int, votes: int) -> list[Box]:
        found = cascade.detect_multi_scale(gray, 1.08, 1, (smallest,) * 2, (largest,) * 2, votes, 0.3)
        found.sort(key=lambda face: -face["width"])
        return [_around(face["c"], face["r"], face["width"], gray.shape) for face in found]

    mains = faces(_SMALLEST_MAIN, 170, _SURE) or faces(_SMALLEST_MAIN, 170, _LIKELY)
    return (_consensus(mains) if mains else None), faces(24, _SMALLEST_MAIN, _LIKELY)


def _consensus(boxes: list[Box]) -> Box:
    """One face is detected at several sizes: the mean of those whose centers lie in the largest."""
    edges = np.array(boxes)
    centers = (edges[:, :2] + edges[:, 2:]) / 2
    same = ((centers > edges[0, :2]) & (centers < edges[0, 2:])).all(axis=1)
    x0, y0, x1, y1 = edges[same].mean(axis=0).round(3).tolist()
    return x0, y0, x1, y1


def _around(left: int, top: int, side: int, shape: tuple[int, ...]) -> Box:
    """From the face alone to hair and shoulders, in the proportions of an ICAO portrait."""
    box = np.array([left - 0.2 * side, top - 0.45 * side, left + 1.2 * side, top + 1.35 * side])
    x0, y0, x1, y1 = np.clip(box / (shape[::-1] * 2), 0, 1).round(3).tolist()
    return x0, y0, x1, y1
