"""The audit log: one hash chain, which also holds a digest of every decision."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import and_, select
from sqlalchemy.orm import Session

from db.database import Database, Lock, now, take
from db.statements import insert, run
from db.tables import AuditEvent, Case, Decision, Table
from intaglio.errors import InputError

DECISION_ACTIONS = ("case.decided", "case.reviewed")
PAGE = 2000

VOUCHES = and_(
    Decision.case_id == AuditEvent.case_id,
    AuditEvent.action.in_(DECISION_ACTIONS),
    Decision.revision == AuditEvent.details["revision"].as_integer(),
)
_NEWEST = select(AuditEvent.sequence, AuditEvent.hash).order_by(AuditEvent.sequence.desc()).limit(1)


@dataclass(frozen=True)
class Actor:
    name: str
    tenant: str | None = None
    """None for the operator and the service itself, who see every tenant."""


MACHINE = Actor("intaglio")


@dataclass(frozen=True)
class Head:
    """The end of the chain. Whoever saves it elsewhere can later tell that nothing was cut off."""

    sequence: int = 0
    hash: str = "0" * 64

    def __str__(self) -> str:
        return f"{self.sequence}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> Head:
        sequence, _, digest = text.strip().partition(":")
        if not (sequence.isdecimal() and len(digest) == 64):
            raise InputError("a head is NUMBER:HASH, as `intaglio audit head` prints it")
        return cls(int(sequence), digest)


def head(session: Session) -> Head:
    return Head(*(run(session, _NEWEST).first() or ()))


def log(session: Session, actor: Actor, action: str, case: Case | None = None, /, **details: Any) -> None:
    """Append an event. It can never be erased, so `details` must say nothing about a holder.

    Other writers wait from here to the commit, so call it after taking any row locks.
    """
    session.flush()
    take(session, Lock.CHAIN)
    last = head(session)
    event = AuditEvent(
        sequence=last.sequence + 1,
        at=now(session),
        tenant=case.tenant if case else details.pop("tenant", actor.tenant),
        actor=actor.name,
        action=action,
        case_id=case.id if case else None,
        details=details,
    )
    event.hash = digest(event, last.hash)
    insert(session, event)


def columns(row: Table) -> dict[str, Any]:
    return {
        column.name: getattr(row, column.name) for column in row.__table__.columns if column.name != "hash"
    }


def digest(row: AuditEvent | Decision, previous: str = "") -> str:
    """SHA-256 of the previous hash and the row's other columns as compact JSON with sorted keys."""
    text = json.dumps(columns(row), sort_keys=True, separators=(",", ":"), default=datetime.isoformat)
    return hashlib.sha256((previous + text).encode()).hexdigest()


def events_of(session: Session, case_id: str) -> list[AuditEvent]:
    return list(
        session.scalars(select(AuditEvent).where(AuditEvent.case_id == case_id).order_by(AuditEvent.sequence))
    )


def pages(database: Database) -> Iterator[list[tuple[AuditEvent, Decision | None]]]:
    """Every event in order, with the decision that it vouches for."""
    pairs = select(AuditEvent, Decision).outerjoin(Decision, VOUCHES).order_by(AuditEvent.sequence)
    page = pairs
    while True:
        with database.read() as session:
            rows = session.execute(page.limit(PAGE)).all()
        yield [(event, decision) for event, decision in rows]
        if len(rows) < PAGE:
            return
        page = pairs.where(AuditEvent.sequence > rows[-1][0].sequence)
