import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import func, select, update

from db import intake, leases, stalls, sweeps, tampering
from db.database import now
from db.errors import Conflict
from db.graph import StepOutput
from db.tables import Decision, StepRun
from tests.rig.cases import A_PHOTO, OPERATOR, STEP, decide, fail, result_for, run, shown, submit


def let_time_pass(records):
    with records.database.write() as session:
        session.execute(update(StepRun).values(due_at=now(session, -1)))


def names(ready):
    return [step.step for step in ready]


def test_a_step_without_input_is_skipped_and_decide_waits_for_the_rest(records):
    case = submit(records)
    assert leases.claim(records, STEP["decide"], case) == []
    assert names(run(records, case, "classify", A_PHOTO)) == ["recapture", "deepqd"]
    assert names(run(records, case, "deepqd")) == []
    assert names(run(records, case, "recapture")) == ["decide"]


def test_a_worker_goes_on_with_steps_of_its_own_queue_and_wakes_only_the_others(records):
    (first,) = leases.claim(records, STEP["classify"], case := submit(records))
    ready, second = leases.complete(records, first, A_PHOTO, 0, ["cpu"])
    assert (names(ready), second.step.name) == (["deepqd"], "recapture")
    assert leases.claim(records, STEP["recapture"], case) == []
    run(records, case, "deepqd")
    ready, third = leases.complete(records, second, StepOutput(), 0, ["cpu"])
    assert (ready, third.step.name) == ([], "decide")


def test_a_step_that_followed_another_has_a_lease_and_one_try_even_if_the_answer_was_lost(records):
    claims = leases.claim(records, STEP["classify"], submit(records))
    first, again = (leases.complete(records, claims[0], A_PHOTO, 0, ["cpu", "gpu"]) for _ in range(2))
    assert first.following == again.following
    with records.database.read() as session:
        tried = session.execute(select(StepRun.name, StepRun.tries).where(StepRun.tries > 0)).all()
    assert sorted(tried) == [("classify", 1), ("recapture", 1)]
    let_time_pass(records)
    leases.renew(records, claims)
    assert stalls.expire(records) == []
    let_time_pass(records)
    assert names(stalls.expire(records)) == ["recapture"]


def test_a_repeated_message_claims_nothing(records):
    case = submit(records)
    with ThreadPoolExecutor(4) as pool:
        claims = pool.map(lambda _: leases.claim(records, STEP["classify"], case), range(4))
    assert sorted(map(len, claims)) == [0, 0, 0, 1]
    assert leases.claim(records, STEP["classify"], "no-such-case") == []


def test_two_checks_that_end_together_wake_decide_exactly_once(records):
    for _ in range(8):
        case, together = submit(records), Barrier(2)
        run(records, case, "classify", A_PHOTO)

        def finish(step, case=case, together=together):
            (claim,) = leases.claim(records, STEP[step], case)
            together.wait()
            return names(leases.complete(records, claim, StepOutput(), 0).ready)

        with ThreadPoolExecutor(2) as pool:
            assert sorted(pool.map(finish, ["recapture", "deepqd"])) == [[], ["decide"]]


def test_a_renewed_lease_holds_and_a_lapsed_one_is_queued_again(records):
    claims = leases.claim(records, STEP["classify"], submit(records))
    let_time_pass(records)
    leases.renew(records, claims)
    assert stalls.expire(records) == []
    let_time_pass(records)
    assert names(stalls.expire(records)) == ["classify"]


def test_a_worker_that_wakes_after_another_took_its_step_changes_nothing(records):
    case = submit(records)
    run(records, case, "classify")
    (late,) = leases.claim(records, STEP["decide"], case)
    let_time_pass(records)
    stalls.expire(records)
    (current,) = leases.claim(records, STEP["decide"], case)
    leases.complete(records, late, result_for(late, "accept", ()), 0)
    assert shown(records, case).status == "running"
    leases.complete(records, current, result_for(current), 0)
    leases.complete(records, current, result_for(current), 0)
    assert (shown(records, case).verdict, shown(records, case).revision) == ("review", 1)


def test_a_case_fails_without_a_verdict_once_its_tries_are_used_up(records):
    case = submit(records)
    for _ in range(records.settings.max_tries):
        assert leases.claim(records, STEP["classify"], case)
        let_time_pass(records)
        stalls.expire(records)
    failed = shown(records, case)
    assert (failed.status, failed.verdict, failed.failure) == ("failed", None, "worker_lost")


def test_outages_cost_no_tries(records):
    case = submit(records)
    for _ in range(2 * records.settings.max_tries):
        (claim,) = leases.claim(records, STEP["classify"], case)
        leases.give_up(records, claim, failure=None)
    assert shown(records, decide(records, case)).status == "decided"


def test_waiting_steps_share_a_batch_until_one_of_them_has_been_lost(records):
    cases = [submit(records) for _ in range(4)]
    for case in cases:
        run(records, case, "classify", A_PHOTO)
    batch = leases.claim(records, STEP["deepqd"], cases[2], batch=3)
    assert [claim.case_id for claim in batch] == [cases[2], cases[0], cases[1]]
    let_time_pass(records)
    stalls.expire(records)
    assert [len(leases.claim(records, STEP["deepqd"], case, batch=3)) for case in cases[2:]] == [1, 1]


def test_a_claim_whose_answer_was_lost_is_repeated_at_no_cost(records):
    cases = [submit(records) for _ in range(3)]
    for case in cases:
        run(records, case, "classify", A_PHOTO)
    first, again = (leases.claim(records, STEP["deepqd"], cases[0], 2, "token") for _ in range(2))
    assert first == again
    with records.database.read() as session:
        assert sorted(session.scalars(select(StepRun.tries).where(StepRun.name == "deepqd"))) == [0, 1, 1]


def test_only_as_many_messages_are_sent_again_as_the_broker_is_short_of(records):
    cases = [submit(records) for _ in range(3)]
    assert stalls.unannounced(records, "cpu", messages=0) == []
    let_time_pass(records)
    assert stalls.unannounced(records, "cpu", messages=3) == []
    first = stalls.unannounced(records, "cpu", messages=2)
    rest = stalls.unannounced(records, "cpu", messages=0)
    assert len(first) == 1
    assert sorted(step.case_id for step in first + rest) == sorted(cases)


def test_only_a_failed_case_can_be_run_again_and_its_revision_keeps_rising(records):
    case = fail(records, submit(records))
    assert names(intake.rerun(records, OPERATOR, case)) == ["classify"]
    again = shown(records, decide(records, case))
    assert (again.status, again.failure, again.revision) == ("decided", None, 2)
    with pytest.raises(Conflict):
        intake.rerun(records, OPERATOR, case)


def test_working_frames_go_when_the_case_ends_and_the_captures_stay(records):
    case = submit(records)
    records.store.put(f"cases/{case}/work/token", b"frames")
    sweeps.sweep_cases(records, case)
    assert records.store.has(f"cases/{case}/work/token")
    decide(records, case)
    sweeps.run_due(records)
    assert list(records.store.names(f"cases/{case}")) == ["captures/0"]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_claims_losses_and_repeats_ends_in_one_decision(records, seed):
    records.settings.max_tries = 1000
    rng, cases, claims = random.Random(seed), [submit(records) for _ in range(3)], []
    while open_cases := [case for case in cases if shown(records, case).status != "decided"]:
        for step in rng.sample(list(STEP.values()), 3):
            claims += leases.claim(records, step, rng.choice(open_cases), batch=rng.randint(1, 3))
        for claim in rng.sample(claims[-6:], min(2, len(claims))):
            output = {"classify": A_PHOTO, "decide": result_for(claim)}.get(claim.step.name, StepOutput())
            if rng.random() < 0.2:
                leases.give_up(records, claim, failure=rng.choice([None, "processing_error"]))
            else:
                queues = rng.sample(["cpu", "gpu"], rng.randint(0, 2))
                claims += filter(None, [leases.complete(records, claim, output, 0, queues).following])
        if rng.random() < 0.3:
            let_time_pass(records)
            stalls.expire(records)
    with records.database.read() as session:
        assert session.scalar(select(func.count()).select_from(Decision)) == len(cases)
        assert session.scalar(select(func.count()).select_from(StepRun)) == 0
    assert list(tampering.breaks(records.database)) == []
