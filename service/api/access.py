"""Who is calling, whether they may, and how often."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from db import keys
from db.audit import Actor
from db.backlog import Backlog
from db.records import Records
from db.tables import Key
from queue_config.broker import Broker
from service.api.problems import Refusal
from service.roles import PERMISSIONS, Permission
from service.settings import ServiceSettings


@dataclass
class RateLimit:
    """A bucket for each key, which holds one minute's requests and refills evenly."""

    per_minute: int
    _full_at: dict[str, float] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def spend(self, key: str) -> None:
        with self._lock:
            moment = time.monotonic()
            debt = max(self._full_at.get(key, 0) - moment, 0) + 60 / self.per_minute
            if debt > 60:
                detail = f"the limit is {self.per_minute} requests a minute (INTAGLIO_REQUESTS_PER_MINUTE)"
                raise Refusal(429, "rate_limited", detail, {"Retry-After": str(math.ceil(debt - 60))})
            self._full_at[key] = moment + debt


@dataclass(frozen=True)
class Service:
    settings: ServiceSettings
    records: Records
    broker: Broker
    rate_limit: RateLimit
    backlog: Backlog


@dataclass(frozen=True)
class Caller:
    service: Service
    key: Key

    @property
    def records(self) -> Records:
        return self.service.records

    @property
    def actor(self) -> Actor:
        return Actor(self.key.name, self.key.tenant)

    def may(self, permission: Permission) -> bool:
        return permission in PERMISSIONS[self.key.role]


def service_of(request: Request) -> Service:
    return request.app.state.service


def admit(service: Service, key: Key, permission: Permission) -> Caller:
    service.rate_limit.spend(key.secret_hash)
    if not (caller := Caller(service, key)).may(permission):
        raise Refusal(403, "forbidden", f"the role {key.role} may not do this")
    return caller


_bearer = HTTPBearer(auto_error=False, description="A key from `intaglio keys create`.")
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def with_key(permission: Permission) -> Callable[[Request, Any], Caller]:
    def authorize(request: Request, bearer: Bearer) -> Caller:
        service = service_of(request)
        if not (key := keys.by_secret(service.records.database, bearer.credentials) if bearer else None):
            detail = "send a valid key as `Authorization: Bearer KEY`"
            raise Refusal(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})
        return admit(service, key, permission)

    return authorize


Reader = Annotated[Caller, Depends(with_key("read"))]
Submitter = Annotated[Caller, Depends(with_key("submit"))]
Reviewer = Annotated[Caller, Depends(with_key("review"))]
Retainer = Annotated[Caller, Depends(with_key("retain"))]
Holder = Annotated[Caller, Depends(with_key("hold"))]
Admin = Annotated[Caller, Depends(with_key("administer"))]
Monitor = Annotated[Caller, Depends(with_key("monitor"))]
