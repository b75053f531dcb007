"""Noticing that a capture was submitted before for someone else."""

from typing import Any

from sqlalchemy import Row, bindparam, select
from sqlalchemy.orm import Session

from db.statements import run
from db.tables import Capture, Case

_HASHES = select(Capture.sha256).where(Capture.case_id == bindparam("id"))
_FIRST = (
    select(Capture.submitted_at, Capture.case_id)
    .join(Case)
    .where(Capture.sha256 == bindparam("sha256"), Capture.submitted_at <= bindparam("submitted_at"))
    .where((Capture.submitted_at < bindparam("submitted_at")) | (Capture.case_id < bindparam("id")))
    .where(Case.tenant == bindparam("tenant"), Case.reference != bindparam("reference"))
    .where(Case.status != "failed", Case.verdict.is_distinct_from("retry"))
    .order_by(Capture.submitted_at)
    .limit(1)
)


def first_use(session: Session, case: Row[Any]) -> str | None:
    """The earliest case of the tenant with one of the same files under another reference."""
    if case.reference is None:
        return None
    asked = {name: getattr(case, name) for name in ("id", "tenant", "reference", "submitted_at")}
    own = run(session, _HASHES, id=case.id).scalars().all()
    uses = [use for sha256 in own for use in run(session, _FIRST, sha256=sha256, **asked)]
    return min(uses).case_id if uses else None
