"""Running one step of one or more cases: claim, load, run, store, complete. It knows no broker."""

import errno
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from db import evidence, leases
from db.errors import DATABASE_OUTAGES, OUTAGES, MediaMissing
from db.graph import Ready, StepOutput
from db.intake import fetch_media
from db.leases import Claim
from db.records import Records
from db.scratch import scratch
from intaglio import observation
from intaglio.encoding import jpeg
from intaglio.errors import InputError, LimitExceeded
from intaglio.pipeline import Step
from intaglio.result import CaseResult
from intaglio.settings import Device
from intaglio.steps import Job, Output

EVIDENCE_QUALITY = 90
# A finished step is worth waiting for a database that restarts. After that the lease takes over.
COMMIT_PATIENCE_SECONDS = 60

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")


def execute(
    records: Records, step: Step, case_id: str, device: Device = "cpu", batch: int = 1
) -> list[Ready]:
    """Returns the steps that became ready. A message that repeats, or comes late, claims nothing."""
    if not (claims := _persistently(partial(leases.claim, records, step, case_id, batch, uuid.uuid4().hex))):
        return []
    with _renewing(records, claims):
        return _attempt(records, claims, device)


def _attempt(records: Records, claims: Sequence[Claim], device: Device) -> list[Ready]:
    started, step = time.monotonic(), claims[0].step
    try:
        with scratch(records.settings.home) as folder:
            outputs = step.run([_load(records, claim, folder, device) for claim in claims])
        stored = [_store(records, claim, output) for claim, output in zip(claims, outputs, strict=True)]
    # MemoryError too: uncaught, it would take the whole worker down, and then the next one.
    except Exception as error:
        if len(claims) == 1:
            _give_up(records, claims[0], error)
            return []
    else:
        seconds, ready = (time.monotonic() - started) / len(claims), []
        for claim, output in zip(claims, stored, strict=True):
            ready += _persistently(partial(leases.complete, records, claim, output, seconds))
            log.info("step done", extra=_about(claim) | {"seconds": round(seconds, 3)})
        return ready
    return [ready for claim in claims for ready in _attempt(records, [claim], device)]


def _load(records: Records, claim: Claim, folder: Path, device: Device) -> Job:
    release = records.shelf.release(claim.release)
    # Read now what recording the decision needs, so that no download happens inside its transaction.
    release.catalog.versions  # noqa: B018
    pixels = claim.earlier.observations if claim.step.reads == "observations" else None
    return Job(
        claim.submission,
        release,
        records.settings,
        media=fetch_media(records, claim.media, folder),
        observations=observation.unpack(records.store.get(pixels)) if pixels else (),
        captures=claim.earlier.captures,
        findings=claim.earlier.findings,
        device=device,
    )


def _store(records: Records, claim: Claim, output: Output) -> StepOutput | CaseResult:
    for (capture, name), picture in output.evidence.items():
        records.store.put(evidence.picture_key(claim.case_id, capture, name), jpeg(picture, EVIDENCE_QUALITY))
    key = None
    if any(seen.stills for seen in output.observations):
        key = f"cases/{claim.case_id}/work/{claim.token}"
        records.store.put(key, observation.pack(output.observations), durable=False)
    return output.result or StepOutput(
        captures=tuple(seen.facts for seen in output.observations),
        findings=tuple(output.findings),
        observations=key,
    )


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


def _persistently(change: Callable[[], Answer]) -> Answer:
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
