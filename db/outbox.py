"""Webhook endpoints, and the events that wait to be delivered to them."""

import base64
import json
import secrets
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from db import audit
from db.audit import Actor
from db.cases import view_of
from db.database import Database, now
from db.errors import NotFound
from db.statements import insert, run
from db.tables import Case, Decision, Delivery, Endpoint

RETRY_FOR = timedelta(days=1)
FIRST_PAUSE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 3600
# More than an attempt may take, and short enough to recover from a killed courier within a minute.
LEASE_SECONDS = 30

_LIVE = select(Endpoint).where(Endpoint.removed_at.is_(None)).order_by(Endpoint.created_at)
_OF_TENANT = _LIVE.where(Endpoint.tenant == bindparam("tenant"))
_DUE = (Delivery.state == "pending", Delivery.due_at <= bindparam("now"))
_AWAITED = _LIVE.where(select(Delivery.id).where(*_DUE, Delivery.endpoint_id == Endpoint.id).exists())
_OLDEST = (
    select(Delivery, Case.reference)
    .join(Case)
    .where(*_DUE, Delivery.endpoint_id == bindparam("endpoint"))
    .order_by(Delivery.due_at)
    .limit(bindparam("room"))
    .with_for_update(of=Delivery, skip_locked=True)
)
_ONE = Delivery.id == bindparam("delivery")
_PROGRESS = select(Delivery.state, Delivery.pending_since, Delivery.attempts).where(_ONE).with_for_update()
_CHANGE = update(Delivery).where(_ONE)


@dataclass(frozen=True)
class Parcel:
    delivery_id: int
    event_id: str
    case_id: str
    endpoint: Endpoint
    body: str
    sent_at: datetime


def register(database: Database, actor: Actor, tenant: str, url: str) -> Endpoint:
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    with database.write() as session:
        endpoint = Endpoint(
            id=str(uuid.uuid4()), tenant=tenant, url=url, secret=secret, created_at=now(session)
        )
        session.add(endpoint)
        audit.log(session, actor, "webhook.registered", tenant=tenant, endpoint=endpoint.id)
    return endpoint


def endpoints(session: Session, tenant: str | None) -> list[Endpoint]:
    return list(session.scalars(_OF_TENANT if tenant else _LIVE, {"tenant": tenant}))


def remove(database: Database, actor: Actor, endpoint_id: str) -> None:
    with database.write() as session:
        endpoint = next((row for row in endpoints(session, actor.tenant) if row.id == endpoint_id), None)
        if endpoint is None:
            raise NotFound("there is no such endpoint")
        endpoint.removed_at = now(session)
        audit.log(session, actor, "webhook.removed", tenant=endpoint.tenant, endpoint=endpoint.id)


def announce(session: Session, case: Case, decisions: Sequence[Decision], event_type: str) -> None:
    if not (receivers := run(session, _OF_TENANT, tenant=case.tenant).all()):
        return
    data = view_of(case, decisions).model_dump(mode="json", exclude={"reference"})
    rows = [
        Delivery(
            event_id=f"{case.id}-{case.revision}",
            type=event_type,
            endpoint_id=endpoint.id,
            case_id=case.id,
            data=data,
            created_at=now(session),
            pending_since=now(session),
            due_at=now(session),
        )
        for endpoint in receivers
    ]
    insert(session, *rows)


def collect(database: Database, in_flight: Mapping[str, int], at_once: int) -> list[Parcel]:
    """Lease the due deliveries, up to `at_once` for each endpoint, so that a slow one holds up no other."""
    with database.read() as session:
        receivers = session.scalars(_AWAITED, {"now": now(session)}).all()
    parcels = []
    for endpoint in receivers:
        if (room := at_once - in_flight.get(endpoint.id, 0)) <= 0:
            continue
        with database.write() as session:
            for row in run(session, _OLDEST, now=now(session), endpoint=endpoint.id, room=room).all():
                run(session, _CHANGE, delivery=row.id, due_at=now(session, LEASE_SECONDS))
                data = row.data | {"reference": row.reference}
                body = json.dumps({"type": row.type, "timestamp": row.created_at.isoformat(), "data": data})
                parcels.append(Parcel(row.id, row.event_id, row.case_id, endpoint, body, now(session)))
    return parcels


def note_attempt(database: Database, parcel: Parcel, delivered: bool, answer: str) -> None:
    with database.write() as session:
        state, pending_since, attempts = run(session, _PROGRESS, delivery=parcel.delivery_id).one()
        waited = now(session) - pending_since
        if delivered:
            state = "delivered"
        elif waited > RETRY_FOR and attempts and state == "pending":
            state = "abandoned"
        # Pausing for as long as it has waited so far doubles the pause each time.
        due_at = now(session, min(max(waited.total_seconds(), FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS))
        attempts = [*attempts, {"at": parcel.sent_at.isoformat(), "answer": answer}]
        run(session, _CHANGE, delivery=parcel.delivery_id, state=state, due_at=due_at, attempts=attempts)


def deliveries(
    session: Session,
    actor: Actor,
    *,
    case_id: str | None = None,
    state: str | None = None,
    before: int | None = None,
    limit: int = 100,
) -> list[Delivery]:
    """Newest first, to endpoints that are still registered."""
    query = select(Delivery).where(
        Delivery.endpoint_id.in_([row.id for row in endpoints(session, actor.tenant)])
    )
    if case_id:
        query = query.where(Delivery.case_id == case_id)
    if state:
        query = query.where(Delivery.state == state)
    if before:
        query = query.where(Delivery.id < before)
    return list(session.scalars(query.order_by(Delivery.id.desc()).limit(limit)))


def resend(database: Database, actor: Actor, delivery_id: int) -> Delivery:
    """With the same event id, and another day of retries."""
    with database.write() as session:
        row = session.get(Delivery, delivery_id, with_for_update=True)
        if row is None or row.endpoint_id not in {live.id for live in endpoints(session, actor.tenant)}:
            raise NotFound("there is no such delivery")
        row.state, row.pending_since, row.due_at = "pending", now(session), now(session)
        audit.log(session, actor, "webhook.resent", session.get(Case, row.case_id), event=row.event_id)
        return row
