"""How a case ends, and what a reviewer makes of it. Each is one transaction with its webhook."""

import hashlib
import secrets
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, StringConstraints
from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from db import audit, findable, outbox, sweeps, tallies
from db.audit import MACHINE, Actor
from db.cases import CaseView, decisions_of, find, view
from db.database import now
from db.errors import Conflict
from db.records import Records
from db.statements import insert, run
from db.tables import Capture, Case, Decision, PersonalData, StepRun
from intaglio.decision import personal
from intaglio.findings import Record
from intaglio.reasons import Reason, Verdict
from intaglio.result import CaseResult

ATTACKS = [reason.value for reason in Reason if reason.verdict is Verdict.REJECT]

_MEDIA = select(Capture.sha256).where(Capture.case_id == bindparam("case_id")).order_by(Capture.position)
_DROP_STEPS = (
    delete(StepRun)
    .where(StepRun.case_id == bindparam("case_id"))
    .returning(StepRun.name, StepRun.tries, StepRun.seconds)
)


class Judgment(Record):
    """What a reviewer says of a case."""

    verdict: Literal["accept", "reject"]
    note: Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")]
    attack: Annotated[str, StringConstraints(pattern=f"^({'|'.join(ATTACKS)})$")] | None = Field(
        default=None,
        description="With `reject`: the attack that was seen, which labels the case for training.",
    )


def decide(
    session: Session, records: Records, case: Case, result: CaseResult, seconds: Mapping[str, float]
) -> None:
    """`seconds` is what the step that gave the result took, by its name."""
    public, holder = personal.split(result)
    assert public.verdict is not None
    release = records.shelf.release(case.release)
    types = {capture.type for capture in public.captures if capture.type}
    basis = {
        "media": run(session, _MEDIA, case_id=case.id).scalars().all(),
        "release": release.id,
        "bundle": release.manifest.bundle,
        "types": {name: release.catalog.versions[name] for name in sorted(types)},
        "policies": release.manifest.policies,
        "policy": case.policy,
    }
    counts = _close(session, records, case, "decided") | tallies.step_times(seconds)
    case.verdict = public.verdict.value
    case.document_type = public.document.type if public.document else None
    decision = Decision(
        case_id=case.id,
        source="machine",
        actor=MACHINE.name,
        reasons=[reason.value for reason in public.reasons],
        risk=public.risk,
        basis=basis,
        result=public.model_dump(mode="json"),
    )
    if holder:
        insert(session, PersonalData(case_id=case.id, fields=holder))
    insert(session, *findable.check_rows(decision))
    insert(session, *findable.reason_rows(case, decision))
    for reason in decision.reasons:
        counts["reason", reason] += 1
    counts["verdict", case.verdict] += 1
    _append(session, case, [], decision, MACHINE, "case.decided")
    tallies.add(session, case.tenant, counts)


def fail(session: Session, records: Records, case: Case, failure: str, detail: str) -> None:
    """A fault of ours, never a verdict. `detail` goes into webhooks, so it must not quote the media."""
    counts = _close(session, records, case, "failed")
    case.failure, case.failure_detail = failure, detail
    counts["failure", failure] += 1
    outbox.announce(session, case, [], "case.failed")
    audit.log(session, MACHINE, "case.failed", case, failure=failure, revision=case.revision)
    tallies.add(session, case.tenant, counts)


def review(records: Records, actor: Actor, case_id: str, judgment: Judgment) -> CaseView:
    verdict, note = judgment.verdict, judgment.note
    with records.database.write() as session:
        case = find(session, case_id, actor, lock=True)
        if case.erased_at:
            raise Conflict("erased", "the case is erased")
        if case.reviewer:
            raise Conflict("already_reviewed", f"{case.reviewer} has already settled this case")
        if case.status != "decided":
            raise Conflict("not_decided", "only a decided case can be reviewed")
        # A note may name the holder, so the decision keeps only a hash that is useless after erasure.
        holder = session.get(PersonalData, case.id) or PersonalData(case_id=case.id, fields={})
        holder.review_note, holder.note_salt = note, secrets.token_hex(16)
        session.add(holder)
        case.verdict, case.reviewer, case.revision = verdict, actor.name, case.revision + 1
        basis = {"note": hashlib.sha256((holder.note_salt + note).encode()).hexdigest()}
        reasons = [judgment.attack] if judgment.attack and verdict == "reject" else []
        decision = Decision(
            case_id=case.id, source="reviewer", actor=actor.name, reasons=reasons, basis=basis
        )
        _append(session, case, decisions_of(session, case), decision, actor, "case.reviewed")
        tallies.add(session, case.tenant, {("review", verdict): 1})
        return view(session, case, with_personal=True)


def _close(session: Session, records: Records, case: Case, status: str) -> tallies.Counts:
    case.status, case.finished_at, case.revision = status, now(session), case.revision + 1
    steps = run(session, _DROP_STEPS, case_id=case.id).all()
    sweeps.schedule(session, case.id)
    if status == "failed" or any(step.tries > 1 for step in steps):
        # A worker that was given up for dead may yet store something, and then die.
        sweeps.schedule(session, case.id, records.settings.sweep_grace_seconds)
    return tallies.step_times({step.name: step.seconds for step in steps if step.seconds is not None})


def _append(
    session: Session, case: Case, earlier: list[Decision], decision: Decision, actor: Actor, action: str
) -> None:
    assert case.verdict is not None
    decision.revision, decision.verdict = case.revision, case.verdict
    decision.decided_at = now(session)
    insert(session, decision)
    outbox.announce(session, case, [*earlier, decision], action)
    digest = audit.digest(decision)
    audit.log(session, actor, action, case, revision=case.revision, verdict=case.verdict, decision=digest)
