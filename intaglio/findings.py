"""What the steps of a case tell each other. All of it is JSON; pixels are in `observation`."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from intaglio.arrays import Box
from intaglio.reasons import Reason

Side = Literal["front", "back"]
Kind = Literal["passport", "id_card", "driving_license", "residence_permit", "other"]
CheckName = Literal["quality", "color", "recapture", "deepqd", "hologram", "mrz"]
Corners = list[tuple[float, float]]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants")


class Submission(Record):
    """What was asked. Steps read neither clock nor database, so the facts from there are here."""

    id: str
    submitted_on: date
    policy: str = "standard"
    cropped: bool = False
    kinds: tuple[Kind, ...] = ()
    """The kinds of document allowed; empty allows all."""
    countries: tuple[str, ...] = ()
    """The ICAO 9303 codes of the issuing states allowed; empty allows all."""
    duplicate_of: str | None = None


class TypeFacts(Record):
    """One side of an enrolled type."""

    name: str
    side: Side = "front"
    version: str = ""
    """The hash of the type's folder."""
    country: str | None = None
    kind: Kind = "other"
    required_sides: tuple[Side, ...] = ("front",)
    aspect: float
    """Width over height."""
    portrait: Box | None = None
    has_mrz: bool = False
    hologram: Literal["none", "unknown", "masked"] = "unknown"
    """Known to have none; enrolled without a mask; enrolled with one."""
    hologram_proven: bool = False
    """Whether genuine clips of this type passed the hologram check at enrollment."""


class CaptureFacts(Record):
    """What `classify` saw. A PDF page, or a second document in a picture, is a capture of its own."""

    file: int
    """Position of the submitted file that this capture came from."""
    medium: Literal["photo", "video"] | None = None
    unreadable: str | None = None
    """Why the file could not be decoded; holds no file name."""
    size: tuple[int, int] | None = None
    """Width and height, upright."""
    fps: float | None = None
    quad: Corners | None = None
    """None when no document was found."""
    mirrored: bool = False
    tilt_degrees: float | None = None
    type: TypeFacts | None = None


class Measurement(Record):
    """What one check measured on one capture."""

    signals: dict[Reason, float]
    """For each thing the check looks for, 0 to 1, higher is more suspicious."""
    reliable: bool = True
    """False when the frames were too poor for this check: it then neither passes nor fails."""
    details: dict[str, JsonValue] = {}
    personal: dict[str, JsonValue] = {}
    """Details about the holder. They are stored apart, and stay out of logs and webhooks."""


class Finding(Record):
    check: CheckName
    capture: int
    """Position in the case's list of `CaptureFacts`."""
    measurement: Measurement
