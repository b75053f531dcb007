"""The classes that `recapture` and `deepqd` both tell apart, and how their logits become signals."""

from intaglio.arrays import Array
from intaglio.checks.contract import Subject
from intaglio.checks.quality import shows_fine_detail
from intaglio.decision.policy import logistic
from intaglio.findings import Measurement
from intaglio.reasons import Reason

COPIES = (Reason.SCREEN_RECAPTURE, Reason.PRINTED_COPY, Reason.SCANNED_COPY)
"""Classes 1 to 3. Class 0 is bona fide: a camera looking at the physical document."""


def measurement(subject: Subject, odds: Array) -> Measurement:
    """From each kind's log odds against bona fide alone, so that two likely kinds do not halve them."""
    signals = dict(zip(COPIES, map(logistic, odds.tolist()), strict=True))
    reliable = any(shows_fine_detail(still.quality) for still in subject.observation.stills)
    return Measurement(signals=signals, reliable=reliable)
