"""A labelled capture with what the checks measured on it, ready to be judged under any policy."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from intaglio.decision.policy import Policy
from intaglio.decision.rule import decide
from intaglio.evaluation.labels import LABELS, Label, LabelledCapture
from intaglio.evaluation.splits import fingerprint
from intaglio.findings import CaptureFacts, CheckName, Finding, Record, Submission
from intaglio.reasons import Reason
from intaglio.result import CaseResult

ATTACKS: tuple[Label, ...] = tuple(label for label in LABELS if label != "genuine")
COPIES: tuple[Label, ...] = ("screen", "print_gray", "print_color", "scan")

MEANT_FOR: dict[CheckName, tuple[Label, ...]] = {
    "color": ("print_gray",),
    "recapture": COPIES,
    "deepqd": COPIES,
    "hologram": tuple(label for label in ATTACKS if label not in COPIES),
}
"""Only `genuine` is bona fide. To fail another check's attack is no error, and to pass it is none either."""

SUBMISSION = Submission(id="evaluation", submitted_on=date.min)


class Measured(Record):
    captures: tuple[CaptureFacts, ...] = ()
    findings: tuple[Finding, ...] = ()
    error: str | None = None
    """Why the capture could not be processed."""


@dataclass(frozen=True)
class Trial:
    capture: LabelledCapture
    measured: Measured

    @property
    def group(self) -> str:
        return fingerprint(self.capture.group)

    def judge(self, policy: Policy, ignored: Collection[Reason] = ()) -> CaseResult:
        """The verdict, without what would send an attack to `retry` or `review` for no merit of ours.

        A row shows one side, so no other is asked for; and a document expires with the day of the
        measurement, so expiry does not count.
        """
        if self.measured.error is not None:
            return CaseResult(id=SUBMISSION.id, status="failed", policy=SUBMISSION.policy, release="")
        captures = [_one_sided(facts) for facts in self.measured.captures]
        findings = [_without({Reason.DOCUMENT_EXPIRED, *ignored}, f) for f in self.measured.findings]
        return decide(SUBMISSION, captures, findings, policy, "")


def _one_sided(facts: CaptureFacts) -> CaptureFacts:
    if facts.type is None:
        return facts
    return facts.model_copy(update={"type": facts.type.model_copy(update={"required_sides": ()})})


def _without(ignored: Collection[Reason], finding: Finding) -> Finding:
    signals = {r: 0.0 if r in ignored else value for r, value in finding.measurement.signals.items()}
    measurement = finding.measurement.model_copy(update={"signals": signals})
    return finding.model_copy(update={"measurement": measurement})
