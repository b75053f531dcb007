"""Who may come in, who is told, and running totals."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from db.tables.base import Table


class Key(Table):
    __tablename__ = "api_keys"

    secret_hash: Mapped[str] = mapped_column(primary_key=True)
    tenant: Mapped[str]
    name: Mapped[str]
    role: Mapped[str]
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]

    # A name stands for its key in the audit log, so not even a revoked key's is given out again.
    __table_args__ = (Index(None, "tenant", "name", unique=True),)


class SignIn(Table):
    __tablename__ = "sign_ins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    key_hash: Mapped[str] = mapped_column(ForeignKey("api_keys.secret_hash"))
    expires_at: Mapped[datetime]


class Endpoint(Table):
    __tablename__ = "webhook_endpoints"

    id: Mapped[str] = mapped_column(primary_key=True)
    tenant: Mapped[str]
    url: Mapped[str]
    secret: Mapped[str]
    created_at: Mapped[datetime]
    removed_at: Mapped[datetime | None]


class Delivery(Table):
    """The outbox: one event for one endpoint."""

    __tablename__ = "webhook_deliveries"

    id: Mapped[int] = mapped_column(primary_key=True)
    event_id: Mapped[str] = mapped_column(index=True)
    type: Mapped[str]
    endpoint_id: Mapped[str] = mapped_column(ForeignKey("webhook_endpoints.id"))
    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), index=True)
    data: Mapped[dict[str, Any]]
    """The case without its reference, which is added on sending so that erasure has one place to go."""
    created_at: Mapped[datetime]
    state: Mapped[str] = mapped_column(default="pending")
    """pending, delivered or abandoned."""
    pending_since: Mapped[datetime]
    due_at: Mapped[datetime]
    attempts: Mapped[list[dict[str, Any]]] = mapped_column(default=list)

    __table_args__ = (Index(None, "state", "endpoint_id", "due_at"),)


class Tally(Table):
    """Running totals, so that metrics and the overview never count the cases."""

    __tablename__ = "tallies"

    measure: Mapped[str] = mapped_column(primary_key=True)
    tenant: Mapped[str] = mapped_column(primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    total: Mapped[float]
