"""One release under one policy, measured on labelled captures."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from intaglio.decision.policy import Policy
from intaglio.evaluation.metrics import Judged, Metrics, measure
from intaglio.evaluation.selection import Selection
from intaglio.evaluation.trials import Trial
from intaglio.reasons import Reason
from intaglio.releases import Release


@dataclass(frozen=True)
class Evaluation:
    release: str
    policy_name: str
    policy: Policy
    judged: list[Judged]
    metrics: Metrics
    notes: list[str]
    seen: int
    """How many of the captures trained the bundle or set the thresholds."""

    @property
    def groups(self) -> int:
        return len({one.group for one in self.judged})

    def as_json(self) -> dict[str, Any]:
        return {
            "release": self.release,
            "policy": self.policy_name,
            "captures": len(self.judged),
            "groups": self.groups,
            "seen_captures": self.seen,
            "notes": self.notes,
            "metrics": self.metrics.model_dump(mode="json"),
            "results": [
                {
                    "path": str(one.capture.path),
                    "label": one.capture.label,
                    "group": one.capture.group,
                    **one.result.model_dump(mode="json", include={"status", "verdict", "reasons", "risk"}),
                    "type": one.result.document.type if one.result.document else None,
                    "checks": {
                        name: {"outcome": check.outcome, "score": check.score}
                        for name, check in one.result.checks.items()
                    },
                }
                for one in self.judged
            ],
        }


def judge_all(trials: Sequence[Trial], policy: Policy, ignored: Collection[Reason] = ()) -> list[Judged]:
    return [Judged(trial.capture, trial.judge(policy, ignored)) for trial in trials]


def evaluate(
    selection: Selection,
    trials: Sequence[Trial],
    release: Release,
    policy_name: str,
    ignored: Collection[Reason] = (),
) -> Evaluation:
    policy = release.policy(policy_name)
    judged = judge_all(trials, policy, ignored)
    notes = [*selection.notes, *failures(trials), *_cautions(judged, release, policy)]
    notes += [f"{reason} was not held against any capture." for reason in ignored]
    metrics = measure(judged, release.catalog.versions)
    return Evaluation(release.id, policy_name, policy, judged, metrics, notes, selection.seen)


def failures(trials: Sequence[Trial]) -> list[str]:
    failed = [trial for trial in trials if trial.measured.error]
    return [
        f"{len(failed)} of the captures could not be processed, first {first.capture.path}: "
        f"{first.measured.error}"
        for first in failed[:1]
    ]


def _cautions(judged: Sequence[Judged], release: Release, policy: Policy) -> Iterator[str]:
    """Why an APCER of zero may say little."""
    if release.policies.bundle != release.manifest.bundle:
        yield "The thresholds were not calibrated for this bundle; run `intaglio calibrate`."
    if unknown := sum(Reason.UNKNOWN_DOCUMENT in one.result.reasons for one in judged):
        yield f"{unknown} of the captures show no enrolled type, and cannot be accepted whatever they score."
    photos = sum(any(capture.medium == "photo" for capture in one.result.captures) for one in judged)
    if photos and policy.needs_hologram:
        yield f"{photos} of the captures are photos, which this policy never accepts; see --policy photo."
