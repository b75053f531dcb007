import pytest

from intaglio.decision.policy import Curve, read_policies, write_policies
from intaglio.errors import InputError
from intaglio.folders import SHIPPED


def test_the_shipped_policies_differ_as_documented():
    policies = read_policies(SHIPPED / "policies").policies
    assert {name: policy.needs_hologram for name, policy in policies.items()} == {
        "standard": True,
        "photo": False,
        "strict": True,
    }
    standard, strict = policies["standard"], policies["strict"]
    assert (standard.video_floor, strict.video_floor.short_side, strict.video_floor.fps) == (None, 720, 25)
    assert strict.target.apcer < standard.target.apcer
    assert all(band.pass_below <= standard.thresholds[c].pass_below for c, band in strict.thresholds.items())


@pytest.mark.parametrize(
    ("old", "new"),
    [('"pass_below": ', '"pass_below": -'), ('"slope": ', '"slope": -'), ('"deepqd"', '"mrz"'), ("{", "")],
)
def test_a_broken_policy_is_refused(tmp_path, old, new):
    write_policies(tmp_path, read_policies(SHIPPED / "policies"))
    file = tmp_path / "policies.json"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"policies\.json"):
        read_policies(tmp_path)


def test_a_curve_can_be_read_backwards():
    curve = Curve(slope=2.5, offset=-1)
    assert curve.raw(curve.probability(0.7)) == pytest.approx(0.7, abs=1e-5)
