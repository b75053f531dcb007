"""The `classify` step for one file: decode it once, and keep what the checks need."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from intaglio.arrays import Image
from intaglio.documents import edges, geometry
from intaglio.documents.finding import find_documents
from intaglio.documents.locating import look_closer
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import make_still
from intaglio.documents.tracking import follow
from intaglio.findings import CaptureFacts
from intaglio.media import Clip, Photo, UnreadableMedia, open_media
from intaglio.observation import STACK_FPS, Observation
from intaglio.releases import Release
from intaglio.settings import Settings


def observe(path: Path, file: int, cropped: bool, release: Release, settings: Settings) -> list[Observation]:
    """One observation for each document in the file, or one that says why there is none."""
    try:
        return [
            observation
            for medium in open_media(path, settings)
            for observation in (
                observe_photo(medium.pixels, file, cropped, release)
                if isinstance(medium, Photo)
                else _observe_clip(medium, file, cropped, release)
            )
        ]
    except UnreadableMedia as error:
        return [Observation(facts=CaptureFacts(file=file, unreadable=str(error)))]


def observe_photo(image: Image, file: int, cropped: bool, release: Release) -> Iterator[Observation]:
    facts = CaptureFacts(file=file, medium="photo", size=(image.shape[1], image.shape[0]))
    sightings = find_documents(image, release, cropped)
    if not sightings:
        yield Observation(facts=facts)
    for sighting in sightings:
        found = facts.model_copy(update=_found(image, sighting, cropped, release))
        yield Observation(facts=found, stills=(make_still(image, sighting),))


def _observe_clip(clip: Clip, file: int, cropped: bool, release: Release) -> Iterator[Observation]:
    def find(image: Image) -> Sighting | None:
        return next(iter(find_documents(image, release, cropped)), None)

    tracks = follow(clip.frames(STACK_FPS), find, cropped)
    facts = CaptureFacts(file=file, medium="video", fps=clip.fps)
    if not tracks:
        yield Observation(facts=facts)
    for track in tracks:
        best, template = track.views[0].image, track.sighting.template
        filmed = {"size": (best.shape[1], best.shape[0]), "tilt_degrees": track.tilt_degrees}
        stills = tuple(
            make_still(view.image, Sighting(view.quad, track.sighting.aspect, template), view.time)
            for view in track.views
        )
        found = facts.model_copy(update=_found(best, track.sighting, cropped, release) | filmed)
        yield Observation(facts=found, stills=stills, stack=track.stack)


def _found(image: Image, sighting: Sighting, cropped: bool, release: Release) -> dict[str, Any]:
    quad = sighting.quad
    if sighting.template and not cropped:
        outline = look_closer(image, quad, release.bundle.network("locator"))
        quad = edges.recrop(image, quad, outline.quad if outline else quad)
    return {
        "quad": [(round(x, 1), round(y, 1)) for x, y in quad.tolist()],
        "mirrored": geometry.is_mirrored(quad),
        "type": sighting.template and sighting.template.facts,
    }
