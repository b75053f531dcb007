"""Probability curves and two thresholds from labelled scores."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from intaglio.arrays import Array
from intaglio.decision.policy import PROBABILITY_STEP, Curve, Target, log_odds
from intaglio.evaluation.rates import Sample, groups_needed, upper_bound
from intaglio.findings import CheckName

# The prior's spread around the identity curve, in log slope and in offset: a few dozen groups
# outweigh it, and it keeps a sample without overlap from driving the slope to infinity.
PRIOR_SPREAD = np.array([1.0, 2.0])

# Where the sample leaves a gap between the classes, its middle third is uncertain: a capture that
# lands there is unlike any that was seen.
GAP_MARGIN = 1 / 3

# A rejection takes positive evidence, however well the bona fide sample scored.
LEAST_TO_FAIL = 0.5


Scored = Sequence[tuple[Mapping[CheckName, float], str]]
"""Each capture's raw scores, and its group."""


def fit_curves(bona_fide: Scored, attacks: Scored) -> dict[CheckName, Curve]:
    """Logistic regression on the highest of the curves, over the raw scores' log odds.

    Fitted apart, a weak check would give most captures even odds, and so overrule a strong one that clears
    them. The classes weigh the same, each as the smaller, and so does each group within its class.
    """
    good_checks, bad_checks = ({check for raw, _ in side for check in raw} for side in (bona_fide, attacks))
    if not (checks := sorted(good_checks & bad_checks)):
        return {}
    (good, good_weights, good_size), (bad, bad_weights, bad_size) = (
        _weighted_log_odds(side, checks) for side in (bona_fide, attacks)
    )

    def loss(flat: Array) -> float:
        log_slopes, offsets = flat.reshape(2, -1)
        good_odds, bad_odds = (np.max(np.exp(log_slopes) * odds + offsets, axis=1) for odds in (good, bad))
        misfit = good_weights @ np.logaddexp(0, good_odds) + bad_weights @ np.logaddexp(0, -bad_odds)
        return float(
            min(good_size, bad_size) * misfit + np.sum((flat.reshape(2, -1).T / PRIOR_SPREAD) ** 2) / 2
        )

    bounds = [(-6, 6)] * len(checks) + [(None, None)] * len(checks)
    log_slopes, offsets = minimize(loss, np.zeros(len(bounds)), bounds=bounds).x.reshape(2, -1)
    return {
        check: Curve(slope=round(np.exp(log_slope), 4), offset=round(offset, 4))
        for check, log_slope, offset in zip(checks, log_slopes, offsets, strict=True)
    }


def _weighted_log_odds(scored: Scored, checks: Sequence[CheckName]) -> tuple[Array, Array, int]:
    """A row for each capture that any of the checks scored, the rows' weights, and the number of groups."""
    scored = [(raw, group) for raw, group in scored if raw.keys() & checks]
    odds = [[log_odds(raw[check]) if check in raw else -np.inf for check in checks] for raw, _ in scored]
    sizes = Counter(group for _, group in scored)
    return np.array(odds), np.array([1 / sizes[group] for _, group in scored]) / len(sizes), len(sizes)


def fit_thresholds(bona_fide: Sample, kinds: Sequence[Sample], target: Target) -> tuple[float, float]:
    """`pass_below` and `fail_from`, from probabilities.

    Each starts at the exact binomial threshold, and moves to its safe side as far as that costs
    nothing on the sample.
    """
    good, bad = bona_fide.scores, np.concatenate([kind.scores for kind in kinds])

    exact = min(_exact_threshold(kind, target.apcer, target.confidence) for kind in kinds)
    last_good = good[good < exact].max(initial=0)
    low, high = _widest_gap(last_good, bad, exact)
    # A gap says nothing of the attacks' far tail, so a tighter target keeps further from it.
    margin = GAP_MARGIN * min(1, target.apcer / Target().apcer) ** 0.5
    pass_below = min(exact, low + max(margin * (high - low), PROBABILITY_STEP))

    exact = PROBABILITY_STEP - _exact_threshold(bona_fide.negated(), target.bpcer, target.confidence)
    least = round(max(exact, pass_below, LEAST_TO_FAIL), 6)
    first_bad = bad[bad >= least].min(initial=max(1, least))
    low, high = _widest_gap(good[good < least].max(initial=0), good, first_bad)
    fail_from = max(least, high - GAP_MARGIN * (high - low))
    return round(float(pass_below), 6), round(float(fail_from), 6)


def _widest_gap(start: float, scores: Array, end: float) -> tuple[float, float]:
    points = np.array([start, *np.sort(scores[(scores > start) & (scores < end)]), end])
    widest = np.diff(points).argmax()
    return points[widest], points[widest + 1]


def _exact_threshold(sample: Sample, target: float, confidence: float) -> float:
    """At most `target` of the class lies below it: with confidence, or else at least in this sample."""
    if sample.size < groups_needed(target, confidence):
        return sample.highest_threshold(lambda share: share <= target)
    return sample.highest_threshold(
        lambda share: share == 0 or upper_bound(share, sample.size, 1 - confidence) <= target
    )
