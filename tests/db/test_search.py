import csv
import io
import json

import pytest

from db import exports, search
from db.search import Filters
from intaglio.errors import InputError
from tests.rig.cases import OPERATOR, decide, fail, shown, submit


def found(records, tenant="default", **filters):
    return [case.id for case in search.every(records.database, tenant, Filters(**filters))]


def exported(records, form):
    return "".join(exports.export(records.database, OPERATOR, None, Filters(order="oldest"), form))


def test_each_filter_finds_its_cases_across_pages(records, monkeypatch):
    monkeypatch.setattr(search, "EXPORT_PAGE", 2)
    rejected = [decide(records, submit(records), "reject", ["printed_copy", "glare"]) for _ in range(5)]
    failed = fail(records, submit(records, reference="50%_"))
    photo = submit(records, policy="photo", reference="500x")
    foreign = decide(records, submit(records, tenant="other"), "reject", ["glare"])
    moment = shown(records, failed).submitted_at

    assert found(records) == [photo, failed, *reversed(rejected)]
    assert found(records, verdict="reject", order="oldest") == rejected
    assert found(records, reason="glare", order="oldest") == rejected
    assert found(records, None, reason="glare") == [foreign, *reversed(rejected)]
    assert found(records, status="failed") == found(records, reference="50%_") == [failed]
    assert found(records, policy="photo") == [photo]
    assert found(records, since=moment) == [photo, failed]
    assert found(records, until=moment.isoformat(), order="oldest") == rejected


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_made_up_cursor_is_refused(records):
    for cursor in ("x", "é", "bm9uc2Vuc2U=", "MDAwMS0wMS0wMVQwMDowMCsyMzowMCB4"):
        with records.database.read() as session, pytest.raises(InputError, match="cursor"):
            search.page(session, None, Filters(), cursor)


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_reference_cannot_become_a_formula_and_is_exact_in_json(records):
    references = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a;=1", 'a",=1', "a\n=1", "plain-1"]
    for reference in references:
        submit(records, reference=reference)
    text = exported(records, "csv")
    for delimiter in ",;\t":
        cells = [
            cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row
        ]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert [row["reference"].replace("'", "") for row in csv.DictReader(io.StringIO(text))] == references
    assert [json.loads(line)["reference"] for line in exported(records, "jsonl").splitlines()] == references
