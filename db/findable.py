"""The parts of a machine's decision that are repeated as rows, so that they can be searched and counted."""

from typing import Any

from sqlalchemy import Row

from db.tables import Case, CaseReason, CheckRow, Decision


def check_rows(decision: Decision) -> list[CheckRow]:
    return [
        CheckRow(
            case_id=decision.case_id,
            capture=position,
            check_name=name,
            outcome=check["outcome"],
            score=check["score"],
            details=check["details"],
        )
        for position, capture in enumerate((decision.result or {})["captures"])
        for name, check in capture["checks"].items()
    ]


def reason_rows(case: Case | Row[Any], decision: Decision) -> list[CaseReason]:
    return [
        CaseReason(case_id=case.id, reason=reason, submitted_at=case.submitted_at, tenant=case.tenant)
        for reason in decision.reasons
    ]
