import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import binom, norm

from intaglio.decision.policy import Target, Thresholds
from intaglio.evaluation.fitting import fit_curves, fit_thresholds
from intaglio.evaluation.rates import Sample, groups_needed


def fit_curve(*classes):
    scored = ([({"color": raw}, str(n)) for n, raw in enumerate(each.scores)] for each in classes)
    return fit_curves(*scored)["color"]


def sample(scores):
    return Sample.by_group([(score, str(position)) for position, score in enumerate(np.round(scores, 6))])


@pytest.mark.parametrize(("attacks", "apart"), [(59, 2), (181, 3), (361, 2), (361, 5)])
def test_a_target_apcer_holds_at_its_confidence_and_costs_no_more_than_the_exact_threshold(attacks, apart):
    """At these sizes the exact binomial threshold itself holds in 95.0% to 95.3% of samples."""
    rng = np.random.default_rng(attacks)
    tolerated = max(k for k in range(attacks) if binom.cdf(k, attacks, 0.05) <= 0.05)
    ours, exact = [], []
    for _ in range(400):
        good, bad = rng.normal(0, 1, 300), rng.normal(apart, 1, attacks)
        ours.append(logit(fit_thresholds(sample(expit(good)), [sample(expit(bad))], Target())[0]))
        exact.append(np.sort(bad)[tolerated])
    held = np.mean(norm.cdf(ours, apart) <= 0.05)
    assert held >= 0.925
    if apart < 5:
        assert held <= 0.98
    assert norm.sf(ours).mean() == pytest.approx(norm.sf(exact).mean(), abs=0.01)


def test_a_target_bpcer_holds_at_its_confidence():
    rng = np.random.default_rng(0)
    samples = ((expit(rng.normal(0, 1, 208)), expit(rng.normal(1, 1, 200))) for _ in range(400))
    fail_from = [fit_thresholds(sample(good), [sample(bad)], Target(bpcer=0.03))[1] for good, bad in samples]
    assert 0.925 <= np.mean(norm.sf(logit(fail_from)) <= 0.03) <= 0.98


def test_59_groups_vouch_for_5_percent_and_299_for_1():
    assert (groups_needed(0.05, 0.95), groups_needed(0.01, 0.95)) == (59, 299)


def test_the_worst_kind_sets_the_threshold():
    good, easy, hard = (sample(np.linspace(low, low + 0.4, 100)) for low in (0, 0.6, 0.2))
    assert fit_thresholds(good, [easy, hard], Target())[0] == fit_thresholds(good, [hard], Target())[0] < 0.21


def test_the_middle_of_a_gap_is_uncertain():
    assert fit_thresholds(sample([0, 0.2]), [sample([0.8, 1])], Target()) == (0.4, 0.6)


def test_a_tighter_target_passes_less_of_a_gap():
    assert fit_thresholds(sample([0, 0.2]), [sample([0.8, 1])], Target(apcer=0.0125)) == (0.3, 0.6)


def test_a_tolerated_outlier_does_not_pull_a_threshold_out_of_the_gap():
    good, bad = sample([0.1] * 299 + [0.85]), sample([0.11] + [0.8] * 299)
    pass_below, fail_from = fit_thresholds(good, [bad], Target())
    assert 0.3 < pass_below < 0.5 <= fail_from < 0.7


@settings(max_examples=200, derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from([0, 0.5, 1]) | st.floats(0, 1), min_size=1, max_size=30)] * 2)
def test_any_sample_gives_valid_thresholds_that_meet_the_target_on_it(good, bad):
    good, bad = sample(good), sample(bad)
    pass_below, fail_from = fit_thresholds(good, [bad], Target(apcer=0.2, bpcer=0.1))
    Thresholds(curve=fit_curve(good, bad), pass_below=pass_below, fail_from=fail_from)
    assert bad.below(pass_below) <= 0.2
    assert good.below(fail_from) >= 0.9
    assert fail_from >= 0.5


def test_a_check_that_tells_nothing_does_not_overrule_one_that_does():
    rng = np.random.default_rng(0)
    good, bad = (
        [({"deepqd": expit(rng.normal(mean)), "recapture": expit(rng.normal())}, str(n)) for n in range(300)]
        for mean in (-2, 2)
    )
    curves = fit_curves(good, bad)
    fused = [max(curves[check].probability(raw) for check, raw in scores.items()) for scores, _ in good]
    assert np.median(fused) < 0.05


def test_the_curve_finds_the_true_probabilities_whatever_the_class_sizes():
    rng = np.random.default_rng(0)
    curve = fit_curve(sample(expit(rng.normal(0, 1, 8000))), sample(expit(rng.normal(3, 1, 2000))))
    assert (curve.slope, curve.offset) == pytest.approx((3, -4.5), rel=0.07)


def test_a_small_sample_without_overlap_keeps_the_curve_moderate():
    curve = fit_curve(sample([0, 0, 0.01]), sample([0.9, 0.95, 1]))
    assert 0.8 < curve.slope < 2
    assert 0.35 < curve.probability(0.5) < 0.65
