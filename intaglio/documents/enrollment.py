"""Enrolling a document type from its specimens."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import numpy as np

from intaglio.arrays import Box, Gray, Image
from intaglio.checks.hologram.masks import learn_mask
from intaglio.checks.mrz import find_zone
from intaglio.documents import edges, geometry, templates
from intaglio.documents.finding import LOCATOR_DOUBT, looks_cropped, nearest_aspect
from intaglio.documents.locating import SURE_OUTLINE, locate
from intaglio.documents.portraits import find_portraits
from intaglio.documents.pyramid import Pyramid
from intaglio.documents.types import TypeRecord
from intaglio.encoding import png
from intaglio.errors import InputError
from intaglio.findings import Kind, Record, Side, Submission, TypeFacts
from intaglio.media import Photo, UnreadableMedia, check_limits, open_media
from intaglio.releases import Release, Shelf
from intaglio.settings import Settings
from intaglio.steps import Job
from intaglio.verification import Examination, examine

_SMALLEST_SPECIMEN = 300


class Description(Record):
    """What an operator says about a type. What is left out is kept from its last version."""

    side: Side = "front"
    country: str | None = None
    kind: Kind | None = None
    required_sides: tuple[Side, ...] | None = None
    portrait: Box | None = None
    no_hologram: bool = False


@dataclass(frozen=True)
class Enrollment:
    name: str
    specimens: tuple[Path, ...]
    description: Description
    hologram_mask: Path | None = None
    genuine: tuple[Path, ...] = ()
    cropped: bool = False
    """Whether the document fills the frames of the genuine clips."""


@dataclass(frozen=True)
class PreparedSide:
    facts: TypeFacts
    description: Description
    files: dict[str, bytes]


def prepare(enrollment: Enrollment, shelf: Shelf, release: Release, settings: Settings) -> PreparedSide:
    """The slow part of enrolling, which changes no release."""
    _validate(enrollment)
    said = enrollment.description
    specimens = [_cut_out(_picture(path, settings), path, release) for path in enrollment.specimens]
    specimen = specimens[0]
    portrait, ghosts = (said.portrait, []) if said.portrait else find_portraits(specimen)
    zone = find_zone(specimen, release.bundle)
    personal = [box for box in (portrait, *ghosts, zone.box if zone else None) if box]
    features = io.BytesIO()
    np.savez(features, **templates.features(specimens, personal))  # type: ignore[arg-type]
    facts = TypeFacts(
        name=enrollment.name,
        side=said.side,
        aspect=specimen.shape[1] / specimen.shape[0],
        portrait=portrait,
        has_mrz=bool(zone and zone.icao),
        hologram="none" if said.no_hologram else "unknown",
    )
    files = {"specimen.png": png(templates.blanked(specimen, personal)), "features.npz": features.getvalue()}
    side = PreparedSide(facts, said, files)

    def examined() -> list[Examination]:
        trial = enroll(shelf, release, [side])
        return [_examine_genuine(path, enrollment, trial, settings) for path in enrollment.genuine]

    if enrollment.hologram_mask:
        side = _with_mask(side, _mask(enrollment.hologram_mask, facts.aspect, settings))
    elif enrollment.genuine:
        stacks = [seen.stack for case in examined() for seen in case.job.observations if seen.stack]
        side = _with_mask(side, learn_mask(stacks))
    if enrollment.genuine and all(case.result.checks["hologram"].outcome == "pass" for case in examined()):
        side = replace(side, facts=side.facts.model_copy(update={"hologram_proven": True}))
    return side


def enroll(shelf: Shelf, base: Release, sides: Iterable[PreparedSide]) -> Release:
    """A release like `base` with these sides added or replaced. It is not activated."""
    versions: dict[str, str] = {}
    for side in sides:
        name = side.facts.name
        versions[name] = _write_type(shelf, side, versions.get(name) or base.catalog.versions.get(name))
    return shelf.revise(base, catalog=base.catalog.revised(base.bundle, enroll=versions.values()))


def _write_type(shelf: Shelf, side: PreparedSide, earlier: str | None) -> str:
    said, own = side.description, f"{side.facts.side}-"
    with shelf.folders.draft() as draft:
        sides: dict[Side, TypeFacts] = {}
        if earlier:
            folder = shelf.folders.path(earlier)
            sides = dict(TypeRecord.read(folder).sides)
            for path in folder.iterdir():
                if not path.name.startswith(own):
                    (draft / path.name).write_bytes(path.read_bytes())
        for name, content in side.files.items():
            (draft / f"{own}{name}").write_bytes(content)
        before = next(iter(sides.values()), side.facts)
        required = before.required_sides if side.facts.side in sides else (*sides, side.facts.side)
        shared = {
            "country": said.country.upper() if said.country else before.country,
            "kind": said.kind or before.kind,
            "required_sides": tuple(
                name for name in get_args(Side) if name in (said.required_sides or required)
            ),
        }
        sides[side.facts.side] = side.facts
        record = TypeRecord(sides={name: facts.model_copy(update=shared) for name, facts in sides.items()})
        (draft / "type.json").write_text(record.model_dump_json(indent=1))
        return shelf.folders.put(draft)


def _validate(enrollment: Enrollment) -> None:
    said = enrollment.description
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", enrollment.name):
        raise InputError(f"{enrollment.name!r} cannot name a type: use up to 64 letters, digits, _ . and -")
    if said.country and not re.fullmatch(r"[A-Za-z]{3}", said.country):
        raise InputError(
            f"the country must be a three-letter ICAO 9303 code such as DEU, not {said.country!r}"
        )
    if said.portrait and not all(0 <= said.portrait[axis] < said.portrait[axis + 2] <= 1 for axis in (0, 1)):
        raise InputError(
            "the portrait must be X0,Y0,X1,Y1 in fractions of the specimen, with X0 < X1 and Y0 < Y1"
        )
    if said.no_hologram and (enrollment.hologram_mask or enrollment.genuine):
        raise InputError("a type without a hologram takes neither a hologram mask nor genuine clips")


def _picture(path: Path, settings: Settings) -> Image:
    check_limits([path], settings)
    try:
        medium = next(open_media(path, settings))
    except UnreadableMedia as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    if not isinstance(medium, Photo):
        raise InputError(f"{path} is a clip, and a picture is needed")
    return medium.pixels


def _cut_out(picture: Image, path: Path, release: Release) -> Image:
    """A cropped specimen as it is, or the document out of a photo or scan."""
    frame = Pyramid(picture)
    size = frame.size
    outlines = locate(frame, release.bundle.network("locator"))
    quad = outlines[0].quad if outlines and outlines[0].confidence >= SURE_OUTLINE else None
    # On a cropped specimen the locator may settle on a part of it, such as all but the zone.
    if quad is not None and geometry.area(quad) < (0.55 if looks_cropped(size) else 0.8) * size[0] * size[1]:
        quad = edges.refine(frame, quad, LOCATOR_DOUBT)
        width = round(min(geometry.side_lengths(quad)[0], templates.SPECIMEN_WIDTH))
        picture = geometry.rectify(picture, quad, width, round(width / nearest_aspect(quad, size)))
    if max(picture.shape) < _SMALLEST_SPECIMEN:
        raise InputError(
            f"the document in {path} is under {_SMALLEST_SPECIMEN} pixels wide; use a larger picture"
        )
    return geometry.shrink(picture, templates.SPECIMEN_WIDTH)


def _mask(path: Path, aspect: float, settings: Settings) -> Gray:
    mask = geometry.shrink(_picture(path, settings).max(axis=2), templates.SPECIMEN_WIDTH)
    if abs(mask.shape[1] / mask.shape[0] / aspect - 1) > 0.12:
        raise InputError(f"{path} is not framed like the specimen: its proportions differ")
    if not 0 < np.mean(mask > 127) < 0.85:
        raise InputError(f"{path} must be white where the hologram is, and black elsewhere")
    return mask


def _with_mask(side: PreparedSide, mask: Gray) -> PreparedSide:
    facts = side.facts.model_copy(update={"hologram": "masked"})
    return replace(side, facts=facts, files=side.files | {"hologram.png": png(mask)})


def _examine_genuine(path: Path, enrollment: Enrollment, release: Release, settings: Settings) -> Examination:
    check_limits([path], settings)
    submission = Submission(
        id="enrollment", submitted_on=datetime.now(UTC).date(), cropped=enrollment.cropped
    )
    examination = examine(Job(submission, release, settings, (path,)))
    for capture in examination.job.captures:
        if capture.unreadable:
            raise InputError(f"{path} cannot be read: {capture.unreadable}")
        if capture.medium != "video" or capture.type is None or capture.type.name != enrollment.name:
            raise InputError(f"{path} is not a clip that shows this type and nothing else")
    return examination
