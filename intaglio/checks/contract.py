"""A check is a function from an observation and its document type to a measurement."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date

from intaglio.arrays import Array, Image
from intaglio.documents.types import Template
from intaglio.findings import CheckName, Measurement
from intaglio.inference.bundle import Bundle
from intaglio.observation import Observation


@dataclass(frozen=True)
class Subject:
    """One capture in which a document was found."""

    observation: Observation
    template: Template | None
    """The enrolled side that was recognized, if any."""
    bundle: Bundle
    submitted_on: date
    others: tuple[Observation, ...] = ()
    """The other captures of the case."""
    evidence: dict[str, Image] = field(default_factory=dict)
    """Where a check leaves pictures for a reviewer, by name."""


@dataclass(frozen=True)
class Check:
    name: CheckName
    measure: Callable[[Subject], Measurement | None]
    """None when the check does not apply, which is reported as `skipped`."""


@dataclass(frozen=True)
class NetworkCheck:
    """Split around the forward passes of its networks, so that cases can share a batch."""

    name: CheckName
    inputs: Mapping[str, Callable[[Subject], Array | None]]
    """By network: its (n, height, width, 3) uint8 inputs, or None when the check does not apply."""
    score: Callable[..., Measurement | None]
    """Takes the subject, then each network's (n, ...) outputs."""
