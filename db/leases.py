"""Claiming a step, holding it, and giving it up. Only the newest claim can complete a step."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, select, update
from sqlalchemy.orm import Session

from db import graph, outcomes, reuse, sweeps
from db.cases import submission_of
from db.database import now
from db.graph import Graph, Ready, StepOutput
from db.intake import captures_of
from db.records import Records
from db.statements import run
from db.tables import OPEN, Capture, Case, StepRun
from intaglio import pipeline
from intaglio.findings import Submission
from intaglio.pipeline import Step
from intaglio.result import CaseResult

# After an error or an outage. The pause keeps a store that is down from being hammered.
RETRY_PAUSE_SECONDS = 2

_LOCK = select(Case).where(Case.id == bindparam("case_id")).with_for_update()
_BEGIN = update(Case).where(Case.id == bindparam("case_id")).values(status="running")
_OTHERS = (
    select(Case)
    .join(StepRun)
    .where(StepRun.queue == bindparam("queue"), StepRun.name == bindparam("step"))
    .where(Case.id != bindparam("case_id"))
    .order_by(StepRun.due_at)
    .limit(bindparam("room"))
    .with_for_update(skip_locked=True)
)
_FRESH_MATES = _OTHERS.where(StepRun.state == "queued", StepRun.tries == 0)
_SAME_MATES = _OTHERS.where(StepRun.token == bindparam("token"))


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


class Completion(NamedTuple):
    ready: list[Ready]
    """Steps for workers of other queues."""
    following: Claim | None = None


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
        case, steps = run(session, _LOCK, case_id=case_id).first(), Graph(session, case_id)
        row = steps.steps.get(step.name)
        if case is None or row is None or not (row.state == "queued" or row.token == token):
            return []
        taken = [(case, steps)]
        if batch > 1 and (row.tries == 0 or row.token == token):
            joining = _SAME_MATES if row.token == token else _FRESH_MATES
            asked = {"queue": step.queue, "step": step.name, "case_id": case_id, "token": token}
            mates = run(session, joining, **asked, room=batch - 1).all()
            taken += [(mate, Graph(session, mate.id)) for mate in mates]
        return [_take(session, records, step, token, *each) for each in taken]


def renew(records: Records, claims: Sequence[Claim]) -> None:
    """Also the leases on whatever steps have followed them."""
    held = StepRun.case_id.in_([claim.case_id for claim in claims]) & (StepRun.token == claims[0].token)
    with records.database.write() as session:
        due_at = now(session, records.settings.lease_seconds)
        session.execute(update(StepRun).where(held, StepRun.state == "running").values(due_at=due_at))


def complete(
    records: Records,
    claim: Claim,
    output: StepOutput | CaseResult,
    seconds: float,
    queues: Collection[str] = (),
) -> Completion:
    """With it, claim the next step of the case that waits in one of the worker's own `queues`.

    Safe to repeat, as one must when the answer to a commit is lost.
    """
    if isinstance(output, CaseResult):
        _conclude(records, claim, output, seconds)
        return Completion([])
    with records.database.write() as session:
        case = run(session, _LOCK, case_id=claim.case_id).one()
        if not (steps := _held(session, case.status, claim)):
            return Completion([])
        row = steps.steps[claim.step.name]
        row.state, row.seconds, row.due_at, row.output = "done", seconds, None, output.model_dump_json()
        ready = graph.advance(session, steps.steps, records.settings)
        ready = [step for step in ready if step.queue not in queues]
        if following := _following(steps, claim.token, queues):
            return Completion(ready, _take(session, records, following, claim.token, case, steps))
        steps.save()
        return Completion(ready)


def give_up(
    records: Records, claim: Claim, *, failure: str | None, detail: str = "", final: bool = False
) -> None:
    """Without a `failure` it was an outage, which is not the case's fault and costs it no try."""
    with records.database.write() as session:
        case = session.scalars(_LOCK, {"case_id": claim.case_id}).one()
        steps = _held(session, case.status, claim)
        if not steps or (row := steps.steps[claim.step.name]).state == "done":
            return
        row.token = None
        if failure is None:
            row.tries -= 1
        if failure and (final or row.tries >= records.settings.max_tries):
            outcomes.fail(session, records, case, failure, detail)
        else:
            graph.enqueue(session, row, RETRY_PAUSE_SECONDS)
            steps.save()


def _conclude(records: Records, claim: Claim, result: CaseResult, seconds: float) -> None:
    with records.database.write() as session:
        case = session.scalars(_LOCK, {"case_id": claim.case_id}).one()
        if _held(session, case.status, claim):
            case.duplicate_of = claim.submission.duplicate_of
            outcomes.decide(session, records, case, result, {claim.step.name: seconds})


def _following(steps: Graph, token: str, queues: Collection[str]) -> Step | None:
    """One that is held already comes first: the answer to the commit that claimed it was lost."""
    unfinished = [(step, row) for step in pipeline.STEPS if (row := steps.steps[step.name]).state != "done"]
    held = [step for step, row in unfinished if row.token == token]
    fresh = [
        step for step, row in unfinished if (row.state, row.tries) == ("queued", 0) and row.queue in queues
    ]
    return next(iter(held + fresh), None)


def _take(session: Session, records: Records, step: Step, token: str, case: Row[Any], steps: Graph) -> Claim:
    row = steps.steps[step.name]
    row.due_at = now(session, records.settings.lease_seconds)
    if row.token != token:
        row.tries += 1
    row.state, row.token = "running", token
    steps.save()
    if case.status == "queued":
        run(session, _BEGIN, case_id=case.id)
    return Claim(
        step,
        token,
        submission_of(case, reuse.first_use(session, case) if step.reads == "findings" else None),
        case.release,
        captures_of(session, case.id) if step.reads == "media" else [],
        graph.gathered(steps.steps),
    )


def _held(session: Session, status: str, claim: Claim) -> Graph | None:
    """A lease that has run out is still good until someone else claims the step."""
    if status not in OPEN:
        # This late worker may have stored pictures after the case was swept, or erased.
        sweeps.schedule(session, claim.case_id)
        return None
    steps = Graph(session, claim.case_id)
    return steps if steps.steps[claim.step.name].token == claim.token else None
