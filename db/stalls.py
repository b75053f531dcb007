"""Finding the steps whose worker, or whose message, was lost."""

from sqlalchemy import bindparam, func, select

from db import graph, outcomes
from db.database import now
from db.graph import Ready
from db.records import Records
from db.statements import run
from db.tables import Case, StepRun

_OVERDUE = StepRun.due_at < bindparam("now")
_QUEUED = (StepRun.state == "queued", StepRun.queue == bindparam("queue"))
_LAPSED = select(StepRun.case_id, StepRun.name).where(StepRun.state == "running", _OVERDUE)
_WAITING = select(func.count()).where(*_QUEUED)
_UNHEARD = select(StepRun).where(*_QUEUED, _OVERDUE).order_by(StepRun.due_at)


def expire(records: Records) -> list[Ready]:
    """Queue again the steps whose workers have gone quiet, or fail a case that has used up its tries."""
    with records.database.read() as session:
        keys = run(session, _LAPSED, now=now(session)).all()
    ready = []
    for case_id, name in keys:
        with records.database.write() as session:
            case = session.get(Case, case_id, with_for_update={"skip_locked": True})
            row = session.get(StepRun, (case_id, name))
            if not (case and row and row.state == "running" and row.due_at and row.due_at < now(session)):
                continue
            if row.tries >= records.settings.max_tries:
                detail = f"the worker died or hung in {name}, {row.tries} times"
                outcomes.fail(session, records, case, "worker_lost", detail)
            else:
                ready.append(graph.enqueue(session, row, records.settings.resend_seconds))
    return ready


def unannounced(records: Records, queue: str, messages: int, limit: int = 500) -> list[Ready]:
    """Overdue steps to send again, but only as many as the broker is short of.

    So a backlog, however long it waits, never holds more messages than steps.
    """
    with records.database.read() as session:
        if (short := run(session, _WAITING, queue=queue).scalar_one() - messages) <= 0:
            return []
    with records.database.write() as session:
        oldest = _UNHEARD.limit(min(short, limit)).with_for_update(skip_locked=True)
        rows = session.scalars(oldest, {"queue": queue, "now": now(session)})
        return [graph.enqueue(session, row, records.settings.resend_seconds) for row in rows]
