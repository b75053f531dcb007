"""Deleting from the media store what a case no longer needs. The state of the case says what that is."""

from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from db.database import now
from db.records import Records
from db.statements import run
from db.tables import OPEN, Case, Sweep

BATCH = 200

_SCHEDULE = insert(Sweep).returning(Sweep.id)
_CANCEL = delete(Sweep).where(Sweep.id == bindparam("sweep"), ~Sweep.begun)
_DUE = select(Sweep.id, Sweep.case_id).where(Sweep.due_at <= bindparam("now")).order_by(Sweep.due_at)
_FIRST, _TAKE = _DUE.limit(1), _DUE.limit(BATCH).with_for_update(skip_locked=True)
_CHOSEN = Sweep.id.in_(bindparam("sweeps"))
_BEGIN, _END = update(Sweep).where(_CHOSEN), delete(Sweep).where(_CHOSEN)
_STATES = select(Case.id, Case.status, Case.erased_at).where(Case.id.in_(bindparam("cases")))


def schedule(session: Session, case_id: str, after_seconds: float = 0) -> int:
    return run(session, _SCHEDULE, case_id=case_id, due_at=now(session, after_seconds)).scalar_one()


def cancel(session: Session, sweep: int) -> bool:
    """False if it has begun."""
    return bool(run(session, _CANCEL, sweep=sweep).rowcount)


def run_due(records: Records) -> int:
    """Returns how many were done. One that fails midway comes due again."""
    with records.database.read() as session:
        if not run(session, _FIRST, now=now(session)).first():
            return 0
    with records.database.write() as session:
        taken = {row.id: row.case_id for row in run(session, _TAKE, now=now(session))}
        lease = now(session, records.settings.lease_seconds)
        run(session, _BEGIN, sweeps=list(taken), begun=True, due_at=lease)
    sweep_cases(records, *set(taken.values()))
    with records.database.write() as session:
        run(session, _END, sweeps=list(taken))
    return len(taken)


def sweep_cases(records: Records, *case_ids: str) -> None:
    with records.database.read() as session:
        cases = {row.id: row for row in run(session, _STATES, cases=case_ids)}
    unneeded = []
    for case_id in case_ids:
        case = cases.get(case_id)
        if case and case.erased_at:
            records.store.put(f"erasures/{case_id}", b"")
        if case is None or case.erased_at:
            unneeded.append(f"cases/{case_id}")
        elif case.status not in OPEN:
            unneeded.append(f"cases/{case_id}/work")
    records.store.remove(*unneeded)
