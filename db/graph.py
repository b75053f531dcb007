"""The job graph of one case as rows. Fan-in happens here, under the lock on the case."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.database import now
from db.settings import RecordSettings
from db.tables import Case, StepRun
from intaglio import pipeline
from intaglio.findings import CaptureFacts, Finding, Record


class Ready(NamedTuple):
    """A step that a worker should be woken for."""

    case_id: str
    step: str
    queue: str


class StepOutput(Record):
    """What a step leaves in its row for the later ones."""

    captures: tuple[CaptureFacts, ...] = ()
    findings: tuple[Finding, ...] = ()
    observations: str | None = None
    """Where the pixels are in the media store."""


def start(session: Session, case: Case, settings: RecordSettings) -> list[Ready]:
    rows = [
        StepRun(case_id=case.id, name=step.name, queue=step.queue, state="waiting") for step in pipeline.STEPS
    ]
    ready = advance(session, rows, settings)
    session.add_all(rows)
    return ready


def steps_of(session: Session, case_id: str) -> list[StepRun]:
    """In the order of the table of steps."""
    rows = {row.name: row for row in session.scalars(select(StepRun).where(StepRun.case_id == case_id))}
    return [rows[step.name] for step in pipeline.STEPS if step.name in rows]


def gathered(rows: Sequence[StepRun]) -> StepOutput:
    outputs = [StepOutput.model_validate_json(row.output) for row in rows if row.output]
    return StepOutput(
        captures=tuple(capture for output in outputs for capture in output.captures),
        findings=tuple(finding for output in outputs for finding in output.findings),
        observations=next((output.observations for output in outputs if output.observations), None),
    )


def advance(session: Session, rows: Sequence[StepRun], settings: RecordSettings) -> list[Ready]:
    """Queue, or skip, every waiting step whose prerequisites are over."""
    by_name, ready = {row.name: row for row in rows}, []
    for step in pipeline.STEPS:
        row = by_name[step.name]
        if row.state == "waiting" and all(by_name[name].state in ("done", "skipped") for name in step.after):
            if step.needed(gathered(rows).captures):
                ready.append(enqueue(session, row, settings.resend_seconds))
            else:
                row.state = "skipped"
    return ready


def enqueue(session: Session, row: StepRun, resend_after: float) -> Ready:
    row.state, row.due_at = "queued", now(session, resend_after)
    return Ready(row.case_id, row.name, row.queue)
