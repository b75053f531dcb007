"""From a frame to the documents in it."""

import numpy as np

from intaglio.arrays import Image, Quad
from intaglio.checks.mrz import find_zone
from intaglio.documents import edges, geometry
from intaglio.documents.locating import (
    STANDARD_ASPECTS,
    SURE_OUTLINE,
    Outline,
    locate,
    locate_in_parts,
    look_closer,
)
from intaglio.documents.pyramid import Pyramid
from intaglio.documents.recognition import recognize
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import DOCUMENT_SIDE
from intaglio.documents.vocabulary import flipped_quad
from intaglio.releases import Release

LOCATOR_DOUBT = 0.015
_BEYOND_DOUBT = 0.95
_SAME_OUTLINE = 0.85
# What makes an outline beside a card worth trying as its other side: its confidence, and its area.
_LIKELY, _ALIKE = 0.75, 0.6


def find_documents(image: Image, release: Release, cropped: bool) -> list[Sighting]:
    return search(Pyramid(image), release, cropped, several=True)


def search(frame: Pyramid, release: Release, cropped: bool, *, several: bool) -> list[Sighting]:
    """The recognized ones first. Each way of looking is tried only while the cheaper ones have failed.

    Without `several`, the search ends at the first that is recognized.
    """
    state = _Search(frame, release)
    if cropped and state.recognize(frame.quad):
        return state.found
    for outline in locate(frame, state.locator):
        state.consider(outline)
        if state.found and not several:
            return state.found
    if cropped:
        return state.found or [_sighting(_by_its_zone(frame, frame.quad, release), frame.quad, frame.size)]
    if not state.found and looks_cropped(frame.size):
        state.recognize(frame.quad)
    if not state.found:
        state.look_harder()
    if state.found and not several:
        return state.found
    state.look_for_other_side()
    state.admit_strangers()
    if state.found or not looks_cropped(frame.size):
        return state.found
    upright = _by_its_zone(frame, frame.quad, release)
    return [] if upright is None else [_sighting(upright, frame.quad, frame.size)]


class _Search:
    def __init__(self, frame: Pyramid, release: Release) -> None:
        self.frame, self.release, self.locator = frame, release, release.bundle.network("locator")
        self.found: list[Sighting] = []
        self.strangers: list[Outline] = []
        """Outlines of no enrolled type, the likeliest first."""

    def recognize(self, quad: Quad) -> bool:
        match = recognize(self.frame, quad, self.release.catalog, self.release.bundle)
        if match and self._is_new(match.quad):
            self.found.append(Sighting(match.quad, match.template.facts.aspect, match.template, quad))
        return match is not None

    def consider(self, outline: Outline) -> None:
        tried = any(geometry.iou(outline.quad, other.quad) > _SAME_OUTLINE for other in self.strangers)
        if self._is_new(outline.quad) and not tried and not self.recognize(outline.quad):
            self.strangers = sorted([*self.strangers, outline], key=lambda other: -other.confidence)

    def look_harder(self) -> None:
        if not self.strangers or self.strangers[0].confidence < _BEYOND_DOUBT:
            for outline in locate_in_parts(self.frame, self.locator):
                self.consider(outline)
                if self.found:
                    return
        # The two pages of an open passport, or two cards side by side, can be outlined as one.
        for half in _halves(self.strangers[0].quad) if self.strangers else ():
            if self.recognize(half):
                return

    def look_for_other_side(self) -> None:
        passport = any(one.template and one.template.facts.kind == "passport" for one in self.found)
        if len(self.found) > 1 or passport or not (self.found or self.strangers):
            return
        first = self.found[0].quad if self.found else self.strangers[0].quad
        for place in _beside(first, self.frame.quad):
            rough = look_closer(self.frame, place, self.locator)
            if rough is None or not _ALIKE < geometry.area(rough.quad) / geometry.area(first) < 1 / _ALIKE:
                continue
            other = look_closer(self.frame, rough.quad, self.locator)
            if other and other.confidence >= _LIKELY:
                # With no confidence of its own, it counts only if it is recognized or has a zone.
                self.consider(Outline(other.quad, 0))

    def admit_strangers(self) -> None:
        for outline in self.strangers:
            if self._is_new(outline.quad):
                quad = edges.refine(self.frame, outline.quad, LOCATOR_DOUBT)
                upright = _by_its_zone(self.frame, quad, self.release)
                if upright is not None or outline.confidence >= SURE_OUTLINE:
                    self.found.append(_sighting(upright, quad, self.frame.size))

    def _is_new(self, quad: Quad) -> bool:
        return all(
            geometry.shared_area(quad, other.quad) <= 0.5 * min(map(geometry.area, (quad, other.quad)))
            for other in self.found
        )


def _halves(quad: Quad) -> list[Quad]:
    """Across its long sides."""
    width, height = geometry.side_lengths(quad)
    to_frame = geometry.homography(geometry.UNIT_SQUARE, np.roll(quad, int(width > height), axis=0))
    return [geometry.project(geometry.UNIT_SQUARE * (1, 0.5) + (0, top), to_frame) for top in (0.5, 0)]


def _beside(quad: Quad, frame: Quad) -> list[Quad]:
    """The places next to a document where another of its size would lie in the frame."""
    down, across = (
        quad[2:].mean(axis=0) - quad[:2].mean(axis=0),
        quad[1:3].mean(axis=0) - quad[::3].mean(axis=0),
    )
    places = [quad + 1.1 * step for step in (down, -down, across, -across)]
    return [place for place in places if geometry.shared_area(place, frame) > 0.9 * geometry.area(place)]


def _by_its_zone(frame: Pyramid, quad: Quad, release: Release) -> Quad | None:
    """A machine-readable zone proves a document, and tells which corner is its top left."""
    width, height = geometry.side_lengths(quad)
    scale = min(1, DOCUMENT_SIDE / max(width, height))
    view = frame.rectify(geometry.expand(quad, 0.03), round(width * scale), round(height * scale))
    zone = find_zone(view, release.bundle)
    if zone is None:
        return None
    return flipped_quad(
        quad[[0, 3, 2, 1]] if zone.pose.transpose else quad, zone.pose.flip_x, zone.pose.flip_y
    )


def _sighting(upright: Quad | None, quad: Quad, size: tuple[int, int]) -> Sighting:
    quad = quad if upright is None else upright
    return Sighting(quad, nearest_aspect(quad, size))


def looks_cropped(size: tuple[int, int]) -> bool:
    return bool(np.abs(max(size) / min(size) / STANDARD_ASPECTS - 1).min() < 0.08)


def nearest_aspect(quad: Quad, size: tuple[int, int]) -> float:
    """A standard format's aspect where the quad is close to one, since the estimate is rough."""
    aspect = geometry.estimate_aspect(quad, size)
    standards = np.concatenate([STANDARD_ASPECTS, 1 / STANDARD_ASPECTS])
    nearest = standards[np.argmin(np.abs(np.log(standards / aspect)))]
    return float(nearest if abs(nearest / aspect - 1) < 0.06 else np.clip(aspect, 0.4, 2.5))
