"""Every threshold that a verdict depends on."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, ValidationError, model_validator

from intaglio.errors import InputError
from intaglio.findings import CheckName, Record
from intaglio.reasons import Reason

ATTACK_CHECKS: tuple[CheckName, ...] = ("color", "recapture", "deepqd", "hologram")

# A float32 softmax cannot tell scores apart that are closer than this to 1.
_SATURATED = 1e-7

PROBABILITY_STEP = 1e-6
"""Probabilities are rounded to this, so that a result shows the very number that was judged."""

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, lt=1)]


def log_odds(raw: float) -> float:
    raw = min(max(raw, _SATURATED), 1 - _SATURATED)
    return math.log(raw / (1 - raw))


def logistic(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


class Curve(Record):
    """A rising logistic curve from a raw score to the probability of an attack, at even prior odds."""

    slope: FiniteFloat = Field(default=1, gt=0)
    offset: FiniteFloat = 0

    def probability(self, raw: float) -> float:
        return round(logistic(self.slope * log_odds(raw) + self.offset), 6)

    def raw(self, probability: float) -> float:
        return logistic((log_odds(probability) - self.offset) / self.slope)


class Thresholds(Record):
    """How one check's evidence of an attack is judged. Between the two thresholds it is uncertain."""

    curve: Curve = Curve()
    pass_below: Share = 0.5
    fail_from: FiniteFloat = 0.8
    """Above 1, the check never fails."""
    basis: Literal["uncalibrated", "supported", "best_effort"] = "uncalibrated"
    """Whether the calibration sample was large enough to vouch for the policy's target."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.pass_below > self.fail_from:
            raise ValueError("pass_below is above fail_from")
        return self


class Target(Record):
    """What `calibrate` aims at."""

    apcer: Rate = 0.05
    """The share of each kind of attack that may pass."""
    bpcer: Rate = 0.03
    """The share of bona fide captures that may be rejected."""
    confidence: Rate = 0.95


class VideoFloor(Record):
    short_side: int
    fps: float


class Policy(Record):
    needs_hologram: bool = True
    video_floor: VideoFloor | None = None
    target: Target = Target()
    thresholds: dict[CheckName, Thresholds] = dict.fromkeys(ATTACK_CHECKS, Thresholds())
    signal_thresholds: dict[Reason, Share] = {}
    """Where a signal that is no evidence of an attack, such as `blurred`, fires if not at 0.5."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if set(self.thresholds) != set(ATTACK_CHECKS):
            raise ValueError(f"thresholds must name exactly {', '.join(ATTACK_CHECKS)}")
        return self

    def fires_from(self, signal: Reason) -> float:
        return self.signal_thresholds.get(signal, 0.5)


class PolicySet(Record):
    format: Literal[1] = 1
    bundle: str | None = None
    """The hash of the bundle that the thresholds were calibrated for."""
    policies: dict[str, Policy] = Field(min_length=1)
    groups: tuple[str, ...] = ()
    """Fingerprints of the groups of captures that set the thresholds."""


def read_policies(folder: Path) -> PolicySet:
    file = folder / "policies.json"
    try:
        return PolicySet.model_validate_json(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def write_policies(folder: Path, policies: PolicySet) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "policies.json").write_text(policies.model_dump_json(indent=1) + "\n", encoding="utf-8")
