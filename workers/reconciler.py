"""Picks up whatever stalls. Plain loops over the database, safe to run twice."""

import asyncio
import logging
import threading
from collections.abc import Callable
from functools import partial

from db import retention, scratch, stalls, sweeps
from db.audit import MACHINE
from db.records import Records
from queue_config import QUEUES
from queue_config.broker import Broker
from workers import webhooks
from workers.settings import WorkerSettings

TICK_SECONDS = 1
PURGE_EVERY_SECONDS = 600
# Erasure cannot be undone, so a mistyped date gets a day in which to be noticed.
PURGE_GRACE_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


def serve(settings: WorkerSettings, stop: threading.Event) -> None:
    """Each duty has a thread, so that a store that hangs holds up neither steps nor webhooks."""
    records, broker = Records.open(settings), Broker(settings)
    duties = (
        (partial(revive_steps, records, broker), TICK_SECONDS),
        (partial(_sweep, records), TICK_SECONDS),
        (partial(_purge, records), PURGE_EVERY_SECONDS),
    )
    for duty, pause in duties:
        threading.Thread(target=_repeat, args=(duty, pause, stop), daemon=True).start()
    asyncio.run(webhooks.deliver_until(stop, records.database, settings.webhook_networks))


def revive_steps(records: Records, broker: Broker) -> None:
    broker.wake(stalls.expire(records))
    for queue in QUEUES:
        broker.wake(stalls.unannounced(records, queue, broker.messages(queue)))
    broker.report_for("reconciler")


def _sweep(records: Records) -> None:
    scratch.clear_abandoned(records.settings.home)
    while sweeps.run_due(records) == sweeps.BATCH:
        pass


def _purge(records: Records) -> None:
    for case_id in retention.purge(records, MACHINE, unchanged_for_seconds=PURGE_GRACE_SECONDS):
        log.info("expired case erased", extra={"case_id": case_id})


def _repeat(duty: Callable[[], None], pause: float, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            duty()
        except Exception:
            log.exception("the reconciler will try again")
        stop.wait(pause)
