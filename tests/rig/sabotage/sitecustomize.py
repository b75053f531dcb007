"""Loaded by every process of a test cluster. It adds the faults that no signal can.

A case asks for its own through the countries it allows. The rest are switched by files in $SABOTAGE.
"""

import errno
import os
import random
import signal
import time
from dataclasses import replace
from pathlib import Path

from sqlalchemy.engine.default import DefaultDialect

from db import store
from intaglio import pipeline

SWITCHES = Path(os.environ["SABOTAGE"])

if skew := float(os.environ.get("SKEW", 0)):
    import time_machine

    time_machine.travel(time.time() + skew).start()


def sabotaged(step):
    def run(jobs):
        if (SWITCHES / f"hold-{step.name}").exists():
            (SWITCHES / f"held-{os.getpid()}").touch()
            while (SWITCHES / f"hold-{step.name}").exists():
                time.sleep(0.02)
        poisons = {(country, step.name) for job in jobs for country in job.submission.countries}
        if poisons & {("KIL", "classify"), ("GPU", "deepqd")}:
            (SWITCHES / f"killed-batch-of-{len(jobs)}").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if ("HNG", "classify") in poisons:
            time.sleep(3600)
        if ("MEM", "classify") in poisons:
            raise MemoryError
        return step.run(jobs)

    return replace(step, run=run)


def commit_and_lose_the_reply(dialect, connection, commit=DefaultDialect.do_commit):
    commit(dialect, connection)
    if (SWITCHES / "lose-replies").exists() and random.random() < 0.25:
        (SWITCHES / "lost-a-reply").touch()
        raise dialect.loaded_dbapi.OperationalError("the connection was lost")


def flush_unless_full(path, flush=store._flush):
    if (SWITCHES / "store-full").exists():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    flush(path)


pipeline.STEPS = tuple(map(sabotaged, pipeline.STEPS))
DefaultDialect.do_commit = commit_and_lose_the_reply
store._flush = flush_unless_full
