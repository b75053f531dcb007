"""The `gpu` queue on CUDA beside an eager loop on the same card: `python -m benchmarks.gpu DATA`.

DATA lists captures of types that the active release has enrolled, at least one of them a clip.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from benchmarks.reference import Eager
from intaglio.checks import deepqd, hologram
from intaglio.checks.contract import NetworkCheck
from intaglio.evaluation.labels import read_labels
from intaglio.findings import Submission
from intaglio.inference.runtime import limit_threads, resolve
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.steps import Job, subjects
from intaglio.verification import examine

REPEATS = 15


def main(
    data: Path,
    waiting: Annotated[int, typer.Option(min=1, help="Cases in a batch, as INTAGLIO_GPU_BATCH.")] = 8,
) -> None:
    resolve("cuda")
    limit_threads(1)
    torch.set_num_threads(1)
    settings, same, gaps = Settings(), [], [0.0]
    clips: list[Job] = []
    release = Shelf(settings.home).active()
    for capture in read_labels(data):
        submission = Submission(id="", submitted_on=date.today(), cropped=capture.cropped)
        job = Job(submission, release, settings, (capture.path,))
        on_cpu, on_gpu = (examine(replace(job, device=device)) for device in ("cpu", "cuda"))
        cpu, gpu = on_cpu.result, on_gpu.result
        same.append((cpu.verdict, cpu.reasons) == (gpu.verdict, gpu.reasons))
        gaps += [abs((cpu.checks[name].score or 0) - (gpu.checks[name].score or 0)) for name in cpu.checks]
        if len(clips) < waiting and cpu.checks["hologram"].outcome != "skipped":
            clips.append(on_cpu.job)
    print(f"{sum(same)} of {len(same)} captures get the CPU's verdict and reasons")
    print(f"scores differ by at most {max(gaps):.4f}")
    for check in (hologram.CHECK, deepqd.CHECK):
        for jobs in (clips, clips[:1]):
            ours, eager = map(_milliseconds, _runs(check, jobs))
            print(
                f"{check.name}, {len(jobs)} clips on {torch.cuda.get_device_name()}: {ours:.2f} ms; "
                f"eager loop {eager:.1f} ms, which is {eager / ours:.1f} times as long"
            )


def _runs(check: NetworkCheck, jobs: list[Job]) -> list[list[Callable[[], object]]]:
    """The forward passes as a worker makes them, and a frame at a time. Both include the copies."""
    release, cases = jobs[0].release, [subject for job in jobs for _, subject in subjects(job)]
    batched: list[Callable[[], object]] = []
    looped: list[Callable[[], object]] = []
    for name, prepare in check.inputs.items():
        inputs = np.concatenate([own for case in cases if (own := prepare(case)) is not None])
        # A still's patches are one frame.
        frames = sum(len(case.observation.stills) for case in cases) if name == "deepqd" else len(inputs)
        batched.append(partial(release.bundle.network(name, "cuda"), inputs))
        eager = Eager(release, name, "cuda")
        looped += [partial(eager, frame) for frame in np.array_split(inputs, frames)]
    return [batched, looped]


def _milliseconds(passes: list[Callable[[], object]]) -> float:
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        for forward in passes:
            forward()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


if __name__ == "__main__":
    typer.run(main)
