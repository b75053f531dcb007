"""Noticing that a capture was submitted before for someone else."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.tables import Capture, Case


def first_use(session: Session, case: Case) -> str | None:
    """The earliest case of the tenant with one of the same files under another reference."""
    if case.reference is None:
        return None
    earlier = (
        select(Capture.submitted_at, Capture.case_id)
        .join(Case)
        .where(Case.tenant == case.tenant, Case.reference != case.reference, Case.status != "failed")
        .where(Case.verdict.is_distinct_from("retry"), Capture.submitted_at <= case.submitted_at)
        .where((Capture.submitted_at < case.submitted_at) | (Capture.case_id < case.id))
        .order_by(Capture.submitted_at)
        .limit(1)
    )
    own = session.scalars(select(Capture.sha256).where(Capture.case_id == case.id)).all()
    uses = [use for sha256 in own for use in session.execute(earlier.where(Capture.sha256 == sha256))]
    return min(uses).case_id if uses else None
