"""Health and metrics. The figures come from the database, so every API process gives the same."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString
from pydantic import BaseModel
from redis import RedisError
from sqlalchemy.orm import Session

from db import tallies, workload
from queue_config import QUEUES
from queue_config.broker import DUTIES
from service import health
from service.api.access import Caller, Monitor, service_of
from service.roles import Role

router = APIRouter(tags=["monitoring"])

_COUNTERS = {
    "verdict": ("intaglio_verdicts", "Cases decided by the machine."),
    "reason": ("intaglio_reasons", "Reasons given by the machine."),
    "review": ("intaglio_reviews", "Cases settled by a reviewer."),
    "failure": ("intaglio_failures", "Cases that failed."),
}


class Readiness(BaseModel):
    ready: bool
    parts: dict[str, bool]


@router.get("/healthz")
async def liveness() -> dict[str, bool]:
    """The process answers. Route traffic by this: cases are accepted even while the broker is down."""
    return {"alive": True}


@router.get("/readyz", responses={503: {"model": Readiness}})
async def readiness(request: Request, response: Response) -> Readiness:
    """Whether a case submitted now would be decided. `intaglio doctor` gives the causes."""
    service, state = service_of(request), request.app.state
    # Anyone may ask, and a probe writes to the store, so those who ask during one share its answer.
    if getattr(state, "probe", None) is None or state.probe.done():
        state.probe = asyncio.create_task(run_in_threadpool(health.problems, service.records, service.broker))
    parts = {part: not problem for part, problem in (await asyncio.shield(state.probe)).items()}
    response.status_code = 200 if all(parts.values()) else 503
    return Readiness(ready=all(parts.values()), parts=parts)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(caller: Monitor) -> Response:
    """For Prometheus. A `monitor` key sees the counters of every tenant, an admin's those of its own."""
    with caller.records.database.read() as session:
        families = [*_workload(session), *_counters(session, caller), _step_times(session)]
    served = dict.fromkeys(DUTIES, False)
    with suppress(RedisError):
        served = caller.service.broker.served()
    families.append(_gauge("intaglio_served", "Whether a process has reported lately.", "duty", served))
    collector: Any = SimpleNamespace(collect=lambda: families)
    return Response(generate_latest(collector), media_type=CONTENT_TYPE_LATEST)


def _gauge(name: str, meaning: str, label: str, values: dict[str, Any]) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _workload(session: Session) -> Iterator[Metric]:
    load = workload.measure(session)
    yield _gauge("intaglio_queue_depth", "Steps that wait.", "queue", dict.fromkeys(QUEUES, 0) | load.queued)
    yield _gauge("intaglio_webhooks", "Undelivered webhooks.", "state", load.webhooks)
    yield GaugeMetricFamily(
        "intaglio_oldest_case_seconds", "Age of the oldest open case.", load.oldest_case_seconds
    )
    yield GaugeMetricFamily(
        "intaglio_webhook_lag_seconds", "Age of the oldest pending webhook.", load.webhook_lag_seconds
    )


def _counters(session: Session, caller: Caller) -> Iterator[Metric]:
    for measure, (name, meaning) in _COUNTERS.items():
        counter = CounterMetricFamily(name, meaning, labels=["tenant", measure])
        for (tenant, label), total in sorted(tallies.totals(session, measure).items()):
            if caller.key.role == Role.MONITOR or tenant == caller.key.tenant:
                counter.add_metric([tenant, label], total)
        yield counter


def _step_times(session: Session) -> Metric:
    totals: Counter[str] = Counter()
    for measure in ("step_seconds", "step_bucket"):
        for (_, label), total in tallies.totals(session, measure).items():
            totals.update({label: total})
    histogram = HistogramMetricFamily("intaglio_step_seconds", "Time that a step ran.", labels=["step"])
    for step in sorted(label for label in totals if " " not in label):
        counts = accumulate(totals[f"{step} {bound}"] for bound in tallies.STEP_BUCKETS)
        bounds = map(floatToGoString, tallies.STEP_BUCKETS)
        histogram.add_metric([step], list(zip(bounds, counts, strict=True)), totals[step])
    return histogram
