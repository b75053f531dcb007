"""Cases as CSV or JSON Lines, streamed, and logged with who asked."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

from db import audit, search
from db.audit import Actor
from db.database import Database
from db.search import Filters, Summary

Format = Literal["csv", "jsonl"]
ROWS_A_CHUNK = 500
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def export(
    database: Database,
    actor: Actor,
    tenant: str | None,
    filters: Filters,
    form: Format,
    limit: int | None = None,
) -> Iterator[str]:
    asked = filters.model_dump(mode="json", exclude_defaults=True)
    if "reference" in asked:
        asked["reference"] = "(withheld)"
    with database.write() as session:
        audit.log(session, actor, "cases.exported", tenant=tenant, format=form, filters=asked)
    cases = islice(search.every(database, tenant, filters), limit)
    lines = _csv(cases) if form == "csv" else (case.model_dump_json() + "\n" for case in cases)
    return iter(lambda: "".join(islice(lines, ROWS_A_CHUNK)), "")


def _csv(cases: Iterable[Summary]) -> Iterator[str]:
    yield _line(Summary.model_fields)
    for case in cases:
        yield _line((case.model_dump(mode="json") | {"reasons": " ".join(case.reasons)}).values())


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula.

    One that splits on semicolons or tabs starts new cells in the middle of ours, so those get one too.
    """
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
