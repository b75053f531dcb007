"""Intaglio beside the papers' recipes on stock libraries: `python -m benchmarks.speed`. Linux only.

Times are processor time on one thread, which holds on a machine that is doing other things too.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path
from typing import Annotated

import av
import cv2
import numpy as np
import torch
import typer
from threadpoolctl import threadpool_limits

from benchmarks import reference
from benchmarks.speed_inputs import simulate
from db import releases
from db.records import Records
from db.settings import RecordSettings
from intaglio.checks.recapture.ridges import ridge_responses
from intaglio.documents.enrollment import enroll, prepare
from intaglio.documents.importing import read_folder
from intaglio.findings import Side, Submission
from intaglio.inference.runtime import Network, limit_threads
from intaglio.media import check_limits
from intaglio.media.allocator import keep_buffers
from intaglio.releases import Release
from intaglio.steps import Job
from intaglio.verification import Examination, examine

# What one frame gives each network: the frame, its patches, its portrait, the lines of its zone.
INPUTS_OF_A_FRAME = {"locator": 1, "deepqd": 48, "overview": 1, "hologram": 1, "mrz": 2}
# The peak from `wait4` would include this process, from which the child was forked.
AS_A_WORKER = """
import atexit, workers.tasks, service.cli
workers.tasks.limit_threads(1)
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
service.cli.main()
"""


@dataclass(frozen=True)
class Bench:
    records: Records
    release: Release
    files: dict[str, list[Path]]
    repeats: int

    @cached_property
    def reference(self) -> reference.Reference:
        return reference.Reference(self.release)

    def job(self, path: Path) -> Job:
        return Job(Submission(id="", submitted_on=date.today()), self.release, self.records.settings, (path,))

    def verify(self, path: Path) -> Examination:
        check_limits([path], self.records.settings)
        return examine(self.job(path))

    def shown(self, path: Path) -> tuple[str, Side]:
        """A capture whose type is missed skips work, and may not be timed."""
        if (found := self.verify(path).job.captures[0].type) is None:
            sys.exit(f"{path} shows none of the enrolled types")
        return found.name, found.side

    def side_by_side(
        self, *actions: Callable[[], object], clock: Callable[[], float] = time.process_time
    ) -> list[float]:
        """Each one's median in ms. They take turns, so that a busy moment slows all of them."""
        times = np.zeros((self.repeats, len(actions)))
        for turn, column in np.ndindex(times.shape):
            started = clock()
            actions[column]()
            times[turn, column] = clock() - started
        return (1000 * np.median(times, axis=0)).tolist()

    def command(self, *arguments: str | Path) -> str:
        places = {name: value for name, value in os.environ.items() if not name.startswith("INTAGLIO_")}
        places |= {"INTAGLIO_HOME": str(self.records.settings.home), "PYTHONDONTWRITEBYTECODE": ""}
        return subprocess.check_output([sys.executable, *arguments], env=places, text=True)


def against(work: str, baseline: str, times: Iterable[float]) -> str:
    ours, theirs = times
    return f"{work}: {ours:.2f} ms; {baseline} {theirs:.2f} ms, which is {theirs / ours:.2f} times as long"


def photo(bench: Bench) -> Iterator[str]:
    times = [
        bench.side_by_side(
            partial(bench.verify, path), partial(bench.reference.photo, path, bench.shown(path))
        )
        for path in bench.files["photo"]
    ]
    yield against("photo", "reference", np.mean(times, axis=0))


def large(bench: Bench) -> Iterator[str]:
    times = []
    for usual, path in zip(cycle(bench.files["photo"]), bench.files["large"]):
        bench.shown(path)
        actions = partial(bench.verify, usual), partial(bench.verify, path), partial(cv2.imread, path)
        times.append(bench.side_by_side(*actions))
    small, big, bare = np.mean(times, axis=0)
    yield f"large photo: {big:.0f} ms; decode {bare:.0f} + 1.2 x {small:.0f} = {bare + 1.2 * small:.0f} ms"


def clip(bench: Bench) -> Iterator[str]:
    def decode(path: Path) -> None:
        with av.open(path) as container:
            container.streams.video[0].cctx.thread_count = 1
            for _ in container.decode(video=0):
                pass

    for path in bench.files["clip"]:
        plain = partial(bench.reference.clip, path, bench.shown(path))
        ours, theirs, bare = bench.side_by_side(partial(bench.verify, path), plain, partial(decode, path))
        yield against("clip", "reference", (ours, theirs))
        yield f"clip: {ours / bare:.2f} times a bare decode of {bare:.0f} ms"


def tenfold(bench: Bench) -> Iterator[str]:
    paths = bench.files["clip"][0], bench.files["tenfold"][0]
    bench.shown(paths[0])
    times = replace(bench, repeats=1).side_by_side(*(partial(bench.verify, path) for path in paths))
    yield against("clip", "at ten times the length", times)


def ridges(bench: Bench) -> Iterator[str]:
    document = bench.verify(bench.files["photo"][0]).evidence[0, "document"]
    gray = cv2.resize(cv2.cvtColor(document, cv2.COLOR_RGB2GRAY), reference.PAGE)
    times = bench.side_by_side(partial(ridge_responses, gray), partial(reference.ridge_responses, gray))
    yield against("Meijering and Sato", "scikit-image", times)


def networks(bench: Bench) -> Iterator[str]:
    bundle, rng = bench.release.bundle, np.random.default_rng(0)
    for name, count in INPUTS_OF_A_FRAME.items():
        frames = rng.integers(0, 256, (10, count, *bundle.record(name).input_shape), np.uint8)
        runs = [
            partial(_in_turn, run, frames)
            for run in (bundle.network(name), reference.Eager(bench.release, name))
        ]
        times = replace(bench, repeats=bench.repeats + 4).side_by_side(*runs)
        yield against(f"{name}, a frame", "eager PyTorch", np.divide(times, len(frames)))


def _in_turn(network: Network, batches: Sequence[np.ndarray] | np.ndarray) -> list[np.ndarray]:
    return [network(batch) for batch in batches]


def commands(bench: Bench) -> Iterator[str]:
    for arguments in (["--help"], ["verify", str(bench.files["photo"][0])]):
        run = partial(bench.command, "-m", "service", *arguments)
        run()
        (spent,) = bench.side_by_side(
            run, clock=lambda: os.times().children_user + os.times().children_system
        )
        (waited,) = bench.side_by_side(run, clock=time.perf_counter)
        yield f"intaglio {arguments[0]}: {spent:.0f} ms; {waited:.0f} ms on the clock"


def memory(bench: Bench) -> Iterator[str]:
    for kind in ("large", "uhd"):
        peak = bench.command("-c", AS_A_WORKER, "verify", "--each", *bench.files[kind]).split()[-1]
        yield f"peak memory, {kind}: {int(peak) * 1024 / 1e6:.0f} MB"


ROWS = {row.__name__: row for row in (photo, large, clip, tenfold, ridges, networks, commands, memory)}
Row = StrEnum("Row", list(ROWS))  # type: ignore[misc]
Files = Annotated[list[Path] | None, typer.Option(exists=True, help="Your own, in place of simulated ones.")]


def main(
    rows: Annotated[list[Row] | None, typer.Argument(help="By default all.")] = None,
    seed: int = 0,
    repeats: Annotated[int, typer.Option(min=1)] = 3,
    inputs: Annotated[Path | None, typer.Option(help="Keeps the simulated files for the next run.")] = None,
    specimens: Annotated[Path | None, typer.Option(help="The types that your own files show.")] = None,
    photo: Files = None,
    large: Files = None,
    clip: Files = None,
    uhd: Files = None,
) -> None:
    """Time the named rows of docs/performance.md."""
    limit_threads(1)
    keep_buffers()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1):
        folder = (inputs or Path(temporary)) / f"seed-{seed}"
        if not (folder / "uhd.mp4").exists():
            simulate(folder, seed)
        own = {"photo": photo, "large": large, "clip": clip, "uhd": uhd, "tenfold": None}
        files = {kind: paths or sorted(folder.glob(f"{kind}*")) for kind, paths in own.items()}
        records = Records.open(
            RecordSettings(home=Path(temporary, "home"), database_url=None, media_url=None)
        )
        release = _enrolled(records, [folder / "specimens", *filter(None, [specimens])])
        bench = Bench(records, release, files, repeats)
        for row in rows or ROWS:
            for line in ROWS[row](bench):
                print(line, flush=True)


def _enrolled(records: Records, folders: Sequence[Path]) -> Release:
    shelf, release, seconds = records.shelf, records.shelf.default(), []
    for enrollment in (enrollment for folder in folders for enrollment in read_folder(folder)):
        started = time.process_time()
        release = enroll(shelf, release, [prepare(enrollment, shelf, release, records.settings)])
        seconds.append(time.process_time() - started)
    print(f"enrolling a type: {1000 * statistics.median(seconds):.0f} ms, with {len(seconds)} in all")
    return releases.activate(records, lambda base: release, "benchmark", "the benchmark's types")


if __name__ == "__main__":
    typer.run(main)
