import numpy as np
from scipy.special import expit

from intaglio.decision.policy import PolicySet, Target
from intaglio.evaluation.calibration import Shortfall, calibrate, targets
from intaglio.evaluation.changes import comparison
from intaglio.evaluation.splits import fingerprint
from tests.decision.made_up import POLICIES, changed, clip, photo
from tests.evaluation.made_up_trials import trials

STRICT = changed(POLICIES["strict"], target=Target(apcer=0.01))
PRESENT = PolicySet(bundle="old", policies=POLICIES | {"strict": STRICT}, groups=("earlier",))
GRAY = photo(color={"grayscale_copy": 0.4})


def calibrated(data, *names, present=PRESENT, bundle="new"):
    return calibrate(
        data, present, bundle, targets(present, {name: present.policies[name] for name in names})
    )


def verdicts(data, found, policy="photo"):
    return [trial.judge(found.policies.policies[policy]).verdict for trial in data]


def test_attacks_that_passed_are_rejected_afterwards_and_the_change_is_shown():
    data = trials(299, "genuine", photo(color={"grayscale_copy": 0.05})) + trials(59, "print_gray", GRAY)
    found = calibrated(data, "photo")
    assert verdicts(data, found) == ["accept"] * 299 + ["reject"] * 59
    assert not found.shortfalls
    assert found.policies.bundle == "new"
    assert found.policies.policies["photo"].thresholds["color"].basis == "supported"
    _, rates, moves = comparison(data, PRESENT, data, found.policies, ["photo"])
    assert rates.rows[0][:2] == ("photo", "100.0 -> 0.0")
    assert moves.rows == [("photo", "print_gray", "accept", "reject", "59")]


def test_a_shortfall_is_counted_in_groups():
    data = trials(300, "genuine", photo()) + trials(500, "print_gray", GRAY, group="one holder")
    found = calibrated(data)
    assert set(found.shortfalls) == {
        Shortfall(name, "color", "print_gray", 1, needed)
        for name, needed in {"standard": 59, "photo": 59, "strict": 299}.items()
    }
    assert found.policies.policies["photo"].thresholds["color"].basis == "best_effort"


def test_a_check_without_its_attacks_keeps_its_thresholds_and_their_groups():
    found = calibrated(trials(5, "genuine", clip(), group="a") + trials(5, "print_gray", GRAY, group="a"))
    for check in ("recapture", "deepqd", "hologram"):
        assert found.policies.policies["strict"].thresholds[check] == STRICT.thresholds[check]
    assert any(note.startswith("hologram keeps") for note in found.notes)
    assert set(found.policies.groups) == {"earlier", fingerprint("a")}
    assert not calibrated(trials(5, "genuine", clip())).changed


def test_kept_thresholds_vouch_for_nothing_on_another_bundle():
    data = trials(299, "genuine", photo()) + trials(59, "print_gray", GRAY)
    present = calibrated(data, "photo").policies
    for bundle, basis in {"new": "supported", "newer": "uncalibrated"}.items():
        again = calibrated(data, "standard", present=present, bundle=bundle)
        assert again.policies.policies["photo"].thresholds["color"].basis == basis


def test_a_weak_check_does_not_send_everyone_to_review_where_a_strong_one_stops_the_attack():
    rng = np.random.default_rng(0)

    def some(label, weak, strong):
        scores = (
            {"screen_recapture": expit(rng.normal(mean))} for _ in range(300) for mean in (weak, strong)
        )
        return [
            trials(1, label, photo(recapture=a, deepqd=b))[0] for a, b in zip(scores, scores, strict=True)
        ]

    found = calibrated(some("genuine", 0, -3) + some("screen", 0.3, 3), "photo")
    assert verdicts(some("genuine", 0, -3), found).count("accept") >= 290
    assert verdicts(some("screen", 0.3, 3), found).count("accept") <= 15


def test_color_prints_set_the_thresholds_only_where_no_hologram_is_needed():
    good = trials(9, "genuine", clip(deepqd={"printed_copy": 0.1}))
    screens = trials(9, "screen", clip(deepqd={"screen_recapture": 0.9}))
    found = calibrated(good + screens + trials(9, "print_color", clip(deepqd={"printed_copy": 0.1})))
    assert set(verdicts(good, found, "standard")) == {"accept"}
    assert set(verdicts(good, found, "photo")) == {"review"}


def test_attacks_on_which_a_check_abstains_do_not_lower_its_threshold():
    data = trials(9, "genuine", clip()) + trials(9, "hologram_none", clip(hologram={"hologram_absent": 0.9}))
    abstaining = [clip(hologram={"reliable": False}), clip(hologram={"hologram_not_checked": 1})]
    more = data + [trial for capture in abstaining for trial in trials(9, "hologram_none", capture)]
    assert calibrated(more).policies.policies == calibrated(data).policies.policies


def test_a_looser_target_reaches_strict_only_by_name():
    assert {name: target.apcer for name, target in targets(PRESENT, {}, apcer=0.1).items()} == {
        "standard": 0.1,
        "photo": 0.1,
        "strict": 0.01,
    }
    assert targets(PRESENT, {"strict": STRICT}, apcer=0.1) == {"strict": Target(apcer=0.1)}
