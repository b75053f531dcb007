"""From a frame to the documents in it."""

import numpy as np

from intaglio.arrays import Image, Quad
from intaglio.checks.mrz import find_zone
from intaglio.documents import edges, geometry
from intaglio.documents.locating import Outline, locate, locate_in_parts
from intaglio.documents.recognition import recognize
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import DOCUMENT_SIDE
from intaglio.documents.vocabulary import flipped_quad
from intaglio.releases import Release

# The locator's confidence from which something that is of no enrolled type counts as a document.
SURE_OUTLINE = 0.85
# ICAO 9303's cards and passport pages.
STANDARD_ASPECTS = np.array([85.6 / 54, 125 / 88])
_LOCATOR_DOUBT = 0.015
_BEYOND_DOUBT = 0.95
_SAME_OUTLINE = 0.85


def find_documents(image: Image, release: Release, cropped: bool) -> list[Sighting]:
    """The recognized ones first."""
    frame = geometry.frame_quad(image)
    size = (image.shape[1], image.shape[0])
    if cropped and (sighting := _recognized(image, frame, release)):
        return [sighting]
    found: list[Sighting] = []
    strangers: list[Outline] = []

    def consider(outline: Outline) -> None:
        if any(_overlaps(outline.quad, other) for other in found):
            return
        if any(geometry.iou(outline.quad, other.quad) > _SAME_OUTLINE for other in strangers):
            return
        if sighting := _recognized(image, outline.quad, release):
            found.append(sighting)
        else:
            strangers.append(outline)

    locator = release.bundle.network("locator")
    for outline in locate(image, locator):
        consider(outline)
    if cropped:
        return found or [_sighting(_by_its_zone(image, frame, release), frame, size)]
    if not found and looks_cropped(size) and (sighting := _recognized(image, frame, release)):
        found.append(sighting)
    if not found and all(outline.confidence < _BEYOND_DOUBT for outline in strangers):
        for outline in locate_in_parts(image, locator):
            consider(outline)
            if found:
                break

    for outline in sorted(strangers, key=lambda outline: -outline.confidence):
        if not any(_overlaps(outline.quad, other) for other in found):
            quad = edges.refine(image, outline.quad, _LOCATOR_DOUBT)
            upright = _by_its_zone(image, quad, release)
            if upright is not None or outline.confidence >= SURE_OUTLINE:
                found.append(_sighting(upright, quad, size))
    if not found and looks_cropped(size) and (upright := _by_its_zone(image, frame, release)) is not None:
        found.append(_sighting(upright, frame, size))
    return found


def _by_its_zone(image: Image, quad: Quad, release: Release) -> Quad | None:
    """A machine-readable zone proves a document, and tells which corner is its top left."""
    width, height = geometry.side_lengths(quad)
    scale = min(1, DOCUMENT_SIDE / max(width, height))
    view = geometry.rectify(image, geometry.expand(quad, 0.03), round(width * scale), round(height * scale))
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


def _recognized(image: Image, quad: Quad, release: Release) -> Sighting | None:
    match = recognize(image, quad, release.catalog, release.bundle)
    if match is None:
        return None
    return Sighting(match.quad, match.template.facts.aspect, match.template)


def _overlaps(quad: Quad, sighting: Sighting) -> bool:
    return geometry.shared_area(quad, sighting.quad) > 0.5 * min(
        geometry.area(quad), geometry.area(sighting.quad)
    )
