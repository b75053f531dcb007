"""What HTTP, Redis and PostgreSQL add to examining a case in-process. Linux only.

python -m benchmarks.service CAPTURE [CASES] [--one-worker]

Both sides have one examining process for each core, with the same library settings. Processor time,
that of both servers included, holds on a machine that is doing other things too. The clock does not;
and by the clock, the service also shares its cores with the clients and the webhook's receiver.
"""

import argparse
import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from intaglio.evaluation.examining import start_examiner
from intaglio.findings import Submission
from intaglio.releases import Shelf
from intaglio.samples import enroll_samples
from intaglio.settings import Settings
from intaglio.steps import Job
from intaglio.verification import examine
from tests.rig.cluster import Cluster
from tests.rig.servers import Postgres, Redis, eventually

CLIENTS = 6
CORES = len(os.sched_getaffinity(0))
WARM_UP_CASES = 6 * CORES


def processor_seconds(pid: int) -> float:
    """Of a process and all that it started."""
    with suppress(OSError):
        ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
        children = [
            int(child)
            for path in Path(f"/proc/{pid}/task").glob("*/children")
            for child in path.read_text().split()
        ]
        return ticks / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))
    return 0


def in_process(home: Path, release: str, capture: Path) -> tuple[float, float]:
    """Seconds by the clock, and of processor time."""
    job = Job(
        Submission(id="", submitted_on=date.today()), Shelf(home).release(release), Settings(), (capture,)
    )
    started, spent = time.perf_counter(), time.process_time()
    examine(job)
    return time.perf_counter() - started, time.process_time() - spent


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def waits(seconds: list[float]) -> str:
    median, p95 = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"median {1000 * median:.0f} ms, p95 {1000 * p95:.0f} ms"


def compare(cluster: Cluster, servers: dict[str, int], home: Path, capture: Path, cases: int) -> None:
    def submit(wait: int) -> str:
        case = cluster.http.post(f"/v1/cases?wait={wait}", files={"captures": capture.read_bytes()}).json()
        assert case["verdict"] or not wait
        return case["id"]

    def flood(count: int) -> None:
        expected = len(cluster.receiver.requests) + count
        with ThreadPoolExecutor(CLIENTS) as clients:
            submitted = list(clients.map(submit, [0] * count))
        eventually(lambda: len(cluster.receiver.requests) >= expected, 600)
        assert all(cluster.announced(case_id) == {"case.decided"} for case_id in submitted)

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn"), start_examiner) as alone:
        examined = partial(in_process, home, cluster.release.id, capture)

        def many(count: int) -> list[float]:
            return [future.result()[1] for future in [alone.submit(examined) for _ in range(count)]]

        many(WARM_UP_CASES)
        flood(WARM_UP_CASES)
        # In turn, so that both sides meet the same machine.
        idle = [(alone.submit(examined).result()[0], timed(partial(submit, 60))) for _ in range(cases)]
        print("idle, in-process:", waits([seconds for seconds, _ in idle]))
        print("idle, service:   ", waits([seconds for _, seconds in idle]))

        started = time.perf_counter()
        bare, bare_rate = statistics.mean(many(cases)), cases / (time.perf_counter() - started)

    parts = {name: process.pid for name, process in cluster.processes.items()} | servers
    before = {name: processor_seconds(pid) for name, pid in parts.items()}
    rate = cases / timed(partial(flood, cases))
    spent = {name: (processor_seconds(pid) - before[name]) / cases for name, pid in parts.items()}
    total = sum(spent.values())
    print("busy, ms a case: ", {name: round(1000 * seconds, 1) for name, seconds in spent.items()})
    print(f"busy, processor ms: in-process {1000 * bare:.0f}, service {1000 * total:.0f}: {bare / total:.0%}")
    print(f"busy, cases a second: in-process {bare_rate:.2f}, service {rate:.2f}: {rate / bare_rate:.0%}")


def main(capture: Path, cases: int, one_worker: bool) -> None:
    with tempfile.TemporaryDirectory() as folder, Redis() as broker, Postgres() as database:
        shelf = Shelf(home := Path(folder, "samples"))
        places = {
            "INTAGLIO_BROKER_URL": broker.url,
            "INTAGLIO_DATABASE_URL": database.new_database(),
            "PYTHONPATH": "",
        }
        cluster = Cluster(Path(folder), enroll_samples(shelf, shelf.default()), places)
        cluster.commands["cpu"] = ["worker", "--device", "cpu", *([] if one_worker else ["--queue", "cpu"])]
        if one_worker:
            del cluster.commands["gpu"]
        with cluster:
            eventually(cluster.ready)
            compare(
                cluster,
                {"redis": broker.process.pid, "postgresql": database.process.pid},
                home,
                capture,
                cases,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("cases", type=int, nargs="?", default=200)
    parser.add_argument("--one-worker", action="store_true", help="for both queues, instead of one for each")
    main(**vars(parser.parse_args()))
