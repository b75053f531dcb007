"""Deleting from the media store what a case no longer needs. The state of the case says what that is."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.database import now
from db.records import Records
from db.tables import OPEN, Case, Sweep

BATCH = 200


def schedule(session: Session, case_id: str, after_seconds: float = 0) -> Sweep:
    session.add(sweep := Sweep(case_id=case_id, due_at=now(session, after_seconds)))
    return sweep


def run_due(records: Records) -> int:
    """Returns how many were done. One that fails midway comes due again."""
    with records.database.read() as session:
        due = select(Sweep).where(Sweep.due_at <= now(session))
        if not session.scalar(select(due.exists())):
            return 0
    with records.database.write() as session:
        taken = session.scalars(
            due.order_by(Sweep.due_at).limit(BATCH).with_for_update(skip_locked=True)
        ).all()
        for sweep in taken:
            sweep.begun, sweep.due_at = True, now(session, records.settings.lease_seconds)
    for case_id in {sweep.case_id for sweep in taken}:
        sweep_case(records, case_id)
    with records.database.write() as session:
        session.execute(delete(Sweep).where(Sweep.id.in_([sweep.id for sweep in taken])))
    return len(taken)


def sweep_case(records: Records, case_id: str) -> None:
    with records.database.read() as session:
        case = session.get(Case, case_id)
    if case and case.erased_at:
        records.store.put(f"erasures/{case_id}", b"")
    if case is None or case.erased_at:
        records.store.remove(f"cases/{case_id}")
    elif case.status not in OPEN:
        records.store.remove(f"cases/{case_id}/work")
