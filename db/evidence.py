"""The pictures that show a reviewer why, and the captures themselves. Every look is logged."""

from collections.abc import Iterator

from db import audit
from db.audit import Actor
from db.cases import find
from db.errors import NotFound
from db.records import Records


def picture_key(case_id: str, capture: int, name: str) -> str:
    return f"cases/{case_id}/evidence/{capture}-{name}.jpg"


def names(records: Records, actor: Actor, case_id: str) -> list[str]:
    """Such as `captures/0` and `evidence/0-scene.jpg`."""
    with records.database.read() as session:
        if find(session, case_id, actor).erased_at:
            return []
    return sorted(name for name in records.store.names(f"cases/{case_id}") if not name.startswith("work/"))


def read(records: Records, actor: Actor, case_id: str, *wanted: str) -> list[Iterator[bytes]]:
    if not set(wanted) <= set(names(records, actor, case_id)):
        raise NotFound("the case has no such file")
    if wanted:
        with records.database.write() as session:
            audit.log(session, actor, "media.viewed", find(session, case_id, actor), files=list(wanted))
    return [records.store.chunks(f"cases/{case_id}/{name}") for name in wanted]
