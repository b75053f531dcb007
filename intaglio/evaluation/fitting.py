"""A probability curve and two thresholds from labelled scores."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from intaglio.arrays import Array
from intaglio.decision.policy import PROBABILITY_STEP, Curve, Target, log_odds
from intaglio.evaluation.rates import Sample, groups_needed, upper_bound

# The prior's spread around the identity curve, in log slope and in offset: a few dozen groups
# outweigh it, and it keeps a sample without overlap from driving the slope to infinity.
PRIOR_SPREAD = np.array([1.0, 2.0])

# Where the sample leaves a gap between the classes, its middle third is uncertain: a capture that
# lands there is unlike any that was seen.
GAP_MARGIN = 1 / 3

# A rejection takes positive evidence, however well the bona fide sample scored.
LEAST_TO_FAIL = 0.5


def fit_curve(bona_fide: Sample, attacks: Sample) -> Curve:
    """Logistic regression on the raw scores' log odds. The classes weigh the same, each as the smaller."""
    good, bad = (np.array([log_odds(raw) for raw in sample.scores]) for sample in (bona_fide, attacks))
    size = min(bona_fide.size, attacks.size)

    def loss(parameters: Array) -> float:
        slope, offset = np.exp(parameters[0]), parameters[1]
        misfit = bona_fide.weights @ np.logaddexp(0, slope * good + offset)
        misfit += attacks.weights @ np.logaddexp(0, -slope * bad - offset)
        return float(size * misfit + np.sum((parameters / PRIOR_SPREAD) ** 2) / 2)

    log_slope, offset = minimize(loss, np.zeros(2), bounds=[(-6, 6), (None, None)]).x
    return Curve(slope=round(np.exp(log_slope), 4), offset=round(offset, 4))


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
