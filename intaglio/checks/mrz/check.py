"""The `mrz` check, and finding a zone for enrollment."""

from dataclasses import asdict, dataclass

from pydantic import JsonValue

from intaglio.arrays import Box, Image
from intaglio.checks.contract import Check, Subject
from intaglio.checks.mrz import icao
from intaglio.checks.mrz.reading import Aligned, Reading, align, read, vote
from intaglio.checks.mrz.recognition import Pose, recognize
from intaglio.findings import Measurement
from intaglio.inference.bundle import Bundle
from intaglio.reasons import Reason

NETWORK = "mrz"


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
    enrolled = subject.observation.facts.type is not None
    views: list[Aligned] = []
    reading = None
    for still in subject.observation.stills:
        sighted = recognize(still.document, subject.bundle.network(NETWORK), upright=enrolled)
        if aligned := sighted and align(sighted.lines):
            views.append(aligned)
            reading = read(vote(views))
            if reading.holds and reading.is_conclusive and icao.UNREAD not in reading.text:
                break
    return reading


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
