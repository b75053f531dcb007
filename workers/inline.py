"""The same steps without a broker, and the same again without touching the record."""

import time

from sqlalchemy import select

from db import audit, stalls
from db.audit import Actor
from db.cases import find, submission_of, view
from db.errors import Conflict
from db.intake import captures_of, fetch_media
from db.records import Records
from db.scratch import scratch
from db.tables import StepRun
from intaglio import pipeline
from intaglio.result import CaseResult
from intaglio.steps import Job
from intaglio.verification import examine
from queue_config import QUEUES
from workers.execution import Shift


def run_case(records: Records, case_id: str) -> None:
    """Returns when the case has ended. Workers on the same database may take some of its steps."""
    while True:
        for step in pipeline.STEPS:
            Shift(records, QUEUES).work(step, case_id)
        with records.database.read() as session:
            if not session.scalar(select(StepRun.name).where(StepRun.case_id == case_id)):
                return
        # With the store down or the disk full, this ends the wait with the cause.
        records.store.probe()
        time.sleep(0.5)
        stalls.expire(records)


def replay(records: Records, actor: Actor, case_id: str) -> tuple[CaseResult, CaseResult]:
    """The machine's recorded result, and what the same media and release give now."""
    with records.database.write() as session:
        case = find(session, case_id, actor)
        if case.status != "decided" or case.erased_at:
            raise Conflict("not_replayable", "only a decided case that is not erased can be replayed")
        shown, captures = view(session, case, with_personal=True), captures_of(session, case_id)
        audit.log(session, actor, "case.replayed", case)
    recorded = CaseResult.model_validate(shown.model_dump() | {"verdict": shown.machine_verdict})
    with scratch(records.settings.home) as folder:
        submission, release = submission_of(case, case.duplicate_of), records.shelf.release(case.release)
        job = Job(submission, release, records.settings, fetch_media(records, captures, folder))
        return recorded, examine(job).result
