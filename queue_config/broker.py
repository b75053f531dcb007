"""Talking to Redis: waking workers, and seeing who serves what."""

import logging
import time
from collections.abc import Iterable

from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from queue_config import QUEUES
from queue_config.app import SOCKET_SECONDS, create_app, task_name
from queue_config.settings import QueueSettings

DUTIES = (*QUEUES, "reconciler")
PRESENCE_SECONDS = 15
# After a failed publish. Without it, every submission would wait for a frozen Redis to time out.
REST_SECONDS = 5

log = logging.getLogger(__name__)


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

    def wake(self, ready: Iterable[tuple[str, str, str]]) -> None:
        """Best effort, after the commit: the reconciler sends again whatever is lost."""
        for case_id, step, queue in ready:
            if time.monotonic() < self._resting_until:
                return
            try:
                self._app.send_task(task_name(step), (case_id,), queue=queue, ignore_result=True)
            except (OperationalError, RedisError, OSError):
                log.warning("the broker is not available", extra={"case_id": case_id})
                self._resting_until = time.monotonic() + REST_SECONDS

    def messages(self, queue: str) -> int:
        return int(self._redis.llen(queue))

    def report_for(self, duty: str) -> None:
        self._redis.set(f"intaglio:served:{duty}", 1, ex=PRESENCE_SECONDS)

    def served(self) -> dict[str, bool]:
        """For each queue and the reconciler, whether anyone has reported lately."""
        reports = self._redis.mget([f"intaglio:served:{duty}" for duty in DUTIES])
        return {duty: report is not None for duty, report in zip(DUTIES, reports, strict=True)}
