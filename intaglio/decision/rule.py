"""The decision rule: one pure function from what was seen and measured to a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from intaglio.decision.messages import NO_HOLOGRAM_CAVEAT
from intaglio.decision.outcomes import ABSTENTIONS, judge
from intaglio.decision.policy import ATTACK_CHECKS, Policy
from intaglio.findings import CaptureFacts, CheckName, Finding, Kind, Submission
from intaglio.reasons import Reason, Verdict
from intaglio.result import CHECKS, CaptureResult, CaseResult, CheckResult, Document, worst

ALWAYS_REQUIRED: tuple[CheckName, ...] = ("quality", "color", "recapture", "deepqd")

# Phones that record at a nominal rate drop a frame now and then. 24 fps is still not 25.
FPS_TOLERANCE = 0.98

_VERDICTS = list(Verdict)
_REASONS = list(Reason)
# What would only be noise beside a verdict that is already settled.
_MOOT = {Verdict.REJECT: {Reason.UNCERTAIN, Reason.HOLOGRAM_NOT_CHECKED}, Verdict.RETRY: {Reason.UNCERTAIN}}


@dataclass(frozen=True)
class _Capture:
    facts: CaptureFacts
    checks: dict[CheckName, CheckResult]

    @property
    def side(self) -> tuple[str, str] | None:
        return (self.facts.type.name, self.facts.type.side) if self.facts.type else None

    @property
    def masked(self) -> bool:
        return self.facts.type is not None and self.facts.type.hologram == "masked"


@dataclass(frozen=True)
class _Objection:
    """Something that stands in the way of `accept`."""

    reason: Reason
    at_most: Verdict = Verdict.REJECT
    weight: float = 0
    """Orders the objections that lead to one verdict."""

    @property
    def verdict(self) -> Verdict:
        return min(self.reason.verdict, self.at_most, key=_VERDICTS.index)


def decide(
    submission: Submission,
    captures: Sequence[CaptureFacts],
    findings: Sequence[Finding],
    policy: Policy,
    release_id: str,
) -> CaseResult:
    """The harshest objection to any capture is the verdict; a case without one is accepted."""
    measured = {(finding.capture, finding.check): finding.measurement for finding in findings}
    judged = [
        _Capture(facts, {check: judge(check, measured.get((position, check)), policy) for check in CHECKS})
        for position, facts in enumerate(captures)
    ]
    documents = [capture for capture in judged if capture.facts.quad]
    hologram_gaps = list(_hologram_gaps(documents))
    objections = [
        *(objection for capture in documents for objection in _evidence_against(capture)),
        *map(_Objection, _media_faults(captures, policy)),
        *map(_Objection, _wrong_documents(documents, submission)),
        *map(_Objection, _unread_zones(documents)),
        *map(_Objection, hologram_gaps if policy.needs_hologram else []),
        *map(_Objection, [Reason.DUPLICATE_CAPTURE] if submission.duplicate_of else []),
    ]
    objections.sort(key=lambda o: (-_VERDICTS.index(o.verdict), -o.weight, _REASONS.index(o.reason)))
    verdict = objections[0].verdict if objections else Verdict.ACCEPT

    fronts = [capture for capture in documents if capture.facts.type and capture.facts.type.side == "front"]
    recognized = [capture for capture in documents if capture.facts.type]
    return CaseResult(
        id=submission.id,
        status="decided",
        verdict=verdict,
        reasons=[*dict.fromkeys(o.reason for o in objections if o.reason not in _MOOT.get(verdict, ()))],
        caveat=NO_HOLOGRAM_CAVEAT if verdict is Verdict.ACCEPT and hologram_gaps else None,
        risk=_risk(documents),
        document=_document((fronts or recognized or documents)[0], documents) if documents else None,
        checks={check: worst([capture.checks[check] for capture in judged]) for check in CHECKS},
        captures=[_capture_result(capture) for capture in judged],
        policy=submission.policy,
        release=release_id,
    )


def _media_faults(captures: Sequence[CaptureFacts], policy: Policy) -> Iterator[Reason]:
    """Also beside good captures: an accepted case must hold no file that was not examined."""
    if not captures:
        yield Reason.NO_DOCUMENT
    for capture in captures:
        if capture.unreadable is not None:
            yield Reason.UNREADABLE_MEDIA
        elif not capture.quad:
            yield Reason.NO_DOCUMENT
        elif capture.medium == "video" and (floor := policy.video_floor):
            large = capture.size and min(capture.size) >= floor.short_side
            fast = capture.fps and capture.fps >= floor.fps * FPS_TOLERANCE
            if not (large and fast):
                yield Reason.VIDEO_BELOW_FLOOR


def _wrong_documents(documents: Sequence[_Capture], submission: Submission) -> Iterator[Reason]:
    shown = {capture.side for capture in documents if capture.side}
    if len({name for name, _ in shown}) > 1:
        yield Reason.MIXED_DOCUMENTS
    for capture in documents:
        enrolled = capture.facts.type
        if enrolled is None:
            yield Reason.UNKNOWN_DOCUMENT
        elif any((enrolled.name, side) not in shown for side in enrolled.required_sides):
            yield Reason.SIDE_MISSING
        kind, country = _kind_and_country(capture)
        # An unknown document that names no kind or country goes to a person anyway.
        if any(
            allowed and value not in allowed and (enrolled or value)
            for value, allowed in ((kind, submission.kinds), (country, submission.countries))
        ):
            yield Reason.DOCUMENT_NOT_ALLOWED


def _evidence_against(capture: _Capture) -> Iterator[_Objection]:
    """What the checks found. It counts under every policy, and no other capture makes up for it."""
    proven = capture.facts.type is not None and capture.facts.type.hologram_proven
    for check, result in capture.checks.items():
        at_most = Verdict.REVIEW if check == "hologram" and not proven else Verdict.REJECT
        for reason in result.reasons:
            if reason.verdict is Verdict.REJECT:
                # A copy also lacks the hologram, and a gray copy is also a print: the most specific leads.
                tier = {"color": 4, "hologram": 0}.get(check, 2)
                yield _Objection(reason, at_most, tier + (result.score or 0))
            elif reason not in ABSTENTIONS:
                yield _Objection(reason)
        if check in ALWAYS_REQUIRED and result.outcome in ("inconclusive", "skipped"):
            yield _Objection(Reason.UNCERTAIN)


def _unread_zones(documents: Sequence[_Capture]) -> Iterator[Reason]:
    """One reading is enough for a side. A zone that fails was read."""
    read = {
        capture.side
        for capture in documents
        if (zone := capture.checks["mrz"]).outcome in ("pass", "fail")
        and Reason.MRZ_UNREADABLE not in zone.reasons
    }
    if any(c.facts.type and c.facts.type.has_mrz and c.side not in read for c in documents):
        yield Reason.MRZ_UNREADABLE


def _hologram_gaps(documents: Sequence[_Capture]) -> Iterator[Reason]:
    """Nothing once every side with a mask, and at least one, has a clip that passed."""
    verified = {capture.side for capture in documents if capture.checks["hologram"].outcome == "pass"}
    masked = [capture for capture in documents if capture.masked]
    for capture in [c for c in masked if c.side not in verified] if masked else documents:
        clips = [c.checks["hologram"] for c in documents if c.side == capture.side]
        reasons = {reason for clip in clips for reason in clip.reasons}
        if Reason.INSUFFICIENT_TILT in reasons:
            yield Reason.INSUFFICIENT_TILT
        if not capture.masked or reasons <= ABSTENTIONS - {Reason.INSUFFICIENT_TILT}:
            yield Reason.HOLOGRAM_NOT_CHECKED


def _risk(documents: Sequence[_Capture]) -> float | None:
    """The maximum, so that one strong sign of an attack is not averaged away."""
    results = [capture.checks[check] for capture in documents for check in ATTACK_CHECKS]
    return max((r.score for r in results if r.score is not None and r.details["reliable"]), default=None)


def _kind_and_country(capture: _Capture) -> tuple[Kind | None, str | None]:
    if enrolled := capture.facts.type:
        return enrolled.kind, enrolled.country
    zone = capture.checks["mrz"].details
    return cast(Kind | None, zone.get("kind")), cast(str | None, zone.get("country"))


def _document(front: _Capture, documents: Sequence[_Capture]) -> Document:
    enrolled = front.facts.type
    # The zone of a card that is not enrolled may be on its other side.
    named = [_kind_and_country(capture) for capture in (front, *documents)]
    kind, country = next((names for names in named if any(names)), (None, None))
    assert front.facts.quad
    return Document(
        type=enrolled.name if enrolled else None,
        quad=front.facts.quad,
        country=country,
        kind=kind,
        type_version=enrolled.version if enrolled else None,
    )


def _capture_result(capture: _Capture) -> CaptureResult:
    facts = capture.facts
    return CaptureResult(
        file=facts.file,
        medium=facts.medium,
        type=facts.type.name if facts.type else None,
        side=facts.type.side if facts.type else None,
        quad=facts.quad,
        mirrored=facts.mirrored,
        tilt_degrees=facts.tilt_degrees,
        unreadable=facts.unreadable,
        checks=capture.checks,
    )
