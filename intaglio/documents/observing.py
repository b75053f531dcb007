"""The `classify` step for one file: decode it once, and keep what the checks need."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from intaglio.arrays import Image
from intaglio.documents import edges, geometry
from intaglio.documents.finding import search
from intaglio.documents.locating import look_closer
from intaglio.documents.pyramid import Pyramid
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import cut_still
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
    frame = Pyramid(image)
    facts = CaptureFacts(file=file, medium="photo", size=frame.size)
    sightings = search(frame, release, cropped, several=True)
    if not sightings:
        yield Observation(facts=facts)
    for sighting in sightings:
        found = facts.model_copy(update=_found(frame, sighting, cropped, release))
        yield Observation(facts=found, stills=(cut_still(frame, sighting),))


def _observe_clip(clip: Clip, file: int, cropped: bool, release: Release) -> Iterator[Observation]:
    def find(image: Image) -> Sighting | None:
        return next(iter(search(Pyramid(image), release, cropped, several=False)), None)

    tracks = follow(clip.frames(STACK_FPS), find, cropped)
    facts = CaptureFacts(file=file, medium="video", fps=clip.fps)
    if not tracks:
        yield Observation(facts=facts)
    for track in tracks:
        scale = track.size[0] / track.frame.shape[1]
        sighting = replace(track.sighting, quad=track.sighting.quad / scale)
        filmed = {"size": track.size, "tilt_degrees": track.tilt_degrees}
        found = _found(Pyramid(track.frame), sighting, cropped, release, scale) | filmed
        yield Observation(facts=facts.model_copy(update=found), stills=track.stills, stack=track.stack)


def _found(
    frame: Pyramid, sighting: Sighting, cropped: bool, release: Release, scale: float = 1
) -> dict[str, Any]:
    """`scale` leads from the frame's pixels to the capture's."""
    quad = sighting.quad
    if sighting.template and not cropped:
        located = sighting.located
        if located is None:
            outline = look_closer(frame, quad, release.bundle.network("locator"))
            located = outline.quad if outline else quad
        quad = edges.recrop(frame, quad, located)
    return {
        "quad": [(round(x, 1), round(y, 1)) for x, y in (quad * scale).tolist()],
        "mirrored": geometry.is_mirrored(quad),
        "type": sighting.template and sighting.template.facts,
    }
