"""New policies for a bundle, from its scores on labelled captures."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from intaglio.decision.outcomes import ABSTENTIONS, strongest_attack
from intaglio.decision.policy import ATTACK_CHECKS, Curve, Policy, PolicySet, Target, Thresholds
from intaglio.evaluation.fitting import fit_curves, fit_thresholds
from intaglio.evaluation.labels import Label
from intaglio.evaluation.rates import Sample, groups_needed
from intaglio.evaluation.trials import MEANT_FOR, Trial
from intaglio.findings import CheckName


class Defense(NamedTuple):
    """Checks that share thresholds, because an attack has to get past all of them."""

    checks: tuple[CheckName, ...]
    attacks: tuple[Label, ...]


class Shortfall(NamedTuple):
    policy: str
    checks: str
    label: Label
    groups: int
    needed: int


@dataclass(frozen=True)
class Calibration:
    policies: PolicySet
    shortfalls: list[Shortfall]
    """Where the thresholds are only a best effort."""
    notes: list[str]
    """What the data had no scores for."""
    changed: bool


def defenses(policy: Policy) -> tuple[Defense, ...]:
    # No threshold tells a good color print from a document. Where the hologram stops it, trying to
    # would only send honest applicants to review.
    prints: tuple[Label, ...] = () if policy.needs_hologram else ("print_color",)
    return (
        Defense(("color",), MEANT_FOR["color"]),
        Defense(("recapture", "deepqd"), ("screen", "scan", *prints)),
        Defense(("hologram",), MEANT_FOR["hologram"]),
    )


def targets(
    present: PolicySet,
    named: Mapping[str, Policy],
    apcer: float | None = None,
    bpcer: float | None = None,
    confidence: float | None = None,
) -> dict[str, Target]:
    """For the named policies, or else for all; `strict` is then never loosened."""
    chosen = {}
    for name, policy in (named or present.policies).items():
        own = policy.target
        ceiling = own.apcer if name == "strict" and not named else 1
        chosen[name] = Target(
            apcer=min(apcer or own.apcer, ceiling),
            bpcer=bpcer or own.bpcer,
            confidence=confidence or own.confidence,
        )
    return chosen


def calibrate(
    trials: Sequence[Trial], present: PolicySet, bundle: str, targets: Mapping[str, Target]
) -> Calibration:
    """Sets the thresholds of the policies in `targets`; all else stays as in `present`."""
    curves = {
        check: curve for each in defenses(Policy()) for check, curve in _curves(trials, each.checks).items()
    }
    policies, shortfalls, notes, fitted = {}, [], [], 0
    for name, policy in present.policies.items():
        target = targets.get(name, policy.target)
        thresholds = dict(policy.thresholds)
        if (bundle, target) != (present.bundle, policy.target):
            thresholds = {check: _unvouched(old) for check, old in thresholds.items()}
        for defense in defenses(policy) if name in targets else ():
            samples = _samples(trials, defense, curves, policy)
            checks = "+".join(defense.checks)
            if "genuine" not in samples or len(samples) == 1:
                notes.append(
                    f"{checks} keeps its thresholds: it needs scores of bona fide and of its attacks."
                )
                continue
            if absent := [kind for kind in defense.attacks if kind not in samples]:
                notes.append(
                    f"{checks} has no scores of {', '.join(absent)}: the target does not cover that."
                )
            # Any defense can reject, so each gets its share of the false rejections.
            share = target.model_copy(update={"bpcer": target.bpcer / len(defenses(policy))})
            short = [Shortfall(name, checks, *missing) for missing in _too_few(samples, share)]
            pass_below, fail_from = fit_thresholds(samples.pop("genuine"), [*samples.values()], share)
            for check in curves.keys() & defense.checks:
                thresholds[check] = Thresholds(
                    curve=curves[check],
                    pass_below=pass_below,
                    fail_from=fail_from,
                    basis="best_effort" if short else "supported",
                )
                fitted += 1
            shortfalls += short
        policies[name] = policy.model_copy(update={"thresholds": thresholds, "target": target})

    groups = {trial.group for trial in trials}
    if fitted < len(policies) * len(ATTACK_CHECKS):
        groups |= set(present.groups)
    calibrated = PolicySet(bundle=bundle, policies=policies, groups=tuple(sorted(groups)))
    return Calibration(calibrated, shortfalls, [*dict.fromkeys(notes)], fitted > 0)


def _too_few(samples: Mapping[Label, Sample], target: Target) -> Iterator[tuple[Label, int, int]]:
    for label, sample in samples.items():
        needed = groups_needed(target.bpcer if label == "genuine" else target.apcer, target.confidence)
        if sample.size < needed:
            yield label, int(sample.size), needed


def _unvouched(thresholds: Thresholds) -> Thresholds:
    return thresholds.model_copy(update={"basis": "uncalibrated"})


def _raw_scores(trial: Trial, checks: Collection[CheckName], policy: Policy) -> list[tuple[CheckName, float]]:
    """Those on which a threshold could act. A check that abstains lets no attack pass."""
    scores = []
    for finding in trial.measured.findings:
        measurement = finding.measurement
        abstains = any(
            measurement.signals.get(signal, 0) >= policy.fires_from(signal) for signal in ABSTENTIONS
        )
        counts = measurement.reliable and (trial.capture.label == "genuine" or not abstains)
        if finding.check in checks and counts and (attack := strongest_attack(measurement)):
            scores.append((finding.check, attack[1]))
    return scores


def _curves(trials: Sequence[Trial], checks: Sequence[CheckName]) -> dict[CheckName, Curve]:
    policy = Policy()
    # Sorted, so that of a file's several documents each check's highest score stays.
    good, bad = (
        [(dict(sorted(_raw_scores(t, checks, policy))), t.group) for t in trials if t.capture.label in labels]
        for labels in ({"genuine"}, {label for check in checks for label in MEANT_FOR[check]})
    )
    return fit_curves(good, bad)


def _samples(
    trials: Sequence[Trial], defense: Defense, curves: Mapping[CheckName, Curve], policy: Policy
) -> dict[Label, Sample]:
    """Each label's fused probabilities: the highest among the defense's checks."""
    scored = defaultdict(list)
    for trial in trials:
        if trial.capture.label in ("genuine", *defense.attacks) and (
            scores := _raw_scores(trial, curves.keys() & defense.checks, policy)
        ):
            fused = max(curves[check].probability(raw) for check, raw in scores)
            scored[trial.capture.label].append((fused, trial.group))
    return {label: Sample.by_group(scores) for label, scores in scored.items()}
