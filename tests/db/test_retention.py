import shutil
from datetime import date

import pytest
from sqlalchemy import select

from db import exports, leases, outbox, outcomes, retention, search, sweeps, tampering
from db.errors import Conflict, StoreUnavailable
from db.records import Records
from db.tables import Table
from tests.rig.cases import OPERATOR, STEP, SURNAME, decide, result_for, run, shown, submit
from workers.inline import run_case

PAST, FUTURE = date(2020, 1, 1), date(2200, 1, 1)


def traces(records, word=SURNAME):
    """The tables and the files, SQLite's raw pages included, that name the holder."""
    with records.database.read() as session:
        rows = {
            table.name: str(session.execute(select(table)).all()) for table in Table.metadata.sorted_tables
        }
    files = [
        path for path in records.settings.home.rglob("*") if path.is_file() and "releases" not in path.parts
    ]
    return [name for name, dump in rows.items() if word in dump] + [
        path.name for path in files if word.encode() in path.read_bytes()
    ]


def personal_case(records, **fields):
    return submit(records, SURNAME.encode(), name=f"{SURNAME}.jpg", reference=SURNAME, key=SURNAME, **fields)


def test_erasure_leaves_a_tombstone_a_valid_chain_and_no_trace_of_the_holder(records):
    outbox.register(records.database, OPERATOR, "default", "https://platform.example/hook")
    case = decide(records, personal_case(records))
    records.store.put(f"cases/{case}/evidence/0-document.jpg", SURNAME.encode())
    (records.settings.home / f"media/cases/{case}/evidence/0-scene.jpg#1").write_text(SURNAME)
    outcomes.review(records, OPERATOR, case, outcomes.Judgment(verdict="reject", note=f"not {SURNAME}"))
    retention.hold(records, OPERATOR, case, f"State v. {SURNAME}")
    retention.hold(records, OPERATOR, case, None)
    list(exports.export(records.database, OPERATOR, None, search.Filters(reference=SURNAME), "csv"))
    assert {"cases", "captures", "personal_data", "0", "0-document.jpg"} <= set(traces(records))

    retention.erase(records, OPERATOR, case, as_admin=True)

    assert traces(records) == []
    tombstone = shown(records, case)
    assert (tombstone.verdict, tombstone.reference, bool(tombstone.erased_at)) == ("reject", None, True)
    assert list(tampering.breaks(records.database)) == []


def test_nothing_that_was_read_from_a_real_examination_survives_erasure(records, clip):
    outbox.register(records.database, OPERATOR, "default", "https://platform.example/hook")
    run_case(records, case := submit(records, clip.read_bytes()))
    zone = shown(records, case).checks["mrz"]
    words = [word for field in zone.personal_fields if len(word := str(zone.details[field])) > 6]
    assert len(words) >= 3
    assert all("personal_data" in traces(records, word) for word in words)
    retention.erase(records, OPERATOR, case, as_admin=True)
    assert {word: found for word in words if (found := traces(records, word))} == {}
    assert list(records.store.names("cases")) == []


def test_a_worker_that_finishes_after_the_erasure_leaves_nothing_behind(records):
    case = personal_case(records)
    run(records, case, "classify")
    (late,) = leases.claim(records, STEP["decide"], case)
    retention.erase(records, OPERATOR, case, as_admin=True)
    sweeps.run_due(records)

    records.store.put(f"cases/{case}/evidence/0-scene.jpg", SURNAME.encode())
    leases.complete(records, late, result_for(late), 0)
    sweeps.run_due(records)

    assert traces(records) == []
    assert (shown(records, case).status, shown(records, case).failure) == ("failed", "erased")


def test_an_erasure_during_a_store_outage_is_finished_by_the_sweep(records, tmp_path):
    case, media = decide(records, personal_case(records)), records.settings.home / "media"
    media.rename(tmp_path / "away")
    media.touch()
    with pytest.raises(StoreUnavailable):
        retention.erase(records, OPERATOR, case, as_admin=True)
    media.unlink()
    (tmp_path / "away").rename(media)
    sweeps.run_due(records)
    assert traces(records) == []


@pytest.mark.parametrize("backend", ["sqlite"])
@pytest.mark.parametrize(
    ("until", "held", "as_admin", "refusal"),
    [
        (FUTURE, False, True, "retention_applies"),
        (PAST, True, True, "legal_hold"),
        (None, False, False, "no_retention_date"),
    ],
)
def test_erasure_is_refused_with_its_reason(records, until, held, as_admin, refusal):
    case = decide(records, submit(records, retain_until=until))
    retention.hold(records, OPERATOR, case, "an inquiry" if held else None)
    with pytest.raises(Conflict) as refused:
        retention.erase(records, OPERATOR, case, as_admin=as_admin)
    assert refused.value.code == refusal
    assert records.store.has(f"cases/{case}/captures/0")


def test_a_purge_takes_only_what_has_expired_and_is_not_held(records):
    expired, held, moved, last_day, undated = (
        decide(records, submit(records, retain_until=PAST)) for _ in range(5)
    )
    retention.hold(records, OPERATOR, held, "an inquiry")
    for case, until in (
        (moved, FUTURE),
        (last_day, shown(records, undated).finished_at.date()),
        (undated, None),
    ):
        retention.retain(records, OPERATOR, case, until)
    assert list(retention.purge(records, OPERATOR, unchanged_for_seconds=3600)) == []
    assert list(retention.purge(records, OPERATOR)) == [expired]


@pytest.mark.parametrize("backend", ["sqlite"])
def test_what_a_restored_backup_brings_back_is_erased_again(records, tmp_path):
    case, file = decide(records, personal_case(records)), records.settings.home / "intaglio.sqlite"
    records.database.engine.dispose()
    shutil.copy(file, tmp_path / "backup")
    retention.erase(records, OPERATOR, case, as_admin=True)
    records.database.engine.dispose()
    shutil.copy(tmp_path / "backup", file)
    restored = Records.open(records.settings)
    assert traces(restored)
    assert list(retention.erase_again(restored, OPERATOR)) == [case]
    assert traces(restored) == []
