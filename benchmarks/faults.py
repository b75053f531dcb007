"""Many cases under random faults, with the default leases and limits. Linux only.

python -m benchmarks.faults [CASES] [--sqlite] [--seed N]

It fails unless every case ends with one decision, equal to the undisturbed one, and a webhook.
"""

import argparse
import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import PIL.Image

from db import tampering
from intaglio.releases import Shelf
from intaglio.samples import SAMPLES, enroll_samples
from tests.rig.cluster import Cluster
from tests.rig.servers import Postgres, Redis, eventually

SECONDS_BETWEEN_FAULTS = 15
OUTAGE_SECONDS = 3
# Small enough for two cores to get through 2,000 cases, with a document that every step still works on.
PHOTO_SIDE = 640
UNFINISHED_AT_MOST = 12


def children(pid: int) -> list[int]:
    with suppress(OSError):
        found = map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
        return [child for child in found if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes()]
    return []


def megabytes(pid: int) -> int:
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 2**20
    return 0


def faults(
    cluster: Cluster, broker: Redis, database: Postgres | None, rng: random.Random
) -> dict[str, Callable[[], object]]:
    def outage(begin: Callable[[], object], end: Callable[[], object]) -> Callable[[], object]:
        return lambda: [action() for action in (begin, lambda: time.sleep(OUTAGE_SECONDS), end)]

    def switch(name: str) -> Callable[[], object]:
        return outage((cluster.switches / name).touch, (cluster.switches / name).unlink)

    def kill_a_child() -> None:
        for child in children(cluster.processes[rng.choice(["cpu", "gpu"])].pid):
            os.kill(child, signal.SIGKILL)

    def kill(name: str) -> Callable[[], object]:
        return lambda: cluster.restart(name, SKEW=str(rng.randint(-7200, 7200)))

    return {
        "child killed": kill_a_child,
        **{f"{name} killed, back with a wrong clock": kill(name) for name in cluster.commands},
        "Redis killed": outage(broker.kill, broker.start),
        "Redis flushed": broker.client.flushall,
        "Redis frozen": outage(
            lambda: broker.process.send_signal(signal.SIGSTOP),
            lambda: broker.process.send_signal(signal.SIGCONT),
        ),
        "store full": switch("store-full"),
        "commit replies lost": switch("lose-replies"),
        **({"database crashed": outage(database.kill, database.start)} if database else {}),
    }


def main(cases: int, sqlite: bool, seed: int) -> None:
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as temporary, Redis() as broker, Postgres() as database:
        folder = Path(temporary)
        photo = PIL.Image.open(next(sample.path for sample in SAMPLES if sample.reason == "grayscale_copy"))
        photo.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
        photo.save(capture := folder / "photo.jpg", quality=90)
        places = {"INTAGLIO_BROKER_URL": broker.url}
        if not sqlite:
            places["INTAGLIO_DATABASE_URL"] = database.new_database()
        shelf = Shelf(folder / "samples")
        with Cluster(folder, enroll_samples(shelf, shelf.default()), places) as cluster:
            eventually(cluster.ready)
            kinds, caused, over = (
                faults(cluster, broker, None if sqlite else database, rng),
                Counter[str](),
                threading.Event(),
            )

            def disturb() -> None:
                while not over.is_set():
                    for name in rng.sample(list(kinds), len(kinds)):
                        if not over.wait(rng.uniform(0, 2 * SECONDS_BETWEEN_FAULTS)):
                            kinds[name]()
                            caused[name] += 1

            (saboteur := threading.Thread(target=disturb, daemon=True)).start()
            accepted: list[str] = []
            for number in range(1, cases + 1):
                accepted.append(cluster.submit(capture))
                eventually(lambda: len(accepted) - len(cluster.receiver.requests) < UNFINISHED_AT_MOST)
                if number % max(cases // 10, 1) == 0:
                    sizes = {
                        name: max(map(megabytes, [each.pid, *children(each.pid)]))
                        for name, each in cluster.processes.items()
                    }
                    print(f"{number:>6} cases, {caused.total():>3} faults, MB {sizes}", flush=True)
            over.set()
            saboteur.join()

            cluster.assert_promise_kept(accepted, capture)
            assert cluster.count_cases() == cases
            assert not list(tampering.breaks(cluster.records.database))
            rows = map(cluster.ended, accepted)
            waits = sorted(
                (row.finished_at - row.submitted_at).total_seconds() for row in rows if row.finished_at
            )
            print(f"Every one of {cases} cases kept the promise, under {dict(caused)}")
            print(f"From acceptance to decision: median {waits[cases // 2]:.1f} s, longest {waits[-1]:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="?", default=2000)
    parser.add_argument("--sqlite", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
