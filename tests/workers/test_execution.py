import json
import logging
from dataclasses import replace

import pytest

from db.errors import StoreUnavailable
from db.store import MediaStore
from intaglio.errors import LimitExceeded
from intaglio.steps import Output
from tests.rig.cases import A_PHOTO, STEP, SURNAME, run, shown, submit
from workers.execution import Shift
from workers.inline import run_case
from workers.logs import JsonLines

pytestmark = pytest.mark.parametrize("backend", ["sqlite"])


def raising(error):
    def step(jobs):
        raise error

    return replace(STEP["classify"], run=step)


def test_a_file_that_is_no_media_ends_as_a_retry_with_its_cause(records):
    run_case(records, case := submit(records, b"not a picture"))
    result = shown(records, case)
    assert (result.verdict, result.reasons) == ("retry", ["unreadable_media"])
    assert result.captures[0].unreadable


def test_an_error_fails_its_case_in_the_end_and_its_text_is_kept_out_of_sight(records, caplog):
    case = submit(records)
    for _ in range(records.settings.max_tries):
        assert shown(records, case).status != "failed"
        Shift(records).work(raising(ValueError(SURNAME)), case)
    assert shown(records, case).failure_detail == "ValueError in classify"
    lines = [
        json.loads(JsonLines().format(record)) for record in caplog.records if record.levelno == logging.ERROR
    ]
    assert {(line["case_id"], line["error"]) for line in lines} == {(case, "ValueError")}
    assert SURNAME not in str(lines)


def test_a_limit_that_shows_only_in_decoding_fails_the_case_at_once_and_is_named(records):
    Shift(records).work(raising(LimitExceeded("the limit is 4")), case := submit(records))
    assert (shown(records, case).failure, shown(records, case).failure_detail) == (
        "limit_exceeded",
        "the limit is 4",
    )


@pytest.mark.parametrize("outage", [StoreUnavailable("down"), OSError(28, "No space left on device")])
def test_no_number_of_outages_fails_a_case(records, outage):
    case = submit(records)
    for _ in range(2 * records.settings.max_tries):
        Shift(records).work(raising(outage), case)
    run_case(records, case)
    assert shown(records, case).status == "decided"


def test_a_batch_that_fails_is_run_one_by_one(records):
    cases, batches = [submit(records) for _ in range(3)], []
    for case in cases:
        run(records, case, "classify", A_PHOTO)
        run(records, case, "recapture")

    def choke_on_the_first(jobs):
        batches.append(len(jobs))
        if jobs[0].submission.id == cases[0]:
            raise MemoryError
        return [Output()]

    done = []
    Shift(records, report=done.append).work(
        replace(STEP["deepqd"], run=choke_on_the_first), cases[0], batch=8
    )
    assert batches == [3, 1, 1, 1]
    assert sorted(step.case_id for each in done for step in each.ready) == sorted(cases[1:])


def test_a_worker_of_both_queues_sees_a_case_through_without_reading_its_pixels_back(
    records, photo, monkeypatch
):
    case, done = submit(records, photo.read_bytes()), []
    monkeypatch.delattr(MediaStore, "get")
    Shift(records, ["cpu", "gpu"], report=done.append).work(STEP["classify"], case)
    assert [each.claim.step.name for each in done] == ["classify", "recapture", "deepqd", "decide"]
    assert not any(each.ready for each in done)
    assert shown(records, case).status == "decided"
