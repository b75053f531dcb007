"""The whole job graph in one process, with no database."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from intaglio.arrays import Image
from intaglio.findings import Kind, Submission
from intaglio.media import check_limits
from intaglio.pipeline import STEPS
from intaglio.releases import Shelf
from intaglio.result import CaseResult
from intaglio.settings import Settings
from intaglio.steps import Job


@dataclass(frozen=True)
class Examination:
    job: Job
    """With every observation and finding."""
    evidence: dict[tuple[int, str], Image]
    result: CaseResult


def examine(job: Job) -> Examination:
    evidence: dict[tuple[int, str], Image] = {}
    for step in STEPS:
        if step.needed(job.captures):
            (output,) = step.run([job])
            evidence |= output.evidence
            job = replace(
                job,
                observations=job.observations + output.observations,
                captures=job.captures + tuple(observation.facts for observation in output.observations),
                findings=job.findings + tuple(output.findings),
            )
    assert output.result is not None
    return Examination(job, evidence, output.result)


def verify(
    *captures: str | PathLike[str],
    cropped: bool = False,
    policy: str = "standard",
    kinds: Sequence[Kind] = (),
    countries: Sequence[str] = (),
) -> CaseResult:
    """Judge the captures of one case by the local active release.

    Raises `InputError` for a missing file, an unknown policy or input past a limit.
    """
    settings = Settings()
    release = Shelf(settings.home).active()
    release.policy(policy)
    media = tuple(Path(capture) for capture in captures)
    check_limits(media, settings)
    submission = Submission(
        id=str(uuid.uuid4()),
        submitted_on=datetime.now(UTC).date(),
        policy=policy,
        cropped=cropped,
        kinds=tuple(kinds),
        countries=tuple(countries),
    )
    return examine(Job(submission, release, settings, media)).result
