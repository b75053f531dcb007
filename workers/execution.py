"""Running a step of one or more cases, and the steps that follow it in the worker's own queues.

Each is claimed, loaded, run, stored and completed. This knows no broker.
"""

import errno
import logging
import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from db import evidence, leases, observations
from db.errors import DATABASE_OUTAGES, OUTAGES, MediaMissing
from db.graph import Ready, StepOutput
from db.intake import fetch_media
from db.leases import Claim
from db.records import Records
from db.scratch import scratch
from intaglio.encoding import jpeg
from intaglio.errors import InputError, LimitExceeded
from intaglio.observation import Observation
from intaglio.pipeline import Step
from intaglio.result import CaseResult
from intaglio.settings import Device
from intaglio.steps import Job, Output

EVIDENCE_QUALITY = 90
# A finished step is worth waiting for a database that restarts. After that the lease takes over.
COMMIT_PATIENCE_SECONDS = 60

log = logging.getLogger(__name__)


class Done(NamedTuple):
    claim: Claim
    seconds: float
    ready: list[Ready]
    """What it made ready for workers of other queues."""


@dataclass
class Shift:
    """What a worker does on one message. Going on with a case saves a message, a claim and a download."""

    records: Records
    queues: Collection[str] = ()
    device: Device = "cpu"
    report: Callable[[Done], None] = lambda done: None
    """Called right after each step's commit."""
    _pixels: dict[str, tuple[Observation, ...]] = field(default_factory=dict)
    """By their key in the store."""

    def work(self, step: Step, case_id: str, batch: int = 1) -> None:
        """A message that repeats, or comes late, claims nothing."""
        claims = _persistently(partial(leases.claim, self.records, step, case_id, batch, uuid.uuid4().hex))
        if not claims:
            return
        with _renewing(self.records, claims):
            while claims:
                alike = [claim for claim in claims if claim.step == claims[0].step]
                claims = [claim for claim in claims if claim.step != claims[0].step] + self._attempt(alike)

    def _attempt(self, claims: Sequence[Claim]) -> list[Claim]:
        """Returns the claims on the steps that follow."""
        started = time.monotonic()
        try:
            with ExitStack() as files:
                outputs = claims[0].step.run([self._load(claim, files) for claim in claims])
            stored = [self._store(claim, output) for claim, output in zip(claims, outputs, strict=True)]
        # MemoryError too: uncaught, it would take the whole worker down, and then the next one.
        except Exception as error:
            if len(claims) == 1:
                _give_up(self.records, claims[0], error)
                return []
        else:
            seconds = (time.monotonic() - started) / len(claims)
            following = [self._complete(*each, seconds) for each in zip(claims, stored, strict=True)]
            return list(filter(None, following))
        return [following for claim in claims for following in self._attempt([claim])]

    def _load(self, claim: Claim, files: ExitStack) -> Job:
        records, earlier = self.records, claim.earlier
        release = records.shelf.release(claim.release)
        # Read now what recording the decision needs, so that no download happens inside its transaction.
        release.catalog.versions  # noqa: B018
        job = Job(
            claim.submission,
            release,
            records.settings,
            captures=earlier.captures,
            findings=earlier.findings,
            device=self.device,
        )
        if claim.step.reads == "media":
            folder = files.enter_context(scratch(records.settings.home))
            return replace(job, media=fetch_media(records, claim.media, folder))
        if claim.step.reads == "observations" and (key := earlier.observations):
            if key not in self._pixels:
                self._pixels[key] = observations.get(records.store, key)
            return replace(job, observations=self._pixels[key])
        return job

    def _store(self, claim: Claim, output: Output) -> StepOutput | CaseResult:
        store, key = self.records.store, None
        for (capture, name), picture in output.evidence.items():
            store.put(evidence.picture_key(claim.case_id, capture, name), jpeg(picture, EVIDENCE_QUALITY))
        if any(seen.stills for seen in output.observations):
            key = f"cases/{claim.case_id}/work/{claim.token}"
            observations.put(store, key, output.observations)
            self._pixels[key] = output.observations
        return output.result or StepOutput(
            captures=tuple(seen.facts for seen in output.observations),
            findings=tuple(output.findings),
            observations=key,
        )

    def _complete(self, claim: Claim, output: StepOutput | CaseResult, seconds: float) -> Claim | None:
        completion = _persistently(
            partial(leases.complete, self.records, claim, output, seconds, self.queues)
        )
        self.report(Done(claim, seconds, completion.ready))
        log.info("step done", extra=_about(claim) | {"seconds": round(seconds, 3)})
        return completion.following


def _give_up(records: Records, claim: Claim, error: Exception) -> None:
    give_up = partial(leases.give_up, records, claim)
    if isinstance(error, OUTAGES) or (isinstance(error, OSError) and error.errno == errno.ENOSPC):
        log.warning("step put off by an outage", extra=_about(claim), exc_info=error)
        _persistently(partial(give_up, failure=None))
    elif isinstance(error, LimitExceeded):
        _persistently(partial(give_up, failure="limit_exceeded", detail=str(error), final=True))
    else:
        log.error("step failed", extra=_about(claim), exc_info=error)
        failure = "media_missing" if isinstance(error, MediaMissing) else "processing_error"
        detail = (
            str(error) if isinstance(error, InputError) else f"{type(error).__name__} in {claim.step.name}"
        )
        _persistently(partial(give_up, failure=failure, detail=detail))


def _persistently[Answer](change: Callable[[], Answer]) -> Answer:
    deadline = time.monotonic() + COMMIT_PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(*DATABASE_OUTAGES):
            return change()
        time.sleep(0.5)
    return change()


@contextmanager
def _renewing(records: Records, claims: Sequence[Claim]) -> Iterator[None]:
    over = threading.Event()

    def renew() -> None:
        while not over.wait(records.settings.lease_seconds / 4):
            with suppress(*DATABASE_OUTAGES):
                leases.renew(records, claims)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _about(claim: Claim) -> dict[str, object]:
    return {"case_id": claim.case_id, "step": claim.step.name}
