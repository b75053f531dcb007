"""The Celery app. The database keeps the promises, so there is no result backend and no retry here."""

from celery import Celery
from kombu import Queue

from queue_config import QUEUES
from queue_config.settings import QueueSettings

SOCKET_SECONDS = 2
# Each queue is two lists. Cases under way go first, so that none waits out a backlog twice.
UNDER_WAY, NEW = PRIORITIES = (0, 1)


def task_name(step: str) -> str:
    return f"intaglio.{step}"


def lists(queue: str) -> tuple[str, str]:
    """The queue's keys in Redis."""
    return queue, f"{queue}:{NEW}"


def create_app(settings: QueueSettings, *, consuming: bool = False) -> Celery:
    # A consumer's blocking read is quiet for a second at a time; a publisher keeps an applicant waiting.
    patience = 5 * SOCKET_SECONDS if consuming else SOCKET_SECONDS
    url = settings.broker()
    app = Celery("intaglio", broker=url, set_as_current=consuming)
    app.conf.update(
        # A CELERY_BROKER_URL that is meant for another application would outrank `broker`, but not these.
        broker_read_url=url,
        broker_write_url=url,
        task_queues=[Queue(name, routing_key=name) for name in QUEUES],
        task_default_queue=QUEUES[0],
        task_ignore_result=True,
        task_publish_retry=False,
        # Late acknowledgement keeps a busy worker from holding a message that an idle one could take.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        task_time_limit=settings.step_seconds,
        # CUDA, OpenCV's thread pool and ONNX Runtime do not survive a fork.
        worker_pool_start_method="spawn",
        worker_proc_alive_timeout=120,
        worker_send_task_events=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_timeout": patience,
            "socket_connect_timeout": patience,
            "priority_steps": list(PRIORITIES),
            "sep": ":",
            # Redis need not keep a copy of a message that is being worked on: the step's lease does that job.
            "ack_emulation": False,
            **({} if consuming else {"max_retries": 0}),
        },
    )
    return app
