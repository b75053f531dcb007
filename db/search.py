"""The filters that the command line, the API and the console share. Pages follow a cursor."""

import base64
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints
from sqlalchemy import Select, and_, select, tuple_
from sqlalchemy.orm import Session

from db.database import Database
from db.tables import Case, CaseReason, Decision
from intaglio.errors import InputError
from intaglio.reasons import Reason, Verdict
from intaglio.result import Status

EXPORT_PAGE = 1000
_COLUMNS = {"reference", "status", "verdict", "document_type", "policy", "reviewer"}


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


Text = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00]*$")]
Moment = Annotated[datetime, AfterValidator(_in_utc)]


class Filters(BaseModel):
    reference: Text | None = None
    status: Status | None = None
    verdict: Verdict | None = Field(default=None, description="The reviewer's if there is one.")
    reason: Reason | None = None
    document_type: Text | None = None
    policy: Text | None = None
    reviewer: Text | None = None
    since: Moment | None = Field(default=None, description="Submitted at or after; UTC unless it says.")
    until: Moment | None = Field(default=None, description="Submitted before; UTC unless it says.")
    order: Literal["newest", "oldest"] = "newest"


class Summary(BaseModel):
    """A case as one row of a list or an export."""

    id: str
    tenant: str
    reference: str | None
    submitted_at: datetime
    finished_at: datetime | None
    status: Status
    verdict: Verdict | None
    machine_verdict: Verdict | None
    reasons: list[Reason]
    risk: float | None
    document_type: str | None
    policy: str
    release: str
    reviewer: str | None
    failure: str | None
    duplicate_of: str | None
    retain_until: date | None
    legal_hold: bool
    erased_at: datetime | None


class Page(BaseModel):
    cases: list[Summary]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page; null on the last.")


def page(
    session: Session,
    tenant: str | None,
    filters: Filters,
    cursor: str | None = None,
    limit: int = 50,
    *,
    with_erased: bool = True,
) -> Page:
    query = _query(tenant, filters, cursor)
    if not with_erased:
        query = query.where(Case.erased_at.is_(None))
    rows = session.execute(query.limit(limit + 1)).mappings().all()
    cases = [Summary.model_validate({**row, "reasons": row["reasons"] or []}) for row in rows[:limit]]
    last = f"{cases[-1].submitted_at.isoformat()} {cases[-1].id}" if len(rows) > limit else None
    return Page(cases=cases, next_cursor=last and base64.urlsafe_b64encode(last.encode()).decode())


def every(database: Database, tenant: str | None, filters: Filters) -> Iterator[Summary]:
    """In flat memory, and with no transaction open while the reader is slow."""
    cursor = None
    while True:
        with database.read() as session:
            found = page(session, tenant, filters, cursor, EXPORT_PAGE)
        yield from found.cases
        if not (cursor := found.next_cursor):
            return


def _query(tenant: str | None, filters: Filters, cursor: str | None) -> Select[*tuple[Any, ...]]:
    derived = {
        "machine_verdict": Decision.verdict,
        "reasons": Decision.reasons,
        "risk": Decision.risk,
        "legal_hold": Case.legal_hold.is_not(None),
    }
    columns: list[Any] = [
        (derived[name] if name in derived else getattr(Case, name)).label(name)
        for name in Summary.model_fields
    ]
    query = select(*columns).select_from(Case)
    query = query.outerjoin(Decision, and_(Decision.case_id == Case.id, Decision.source == "machine"))
    time, identity, owner = Case.submitted_at, Case.id, Case.tenant
    if filters.reason:
        query = query.join(CaseReason, CaseReason.case_id == Case.id)
        query = query.where(CaseReason.reason == filters.reason.value)
        time, identity, owner = CaseReason.submitted_at, CaseReason.case_id, CaseReason.tenant
    if tenant is not None:
        query = query.where(owner == tenant)
    equal = filters.model_dump(mode="json", include=_COLUMNS, exclude_none=True)
    query = query.where(*(getattr(Case, name) == value for name, value in equal.items()))
    if filters.since:
        query = query.where(time >= filters.since)
    if filters.until:
        query = query.where(time < filters.until)
    newest_first = filters.order == "newest"
    if cursor:
        place, after = tuple_(time, identity), _place(cursor)
        query = query.where(place < after if newest_first else place > after)
    return query.order_by(time.desc(), identity.desc()) if newest_first else query.order_by(time, identity)


def _place(cursor: str) -> tuple[datetime, str]:
    try:
        moment, case_id = base64.urlsafe_b64decode(cursor).decode().split(" ")
        return _in_utc(datetime.fromisoformat(moment)), case_id.replace("\0", "")
    except ValueError:
        raise InputError("that is not a cursor from an earlier page") from None
