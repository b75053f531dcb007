"""Talking to Redis: waking workers, and seeing who serves what."""

import logging
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from queue_config import QUEUES
from queue_config.app import NEW, SOCKET_SECONDS, UNDER_WAY, create_app, lists, task_name
from queue_config.settings import QueueSettings

DUTIES = (*QUEUES, "reconciler")
PRESENCE_SECONDS = 15
# After a failed publish. Without it, every submission would wait for a frozen Redis to time out.
REST_SECONDS = 5

log = logging.getLogger(__name__)


class Ran(NamedTuple):
    case_id: str
    step: str
    ended_at: float
    seconds: float


class Broker:
    def __init__(self, settings: QueueSettings) -> None:
        self._app = create_app(settings)
        self._redis = Redis.from_url(
            settings.broker(),
            socket_timeout=SOCKET_SECONDS,
            socket_connect_timeout=SOCKET_SECONDS,
            retry=Retry(NoBackoff(), 1),
        )
        self._resting_until = 0.0

    def wake(self, ready: Iterable[tuple[str, str, str, bool]]) -> None:
        """Best effort, after the commit: the reconciler sends again whatever is lost."""
        for case_id, step, queue, opens_case in ready:
            routing = {"queue": queue, "priority": NEW if opens_case else UNDER_WAY, "ignore_result": True}
            self._try(partial(self._app.send_task, task_name(step), (case_id,), **routing), case_id)

    def show(self, worker: str, steps: Sequence[Ran]) -> None:
        """Tell Flower of steps that a worker ran without a message, as Celery does of those with one."""
        if steps:
            self._try(partial(self._send_events, worker, steps), steps[0].case_id)

    def messages(self, queue: str) -> int:
        return sum(int(self._redis.llen(key)) for key in lists(queue))

    def report_for(self, duty: str) -> None:
        self._redis.set(f"intaglio:served:{duty}", 1, ex=PRESENCE_SECONDS)

    def served(self) -> dict[str, bool]:
        """For each queue and the reconciler, whether anyone has reported lately."""
        reports = self._redis.mget([f"intaglio:served:{duty}" for duty in DUTIES])
        return {duty: report is not None for duty, report in zip(DUTIES, reports, strict=True)}

    def _send_events(self, worker: str, steps: Sequence[Ran]) -> None:
        with self._app.producer_or_acquire() as producer:
            events = self._app.events.Dispatcher(
                producer.connection, worker, buffer_while_offline=False, buffer_group={"task"}
            )
            for case_id, step, ended_at, seconds in steps:
                send, began_at = partial(events.send, uuid=str(uuid.uuid4())), ended_at - seconds
                send("task-received", name=task_name(step), args=repr((case_id,)), timestamp=began_at)
                send("task-started", timestamp=began_at)
                send("task-succeeded", result="None", runtime=seconds, timestamp=ended_at)
            events.flush()

    def _try(self, publish: Callable[[], object], case_id: str) -> None:
        if time.monotonic() < self._resting_until:
            return
        try:
            publish()
        except OperationalError, RedisError, OSError:
            log.warning("the broker is not available", extra={"case_id": case_id})
            self._resting_until = time.monotonic() + REST_SECONDS
