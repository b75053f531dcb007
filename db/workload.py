"""What is waiting, for metrics and health checks."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.database import now
from db.tables import OPEN, Case, Delivery, Endpoint, StepRun


@dataclass(frozen=True)
class Workload:
    queued: dict[str, int]
    """Steps, by queue."""
    oldest_case_seconds: float
    webhooks: dict[str, int]
    """Pending and abandoned deliveries."""
    webhook_lag_seconds: float


def measure(session: Session) -> Workload:
    def age(moment: datetime | None) -> float:
        return max((now(session) - moment).total_seconds(), 0) if moment else 0

    queued = select(StepRun.queue, func.count()).where(StepRun.state == "queued").group_by(StepRun.queue)
    oldest = [
        session.scalar(select(func.min(Case.submitted_at)).where(Case.status == status)) for status in OPEN
    ]
    undelivered = session.execute(
        select(Delivery.state, func.count(), func.min(Delivery.pending_since))
        .join(Endpoint)
        .where(Delivery.state.in_(("pending", "abandoned")), Endpoint.removed_at.is_(None))
        .group_by(Delivery.state)
    ).all()
    return Workload(
        queued={queue: count for queue, count in session.execute(queued)},  # noqa: C416
        oldest_case_seconds=max(map(age, oldest)),
        webhooks={"pending": 0, "abandoned": 0} | {state: count for state, count, _ in undelivered},
        webhook_lag_seconds=max(
            (age(since) for state, _, since in undelivered if state == "pending"), default=0
        ),
    )
