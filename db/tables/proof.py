"""What was decided and done. The database refuses to change or delete these rows."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from db.tables.base import Table


class Decision(Table):
    __tablename__ = "decisions"

    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    revision: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[str]
    """machine or reviewer."""
    actor: Mapped[str]
    decided_at: Mapped[datetime]
    verdict: Mapped[str]
    reasons: Mapped[list[str]]
    risk: Mapped[float | None]
    basis: Mapped[dict[str, Any]]
    """Hashes of what it rests on: media, release, bundle, types and policies, or a reviewer's note."""
    result: Mapped[dict[str, Any] | None]
    """The machine's whole result, without personal fields."""

    __table_args__ = (UniqueConstraint("case_id", "source"),)


class CheckRow(Table):
    __tablename__ = "check_results"

    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    capture: Mapped[int] = mapped_column(primary_key=True)
    check_name: Mapped[str] = mapped_column(primary_key=True)
    outcome: Mapped[str]
    score: Mapped[float | None]
    details: Mapped[dict[str, Any]]


class CaseReason(Table):
    """The machine's reasons, one a row, so that they can be searched and counted."""

    __tablename__ = "case_reasons"

    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    reason: Mapped[str] = mapped_column(primary_key=True)
    submitted_at: Mapped[datetime]
    tenant: Mapped[str]

    __table_args__ = (
        Index(None, "reason", "submitted_at", "case_id"),
        Index(None, "tenant", "reason", "submitted_at", "case_id"),
    )


class AuditEvent(Table):
    __tablename__ = "audit_events"

    sequence: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    at: Mapped[datetime]
    tenant: Mapped[str | None]
    actor: Mapped[str]
    action: Mapped[str]
    case_id: Mapped[str | None] = mapped_column(index=True)
    details: Mapped[dict[str, Any]]
    hash: Mapped[str]
    """Of this event and the previous event's hash."""


class Activation(Table):
    """The newest row names the active release."""

    __tablename__ = "activations"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    release: Mapped[str]
    previous: Mapped[str]
    """Where a rollback leads."""
    activated_at: Mapped[datetime]
    actor: Mapped[str]
    note: Mapped[str]
