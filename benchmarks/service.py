"""What HTTP, Redis and PostgreSQL add to examining a case in-process. Linux only.

python -m benchmarks.service CAPTURE [CASES]

Busy, it compares processor time for each case, that of both servers included, which holds on a
machine that is doing other things too. Idle, it compares waiting times, which does not.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from pathlib import Path

from intaglio.findings import Submission
from intaglio.inference.runtime import limit_threads
from intaglio.releases import Shelf
from intaglio.samples import enroll_samples
from intaglio.steps import Job
from intaglio.verification import examine
from tests.rig.cluster import Cluster
from tests.rig.servers import Postgres, Redis, eventually

CLIENTS = 6


def processor_seconds(pid: int) -> float:
    """Of a process and all that it started."""
    with suppress(OSError):
        ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
        children = map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
        return ticks / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))
    return 0


def waits(action: Callable[[], object], times: int) -> str:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - started)
    median, p95 = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"median {1000 * median:.0f} ms, p95 {1000 * p95:.0f} ms"


def main(capture: Path, cases: int) -> None:
    limit_threads(1)
    with tempfile.TemporaryDirectory() as folder, Redis() as broker, Postgres() as database:
        shelf = Shelf(Path(folder, "samples"))
        places = {
            "INTAGLIO_BROKER_URL": broker.url,
            "INTAGLIO_DATABASE_URL": database.new_database(),
            "PYTHONPATH": "",
        }
        with Cluster(Path(folder), enroll_samples(shelf, shelf.default()), places) as cluster:
            job = Job(
                Submission(id="", submitted_on=date.today()), cluster.release, cluster.settings, (capture,)
            )

            def through_the_service(wait: int = 60) -> str:
                case = cluster.http.post(
                    f"/v1/cases?wait={wait}", files={"captures": capture.read_bytes()}
                ).json()
                assert case["verdict"] or not wait
                return case["id"]

            eventually(cluster.ready)
            examine(job)
            through_the_service()
            started = time.process_time()
            print("idle, in-process:", waits(lambda: examine(job), cases))
            alone = (time.process_time() - started) / cases
            print("idle, service:   ", waits(through_the_service, cases))

            parts = {name: process.pid for name, process in cluster.processes.items()}
            parts |= {"redis": broker.process.pid, "postgresql": database.process.pid}
            before = {name: processor_seconds(pid) for name, pid in parts.items()}
            with ThreadPoolExecutor(CLIENTS) as clients:
                for case_id in list(clients.map(through_the_service, [0] * cases)):
                    cluster.announced(case_id)
            spent = {name: (processor_seconds(pid) - before[name]) / cases for name, pid in parts.items()}
            print("busy, ms a case:", {name: round(1000 * seconds) for name, seconds in spent.items()})
            share = alone / sum(spent.values())
            print(f"in-process {1000 * alone:.0f} ms; the service reaches {share:.0%} of its throughput")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
