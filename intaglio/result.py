"""The one shape that `--json`, the API, webhooks and `intaglio.verify` share."""

from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import BaseModel, JsonValue

from intaglio.findings import CheckName, Corners, Kind, Side
from intaglio.reasons import Reason, Verdict

Status = Literal["queued", "running", "decided", "failed"]
Outcome = Literal["pass", "fail", "inconclusive", "skipped"]
CHECKS: tuple[CheckName, ...] = get_args(CheckName)


class CheckResult(BaseModel):
    outcome: Outcome
    score: float | None = None
    reasons: list[Reason] = []
    """What kept the check from passing, whether or not the policy holds it against the case."""
    details: dict[str, JsonValue] = {}
    personal_fields: list[str] = []
    """The keys of `details` that describe the holder."""


def worst(results: Sequence[CheckResult]) -> CheckResult:
    return max(
        results,
        key=lambda result: (
            ("skipped", "pass", "inconclusive", "fail").index(result.outcome),
            result.score or 0,
        ),
        default=CheckResult(outcome="skipped"),
    )


class Document(BaseModel):
    type: str | None
    quad: Corners
    country: str | None = None
    kind: Kind | None = None
    type_version: str | None = None


class CaptureResult(BaseModel):
    file: int
    medium: Literal["photo", "video"] | None = None
    type: str | None = None
    side: Side | None = None
    quad: Corners | None = None
    mirrored: bool = False
    tilt_degrees: float | None = None
    unreadable: str | None = None
    checks: dict[CheckName, CheckResult] = {}


class CaseResult(BaseModel):
    id: str
    status: Status
    verdict: Verdict | None = None
    reasons: list[Reason] = []
    caveat: str | None = None
    """Set when a policy accepted the case without a verified hologram."""
    risk: float | None = None
    document: Document | None = None
    checks: dict[CheckName, CheckResult] = {}
    captures: list[CaptureResult] = []
    policy: str
    release: str
