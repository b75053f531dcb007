"""One Celery task for each step, and the worker that serves them."""

import logging
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import cast

from celery import Task, shared_task, signals
from redis import RedisError

from db.records import Records
from db.scratch import scratch_root
from intaglio import pipeline
from intaglio.inference.runtime import limit_threads
from intaglio.media.allocator import keep_buffers
from intaglio.settings import Device
from queue_config.app import create_app, task_name
from queue_config.broker import Broker, Ran
from workers import logs
from workers.execution import Done, Shift
from workers.settings import WorkerSettings

# How a worker tells its spawned children what its command line said.
DEVICE, THREADS, SERVED = "_INTAGLIO_DEVICE", "_INTAGLIO_THREADS", "_INTAGLIO_QUEUES"

log = logging.getLogger(__name__)
signals.setup_logging.connect(logs.configure)


@cache
def _child() -> tuple[WorkerSettings, Records, Broker]:
    settings = WorkerSettings()
    keep_buffers()
    limit_threads(int(os.environ[THREADS]))
    return settings, Records(settings), Broker(settings)


def _define(step: pipeline.Step) -> None:
    @shared_task(name=task_name(step.name), bind=True)
    def run(task: Task, case_id: str) -> None:
        # Nothing is raised or returned, because Flower would show it.
        try:
            _work(step, case_id, task.request.hostname)
        except Exception:
            log.exception("step left to the reconciler", extra={"case_id": case_id, "step": step.name})


def _work(step: pipeline.Step, case_id: str, worker: str) -> None:
    settings, records, broker = _child()
    unasked = []

    def report(done: Done) -> None:
        broker.wake(done.ready)
        if done.claim.step != step:
            unasked.append(Ran(done.claim.case_id, done.claim.step.name, time.time(), done.seconds))

    shift = Shift(records, os.environ[SERVED].split(), cast(Device, os.environ[DEVICE]), report)
    shift.work(step, case_id, settings.gpu_batch if step.queue == "gpu" else 1)
    broker.show(worker, unasked)


for _step in pipeline.STEPS:
    _define(_step)


def serve(
    settings: WorkerSettings,
    queues: Sequence[str],
    device: Device,
    processes: int | None,
    threads: int | None,
) -> int:
    """Work until told to stop, and return the exit status. One process owns the GPU."""
    logs.configure()
    cores = os.process_cpu_count() or 1
    processes = processes or (1 if device == "cuda" or "cpu" not in queues else cores)
    threads = threads or max(1, cores // processes)
    told = {DEVICE: device, THREADS: str(threads), SERVED: " ".join(queues)}
    os.environ.update(settings.environment() | told | {"OPENBLAS_NUM_THREADS": "1"})
    # Celery puts the working folder on the path, and the user's may have a `db` of its own.
    os.chdir(scratch_root(settings.home))
    app, broker = create_app(settings, consuming=True), Broker(settings)
    app.conf.include = [__name__]

    @signals.heartbeat_sent.connect(weak=False)
    def report(**_: object) -> None:
        with suppress(RedisError):
            for queue in queues:
                broker.report_for(queue)

    worker = app.Worker(
        hostname=f"{'-'.join(queues)}-{os.getpid()}@{socket.gethostname()}",
        queues=queues,
        concurrency=processes,
        without_mingle=True,
        without_gossip=True,
        quiet=True,
        redirect_stdouts=False,
    )
    worker.start()
    return worker.exitcode or 0
