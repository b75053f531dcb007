"""Finding what was changed in the record: in the chain, in a decision, or in the rows that repeat one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from db import audit, findable
from db.audit import DECISION_ACTIONS, VOUCHES, Head
from db.database import Database
from db.statements import run
from db.tables import AuditEvent, Capture, Case, CaseReason, CheckRow, Decision, Table


def breaks(database: Database, saved: Head | None = None) -> Iterator[str]:
    """Everything that is wrong; nothing when the record is intact."""
    last = Head()
    for page in audit.pages(database):
        intact = []
        for event, decision in page:
            if event.sequence != last.sequence + 1:
                yield f"events {last.sequence + 1} to {event.sequence - 1} were removed"
            elif event.hash != audit.digest(event, last.hash):
                yield f"event {event.sequence} was changed"
            if event.action in DECISION_ACTIONS and decision is None:
                yield f"a decision on case {event.case_id} was removed"
            elif decision and audit.digest(decision) != event.details.get("decision"):
                yield f"decision {decision.revision} on case {event.case_id} was changed"
            elif decision and decision.source == "machine":
                intact.append((event, decision))
            last = Head(event.sequence, event.hash)
            if saved and saved.sequence == last.sequence and saved != last:
                yield f"the chain up to event {saved.sequence} is not the one whose head was saved"
        yield from _miscopied(database, intact)
    if saved and saved.sequence > last.sequence:
        yield f"the chain ends at event {last.sequence}, before the saved head {saved.sequence}"
    yield from _unvouched(database)


def _miscopied(database: Database, decided: Sequence[tuple[AuditEvent, Decision]]) -> Iterator[str]:
    ids = [decision.case_id for _, decision in decided]
    with database.read() as session:
        checks, reasons, captures = (
            _by_case(session, table, ids) for table in (CheckRow, CaseReason, Capture)
        )
        # Read last: a case whose captures were erased a moment ago then says so.
        cases = {case.id: case for case in run(session, select(Case).where(Case.id.in_(ids)))}
    for event, decision in decided:
        if (case := cases.get(decision.case_id)) is None:
            yield f"case {decision.case_id} was removed"
            continue
        basis, document = decision.basis, (decision.result or {}).get("document") or {}
        media = [row.sha256 for row in sorted(captures[case.id], key=lambda row: row.position)]
        agreeing = {
            "check results": _same(checks[case.id], findable.check_rows(decision)),
            "reasons": _same(reasons[case.id], findable.reason_rows(case, decision)),
            "captures": case.erased_at or media == basis["media"],
            "status": case.status == "decided",
            "document type": case.document_type == document.get("type"),
            "policy": case.policy == basis["policy"],
            "release": case.release == basis["release"],
            "tenant": case.tenant == event.tenant,
        }
        for part in (part for part, agrees in agreeing.items() if not agrees):
            yield f"case {case.id} differs from its decision in its {part}"


def _by_case(
    session: Session, table: type[CheckRow | CaseReason | Capture], ids: Sequence[str]
) -> dict[str, list[Row[Any]]]:
    rows = defaultdict(list)
    for row in run(session, select(table).where(table.case_id.in_(ids))):
        rows[row.case_id].append(row)
    return rows


def _same(stored: Sequence[Row[Any]], expected: Sequence[Table]) -> bool:
    found = [row._asdict() for row in stored]
    return len(found) == len(expected) and all(audit.columns(row) in found for row in expected)


def _unvouched(database: Database) -> list[str]:
    of_case = Decision.case_id == Case.id
    newest = select(Decision.verdict).where(of_case).order_by(Decision.revision.desc()).limit(1)
    reviewer = select(Decision.actor).where(of_case, Decision.source == "reviewer")
    searches = {
        "a decision on case {} is not in the chain": select(Decision.case_id).where(
            ~select(AuditEvent.sequence).where(VOUCHES).exists()
        ),
        "the verdict of case {} is not its newest decision's": select(Case.id).where(
            Case.verdict.is_distinct_from(newest.scalar_subquery())
        ),
        "case {} differs from its decision in its reviewer": select(Case.id).where(
            Case.reviewer.is_distinct_from(reviewer.scalar_subquery())
        ),
    } | {
        f"case {{}} has {name} and no decision": select(table.case_id)
        .distinct()
        .where(~select(Decision.case_id).where(Decision.case_id == table.case_id).exists())
        for name, table in (("check results", CheckRow), ("reasons", CaseReason))
    }
    with database.read() as session:
        return [text.format(case) for text, search in searches.items() for case in session.scalars(search)]
