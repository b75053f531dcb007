"""From a frame to the documents in it."""

import numpy as np

from intaglio.arrays import Image, Quad
from intaglio.documents import edges, geometry
from intaglio.documents.locating import locate
from intaglio.documents.recognition import CONFIRMED, recognize
from intaglio.documents.sighting import Sighting
from intaglio.releases import Release

# The locator's confidence from which something that is of no enrolled type counts as a document.
SURE_OUTLINE = 0.85
# ICAO 9303's cards and passport pages.
STANDARD_ASPECTS = np.array([85.6 / 54, 125 / 88])
_LOCATOR_DOUBT = 0.015


def find_documents(image: Image, release: Release, cropped: bool) -> list[Sighting]:
    """The recognized ones first."""
    frame = geometry.frame_quad(image)
    size = (image.shape[1], image.shape[0])
    if cropped and (sighting := _recognized(image, frame, release)):
        return [sighting]
    outlines = locate(image, release.bundle.network("locator"))
    known: list[Sighting] = []
    unknown: list[Sighting] = []
    for outline in outlines:
        if any(_overlaps(outline.quad, other) for other in known):
            continue
        if sighting := _recognized(image, outline.quad, release):
            known.append(sighting)
        elif outline.confidence >= SURE_OUTLINE and not cropped:
            quad = edges.refine(image, outline.quad, _LOCATOR_DOUBT)
            unknown.append(Sighting(quad, nearest_aspect(quad, size)))
    if cropped:
        return known or [Sighting(frame, size[0] / size[1])]
    if not known and looks_cropped(size) and (sighting := _recognized(image, frame, release)):
        known.append(sighting)
    return known + [other for other in unknown if not any(_overlaps(other.quad, first) for first in known)]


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
    if match is None or match.support < CONFIRMED:
        return None
    return Sighting(match.quad, match.template.facts.aspect, match.template)


def _overlaps(quad: Quad, sighting: Sighting) -> bool:
    return geometry.shared_area(quad, sighting.quad) > 0.5 * min(
        geometry.area(quad), geometry.area(sighting.quad)
    )
