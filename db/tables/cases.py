"""A case, what was submitted for it, and the work that is left to do."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from db.tables.base import Table

OPEN = ("queued", "running")


def _listing(column: str, where: str | None = None) -> Index:
    """Serves one filter in the order that lists use."""
    rows = text(where) if where else None
    return Index(None, column, "submitted_at", "id", postgresql_where=rows, sqlite_where=rows)


class Case(Table):
    """The present state. `verdict` repeats the newest decision's, so that lists need no join."""

    __tablename__ = "cases"

    id: Mapped[str] = mapped_column(primary_key=True)
    tenant: Mapped[str]
    reference: Mapped[str | None]
    submitted_at: Mapped[datetime]
    submitted_by: Mapped[str]
    idempotency_hash: Mapped[str | None]
    request_hash: Mapped[str | None]

    release: Mapped[str]
    policy: Mapped[str]
    cropped: Mapped[bool]
    kinds: Mapped[list[str]]
    countries: Mapped[list[str]]

    status: Mapped[str] = mapped_column(default="queued")
    revision: Mapped[int] = mapped_column(default=0)
    finished_at: Mapped[datetime | None]
    failure: Mapped[str | None]
    failure_detail: Mapped[str | None]
    verdict: Mapped[str | None]
    document_type: Mapped[str | None]
    duplicate_of: Mapped[str | None]
    reviewer: Mapped[str | None]

    retain_until: Mapped[date | None]
    retention_changed_at: Mapped[datetime | None]
    legal_hold: Mapped[str | None]
    """The reason for the hold."""
    erased_at: Mapped[datetime | None]

    __table_args__ = (
        UniqueConstraint("tenant", "idempotency_hash"),
        Index(None, "submitted_at", "id"),
        *(_listing(column) for column in ("tenant", "status", "verdict", "policy", "document_type")),
        _listing("reference"),
        _listing("reviewer", "reviewer IS NOT NULL"),
        Index(
            None,
            "retain_until",
            postgresql_where=text("erased_at IS NULL"),
            sqlite_where=text("erased_at IS NULL"),
        ),
    )


class Capture(Table):
    """One submitted file, or folder of frames."""

    __tablename__ = "captures"

    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    sha256: Mapped[str]
    size: Mapped[int]
    is_folder: Mapped[bool]
    submitted_at: Mapped[datetime]

    __table_args__ = (Index(None, "sha256", "submitted_at"),)


class PersonalData(Table):
    """Everything known about the holder. Erasure deletes the row."""

    __tablename__ = "personal_data"

    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    fields: Mapped[Any] = mapped_column(JSON)
    review_note: Mapped[str | None]
    note_salt: Mapped[str | None]


class StepRun(Table):
    """A step of an open case. The rows go when the case ends."""

    __tablename__ = "steps"

    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    queue: Mapped[str]
    state: Mapped[str] = mapped_column(default="waiting")
    """waiting, queued, running, done or skipped."""
    due_at: Mapped[datetime | None]
    """Queued: when its message may be sent again. Running: when the lease ends."""
    token: Mapped[str | None]
    """Names the newest claim. Only its holder can complete the step."""
    tries: Mapped[int] = mapped_column(default=0)
    seconds: Mapped[float | None]
    output: Mapped[str | None]

    __table_args__ = (Index(None, "state", "queue", "due_at"),)


class Sweep(Table):
    """A promise to delete whatever a case no longer needs from the media store."""

    __tablename__ = "sweeps"

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[str]
    due_at: Mapped[datetime] = mapped_column(index=True)
    begun: Mapped[bool] = mapped_column(default=False)

    # SQLite would otherwise give a finished sweep's id to a new one.
    __table_args__ = {"sqlite_autoincrement": True}
