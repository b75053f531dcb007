"""Sharing releases through the media store, and which one is active."""

from collections.abc import Callable

from sqlalchemy import select
from sqlalchemy.orm import Session

from db import archives, audit
from db.database import Lock, now, take
from db.errors import NotFound
from db.records import Records
from db.scratch import scratch
from db.tables import Activation
from intaglio.errors import InputError
from intaglio.releases import Release

_NEWEST = select(Activation).order_by(Activation.number.desc()).limit(1)


def active(records: Records) -> Release:
    with records.database.read() as session:
        newest = _newest(session)
    return _named_by(records, newest)


def history(records: Records) -> list[Activation]:
    with records.database.read() as session:
        return list(session.scalars(select(Activation).order_by(Activation.number.desc())))


def named(records: Records, name: str) -> Release:
    """By its id, or by a beginning that only one has."""
    known = {*records.store.names("releases"), *(path.name for path in records.shelf.folders.root.glob("*"))}
    matches = [candidate for candidate in known if candidate.isalnum() and candidate.startswith(name)]
    if len(matches) != 1:
        raise NotFound(f"{'more than one' if matches else 'no'} release begins with {name!r}")
    return records.shelf.release(matches[0])


def share(records: Records, release: Release) -> None:
    """Make the release available to every host, and to every later version of Intaglio."""
    if release.id in records.shared_releases:
        return
    if not records.store.has(f"releases/{release.id}"):
        for part in release.parts():
            if not records.store.has(f"releases/{part}"):
                folder = release.folders.path(part)
                with scratch(records.settings.home) as work:
                    archives.pack(folder, filter(lambda path: path.is_file(), folder.rglob("*")), work / part)
                    records.store.put(f"releases/{part}", work / part)
    records.shared_releases.add(release.id)


def activate(records: Records, change: Callable[[Release], Release], actor: str, note: str) -> Release:
    """Activate `change(the active release)`. If another activation comes first, it is called again."""

    def plan(newest: Activation | None, base: Release) -> tuple[Release, str]:
        release = change(base)
        changed = release.manifest.model_copy(update={"catalog": base.manifest.catalog}) != base.manifest
        if changed and release.policies.bundle not in (None, release.manifest.bundle):
            raise InputError(
                "these policies were calibrated for another bundle; "
                f"run `intaglio calibrate DATA --release {release.id}` and activate its result"
            )
        return release, base.id

    return _switch(records, plan, actor, note)


def roll_back(records: Records, actor: str) -> Release:
    """Undo the newest activation that is still in force. Done again, it goes further back."""

    def plan(newest: Activation | None, base: Release) -> tuple[Release, str]:
        if newest is None or newest.previous == newest.release:
            raise InputError("there is no earlier release to go back to")
        earlier = (row.previous for row in history(records) if row.release == newest.previous)
        return records.shelf.release(newest.previous), next(earlier, newest.previous)

    return _switch(records, plan, actor, "rollback")


def _switch(
    records: Records, plan: Callable[[Activation | None, Release], tuple[Release, str]], actor: str, note: str
) -> Release:
    while True:
        with records.database.read() as session:
            seen = _newest(session)
        base = _named_by(records, seen)
        release, previous = plan(seen, base)
        if release.id == base.id:
            records.shelf.activate(base)
            return base
        share(records, base)
        share(records, release)
        number = seen.number + 1 if seen else 1
        with records.database.write() as session:
            take(session, Lock.CHAIN)
            if session.get(Activation, number):
                continue
            session.add(
                Activation(
                    number=number,
                    release=release.id,
                    previous=previous,
                    activated_at=now(session),
                    actor=actor,
                    note=note,
                )
            )
            audit.log(session, audit.Actor(actor), "release.activated", release=release.id, note=note)
        _point_at_active(records)
        return release


def _point_at_active(records: Records) -> None:
    """For `intaglio.verify`, which reads no database. Of two that race, the later one must win."""
    pointed = None
    while (release := active(records)).id != pointed:
        records.shelf.activate(release)
        pointed = release.id


def _newest(session: Session) -> Activation | None:
    return session.scalar(_NEWEST)


def _named_by(records: Records, activation: Activation | None) -> Release:
    return records.shelf.release(activation.release) if activation else records.shelf.default()
