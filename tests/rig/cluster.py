"""The service as separate processes that can be killed, and the promise that must survive it."""

import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import httpx
from sqlalchemy import func, select

from db import keys, outbox, releases, schema
from db.audit import MACHINE
from db.errors import DATABASE_OUTAGES
from db.records import Records
from db.tables import OPEN, Case, Decision
from intaglio.findings import Submission
from intaglio.releases import Release
from intaglio.result import CaseResult
from intaglio.steps import Job
from intaglio.verification import examine
from service.settings import ServiceSettings
from service.supervisor import free_port
from tests.rig.receiver import Receiver
from tests.rig.servers import HOST, eventually

PROGRAM = (sys.executable, "-P", "-m", "service")
IMPATIENT = {"INTAGLIO_LEASE_SECONDS": "2", "INTAGLIO_RESEND_SECONDS": "0.5", "INTAGLIO_MAX_TRIES": "3"}


class Cluster:
    """Each process has a home of its own, and is started again when it dies."""

    def __init__(self, folder: Path, release: Release, environment: Mapping[str, str]) -> None:
        self.folder, self.switches, self.port = folder, folder / "switches", free_port(HOST)
        self.switches.mkdir()
        self.environment = {
            "INTAGLIO_DATABASE_URL": f"sqlite:///{folder}/intaglio.sqlite",
            "INTAGLIO_MEDIA_URL": str(folder / "media"),
            "INTAGLIO_WEBHOOK_NETWORKS": f"{HOST}/32",
            "SABOTAGE": str(self.switches),
            "PYTHONPATH": str(Path(__file__).parent / "sabotage"),
            **environment,
        }
        ours = {name.removeprefix("INTAGLIO_").lower(): value for name, value in self.environment.items()}
        known = {name: value for name, value in ours.items() if name in ServiceSettings.model_fields}
        self.settings = ServiceSettings.model_validate(known | {"home": folder / "tester"})
        self.records = Records(self.settings)
        schema.migrate(self.records.database)
        self.release = releases.activate(self.records, lambda _: release, "tests", "")
        self.commands = {
            "api": ["api", "--port", str(self.port)],
            "cpu": ["worker", "--queue", "cpu", "--concurrency", "1", "--threads", "1"],
            "gpu": ["worker", "--queue", "gpu", "--device", "cpu", "--threads", "1"],
            "reconciler": ["reconciler"],
        }
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.overrides: dict[str, dict[str, str]] = {}
        self._stopping, self._undisturbed = threading.Event(), dict[tuple[Path, ...], dict[str, Any]]()

    def __enter__(self) -> Self:
        self.receiver = Receiver().__enter__()
        outbox.register(self.records.database, MACHINE, "default", self.receiver.url)
        key = keys.create(self.records.database, MACHINE, "default", "tests", "admin")
        self.http = httpx.Client(
            base_url=f"http://{HOST}:{self.port}",
            headers={"Authorization": f"Bearer {key}"},
            timeout=90,
            trust_env=False,
        )
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._supervisor.join()
        for name in self.processes:
            self.kill(name)
        self.receiver.__exit__()
        self.records.database.engine.dispose()

    def _supervise(self) -> None:
        while not self._stopping.wait(0.2):
            for name, command in list(self.commands.items()):
                if name not in self.processes or self.processes[name].poll() is not None:
                    own = {"INTAGLIO_HOME": str(self.folder / name)} | self.overrides.get(name, {})
                    with (self.folder / f"{name}.log").open("a") as log:
                        self.processes[name] = subprocess.Popen(
                            [*PROGRAM, *command],
                            env=os.environ | self.environment | own,
                            stdout=log,
                            stderr=log,
                        )

    def kill(self, name: str) -> None:
        process = self.processes[name]
        process.kill()
        process.wait()

    def restart(self, name: str, **environment: str) -> None:
        self.overrides[name] = environment
        self.kill(name)

    def ready(self) -> bool:
        with suppress(httpx.TransportError):
            return self.http.get("/readyz").is_success
        return False

    @contextmanager
    def switched(self, switch: str) -> Iterator[None]:
        for stale in self.switches.glob("held-*"):
            stale.unlink()
        (self.switches / switch).touch()
        try:
            yield
        finally:
            (self.switches / switch).unlink()

    def held_child(self) -> int:
        """The pid of a worker's child that waits at a `hold-STEP` switch."""
        mark = eventually(lambda: next(self.switches.glob("held-*"), None))
        mark.unlink()
        return int(mark.name.removeprefix("held-"))

    def post(self, *captures: Path, key: str | None = None, **fields: str) -> httpx.Response:
        files = [("captures", path.read_bytes()) for path in captures]
        return self.http.post(
            "/v1/cases", files=files, data=fields, headers={"Idempotency-Key": key} if key else {}
        )

    def submit(self, *captures: Path, **fields: str) -> str:
        """As a careful platform does: the same request again until it is answered with 202."""
        key = str(uuid.uuid4())

        def attempt() -> str | None:
            with suppress(httpx.TransportError):
                answer = self.post(*captures, key=key, **fields)
                assert answer.status_code in (202, 503), answer.text
                return answer.json().get("id")
            return None

        return eventually(attempt)

    def ended(self, case_id: str) -> Case:
        def probe() -> Case | None:
            with suppress(*DATABASE_OUTAGES), self.records.database.read() as session:
                return session.scalar(select(Case).where(Case.id == case_id, Case.status.not_in(OPEN)))
            return None

        return eventually(probe)

    def count_cases(self) -> int:
        with self.records.database.read() as session:
            return session.execute(select(func.count(Case.id))).scalar_one()

    def undisturbed(self, captures: tuple[Path, ...]) -> dict[str, Any]:
        """The result in this process, with no queue and no database."""
        if captures not in self._undisturbed:
            submission = Submission.model_validate(
                {"id": "", "submitted_on": time.strftime("%F", time.gmtime())}
            )
            result = examine(Job(submission, self.release, self.settings, captures)).result
            self._undisturbed[captures] = result.model_dump(mode="json", exclude={"id"})
        return self._undisturbed[captures]

    def assert_promise_kept(self, case_ids: Sequence[str], *captures: Path) -> None:
        """Exactly one machine decision, equal to the undisturbed one, and at least one webhook."""
        for case_id in case_ids:
            case = self.ended(case_id)
            assert case.status == "decided", case.failure_detail
            with self.records.database.read() as session:
                decisions = session.scalars(select(Decision).where(Decision.case_id == case_id)).all()
            assert [decision.source for decision in decisions] == ["machine"]
            result = CaseResult.model_validate(self._fetch(case_id))
            assert result.model_dump(mode="json", exclude={"id"}) == self.undisturbed(captures)
            assert self.announced(case_id) == {"case.decided"}

    def announced(self, case_id: str) -> set[str]:
        return {event["type"] for event in eventually(lambda: self.receiver.events(case_id))}

    def _fetch(self, case_id: str) -> dict[str, Any]:
        def attempt() -> dict[str, Any] | None:
            with suppress(httpx.TransportError):
                answer = self.http.get(f"/v1/cases/{case_id}")
                return answer.json() if answer.is_success else None
            return None

        return eventually(attempt)
