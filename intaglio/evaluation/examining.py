"""Running a release over labelled captures, on several cores, and only once for each."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import NamedTemporaryFile

import cv2

from intaglio.errors import InputError
from intaglio.evaluation.labels import LabelledCapture
from intaglio.evaluation.trials import Measured, Trial
from intaglio.findings import Finding, Measurement, Submission
from intaglio.folders import digest
from intaglio.inference.runtime import limit_threads
from intaglio.media import check_limits
from intaglio.media.allocator import keep_buffers
from intaglio.releases import Release, Shelf
from intaglio.settings import Settings
from intaglio.steps import Job
from intaglio.verification import examine

_NOT_MEASURING = {"decision", "evaluation", "simulator", "training"}


def examine_all(
    captures: Sequence[LabelledCapture],
    release: Release,
    settings: Settings,
    *,
    jobs: int | None = None,
    reuse: bool = True,
    progress: Callable[[str, int, int], None] = lambda what, done, total: None,
) -> list[Trial]:
    """A capture that cannot be processed becomes a trial with an error, unless that is true of all."""
    # The other processes have no store to fetch from.
    for part in release.parts():
        release.folders.path(part)
    context = f"{release.manifest.bundle} {release.manifest.catalog} {_code()} {settings.model_dump_json()}"
    folder = settings.home / "cache" / "evaluation" / hashlib.sha256(context.encode()).hexdigest()[:32]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    measure = partial(_measure, release_id=release.id, settings=settings, folder=folder, reuse=reuse)
    processes = min(jobs or cv2.getNumberOfCPUs(), len(captures))
    trials = []
    for capture, measured in zip(captures, _spread(measure, captures, processes), strict=True):
        trials.append(Trial(capture, measured))
        progress("Examining", len(trials), len(captures))
    if all(trial.measured.error for trial in trials):
        raise InputError(f"no capture could be processed: {trials[0].measured.error}")
    return trials


def _spread(
    measure: Callable[[LabelledCapture], Measured], captures: Sequence[LabelledCapture], jobs: int
) -> Iterator[Measured]:
    if jobs == 1:
        keep_buffers()
        yield from map(measure, captures)
        return
    with ProcessPoolExecutor(jobs, get_context("spawn"), initializer=start_examiner) as pool:
        yield from pool.map(measure, captures)


def start_examiner() -> None:
    """Prepare a process that has one core, and examines case after case."""
    limit_threads(1)
    keep_buffers()


def _measure(
    capture: LabelledCapture, release_id: str, settings: Settings, folder: Path, reuse: bool
) -> Measured:
    release = Shelf(settings.home).release(release_id)
    submission = Submission(
        id="evaluation",
        submitted_on=datetime.now(UTC).date(),
        policy=next(iter(release.policies.policies)),
        cropped=capture.cropped,
    )
    try:
        check_limits([capture.path], settings)
        file = folder / f"{_content_hash(capture.path)}-{capture.cropped:d}.json"
        if reuse and file.exists():
            return Measured.model_validate_json(file.read_bytes())
        job = examine(Job(submission, release, settings, (capture.path,))).job
    except Exception as error:
        # As in the service, where such a case ends `failed` and the others go on.
        return Measured(error=str(error) if isinstance(error, InputError | OSError) else repr(error))
    measured = Measured(captures=job.captures, findings=tuple(map(_signals_only, job.findings)))
    with NamedTemporaryFile("w", encoding="utf-8", dir=folder, delete=False) as draft:
        draft.write(measured.model_dump_json())
    Path(draft.name).replace(file)
    return measured


def _signals_only(finding: Finding) -> Finding:
    """Nothing about the holder reaches the cache."""
    bare = Measurement(signals=finding.measurement.signals, reliable=finding.measurement.reliable)
    return finding.model_copy(update={"measurement": bare})


def _content_hash(path: Path) -> str:
    if path.is_dir():
        return digest(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _code() -> str:
    """So that an upgrade does not report the old version's measurements."""
    package = Path(__file__).parents[1]
    sources = (
        p for p in sorted(package.rglob("*.py")) if p.relative_to(package).parts[0] not in _NOT_MEASURING
    )
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
