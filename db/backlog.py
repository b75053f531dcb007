"""The limit on a tenant's open cases."""

import time
from dataclasses import dataclass, field

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from db.statements import run
from db.tables import OPEN, Case
from intaglio.errors import InputError

# Counting takes 2 ms for 10,000 cases. In between, other processes' submissions can pass the limit.
RECOUNT_SECONDS = 1

_OPEN = select(func.count()).where(Case.tenant == bindparam("tenant"), Case.status.in_(OPEN))


class BacklogFull(InputError):
    pass


@dataclass
class Backlog:
    limit: int
    _known: dict[str, tuple[int, float]] = field(default_factory=dict)
    """By tenant: the last count with the cases admitted here since, and until when it serves."""

    def admit(self, session: Session, tenant: str) -> None:
        count, until = self._known.get(tenant, (0, 0.0))
        if count >= self.limit or time.monotonic() > until:
            count, until = run(session, _OPEN, tenant=tenant).scalar_one(), time.monotonic() + RECOUNT_SECONDS
        if count >= self.limit:
            raise BacklogFull(
                f"{self.limit} cases are waiting already, which is the limit (INTAGLIO_MAX_BACKLOG)"
            )
        self._known[tenant] = count + 1, until
