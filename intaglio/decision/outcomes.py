"""One check's measurement on one capture, held against a policy's thresholds."""

import math

from pydantic import JsonValue
from pydantic_core import from_json, to_json

from intaglio.decision.policy import Policy, Thresholds
from intaglio.findings import CheckName, Measurement
from intaglio.reasons import Reason, Verdict
from intaglio.result import CheckResult, Outcome

ABSTENTIONS = frozenset({Reason.INSUFFICIENT_TILT, Reason.HOLOGRAM_NOT_CHECKED, Reason.MRZ_UNREADABLE})
"""Signals by which a check says that it could not do its work."""


def strongest_attack(measurement: Measurement) -> tuple[Reason, float] | None:
    """The signal that is the check's raw score."""
    attacks = [item for item in _measured(measurement).items() if item[0].verdict is Verdict.REJECT]
    return max(attacks, key=lambda item: item[1], default=None)


def judge(check: CheckName, measurement: Measurement | None, policy: Policy) -> CheckResult:
    if measurement is None:
        return CheckResult(outcome="skipped")
    signals = _measured(measurement)
    others = {reason: value for reason, value in signals.items() if reason.verdict is not Verdict.REJECT}
    fired = [reason for reason, value in others.items() if value >= policy.fires_from(reason)]
    faults = {reason: value for reason, value in others.items() if reason not in ABSTENTIONS}
    failures = [reason for reason in fired if reason in faults]
    doubts = [reason for reason in fired if reason not in faults]

    if check in policy.thresholds:
        thresholds = policy.thresholds[check]
        attack = strongest_attack(measurement)
        score = thresholds.curve.probability(attack[1]) if attack else None
        if attack and score is not None and score >= thresholds.fail_from:
            failures.insert(0, attack[0])
        elif score is not None and score >= thresholds.pass_below and measurement.reliable:
            doubts.append(Reason.UNCERTAIN)
    else:
        leading = max(faults, key=lambda reason: faults[reason] - policy.fires_from(reason), default=None)
        limit = policy.fires_from(leading) if leading else 0.5
        thresholds = Thresholds(pass_below=limit, fail_from=limit)
        score = round(faults[leading], 6) if leading and not doubts else None

    if len(signals) < len(measurement.signals):
        doubts = [*dict.fromkeys([*doubts, Reason.UNCERTAIN])]
    if not measurement.reliable:
        failures = []
    passed = measurement.reliable and score is not None and not doubts
    outcome: Outcome = "fail" if failures else "pass" if passed else "inconclusive"
    shown: dict[str, JsonValue] = {
        "reliable": measurement.reliable,
        "thresholds": {"pass_below": thresholds.pass_below, "fail_from": thresholds.fail_from},
        "signals": {
            reason.value: round(value, 6) if reason in others else thresholds.curve.probability(value)
            for reason, value in signals.items()
        },
        "signal_thresholds": {reason.value: policy.fires_from(reason) for reason in others},
    }
    return CheckResult(
        outcome=outcome,
        score=score,
        reasons=failures + doubts,
        # Neither JSON nor PostgreSQL can hold a NaN.
        details=from_json(to_json(measurement.details | shown | measurement.personal, inf_nan_mode="null")),
        personal_fields=sorted(measurement.personal),
    )


def _measured(measurement: Measurement) -> dict[Reason, float]:
    """In the order of `Reason`, so that a tie does not depend on how a database stored the signals."""
    signals = measurement.signals
    return {
        reason: min(max(signals[reason], 0.0), 1.0)
        for reason in Reason
        if reason in signals and math.isfinite(signals[reason])
    }
