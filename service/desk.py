"""Submitting cases from the command line, and seeing them through."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from db import intake, sweeps
from db.audit import Actor
from db.cases import CaseView, find, view
from db.records import Records
from db.tables import OPEN
from intaglio.errors import InputError
from intaglio.media.allocator import keep_buffers
from service.settings import ServiceSettings
from workers.inline import run_case

# Enough submitted cases to keep a fleet of workers busy.
AHEAD = 64
UNSERVED_SECONDS = 60


class Desk:
    """With INTAGLIO_BROKER_URL the workers run the steps; without it, this process does."""

    def __init__(self, settings: ServiceSettings, actor: str, tenant: str) -> None:
        self.records, self.actor, self._tenant = Records.open(settings), Actor(actor), tenant
        self._broker = None
        keep_buffers()
        if settings.broker_url:
            from queue_config.broker import Broker

            self._broker = Broker(settings)

    def verify(
        self, request: intake.Request, cases: Sequence[Sequence[Path]]
    ) -> Iterator[CaseView | InputError]:
        """For each case in order, its result or why it was refused."""
        pending: deque[str | InputError] = deque()
        for position, paths in enumerate(cases, 1):
            pending.append(self._submit(request, paths))
            while len(pending) > (AHEAD if self._broker and position < len(cases) else 0):
                first = pending.popleft()
                yield first if isinstance(first, InputError) else self._finish(first)

    def _submit(self, request: intake.Request, paths: Sequence[Path]) -> str | InputError:
        uploads = [intake.Upload(path.name, path) for path in paths]
        try:
            accepted = intake.accept(self.records, self.actor, self._tenant, request, uploads)
        except InputError as refusal:
            return refusal
        if self._broker:
            self._broker.wake(accepted.ready)
        return accepted.case.id

    def _finish(self, case_id: str) -> CaseView:
        if not self._broker:
            run_case(self.records, case_id)
            sweeps.run_due(self.records)
        deadline = time.monotonic() + UNSERVED_SECONDS
        while True:
            with self.records.database.read() as session:
                if (case := find(session, case_id, self.actor)).status not in OPEN:
                    return view(session, case, with_personal=True)
            if time.monotonic() > deadline:
                self._require_service(case_id)
                deadline += UNSERVED_SECONDS
            time.sleep(0.05)

    def _require_service(self, case_id: str) -> None:
        from service.health import problems

        for part, problem in problems(self.records, self._broker).items():
            if problem:
                raise InputError(f"case {case_id} is kept and will be decided later; {part}: {problem}")
