import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binomtest
from sklearn import metrics

from intaglio.evaluation.rates import Sample, bpcer_at, det_curve, equal_error_rate, f_score, rate


def sample(scores):
    return Sample.by_capture([(score, str(position)) for position, score in enumerate(scores)])


def events(flags):
    return [(bool(flag), str(position)) for position, flag in enumerate(flags)]


@pytest.fixture(params=[(0, 1), (1, 2), (2, 9)], ids=["many ties", "some ties", "no ties"])
def scored(request):
    seed, digits = request.param
    truth = np.arange(500) >= 300
    return truth, np.random.default_rng(seed).normal(1.5 * truth).round(digits)


@pytest.mark.parametrize(("count", "total"), [(0, 59), (3, 40), (7, 7)])
def test_bounds_on_independent_captures_are_scipys_exact_ones(count, total):
    measured = rate(events(np.arange(total) < count))
    assert (measured.low, measured.high) == pytest.approx(binomtest(count, total).proportion_ci())


def test_more_frames_of_the_same_groups_do_not_narrow_the_bounds():
    once = events(np.arange(20) < 2)
    assert (rate(once * 50).low, rate(once * 50).high) == pytest.approx((rate(once).low, rate(once).high))
    assert (rate(once * 50).captures, rate(once * 50).groups) == (1000, 20)


def test_bounds_hold_when_unequal_groups_err_as_one():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), rng.integers(1, 30, 30))
    rates = [rate(list(zip((rng.random(30) < 0.2)[groups], groups, strict=True))) for _ in range(300)]
    assert np.mean([measured.low <= 0.2 <= measured.high for measured in rates]) >= 0.95


def test_the_det_curve_and_eer_are_scikit_learns(scored):
    truth, scores = scored
    bona_fide, attacks = sample(scores[~truth]), sample(scores[truth])
    fpr, tpr, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert np.allclose(det_curve(bona_fide, attacks), (1 - tpr[::-1], fpr[::-1]))
    crossing = brentq(lambda at: 1 - at - np.interp(at, fpr, tpr), 0, 1)
    assert equal_error_rate(bona_fide, attacks).value == pytest.approx(crossing, abs=1e-6)


@pytest.mark.parametrize("apcer", [0.1, 0.05, 0.01])
def test_bpcer_at_an_apcer_is_scikit_learns_and_goes_by_the_worst_kind(scored, apcer):
    truth, scores = scored
    fpr, fnr, _ = metrics.det_curve(truth, scores)
    measured = bpcer_at(apcer, sample(scores[~truth]), [sample(scores[truth] + 3), sample(scores[truth])])
    assert measured.value == pytest.approx(fpr[fnr <= apcer + 1e-12].min())
    assert measured.low < measured.value < measured.high


def test_too_few_attacks_cannot_bound_bpcer_at_a_low_apcer():
    measured = bpcer_at(0.01, sample([0.1] * 50), [sample([0.9] * 50)])
    assert (measured.value, measured.high) == (0, 1)


def test_the_f_score_is_scikit_learns(scored):
    truth, scores = scored
    measured = f_score(rate(events(scores[truth] > 1)), rate(events(scores[~truth] > 1)))
    assert measured.value == pytest.approx(metrics.f1_score(truth, scores > 1))
    assert measured.low < measured.value < measured.high


@pytest.mark.parametrize(("attack", "eer"), [(0.9, 0), (0.5, 0.5), (0.1, 1)])
def test_the_eer_of_constant_scores(attack, eer):
    assert equal_error_rate(sample([0.5] * 3), sample([attack] * 7)).value == eer
