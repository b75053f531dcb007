"""Accepting a case: first its media is durable, then its rows."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field, StringConstraints
from sqlalchemy import bindparam, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from db import archives, audit, graph, releases, sweeps
from db.audit import Actor
from db.backlog import Backlog
from db.cases import find
from db.database import now
from db.errors import Conflict, StoreUnavailable
from db.records import Records
from db.scratch import scratch
from db.search import Text
from db.statements import insert
from db.tables import Capture, Case
from intaglio.errors import InputError
from intaglio.findings import Kind, Record
from intaglio.media import check_limits

_CAPTURES = select(Capture).where(Capture.case_id == bindparam("case_id")).order_by(Capture.position)
_SAME_KEY = select(Case).where(Case.tenant == bindparam("tenant"), Case.idempotency_hash == bindparam("key"))


class Request(Record):
    """What a submission says besides its captures."""

    reference: Text | None = Field(
        default=None, description="Your own id for the applicant. It comes back in every webhook."
    )
    policy: str = "standard"
    cropped: bool = Field(default=False, description="The document fills the frame.")
    kinds: tuple[Kind, ...] = Field(default=(), description="The kinds of document allowed; default all.")
    countries: tuple[
        Annotated[str, StringConstraints(pattern="^[A-Za-z]{3}$"), AfterValidator(str.upper)], ...
    ] = Field(default=(), description="The issuing states allowed, in three letters; default all.")
    retain_until: date | None = Field(default=None, description="The last day on which the case is kept.")


class Upload(NamedTuple):
    name: str
    path: Path


@dataclass(frozen=True)
class Accepted:
    case: Case
    ready: list[graph.Ready]
    """Empty when an earlier request with the same idempotency key made the case."""


def accept(
    records: Records,
    actor: Actor,
    tenant: str,
    request: Request,
    uploads: Sequence[Upload],
    *,
    idempotency_key: str | None = None,
    backlog: Backlog | None = None,
) -> Accepted:
    check_limits([upload.path for upload in uploads], records.settings)
    case = Case(id=str(uuid.uuid4()), tenant=tenant, submitted_by=actor.name, **request.model_dump())
    with ExitStack() as archived:
        files = [_as_file(upload.path, records.settings.home, archived) for upload in uploads]
        captures = [_describe(case, position, uploads[position], file) for position, file in enumerate(files)]
        if idempotency_key is not None:
            case.idempotency_hash = _sha256(idempotency_key)
            case.request_hash = _sha256([request.model_dump(mode="json"), [row.sha256 for row in captures]])
            if earlier := _earlier(records, case):
                return Accepted(earlier, [])
        release = releases.active(records)
        release.policy(request.policy)
        releases.share(records, release)
        case.release = release.id

        # If this process dies from here on, the sweep takes the orphaned media away.
        with records.database.write() as session:
            if backlog:
                backlog.admit(session, tenant)
            sweep = sweeps.schedule(session, case.id, records.settings.sweep_grace_seconds)
        try:
            for capture, file in zip(captures, files, strict=True):
                records.store.put(media_key(capture), file)
            with records.database.write() as session:
                return Accepted(case, _record(session, records, case, captures, sweep))
        except (StoreUnavailable, IntegrityError) as error:
            with records.database.write() as session:
                sweeps.schedule(session, case.id)
            if isinstance(error, IntegrityError) and (earlier := _earlier(records, case)):
                return Accepted(earlier, [])
            raise


def rerun(records: Records, actor: Actor, case_id: str) -> list[graph.Ready]:
    """Start a failed case again, under the release that it was submitted with."""
    with records.database.write() as session:
        case = find(session, case_id, actor, lock=True)
        if case.status != "failed" or case.erased_at:
            raise Conflict("not_failed", "only a failed case that is not erased can be run again")
        case.status, case.failure, case.failure_detail, case.finished_at = "queued", None, None, None
        ready = graph.start(session, case.id, records.settings)
        audit.log(session, actor, "case.rerun", case)
        return ready


def media_key(capture: Capture) -> str:
    return f"cases/{capture.case_id}/captures/{capture.position}"


def captures_of(session: Session, case_id: str) -> list[Capture]:
    return list(session.scalars(_CAPTURES, {"case_id": case_id}))


def fetch_media(records: Records, captures: Sequence[Capture], folder: Path) -> tuple[Path, ...]:
    """The captures as they were submitted, named by position."""
    paths = []
    for capture in captures:
        path = folder / f"{capture.case_id}-{capture.position}"
        file = path.with_suffix(".zip") if capture.is_folder else path
        records.store.download(media_key(capture), file)
        if _file_hash(file) != capture.sha256:
            raise InputError("a stored capture is not the one that was submitted")
        if capture.is_folder:
            archives.unpack(file, path)
            file.unlink()
        paths.append(path)
    return tuple(paths)


def _as_file(path: Path, home: Path, archived: ExitStack) -> Path:
    if not path.is_dir():
        return path
    archive = archived.enter_context(scratch(home)) / "frames"
    archives.pack(path, filter(Path.is_file, path.iterdir()), archive)
    return archive


def _describe(case: Case, position: int, upload: Upload, file: Path) -> Capture:
    return Capture(
        case_id=case.id,
        position=position,
        name="".join(filter(str.isprintable, upload.name))[:255],
        sha256=_file_hash(file),
        size=file.stat().st_size,
        is_folder=upload.path.is_dir(),
    )


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _earlier(records: Records, case: Case) -> Case | None:
    if not case.idempotency_hash:
        return None
    with records.database.read() as session:
        earlier = session.scalar(_SAME_KEY, {"tenant": case.tenant, "key": case.idempotency_hash})
    if earlier and earlier.request_hash != case.request_hash:
        raise Conflict("idempotency_key_reused", "this Idempotency-Key was used for a different request")
    return earlier


def _record(
    session: Session, records: Records, case: Case, captures: list[Capture], sweep: int
) -> list[graph.Ready]:
    if not sweeps.cancel(session, sweep):
        raise StoreUnavailable("storing the captures took so long that they were swept away")
    case.submitted_at = case.retention_changed_at = now(session)
    case.status, case.revision = "queued", 0
    insert(session, case)
    for capture in captures:
        capture.submitted_at = case.submitted_at
    insert(session, *captures)
    return graph.start(session, case.id, records.settings)
