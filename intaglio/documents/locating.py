"""Finding documents of any type: a network marks them, then looks at each one close up."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry
from intaglio.documents.pyramid import Pyramid
from intaglio.inference.runtime import Network

INPUT_SIZE = 256
CLOSE_UP_MARGIN = 0.2
# A document of a tenth of the frame's width is too small to judge, but should be told so.
_SMALLEST_SHARE = 0.003
_MOST_DOCUMENTS = 3
_ASKEW = 0.2
# ICAO 9303's cards and passport pages.
STANDARD_ASPECTS = np.array([85.6 / 54, 125 / 88])
# How far from both an outline's aspect may be. Most that ended at a shadow were 15% off or more.
_MISFIT = 0.1
_WITHIN = 0.8
# The confidence from which something that is of no enrolled type counts as a document.
SURE_OUTLINE = 0.85
_PARTS = ((0.5, 0.5), (0.3, 0.3), (0.7, 0.3), (0.3, 0.7), (0.7, 0.7))
_PART_SIZE = 0.55
# Between a card's 1.59 and a passport page's 1.42, neither of which is 10% from it.
_USUAL_ASPECT = 1.5
_CUT_SHORT = 1.1
_MOST_LOOKS = 4
_SETTLED = 0.92
_BEST_GUESS_LOGIT = 2.5
_MOST_LENIENCY = 5
_FRINGE = 0.25


@dataclass(frozen=True)
class Outline:
    quad: Quad
    """Clockwise in the frame, from what looks like the document's top-left corner."""
    confidence: float
    """How surely, and how exactly, the quad holds a document: 0 to 1."""


def whole_view(frame: Pyramid) -> Image:
    return frame.resize(INPUT_SIZE, INPUT_SIZE)


def close_up(frame: Pyramid, window: Quad) -> Image:
    return geometry.halve(frame.rectify(window, 2 * INPUT_SIZE, 2 * INPUT_SIZE))


def locate(frame: Pyramid, network: Network) -> list[Outline]:
    """The likeliest first."""
    return _search(frame, whole_view(frame), frame.quad, network)


def locate_in_parts(frame: Pyramid, network: Network) -> Iterator[Outline]:
    """For a document that is small, or lost in clutter, in the whole view. One may be found many times."""
    for center in _PARTS:
        window = ((geometry.UNIT_SQUARE - 0.5) * _PART_SIZE + center) * frame.quad[2]
        yield from _search(frame, close_up(frame, window), window, network)


def _search(frame: Pyramid, view: Image, window: Quad, network: Network) -> list[Outline]:
    output = network(view[None])[0]
    # Cut relative to the peak: a document that is faint from afar is often plain close up, and one that
    # is plain loses the ragged fringe that clutter gives it.
    peak = output[0].max()
    output[0] -= max(min(peak - _BEST_GUESS_LOGIT, _FRINGE * peak), -_MOST_LENIENCY)
    outlines = []
    for rough in _outlines(output, window):
        outline = look_closer(frame, rough.quad, network)
        for _ in range(_MOST_LOOKS - 1):
            if outline is None or geometry.iou(outline.quad, rough.quad) > _SETTLED:
                break
            rough, outline = outline, look_closer(frame, outline.quad, network)
        if outline:
            outline = _squared(frame, _unshaded(frame, outline, network), network)
            outlines.append(Outline(_completed(outline.quad, frame.quad[2]), outline.confidence))
    whole = [one for one in outlines if not any(_is_piece(one, other, frame.size) for other in outlines)]
    return sorted(whole, key=lambda outline: -outline.confidence)


def _is_piece(one: Outline, other: Outline, size: tuple[int, int]) -> bool:
    """Stripes of shadow can part a document, and each piece then looks like one."""
    return (
        other.confidence >= SURE_OUTLINE
        and _misfit(other.quad, size) < _MISFIT <= _misfit(one.quad, size)
        and geometry.shared_area(one.quad, other.quad) > _WITHIN * geometry.area(one.quad)
    )


def _unshaded(frame: Pyramid, outline: Outline, network: Network) -> Outline:
    """A quad in no document's format may end at a hard shadow: look again in even light."""
    if _misfit(outline.quad, frame.size) < _MISFIT:
        return outline

    def in_even_light(views: Array) -> Array:
        return network(_evenly_lit(views[0])[None])

    rough = look_closer(frame, outline.quad, in_even_light)
    again = rough and look_closer(frame, rough.quad, in_even_light)
    return again if again and _misfit(again.quad, frame.size) < _MISFIT else outline


def _misfit(quad: Quad, size: tuple[int, int]) -> float:
    return float(np.abs(np.log(geometry.estimate_aspect(quad, size) / STANDARD_ASPECTS)).min())


def _evenly_lit(view: Image) -> Image:
    # Closing takes out the print, and leaves a shadow's edge where it is.
    brightest = cv2.max(cv2.max(view[..., 0], view[..., 1]), view[..., 2])
    paper = cv2.morphologyEx(brightest, cv2.MORPH_CLOSE, np.ones((31, 31), np.uint8)) + np.float32(4)
    gain = cv2.pow((float(np.percentile(paper[::4, ::4], 90)) / paper).clip(1, 4), 0.8)
    return cv2.multiply(view, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


def _squared(frame: Pyramid, outline: Outline, network: Network) -> Outline:
    """A quad that no rectangle could appear as has a corner astray: try each set right by the other three."""
    size, quad = frame.size, outline.quad
    if geometry.skew(quad, size) < _ASKEW:
        return outline
    opposite = np.roll(quad, 1, axis=0) + np.roll(quad, -1, axis=0) - np.roll(quad, 2, axis=0)
    repairs = [np.where((np.arange(4) == corner)[:, None], opposite, quad) for corner in range(4)]
    closer = look_closer(frame, min(repairs, key=lambda repair: geometry.skew(repair, size)), network)
    return closer if closer and geometry.skew(closer.quad, size) < _ASKEW else outline


def _completed(quad: Quad, size: Array) -> Quad:
    """A document that the frame's border cuts short goes on beyond it, as far as its format needs."""
    middles = (quad + np.roll(quad, -1, axis=0)) / 2
    cut = np.flatnonzero(np.minimum(middles, size - middles).min(axis=1) < 0.015 * size.min())
    if len(cut) != 1:
        return quad
    side = int(cut[0])
    aspect = geometry.estimate_aspect(quad, (size[0], size[1]))
    stretch = _USUAL_ASPECT / aspect if side % 2 else aspect / _USUAL_ASPECT
    if stretch < _CUT_SHORT:
        return quad
    reach = geometry.UNIT_SQUARE.copy()
    reach[[side, (side + 1) % 4]] += np.array([(0, -1), (1, 0), (0, 1), (-1, 0)][side]) * (stretch - 1)
    whole = geometry.project(reach, geometry.homography(geometry.UNIT_SQUARE, quad))
    return whole if geometry.is_plausible(whole) else quad


def look_closer(frame: Pyramid, quad: Quad, network: Network) -> Outline | None:
    window = geometry.expand(quad, CLOSE_UP_MARGIN)
    found = _outlines(network(close_up(frame, window)[None])[0], window)
    return max(found, key=lambda outline: geometry.iou(outline.quad, quad), default=None)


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
        if geometry.is_plausible(tight) and geometry.area(tight) < 0.93 * geometry.area(quad):
            quad = tight
    quad = quad[::-1] if geometry.is_mirrored(quad) else quad
    if not geometry.is_plausible(quad):
        return quad
    x, y = geometry.project(points, geometry.homography(quad, geometry.UNIT_SQUARE)).T
    nearest = np.argmin([y, 1 - x, 1 - y, x], axis=0)
    sides = [points[(nearest == side) & (abs((y if side % 2 else x) - 0.5) < 0.42)] for side in range(4)]
    if min(map(len, sides)) < 4:
        return quad
    fitted = geometry.enclosed([cv2.fitLine(side, cv2.DIST_HUBER, 1, 0.01, 0.01).ravel() for side in sides])
    return fitted if geometry.is_plausible(fitted) else quad
