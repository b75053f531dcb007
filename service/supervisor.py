"""Keeping child processes running, and ending them with this one."""

import logging
import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from celery.platforms import set_pdeathsig

from intaglio.errors import InputError

# A child that keeps dying is started at most this often.
RESTART_SECONDS = 3
STOP_SECONDS = 15

log = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str]

    def start(self) -> None:
        self._started = time.monotonic()
        # In a session of its own, so that Ctrl-C reaches only the supervisor, which stops things in order.
        self.process = subprocess.Popen(
            self.command,
            env=os.environ | dict(self.environment),
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=partial(set_pdeathsig, "SIGKILL"),
        )

    def revive(self) -> None:
        if self.process.poll() is not None and time.monotonic() - self._started > RESTART_SECONDS:
            log.warning("%s ended with status %d and is started again", self.name, self.process.returncode)
            self.start()


def stop(children: Sequence[Child]) -> None:
    """Steps that are cut short lose nothing: their leases run out, and they are run again."""
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(deadline - time.monotonic(), 0))
        child.process.kill()
        child.process.wait()


def stop_on_signal() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def free_port(host: str, port: int = 0) -> int:
    """The port if it can be listened on; for 0, any that can."""
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InputError(f"cannot listen on {host}:{port}: {cause}; choose another port") from None
