"""Registering webhook endpoints, and the log of deliveries."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from db import outbox, search
from intaglio.findings import Record
from service.api.access import Admin
from workers.addresses import vet

router = APIRouter(prefix="/v1", tags=["webhooks"])

State = Literal["pending", "delivered", "abandoned"]


class Registration(Record):
    url: str = Field(max_length=2000)


class Endpoint(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    url: str
    created_at: datetime


class NewEndpoint(Endpoint):
    secret: str = Field(description="For checking signatures. It is shown this once.")


class Delivery(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    event_id: str
    type: str
    endpoint_id: str
    case_id: str
    state: State
    created_at: datetime
    attempts: list[dict[str, Any]]


@router.post("/webhooks", status_code=201)
def register_endpoint(registration: Registration, caller: Admin) -> NewEndpoint:
    """It is sent `case.decided`, `case.failed` and `case.reviewed` for the key's tenant."""
    url, _ = vet(registration.url, caller.service.settings.webhook_networks)
    return NewEndpoint.model_validate(
        outbox.register(caller.records.database, caller.actor, caller.key.tenant, str(url))
    )


@router.get("/webhooks")
def list_endpoints(caller: Admin) -> list[Endpoint]:
    with caller.records.database.read() as session:
        return [Endpoint.model_validate(row) for row in outbox.endpoints(session, caller.key.tenant)]


@router.delete("/webhooks/{endpoint_id}", status_code=204)
def remove_endpoint(endpoint_id: str, caller: Admin) -> None:
    outbox.remove(caller.records.database, caller.actor, endpoint_id)


@router.get("/deliveries")
def list_deliveries(
    caller: Admin,
    case_id: search.Text | None = None,
    state: State | None = None,
    before: Annotated[
        int | None, Query(ge=1, le=2**53, description="The last id of the page before.")
    ] = None,
) -> list[Delivery]:
    """The newest 100."""
    with caller.records.database.read() as session:
        rows = outbox.deliveries(session, caller.actor, case_id=case_id, state=state, before=before)
    return [Delivery.model_validate(row) for row in rows]


@router.post("/deliveries/{delivery_id}/resend", status_code=202)
def resend_delivery(delivery_id: Annotated[int, Path(ge=1, le=2**53)], caller: Admin) -> Delivery:
    return Delivery.model_validate(outbox.resend(caller.records.database, caller.actor, delivery_id))
