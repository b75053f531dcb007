"""Finding a case, and the shape in which every door shows it."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, cast

from pydantic import BaseModel, Field
from sqlalchemy import Row, bindparam, select
from sqlalchemy.orm import Session

from db.audit import Actor, columns
from db.errors import NotFound
from db.tables import Case, Decision, PersonalData
from intaglio.decision import personal
from intaglio.decision.messages import MESSAGES
from intaglio.findings import Submission
from intaglio.reasons import Reason, Verdict
from intaglio.result import CaseResult


class Review(BaseModel):
    reviewer: str
    verdict: Verdict
    reasons: list[Reason]
    decided_at: datetime
    note: str | None = Field(default=None, description="Left out of webhooks, and gone after erasure.")


class CaseView(CaseResult):
    """A result with its record. `verdict` is the reviewer's if there is one; `reasons` stay the machine's."""

    tenant: str
    reference: str | None
    revision: int = Field(description="Rises with every event. Keep the state with the highest.")
    submitted_at: datetime
    finished_at: datetime | None
    machine_verdict: Verdict | None = None
    advice: list[str] = Field(default=[], description="What is safe to tell the applicant.")
    review: Review | None = None
    failure: str | None = Field(description="Why the status is `failed`.")
    failure_detail: str | None
    duplicate_of: str | None
    retain_until: date | None
    legal_hold: bool
    erased_at: datetime | None


_OWN_FIELDS = [name for name in CaseView.model_fields if hasattr(Case, name)]
_DECISIONS = select(Decision).where(Decision.case_id == bindparam("case_id"))


def find(session: Session, case_id: str, actor: Actor, *, lock: bool = False) -> Case:
    """Whoever changes a case, or its steps, locks it first."""
    case = session.get(Case, case_id, with_for_update=lock or None) if case_id.isprintable() else None
    if case is None or actor.tenant not in (None, case.tenant):
        raise NotFound("there is no such case")
    return case


def submission_of(case: Case | Row[Any], duplicate_of: str | None) -> Submission:
    return Submission.model_validate(
        {
            "id": case.id,
            "submitted_on": case.submitted_at.date(),
            "policy": case.policy,
            "cropped": case.cropped,
            "kinds": case.kinds,
            "countries": case.countries,
            "duplicate_of": duplicate_of,
        }
    )


def view(session: Session, case: Case, *, with_personal: bool) -> CaseView:
    decisions = decisions_of(session, case)
    return view_of(
        case, decisions, session.get(PersonalData, case.id) if decisions and with_personal else None
    )


def decisions_of(session: Session, case: Case) -> list[Decision]:
    return list(session.scalars(_DECISIONS, {"case_id": case.id})) if case.verdict else []


def view_of(case: Case, decisions: Sequence[Decision] = (), holder: PersonalData | None = None) -> CaseView:
    by_source = {row.source: row for row in decisions}
    machine, review = by_source.get("machine"), by_source.get("reviewer")
    own = {name: getattr(case, name) for name in _OWN_FIELDS}
    result = machine.result if machine else None
    shown = CaseView.model_validate((result or {}) | own | {"legal_hold": bool(case.legal_hold)})
    if machine:
        shown.machine_verdict = Verdict(machine.verdict)
    if review:
        note = holder.review_note if holder else None
        shown.review = Review.model_validate(columns(review) | {"reviewer": review.actor, "note": note})
    else:
        # Beside a sign of attack, advice on taking a better picture would only help a fraudster.
        decisive = [reason for reason in shown.reasons if reason.verdict is shown.verdict] or shown.reasons
        shown.advice = list(dict.fromkeys(MESSAGES[reason].applicant for reason in decisive))
    return cast(CaseView, personal.join(shown, holder.fields)) if holder else shown
