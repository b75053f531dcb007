"""How long a case is kept, and erasing it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db import audit, outcomes, sweeps
from db.audit import Actor
from db.cases import find
from db.database import now
from db.errors import Conflict
from db.records import Records
from db.tables import OPEN, Capture, Case, PersonalData


def retain(records: Records, actor: Actor, case_id: str, until: date | None) -> None:
    with records.database.write() as session:
        case = _unerased(session, case_id, actor)
        before, case.retain_until, case.retention_changed_at = case.retain_until, until, now(session)
        audit.log(
            session, actor, "retention.set", case, before=before and str(before), until=until and str(until)
        )


def hold(records: Records, actor: Actor, case_id: str, reason: str | None) -> None:
    """Place a legal hold, or lift it with None. The reason may name the holder, so it is not logged."""
    with records.database.write() as session:
        case = _unerased(session, case_id, actor)
        case.legal_hold, case.retention_changed_at = reason, now(session)
        audit.log(session, actor, "hold.placed" if reason else "hold.lifted", case)


def erase(records: Records, actor: Actor, case_id: str, *, as_admin: bool) -> None:
    """Safe to repeat. If the store is down the rows are erased all the same, and a sweep follows."""
    with records.database.write() as session:
        case = find(session, case_id, actor, lock=True)
        if not case.erased_at:
            _require_erasable(case, now(session).date(), as_admin)
            _leave_tombstone(session, records, actor, case)
    records.database.drop_old_pages()
    sweeps.sweep_cases(records, case_id)


def purge(records: Records, actor: Actor, *, unchanged_for_seconds: float = 0) -> Iterator[str]:
    """Erase what is past its date and under no hold, yielding each id."""
    while True:
        with records.database.read() as session:
            expired = select(Case.id).where(
                Case.retain_until < now(session).date(),
                Case.erased_at.is_(None),
                Case.legal_hold.is_(None),
                Case.retention_changed_at <= now(session, -unchanged_for_seconds),
            )
            page = session.scalars(expired.limit(500)).all()
        if not page:
            return
        for case_id in page:
            # A hold may have been placed, or the date moved, since the page was read.
            with suppress(Conflict):
                erase(records, actor, case_id, as_admin=False)
                yield case_id


def erase_again(records: Records, actor: Actor) -> Iterator[str]:
    """After a restore of the database: erase every case that the store remembers as erased."""
    for case_id in records.store.names("erasures"):
        with records.database.write() as session:
            case = session.get(Case, case_id, with_for_update=True)
            returned = case is not None and not case.erased_at
            if case and returned:
                _leave_tombstone(session, records, actor, case)
        records.store.remove(f"cases/{case_id}")
        if returned:
            yield case_id
    records.database.drop_old_pages()


def _unerased(session: Session, case_id: str, actor: Actor) -> Case:
    case = find(session, case_id, actor, lock=True)
    if case.erased_at:
        raise Conflict("erased", "the case is erased")
    return case


def _require_erasable(case: Case, today: date, as_admin: bool) -> None:
    if case.legal_hold:
        raise Conflict("legal_hold", "the case is under a legal hold")
    if case.retain_until and case.retain_until >= today:
        raise Conflict(
            "retention_applies", f"the case must be kept until the end of {case.retain_until} (UTC)"
        )
    if not case.retain_until and not as_admin:
        raise Conflict(
            "no_retention_date", "a case without a retention date is kept unless an admin erases it"
        )


def _leave_tombstone(session: Session, records: Records, actor: Actor, case: Case) -> None:
    case.erased_at = now(session)
    case.reference = case.idempotency_hash = case.request_hash = case.legal_hold = None
    for table in (Capture, PersonalData):
        session.execute(delete(table).where(table.case_id == case.id))
    sweeps.schedule(session, case.id)
    sweeps.schedule(session, case.id, records.settings.sweep_grace_seconds)
    if case.status in OPEN:
        outcomes.fail(session, records, case, "erased", "the case was erased before it was decided")
    audit.log(session, actor, "case.erased", case)
