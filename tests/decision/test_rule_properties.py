from math import inf, nan

from hypothesis import given, settings
from hypothesis import strategies as st

from intaglio.decision.policy import Curve
from intaglio.reasons import Verdict
from tests.decision.made_up import (
    BACK,
    FRONT,
    PASSPORT,
    POLICIES,
    SIGNALS,
    changed,
    clip,
    decided,
    found,
    photo,
)

quick = settings(max_examples=200, derandomize=True, deadline=None)
policies = st.sampled_from(list(POLICIES))
scores = st.sampled_from([0.3, 0.5, 0.65, 0.8, 1]) | st.floats(0, 1)
signals = st.sampled_from([(check, signal) for check in SIGNALS for signal in SIGNALS[check]])
TYPES = [PASSPORT, PASSPORT, changed(PASSPORT, hologram_proven=False), FRONT, BACK, None]


@st.composite
def captures(draw):
    """Mostly clean, so that every verdict comes up."""
    checks = {}
    for (check, signal), score in draw(st.lists(st.tuples(signals, scores), max_size=3)):
        checks.setdefault(check, {})[signal] = score
    for check in draw(st.lists(st.sampled_from(list(SIGNALS)), max_size=1)):
        checks[check] = draw(st.sampled_from([None, checks.get(check, {}) | {"reliable": False}]))
    enrolled = draw(st.sampled_from(TYPES))
    if draw(st.booleans()):
        return clip(enrolled, **checks)
    return photo(enrolled, **{check: given for check, given in checks.items() if check != "hologram"})


cases = st.lists(captures(), min_size=1, max_size=3)


def harshness(case, policy):
    return list(Verdict).index(decided(*case, policy=policy).verdict)


@quick
@given(cases, policies, scores)
def test_raising_a_score_never_makes_the_verdict_kinder(case, policy, score):
    before = harshness(case, policy)
    (facts, measured), *others = case
    for check, measurement in measured.items():
        for signal, value in measurement.signals.items():
            raised = changed(measurement, signals=measurement.signals | {signal: max(value, score)})
            assert harshness([(facts, measured | {check: raised}), *others], policy) >= before


@quick
@given(policies, signals, st.sampled_from(["missing", "empty", "unreliable", "high", nan, inf, -inf]))
def test_no_missing_failed_or_nan_check_leads_to_accept(policy, at, fault):
    check, signal = at
    broken = {
        "missing": None,
        "empty": changed(found(check), signals={}),
        "unreliable": found(check, reliable=False),
        "high": found(check, **{signal: 1}),
    }.get(fault, found(check, **{signal: nan if isinstance(fault, str) else fault}))
    assert decided(clip(), policy=policy).verdict == "accept"
    result = decided(clip(**{check: broken}), policy=policy)
    assert result.checks[check].outcome != "pass"
    if result.verdict == "accept":
        assert (policy, check) == ("photo", "hologram")
        assert result.checks[check].outcome != "fail"
        assert result.caveat
    if fault != "high":
        assert result.verdict != "reject"


@quick
@given(cases, captures(), policies)
def test_another_capture_never_hides_a_failure(case, other, policy):
    alone, together = decided(*case, policy=policy), decided(*case, other, policy=policy)
    assert alone.verdict != "reject" or together.verdict == "reject"
    if any(check.outcome == "fail" for check in alone.checks.values()):
        assert together.verdict != "accept"


@quick
@given(cases, policies)
def test_reasons_explain_every_verdict_whatever_the_order_of_captures(case, policy):
    result, backwards = decided(*case, policy=policy), decided(*case[::-1], policy=policy)
    assert (result.verdict, result.reasons, result.risk) == (
        backwards.verdict,
        backwards.reasons,
        backwards.risk,
    )
    assert bool(result.reasons) == (result.verdict != "accept")


@quick
@given(st.floats(0.01, 50), st.floats(-30, 30), scores, scores)
def test_a_curve_keeps_the_order_of_scores(slope, offset, one, other):
    low, high = (Curve(slope=slope, offset=offset).probability(raw) for raw in sorted((one, other)))
    assert 0 <= low <= high <= 1
