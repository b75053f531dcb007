"""Reviewing, keeping and erasing a case, and its history."""

from datetime import date, datetime
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from db import audit, intake, outcomes, retention, search
from db.cases import CaseView, find
from intaglio.findings import Record
from service.api.access import Admin, Holder, Reader, Retainer, Reviewer
from service.api.cases import shown

router = APIRouter(prefix="/v1/cases/{case_id}", tags=["compliance"])


class Retention(Record):
    retain_until: Annotated[date, Field(description="The last day on which the case is kept, in UTC.")] | None


class Hold(Record):
    reason: Annotated[search.Text, Field(min_length=1)]


class Event(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    sequence: int
    at: datetime
    actor: str
    action: str
    details: dict[str, Any]


@router.get("/history")
def case_history(case_id: str, caller: Reader) -> list[Event]:
    with caller.records.database.read() as session:
        events = audit.events_of(session, find(session, case_id, caller.actor).id)
    return [Event.model_validate(event) for event in events]


@router.post("/review")
def review_case(case_id: str, judgment: outcomes.Judgment, caller: Reviewer) -> CaseView:
    """Adds a decision beside the machine's. A case is settled once."""
    return outcomes.review(caller.records, caller.actor, case_id, judgment)


@router.post("/rerun", status_code=202)
def rerun_case(case_id: str, caller: Admin) -> CaseView:
    """Run a failed case again."""
    caller.service.broker.wake(intake.rerun(caller.records, caller.actor, case_id))
    return shown(caller, case_id)


@router.put("/retention")
def set_retention(case_id: str, change: Retention, caller: Retainer) -> CaseView:
    """The case is erased after that day. With null it is kept."""
    retention.retain(caller.records, caller.actor, case_id, change.retain_until)
    return shown(caller, case_id)


@router.put("/hold")
def place_hold(case_id: str, hold: Hold, caller: Holder) -> CaseView:
    retention.hold(caller.records, caller.actor, case_id, hold.reason)
    return shown(caller, case_id)


@router.delete("/hold")
def lift_hold(case_id: str, caller: Holder) -> CaseView:
    retention.hold(caller.records, caller.actor, case_id, None)
    return shown(caller, case_id)


@router.post("/erasure")
def erase_case(case_id: str, caller: Retainer) -> CaseView:
    """Removes media, pictures, personal fields and the reference for good, and returns the tombstone."""
    retention.erase(caller.records, caller.actor, case_id, as_admin=caller.may("administer"))
    return shown(caller, case_id)
