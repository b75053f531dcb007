from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, text
from sqlalchemy.exc import DBAPIError

from db import audit, outcomes, tampering
from db.audit import Actor
from db.errors import Conflict
from db.tables import AuditEvent, Decision
from tests.rig.cases import OPERATOR, decide, fail, shown, submit

ACCEPT = outcomes.Judgment(verdict="accept", note="fine")


def tamper(records, *statements):
    """As the database's owner can: with the triggers off."""
    with records.database.write() as session:
        if records.database.is_sqlite:
            for name in session.scalars(text("SELECT name FROM sqlite_master WHERE type = 'trigger'")).all():
                session.execute(text(f"DROP TRIGGER {name}"))
        else:
            session.execute(text("SET LOCAL session_replication_role = replica"))
        for statement in statements:
            session.execute(text(statement))


def head(records):
    with records.database.read() as session:
        return audit.head(session)


def test_the_database_refuses_to_change_or_delete_the_proof(records):
    decide(records, submit(records))
    for table in ("decisions", "check_results", "case_reasons", "audit_events"):
        for statement in (f"UPDATE {table} SET case_id = case_id", f"DELETE FROM {table}"):
            with pytest.raises(DBAPIError, match="append-only"), records.database.write() as session:
                session.execute(text(statement))


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE decisions SET verdict = 'accept'", "was changed"),
        ("UPDATE decisions SET result = '{}'", "was changed"),
        ("DELETE FROM decisions", "was removed"),
        ("UPDATE cases SET verdict = 'accept'", "not its newest decision's"),
        ("UPDATE check_results SET outcome = 'fail'", "in its check results"),
        ("UPDATE check_results SET score = score + 1e-9", "in its check results"),
        ("UPDATE check_results SET details = '{}'", "in its check results"),
        ("DELETE FROM check_results", "in its check results"),
        ("INSERT INTO check_results SELECT id, 1, 'mrz', 'pass', 0, '{}' FROM cases", "in its check results"),
        ("INSERT INTO check_results SELECT id, 1, 'mrz', 'pass', 0, '{}' FROM cases", "and no decision"),
        ("UPDATE case_reasons SET reason = 'glare'", "in its reasons"),
        ("UPDATE case_reasons SET tenant = 'other'", "in its reasons"),
        ("UPDATE captures SET sha256 = 'other'", "in its captures"),
        ("UPDATE cases SET document_type = 'other'", "in its document type"),
        ("UPDATE cases SET status = 'failed'", "in its status"),
        ("UPDATE cases SET policy = 'strict'", "in its policy"),
        ("UPDATE cases SET release = 'other'", "in its release"),
        ("UPDATE cases SET tenant = 'other'", "in its tenant"),
        ("UPDATE cases SET reviewer = 'nobody'", "in its reviewer"),
        ("UPDATE audit_events SET actor = 'nobody' WHERE sequence = 2", "event 2 was changed"),
        ("DELETE FROM audit_events WHERE sequence = 1", "events 1 to 1 were removed"),
        ("DELETE FROM audit_events WHERE sequence = 2", "is not in the chain"),
    ],
)
def test_tampering_is_detected(records, statement, finding):
    submit(records)
    for _ in range(2):
        decide(records, submit(records))
    assert list(tampering.breaks(records.database)) == []
    tamper(records, statement)
    assert finding in "\n".join(tampering.breaks(records.database))


def test_a_saved_head_exposes_a_chain_that_was_cut_short_or_made_anew(records):
    first = decide(records, submit(records))
    saved = audit.Head.parse(str(head(records)))
    decide(records, submit(records))
    assert list(tampering.breaks(records.database, saved)) == []
    tamper(records, "DELETE FROM audit_events", "DELETE FROM decisions", "UPDATE cases SET verdict = NULL")
    assert "before the saved head" in "".join(tampering.breaks(records.database, saved))
    assert decide(records, submit(records)) != first
    assert "not the one whose head was saved" in "".join(tampering.breaks(records.database, saved))


def test_concurrent_decisions_do_not_fork_the_chain(records, monkeypatch):
    monkeypatch.setattr(audit, "PAGE", 5)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: decide(records, submit(records)), range(12)))
    assert head(records).sequence == 12
    assert list(tampering.breaks(records.database)) == []


def test_a_review_adds_a_decision_and_keeps_the_machines(records):
    case = decide(records, submit(records), "reject", ["printed_copy"])
    outcomes.review(records, OPERATOR, case, ACCEPT)
    after = shown(records, case)
    assert (after.verdict, after.machine_verdict, after.revision) == ("accept", "reject", 2)
    assert (after.review.reviewer, after.review.note) == ("operator", "fine")
    with records.database.read() as session:
        machine = session.scalar(select(Decision).where(Decision.source == "machine"))
        assert session.scalars(select(AuditEvent.actor).order_by(AuditEvent.sequence)).all() == [
            "intaglio",
            "operator",
        ]
    assert set(machine.basis) == {"media", "release", "bundle", "types", "policies", "policy"}
    assert list(tampering.breaks(records.database)) == []


def test_two_reviewers_cannot_both_settle_a_case(records):
    case = decide(records, submit(records))
    with ThreadPoolExecutor(4) as pool:
        attempts = [pool.submit(outcomes.review, records, Actor(name), case, ACCEPT) for name in "abcd"]
    refusals = [attempt.exception() for attempt in attempts if attempt.exception()]
    assert [refusal.code for refusal in refusals] == ["already_reviewed"] * 3


def test_a_case_without_a_verdict_cannot_be_reviewed(records):
    for case in (submit(records), fail(records, submit(records))):
        with pytest.raises(Conflict, match="only a decided case"):
            outcomes.review(records, OPERATOR, case, ACCEPT)
