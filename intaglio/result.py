"""The one shape that `--json`, the API, webhooks and `intaglio.verify` share."""

from typing import Literal

from pydantic import BaseModel, JsonValue

from intaglio.findings import CheckName, Corners, Kind, Side
from intaglio.reasons import Reason, Verdict

Status = Literal["queued", "running", "decided", "failed"]
Outcome = Literal["pass", "fail", "inconclusive", "skipped"]


class CheckResult(BaseModel):
    outcome: Outcome
    score: float | None = None
    details: dict[str, JsonValue] = {}


class Document(BaseModel):
    type: str | None
    quad: Corners
    country: str | None = None
    kind: Kind | None = None
    type_version: str | None = None


class CaptureResult(BaseModel):
    file: int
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
    risk: float | None = None
    document: Document | None = None
    checks: dict[CheckName, CheckResult] = {}
    captures: list[CaptureResult] = []
    policy: str
    release: str
