"""Running totals by tenant and day, kept in the transactions that they count."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from sqlalchemy import Date, bindparam, func, select, text
from sqlalchemy.orm import Session

from db.database import now
from db.tables import Tally

Counts = defaultdict[tuple[str, str], float]
"""By measure and label."""

STEP_BUCKETS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, math.inf)

_ADD = text(
    "INSERT INTO tallies (measure, tenant, day, label, total)"
    " VALUES (:measure, :tenant, :day, :label, :total)"
    " ON CONFLICT (measure, tenant, day, label) DO UPDATE SET total = tallies.total + excluded.total"
).bindparams(bindparam("day", type_=Date))


def step_times(seconds: Mapping[str, float]) -> Counts:
    counts: Counts = defaultdict(float)
    for step, spent in seconds.items():
        counts["step_seconds", step] += spent
        counts["step_bucket", f"{step} {next(bound for bound in STEP_BUCKETS if spent <= bound)}"] += 1
    return counts


def add(session: Session, tenant: str, counts: Mapping[tuple[str, str], float]) -> None:
    """Call it while holding the audit chain, so that two transactions cannot deadlock over these rows."""
    day = now(session).date()
    rows = [
        {"measure": measure, "tenant": tenant, "day": day, "label": label, "total": total}
        for (measure, label), total in counts.items()
    ]
    session.connection().execute(_ADD, rows)


def totals(session: Session, measure: str) -> dict[tuple[str, str], float]:
    """By tenant and label, over all time."""
    sums = select(Tally.tenant, Tally.label, func.sum(Tally.total)).where(Tally.measure == measure)
    rows = session.execute(sums.group_by(Tally.tenant, Tally.label))
    return {(tenant, label): total for tenant, label, total in rows}


def by_day(session: Session, measure: str, tenant: str, since: date) -> dict[str, dict[date, int]]:
    """By label, then day."""
    days: dict[str, dict[date, int]] = {}
    recent = select(Tally).where(Tally.measure == measure, Tally.tenant == tenant, Tally.day >= since)
    for row in session.scalars(recent):
        days.setdefault(row.label, {})[row.day] = round(row.total)
    return days
