"""The `mrz` check, and finding a zone for enrollment."""

from dataclasses import asdict, dataclass
from functools import reduce

import cv2
import numpy as np
from pydantic import JsonValue

from intaglio.arrays import Box, Image
from intaglio.checks.contract import Check, Subject
from intaglio.checks.mrz import icao
from intaglio.checks.mrz.reading import READ, Aligned, Reading, align, read, vote
from intaglio.checks.mrz.recognition import Pose, recognize
from intaglio.findings import Measurement
from intaglio.inference.bundle import Bundle
from intaglio.reasons import Reason

NETWORK = "mrz"
# Undoes a camera's flattening of the highlights. The power was chosen on one real reflection.
_HIGHLIGHTS = (255 * (1 - np.linspace(1, 0, 256) ** 0.25)).astype(np.uint8)


@dataclass(frozen=True)
class Zone:
    box: Box
    """On the upright document."""
    icao: bool
    """False for a national layout, or placeholder text."""
    pose: Pose
    """What makes the picture that was searched upright."""


def find_zone(document: Image, bundle: Bundle) -> Zone | None:
    """Any block of two or more zone-like lines, whichever way round the document lies."""
    sighted = recognize(document, bundle.network(NETWORK), upright=False)
    return Zone(sighted.box, align(sighted.lines) is not None, sighted.pose) if sighted else None


def read_zone(subject: Subject) -> Reading | None:
    """A clip's stills vote, best first, until the zone holds or all have been heard."""
    views: list[Aligned] = []
    reading = None
    for still in subject.observation.stills:
        if aligned := _view(still.document, subject):
            views.append(aligned)
            reading = read(vote(views))
            if reading.holds and reading.is_conclusive and icao.UNREAD not in reading.text:
                break
    if reading is None or reading.is_conclusive:
        return reading
    return _under_the_glare(reading, subject) or reading


def _view(document: Image, subject: Subject) -> Aligned | None:
    enrolled = subject.observation.facts.type is not None
    sighted = recognize(document, subject.bundle.network(NETWORK), upright=enrolled)
    return align(sighted.lines) if sighted else None


def _under_the_glare(first: Reading, subject: Subject) -> Reading | None:
    """A second look at the highlights. It may fill gaps, but neither change what was read nor accuse."""
    # A reflection burns out the darkest channel last.
    darkest = reduce(cv2.min, cv2.split(subject.observation.stills[0].document))
    aligned = _view(cv2.cvtColor(cv2.LUT(darkest, _HIGHLIGHTS), cv2.COLOR_GRAY2RGB), subject)
    if aligned is None or aligned.layout is not first.layout:
        return None
    second = read(aligned)
    agrees = all(first.text[at] == second.text[at] for at in np.flatnonzero(first.confidence >= READ))
    return second if agrees and second.holds and second.is_conclusive else None


def measure(subject: Subject) -> Measurement | None:
    enrolled = subject.observation.facts.type
    reading = read_zone(subject)
    if reading is None:
        return Measurement(signals=_signals(unreadable=True)) if enrolled and enrolled.has_mrz else None
    details = _issuer(reading)
    if not reading.is_conclusive:
        return Measurement(signals=_signals(unreadable=True), details=details)

    layout, text = reading.layout, reading.text
    holder = icao.holder(layout, text, subject.submitted_on)
    details["check_digits"] = dict(icao.check_digits(layout, text))
    details["well_formed"] = icao.is_well_formed(layout, text)
    if enrolled and enrolled.country:
        details["country_matches_type"] = details["country"] == icao.country(enrolled.country.rstrip("<"))
    invalid = not reading.holds or details.get("country_matches_type") is False
    today = subject.submitted_on.isoformat()
    expired = holder.expiry_date is not None and holder.expiry_date < today[: len(holder.expiry_date)]
    return Measurement(
        signals=_signals(invalid=invalid, expired=expired), details=details, personal=asdict(holder)
    )


def _issuer(reading: Reading) -> dict[str, JsonValue]:
    """These stand even when the rest of the zone cannot be read."""
    details: dict[str, JsonValue] = {"format": reading.layout.name}
    if code := reading.field("PIk"):
        details |= {"document_code": code, "kind": icao.kind(code)}
    if (state := reading.state) is not None:
        details |= {"issuing_state": state, "country": icao.country(state)}
    return details


def _signals(unreadable: bool = False, invalid: bool = False, expired: bool = False) -> dict[Reason, float]:
    return {
        Reason.MRZ_UNREADABLE: float(unreadable),
        Reason.MRZ_INVALID: float(invalid),
        Reason.DOCUMENT_EXPIRED: float(expired),
    }


CHECK = Check("mrz", measure)
