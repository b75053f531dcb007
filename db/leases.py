"""Claiming a step, holding it, and giving it up. Only the newest claim can complete a step."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select, tuple_, update
from sqlalchemy.orm import Session

from db import graph, outcomes, reuse, sweeps
from db.cases import submission_of
from db.database import now
from db.graph import Ready, StepOutput
from db.intake import captures_of
from db.records import Records
from db.tables import OPEN, Capture, Case, StepRun
from intaglio.findings import Submission
from intaglio.pipeline import Step
from intaglio.result import CaseResult

# After an error or an outage. The pause keeps a store that is down from being hammered.
RETRY_PAUSE_SECONDS = 2


@dataclass(frozen=True)
class Claim:
    step: Step
    token: str
    submission: Submission
    release: str
    media: list[Capture]
    earlier: StepOutput

    @property
    def case_id(self) -> str:
        return self.submission.id


def claim(
    records: Records, step: Step, case_id: str, batch: int = 1, token: str | None = None
) -> list[Claim]:
    """The step of that case if it is still queued, and with it up to `batch - 1` of other cases.

    The try is committed before any media is opened, so it counts even if the process dies. A step
    that has had a try runs alone: a poisoned case costs its batch-mates one try, and no more.
    Repeated with the same `token`, as when the answer to its commit is lost, it gives the same claims.
    """
    token = token or uuid.uuid4().hex
    with records.database.write() as session:
        case = session.get(Case, case_id, with_for_update=True)
        rows = graph.steps_of(session, case_id)
        row = next((row for row in rows if row.name == step.name), None)
        if case is None or row is None or not (row.state == "queued" or row.token == token):
            return []
        fresh = (StepRun.state == "queued") & (StepRun.tries == 0)
        joining = StepRun.token == token if row.token == token else fresh
        taken = [(case, row, rows)]
        if batch > 1 and (row.tries == 0 or row.token == token):
            mates = (
                select(Case, StepRun)
                .join(StepRun)
                .where(StepRun.queue == step.queue, StepRun.name == step.name, Case.id != case_id, joining)
                .order_by(StepRun.due_at)
                .limit(batch - 1)
                .with_for_update(skip_locked=True)
            )
            taken += [
                (mate, own, graph.steps_of(session, mate.id)) for mate, own in session.execute(mates).all()
            ]
        return [_take(session, records, step, token, *each) for each in taken]


def renew(records: Records, claims: Sequence[Claim]) -> None:
    held = tuple_(StepRun.case_id, StepRun.token).in_([(claim.case_id, claim.token) for claim in claims])
    with records.database.write() as session:
        due_at = now(session, records.settings.lease_seconds)
        session.execute(update(StepRun).where(held, StepRun.state == "running").values(due_at=due_at))


def complete(records: Records, claim: Claim, output: StepOutput | CaseResult, seconds: float) -> list[Ready]:
    """Safe to repeat, as one must when the answer to a commit is lost."""
    with records.database.write() as session:
        if not (held := _held(session, claim)):
            return []
        case, row, rows = held
        row.state, row.seconds, row.due_at = "done", seconds, None
        if isinstance(output, CaseResult):
            case.duplicate_of = claim.submission.duplicate_of
            outcomes.decide(session, records, case, output)
            return []
        row.output = output.model_dump_json()
        return graph.advance(session, rows, records.settings)


def give_up(
    records: Records, claim: Claim, *, failure: str | None, detail: str = "", final: bool = False
) -> None:
    """Without a `failure` it was an outage, which is not the case's fault and costs it no try."""
    with records.database.write() as session:
        if not (held := _held(session, claim)):
            return
        case, row, _ = held
        row.token = None
        if failure is None:
            row.tries -= 1
        if failure and (final or row.tries >= records.settings.max_tries):
            outcomes.fail(session, records, case, failure, detail)
        else:
            graph.enqueue(session, row, RETRY_PAUSE_SECONDS)


def expire(records: Records) -> list[Ready]:
    """Queue again the steps whose workers have gone quiet, or fail a case that has used up its tries."""
    with records.database.read() as session:
        overdue = select(StepRun.case_id, StepRun.name).where(
            StepRun.state == "running", StepRun.due_at < now(session)
        )
        keys = session.execute(overdue).all()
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
    queued = (StepRun.state == "queued", StepRun.queue == queue)
    with records.database.read() as session:
        short = session.execute(select(func.count()).where(*queued)).scalar_one() - messages
        overdue = select(StepRun).where(*queued, StepRun.due_at < now(session))
        if short <= 0 or not session.scalar(select(overdue.exists())):
            return []
    with records.database.write() as session:
        oldest = overdue.order_by(StepRun.due_at).limit(min(short, limit)).with_for_update(skip_locked=True)
        return [
            graph.enqueue(session, row, records.settings.resend_seconds) for row in session.scalars(oldest)
        ]


def _take(
    session: Session, records: Records, step: Step, token: str, case: Case, row: StepRun, rows: list[StepRun]
) -> Claim:
    row.due_at = now(session, records.settings.lease_seconds)
    if row.token != token:
        row.tries += 1
    row.state, row.token = "running", token
    case.status = "running"
    return Claim(
        step,
        token,
        submission_of(case, reuse.first_use(session, case) if step.reads == "findings" else None),
        case.release,
        captures_of(session, case.id) if step.reads == "media" else [],
        graph.gathered(rows),
    )


def _held(session: Session, claim: Claim) -> tuple[Case, StepRun, list[StepRun]] | None:
    """A lease that has run out is still good until someone else claims the step."""
    case = session.get_one(Case, claim.case_id, with_for_update=True)
    rows = graph.steps_of(session, case.id)
    for row in rows:
        if (row.name, row.token) == (claim.step.name, claim.token) and row.state != "done":
            return case, row, rows
    if case.status not in OPEN:
        # This late worker may have stored pictures after the case was swept, or erased.
        sweeps.schedule(session, case.id)
    return None
