"""Finding documents of any type: a network marks them, then looks at each one close up."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry
from intaglio.inference.runtime import Network

INPUT_SIZE = 256
CLOSE_UP_MARGIN = 0.2
# A document of a tenth of the frame's width is too small to judge, but should be told so.
_SMALLEST_SHARE = 0.003
_MOST_DOCUMENTS = 3


@dataclass(frozen=True)
class Outline:
    quad: Quad
    """Clockwise in the frame, from what looks like the document's top-left corner."""
    confidence: float
    """How surely, and how exactly, the quad holds a document: 0 to 1."""


def whole_view(image: Image) -> Image:
    return geometry.resize(image, INPUT_SIZE, INPUT_SIZE)


def close_up(image: Image, window: Quad) -> Image:
    return geometry.halve(geometry.rectify(image, window, 2 * INPUT_SIZE, 2 * INPUT_SIZE))


def locate(image: Image, network: Network) -> list[Outline]:
    """The likeliest first."""
    outlines: list[Outline] = []
    for outline in _outlines(network(whole_view(image)[None])[0], geometry.frame_quad(image)):
        for _ in range(2):
            window = geometry.expand(outline.quad, CLOSE_UP_MARGIN)
            closer = _outlines(network(close_up(image, window)[None])[0], window)
            if not closer:
                break
            outline = max(closer, key=lambda other, rough=outline.quad: geometry.iou(other.quad, rough))  # type: ignore[misc]
        else:
            if all(geometry.iou(outline.quad, other.quad) < 0.3 for other in outlines):
                outlines.append(outline)
    return sorted(outlines, key=lambda outline: -outline.confidence)


def _outlines(output: Array, window: Quad) -> list[Outline]:
    """Quads around the largest marked regions, mapped into the `window` that the network saw."""
    logit, up_x, up_y = (cv2.resize(plane, (INPUT_SIZE, INPUT_SIZE)) for plane in output)
    contours, _ = cv2.findContours((logit > 0).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    to_frame = geometry.homography(geometry.frame_quad(logit), window)
    outlines = []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:_MOST_DOCUMENTS]:
        if cv2.contourArea(contour) < _SMALLEST_SHARE * logit.size:
            break
        quad = _fit_quad(contour.reshape(-1, 2).astype(np.float32) + 0.5)
        if not geometry.is_plausible(quad):
            continue
        inside = (
            cv2.fillConvexPoly(np.zeros(logit.shape, np.uint8), np.round(quad - 0.5).astype(np.int32), 1) > 0
        )
        up = np.array([up_x[inside].mean(), up_y[inside].mean()])
        outward = (quad + np.roll(quad, -1, axis=0)) / 2 - quad.mean(axis=0)
        top = int(np.argmax(outward @ up / np.linalg.norm(outward, axis=1)))
        marked = float(np.mean(1 + np.tanh(logit[inside] / 2)) / 2)
        contained = min(1.0, geometry.area(quad) / cv2.contourArea(contour))
        outlines.append(Outline(geometry.project(np.roll(quad, -top, axis=0), to_frame), marked * contained))
    return [outline for outline in outlines if geometry.is_plausible(outline.quad)]


def _fit_quad(points: Array) -> Quad:
    """Four robust lines through a region's border, so that fingers and round corners do not bend it."""
    quad = cv2.boxPoints(cv2.minAreaRect(points))
    hull = cv2.convexHull(points)
    if len(hull) > 4:
        tight = cv2.approxPolyN(hull, 4).reshape(-1, 2).astype(np.float32)
        quad = tight if geometry.area(tight) < 0.93 * geometry.area(quad) else quad
    quad = quad[::-1] if geometry.is_mirrored(quad) else quad
    if not geometry.is_plausible(quad):
        return quad
    x, y = geometry.project(points, geometry.homography(quad, geometry.UNIT_SQUARE)).T
    nearest = np.argmin([y, 1 - x, 1 - y, x], axis=0)
    sides = [points[(nearest == side) & (abs((y if side % 2 else x) - 0.5) < 0.42)] for side in range(4)]
    if min(map(len, sides)) < 4:
        return quad
    return geometry.enclosed([cv2.fitLine(side, cv2.DIST_HUBER, 1, 0.01, 0.01).ravel() for side in sides])
