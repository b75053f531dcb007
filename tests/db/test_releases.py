import pytest

from db import releases
from db.records import Records
from intaglio.decision.policy import Policy, write_policies
from intaglio.errors import InputError
from intaglio.releases import Shelf
from tests.rig.cases import decide, shown, submit


def with_policy(records, name, **changes):
    """A change that adds a policy, which is the cheapest way to a new release."""

    def change(base):
        policies = base.policies.policies | {name: Policy()}
        with records.shelf.folders.draft() as draft:
            write_policies(
                draft, base.policies.model_copy(update={"policies": policies, "bundle": None} | changes)
            )
            return records.shelf.revise(base, policies=records.shelf.folders.put(draft))

    return change


def activate(records, change):
    return releases.activate(records, change, "operator", "")


def test_an_activation_that_is_overtaken_is_made_again_on_top(records):
    rivals = [with_policy(records, "rival")]

    def slow(base):
        while rivals:
            activate(records, rivals.pop())
        return with_policy(records, "slow")(base)

    final = activate(records, slow)
    assert {"rival", "slow"} <= set(final.policies.policies)
    assert releases.active(records).id == Shelf(records.settings.home).active().id == final.id


def test_a_case_keeps_the_release_it_was_submitted_under(records):
    before = submit(records)
    newer = activate(records, with_policy(records, "newer"))
    during = submit(records, policy="newer")
    older = releases.roll_back(records, "operator")
    assert [shown(records, decide(records, case)).release for case in (before, during)] == [
        older.id,
        newer.id,
    ]


@pytest.mark.parametrize("backend", ["sqlite"])
def test_each_rollback_goes_one_activation_further_back(records):
    shipped = releases.active(records)
    first, second, _ = (activate(records, with_policy(records, name)) for name in "abc")
    assert [releases.roll_back(records, "operator").id for _ in range(3)] == [second.id, first.id, shipped.id]
    with pytest.raises(InputError, match="no earlier release"):
        releases.roll_back(records, "operator")


@pytest.mark.parametrize("backend", ["sqlite"])
def test_policies_calibrated_for_another_bundle_are_not_activated(records):
    with pytest.raises(InputError, match="intaglio calibrate"):
        activate(records, with_policy(records, "other", bundle="0" * 32))
    assert releases.history(records) == []


@pytest.mark.parametrize("backend", ["postgresql"])
def test_another_host_fetches_a_release_from_the_store(records, tmp_path):
    release = activate(records, with_policy(records, "shared"))
    elsewhere = Records(
        records.settings.model_copy(update={"home": tmp_path / "host", "media_url": records.store.url})
    )
    assert "shared" in releases.active(elsewhere).policies.policies
    assert releases.named(elsewhere, release.id[:8]).id == release.id
    with pytest.raises(InputError, match="no release begins"):
        releases.named(elsewhere, "../x")
