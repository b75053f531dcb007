"""Error rates, with confidence bounds that count groups of captures."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, inf, log
from typing import Self

import numpy as np
from scipy.special import betaincinv

from intaglio.arrays import Array
from intaglio.findings import Record

TAIL = 0.025
"""Reported bounds are two-sided, at 95%."""

# Sums of weights such as 1/3 must not land a hair above the share that they equal.
_DIGITS = 12


class Estimate(Record):
    value: float
    low: float
    high: float


class Rate(Estimate):
    count: int
    captures: int
    groups: int


def upper_bound(share: float, size: float, tail: float = TAIL) -> float:
    """Clopper-Pearson. `size` may be an effective size, so the count need not be whole."""
    return 1.0 if share >= 1 else float(betaincinv(share * size + 1, (1 - share) * size, 1 - tail))


def lower_bound(share: float, size: float) -> float:
    return 1 - upper_bound(1 - share, size)


def groups_needed(target: float, confidence: float) -> int:
    """The fewest groups that can vouch for an error rate: they do when none of them errs."""
    return ceil(log(1 - confidence) / log(1 - target))


def effective_size(groups: Sequence[str]) -> float:
    """Kish's size when a group's captures err together: for groups of one size, their number."""
    return len(groups) ** 2 / sum(size**2 for size in Counter(groups).values())


def estimate(share: float, size: float) -> Estimate:
    return Estimate(value=share, low=lower_bound(share, size), high=upper_bound(share, size))


def rate(events: Sequence[tuple[bool, str]]) -> Rate | None:
    """From whether it happened, and the group, for each capture. None without captures."""
    if not events:
        return None
    count, groups = sum(happened for happened, _ in events), [group for _, group in events]
    bounded = estimate(count / len(events), effective_size(groups))
    return Rate(**bounded.model_dump(), count=count, captures=len(events), groups=len(set(groups)))


@dataclass(frozen=True)
class Sample:
    """The scores of one class, lowest first."""

    scores: Array
    weights: Array
    """They sum to 1."""
    size: float

    @classmethod
    def by_capture(cls, scored: Sequence[tuple[float, str]]) -> Self:
        """From scores and their groups. Each capture weighs the same."""
        scores, groups = zip(*sorted(scored), strict=True)
        return cls(np.array(scores), np.full(len(scores), 1 / len(scores)), effective_size(groups))

    @classmethod
    def by_group(cls, scored: Sequence[tuple[float, str]]) -> Self:
        """Each group weighs the same, so that one long clip's frames do not drown the others."""
        scores, groups = zip(*sorted(scored), strict=True)
        sizes = Counter(groups)
        return cls(np.array(scores), np.array([1 / sizes[g] for g in groups]) / len(sizes), len(sizes))

    def negated(self) -> Sample:
        return Sample(-self.scores[::-1], self.weights[::-1], self.size)

    def below(self, thresholds: Array | float) -> Array:
        shares = np.concatenate([[0], self.weights.cumsum()]).round(_DIGITS)
        return shares[np.searchsorted(self.scores, thresholds)]

    def highest_threshold(self, tolerable: Callable[[float], bool]) -> float:
        """The highest one with a tolerable share below it; minus infinity if not even 0 is tolerable."""
        candidates = [*np.unique(self.scores).tolist(), inf]
        passing = bisect_left(candidates, True, key=lambda at: not tolerable(float(self.below(at))))
        return candidates[passing - 1] if passing else -inf


def det_curve(bona_fide: Sample, attacks: Sample) -> tuple[Array, Array]:
    """APCER and BPCER at every threshold, rising. A score at the threshold counts as an attack."""
    thresholds = np.unique(np.concatenate([bona_fide.scores, attacks.scores, [inf]]))
    return attacks.below(thresholds), 1 - bona_fide.below(thresholds)


def equal_error_rate(bona_fide: Sample, attacks: Sample) -> Estimate:
    """Where the DET curve crosses the diagonal. The smaller class sets the bounds."""
    apcer, bpcer = det_curve(bona_fide, attacks)
    return estimate(float(np.interp(0, apcer - bpcer, apcer)), min(bona_fide.size, attacks.size))


def bpcer_at(apcer: float, bona_fide: Sample, kinds: Sequence[Sample]) -> Estimate:
    """At the threshold where no kind of attack passes more often than `apcer`.

    The bounds allow for the threshold being uncertain too.
    """

    def bpcer(bound: Callable[[float, float], float]) -> float:
        def threshold(kind: Sample) -> float:
            return kind.highest_threshold(lambda share: bound(share, kind.size) <= apcer)

        return 1 - float(bona_fide.below(min(map(threshold, kinds))))

    return Estimate(
        value=bpcer(lambda share, size: share),
        low=lower_bound(bpcer(lower_bound), bona_fide.size),
        high=upper_bound(bpcer(upper_bound), bona_fide.size),
    )


def f_score(caught: Rate, accused: Rate) -> Estimate:
    """With attacks as the positive class, from the shares of attacks and of bona fide that failed."""

    def at(recall: float, false_alarms: float) -> float:
        found = recall * caught.captures
        return 2 * found / (found + caught.captures + false_alarms * accused.captures)

    return Estimate(
        value=at(caught.value, accused.value),
        low=at(caught.low, accused.high),
        high=at(caught.high, accused.low),
    )
