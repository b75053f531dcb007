import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from db import intake, search, sweeps
from db.errors import Conflict, MediaMissing, StoreUnavailable
from db.scratch import clear_abandoned, scratch
from intaglio.errors import InputError
from tests.rig.cases import OPERATOR, decide, fail, shown, submit


def stored_cases(records):
    return {name.partition("/")[0] for name in records.store.names("cases")}


def fetched(records, case, folder):
    with records.database.read() as session:
        return intake.fetch_media(records, intake.captures_of(session, case), folder)


def test_racing_requests_with_one_key_make_one_case_and_leave_no_orphan(records):
    with ThreadPoolExecutor(6) as pool:
        cases = set(pool.map(lambda _: submit(records, b"same", key="k"), range(6)))
    sweeps.run_due(records)
    assert len(cases) == 1
    assert stored_cases(records) == cases


def test_a_key_is_bound_to_its_request_within_its_tenant(records):
    first = submit(records, b"same", key="k")
    assert submit(records, b"same", key="k", tenant="other") != first
    for changed in ({"content": b"other"}, {"content": b"same", "policy": "photo"}):
        with pytest.raises(Conflict, match="different request"):
            submit(records, key="k", **changed)


def test_an_unknown_policy_is_refused_before_anything_is_stored(records):
    with pytest.raises(InputError, match="choose from"):
        submit(records, policy="lenient")
    assert not stored_cases(records)


def test_media_is_swept_when_the_process_dies_before_the_rows_are_written(records, monkeypatch):
    records.settings.sweep_grace_seconds = 1e-6
    kept = submit(records)
    monkeypatch.setattr(intake, "_record", lambda *_: exit())
    with pytest.raises(SystemExit):
        submit(records)
    assert len(stored_cases(records)) == 2
    sweeps.run_due(records)
    assert stored_cases(records) == {kept}


def test_a_case_whose_upload_was_swept_meanwhile_is_not_accepted(records, monkeypatch):
    records.settings.sweep_grace_seconds = 1e-6
    put = records.store.put
    monkeypatch.setattr(records.store, "put", lambda *what: (put(*what), sweeps.run_due(records)))
    with pytest.raises(StoreUnavailable):
        submit(records)
    assert list(search.every(records.database, None, search.Filters())) == []


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_folder_of_frames_comes_back_from_the_store_as_it_went_in(records, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    for shade, name in enumerate(["frame 2.png", "frame 10.png", "é.png"]):
        Image.new("L", (8, 8), shade).save(frames / name)
    accepted = intake.accept(
        records, OPERATOR, "default", intake.Request(), [intake.Upload("frames", frames)]
    )
    (copy,) = fetched(records, accepted.case.id, tmp_path)
    assert {file.name: file.read_bytes() for file in copy.iterdir()} == {
        file.name: file.read_bytes() for file in frames.iterdir()
    }


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_changed_a_lost_and_an_unmounted_capture_are_told_apart(records, tmp_path):
    case, media = submit(records), records.settings.home / "media"
    records.store.put(f"cases/{case}/captures/0", b"something else")
    with pytest.raises(InputError, match="not the one that was submitted"):
        fetched(records, case, tmp_path)
    records.store.remove(f"cases/{case}")
    with pytest.raises(MediaMissing):
        fetched(records, case, tmp_path)
    media.rename(tmp_path / "unmounted")
    media.mkdir()
    with pytest.raises(StoreUnavailable):
        fetched(records, case, tmp_path)


def test_scratch_folders_of_the_dead_are_cleared_and_those_of_the_living_are_not(tmp_path):
    with scratch(tmp_path) as living:
        (dead := living.with_name("dead")).mkdir()
        for folder in (living, dead):
            os.utime(folder, (0, 0))
        clear_abandoned(tmp_path)
        assert list(living.parent.iterdir()) == [living]


def test_a_capture_under_another_reference_points_at_its_first_case(records):
    first = decide(records, submit(records, b"same", reference="ada"))

    def duplicate_of(**fields):
        return shown(records, decide(records, submit(records, b"same", **fields))).duplicate_of

    assert duplicate_of(reference="ada") is None
    assert duplicate_of() is None
    assert duplicate_of(reference="bob", tenant="other") is None
    assert duplicate_of(reference="bob") == duplicate_of(reference="cyd") == first


def test_a_failed_case_a_retry_and_a_later_case_do_not_count_as_first_use(records):
    fail(records, submit(records, b"same", reference="ada"))
    decide(records, submit(records, b"same", reference="bob"), "retry", ["blurred"])
    earlier, later = (submit(records, b"same", reference=name) for name in ("cyd", "dee"))
    assert shown(records, decide(records, later)).duplicate_of == earlier
    assert shown(records, decide(records, earlier)).duplicate_of is None
