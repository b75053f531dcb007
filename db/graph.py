"""The job graph of one case as rows. Fan-in happens here, under the lock on the case."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.orm import Session

from db.database import now
from db.settings import RecordSettings
from db.statements import run
from db.tables import StepRun
from intaglio import pipeline
from intaglio.findings import CaptureFacts, Finding, Record


class Ready(NamedTuple):
    """A step that a worker should be woken for."""

    case_id: str
    step: str
    queue: str
    opens_case: bool


class StepOutput(Record):
    """What a step leaves in its row for the later ones."""

    captures: tuple[CaptureFacts, ...] = ()
    findings: tuple[Finding, ...] = ()
    observations: str | None = None
    """Where the pixels are in the media store."""


@dataclass
class StepState:
    """A row of `steps`, outside the ORM."""

    case_id: str
    name: str
    queue: str
    state: str = "waiting"
    due_at: datetime | None = None
    token: str | None = None
    tries: int = 0
    seconds: float | None = None
    output: str | None = None


_START = insert(StepRun)
_READ = select(StepRun).where(StepRun.case_id == bindparam("case_id"))
_WRITE = update(StepRun).where(StepRun.case_id == bindparam("of"), StepRun.name == bindparam("step"))


class Graph:
    """The steps of one case, in the order of the table of steps; none once the case has ended."""

    def __init__(self, session: Session, case_id: str) -> None:
        self._session = session
        self._stored = {row.name: row._asdict() for row in run(session, _READ, case_id=case_id)}
        self.steps = {
            step.name: StepState(**self._stored[step.name])
            for step in pipeline.STEPS
            if step.name in self._stored
        }

    def save(self) -> None:
        changed = [row for row in self.steps.values() if vars(row) != self._stored[row.name]]
        changes = [
            {name: value for name, value in vars(row).items() if name not in ("case_id", "name")}
            | {"of": row.case_id, "step": row.name}
            for row in changed
        ]
        if changes:
            self._session.connection().execute(_WRITE, changes)


def start(session: Session, case_id: str, settings: RecordSettings) -> list[Ready]:
    steps = {step.name: StepState(case_id, step.name, step.queue) for step in pipeline.STEPS}
    ready = advance(session, steps, settings)
    session.connection().execute(_START, [vars(row) for row in steps.values()])
    return ready


def gathered(steps: dict[str, StepState]) -> StepOutput:
    outputs = [StepOutput.model_validate_json(row.output) for row in steps.values() if row.output]
    return StepOutput(
        captures=tuple(capture for output in outputs for capture in output.captures),
        findings=tuple(finding for output in outputs for finding in output.findings),
        observations=next((output.observations for output in outputs if output.observations), None),
    )


def advance(session: Session, steps: dict[str, StepState], settings: RecordSettings) -> list[Ready]:
    """Queue, or skip, every waiting step whose prerequisites are over."""
    ready = []
    for step in pipeline.STEPS:
        row = steps[step.name]
        if row.state == "waiting" and all(steps[name].state in ("done", "skipped") for name in step.after):
            if step.needed(gathered(steps).captures):
                ready.append(enqueue(session, row, settings.resend_seconds))
            else:
                row.state = "skipped"
    return ready


def enqueue(session: Session, row: StepState | StepRun, resend_after: float) -> Ready:
    row.state, row.due_at = "queued", now(session, resend_after)
    return Ready(row.case_id, row.name, row.queue, opens_case=row.name == pipeline.STEPS[0].name)
