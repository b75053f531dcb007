"""What the steps of the job graph take, do and return."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks.contract import Check, NetworkCheck, Subject
from intaglio.decision import rule
from intaglio.documents.observing import observe
from intaglio.documents.stills import outlined
from intaglio.findings import CaptureFacts, CheckName, Finding, Measurement, Submission
from intaglio.inference.runtime import Network
from intaglio.observation import Observation
from intaglio.releases import Release
from intaglio.result import CaseResult
from intaglio.settings import Device, Settings


@dataclass(frozen=True)
class Job:
    """One case, with what earlier steps made of it."""

    submission: Submission
    release: Release
    settings: Settings
    media: tuple[Path, ...] = ()
    observations: tuple[Observation, ...] = ()
    captures: tuple[CaptureFacts, ...] = ()
    findings: tuple[Finding, ...] = ()
    device: Device = "cpu"


@dataclass
class Output:
    observations: tuple[Observation, ...] = ()
    findings: list[Finding] = field(default_factory=list)
    evidence: dict[tuple[int, str], Image] = field(default_factory=dict)
    """Pictures for a reviewer, by capture and name."""
    result: CaseResult | None = None

    def record(self, check: CheckName, capture: int, subject: Subject, found: Measurement | None) -> None:
        if found is not None:
            self.findings.append(Finding(check=check, capture=capture, measurement=found))
        self.evidence |= {(capture, name): picture for name, picture in subject.evidence.items()}


Run = Callable[[Sequence[Job]], list[Output]]


def classify(jobs: Sequence[Job]) -> list[Output]:
    return [_classify(job) for job in jobs]


def _classify(job: Job) -> Output:
    output = Output(
        tuple(
            observation
            for file, path in enumerate(job.media)
            for observation in observe(path, file, job.submission.cropped, job.release, job.settings)
        )
    )
    for capture, observation in enumerate(output.observations):
        if observation.stills:
            output.evidence[capture, "scene"] = outlined(observation.stills[0])
            output.evidence[capture, "document"] = observation.stills[0].document
    return output


def subjects(job: Job) -> Iterator[tuple[int, Subject]]:
    for capture, observation in enumerate(job.observations):
        if observation.stills:
            enrolled = observation.facts.type
            template = job.release.catalog.template(enrolled.name, enrolled.side) if enrolled else None
            others = job.observations[:capture] + job.observations[capture + 1 :]
            bundle, day = job.release.bundle, job.submission.submitted_on
            yield capture, Subject(observation, template, bundle, day, others)


def checking(*checks: Check) -> Run:
    def run(jobs: Sequence[Job]) -> list[Output]:
        outputs = [Output() for _ in jobs]
        for job, output in zip(jobs, outputs, strict=True):
            for capture, subject in subjects(job):
                for check in checks:
                    output.record(check.name, capture, subject, check.measure(subject))
        return outputs

    return run


def checking_in_batches(check: NetworkCheck) -> Run:
    """All jobs that are pinned to one bundle share a forward pass."""

    def run(jobs: Sequence[Job]) -> list[Output]:
        outputs = [Output() for _ in jobs]
        batches: dict[Network, list[Array]] = {}
        waiting = []
        for job, output in zip(jobs, outputs, strict=True):
            for capture, subject in subjects(job):
                prepared = {name: prepare(subject) for name, prepare in check.inputs.items()}
                inputs = {name: array for name, array in prepared.items() if array is not None}
                if len(inputs) == len(prepared):
                    networks = [subject.bundle.network(name, job.device) for name in inputs]
                    for network, array in zip(networks, inputs.values(), strict=True):
                        batches.setdefault(network, []).append(array)
                    waiting.append((networks, output, capture, subject))
        answers = {network: _answers(network, batch) for network, batch in batches.items()}
        for networks, output, capture, subject in waiting:
            own = (next(answers[network]) for network in networks)
            output.record(check.name, capture, subject, check.score(subject, *own))
        return outputs

    return run


def _answers(network: Network, batch: list[Array]) -> Iterator[Array]:
    return iter(np.split(network(np.concatenate(batch)), np.cumsum([len(inputs) for inputs in batch])))


def decide(jobs: Sequence[Job]) -> list[Output]:
    return [Output(result=_decide(job)) for job in jobs]


def _decide(job: Job) -> CaseResult:
    policy = job.release.policy(job.submission.policy)
    return rule.decide(job.submission, job.captures, job.findings, policy, job.release.id)
