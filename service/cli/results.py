"""A case's result, for a person at a terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.padding import Padding
from rich.text import Text

from db.cases import CaseView
from db.search import Summary
from intaglio.decision.messages import MESSAGES
from intaglio.reasons import Reason
from service.cli.terminal import console, plain, print_table

_ROOM_FOR_REASONS = 105
_COLORS = {
    **dict.fromkeys(("accept", "pass"), "green"),
    **dict.fromkeys(("reject", "fail", "failed"), "red"),
    **dict.fromkeys(("review", "inconclusive"), "yellow"),
    "retry": "cyan",
}


def badge(case: CaseView | Summary) -> Text:
    return _colored(case.verdict or case.status)


def print_case(case: CaseView, files: Sequence[str]) -> None:
    console.print(_colored((case.verdict or case.status).upper()), _document(case))
    lines = [f"{reason}: {MESSAGES[reason].compliance}" for reason in case.reasons]
    lines += [
        f"{files[capture.file] if files else 'a file'}: {capture.unreadable}"
        for capture in case.captures
        if capture.unreadable
    ]
    if Reason.UNKNOWN_DOCUMENT in case.reasons:
        lines.append("To enroll its type: intaglio enroll TYPE SPECIMEN")
    if Reason.HOLOGRAM_NOT_CHECKED in case.reasons and all(seen.medium == "photo" for seen in case.captures):
        lines.append("Send a clip of the document being tilted, or accept photos with --policy photo.")
    if case.review:
        lines.append(
            f"{case.review.reviewer} reviewed the machine's {case.machine_verdict}: {case.review.note}"
        )
    erasure = case.erased_at and f"Erased on {case.erased_at:%Y-%m-%d}."
    for line in filter(None, [*lines, case.caveat, case.failure_detail, erasure]):
        console.print(Padding(plain(line), (0, 0, 0, 2), expand=False))
    if case.document:
        console.print()
        print_table(
            ("check", "outcome", "suspicion", "why"),
            (
                (name, _colored(check.outcome), _number(check.score), " ".join(check.reasons))
                for name, check in case.checks.items()
            ),
        )
    console.print(f"\ncase {case.id}, policy {plain(case.policy)}, release {case.release[:8]}", style="dim")


def print_cases(cases: Sequence[tuple[Path, CaseView]]) -> None:
    print_table(
        ("capture", "document", "verdict", "risk", "why"),
        (
            (
                path,
                _document(case),
                badge(case),
                _number(case.risk),
                case.failure_detail or " ".join(case.reasons),
            )
            for path, case in cases
        ),
    )


def print_summaries(cases: Sequence[Summary]) -> None:
    headers = ["id", "submitted (UTC)", "verdict", "reference", "why"]
    rows = [
        [
            case.id,
            f"{case.submitted_at:%Y-%m-%d %H:%M}",
            badge(case),
            case.reference,
            case.failure or " ".join(case.reasons),
        ]
        for case in cases
    ]
    columns = len(headers) if console.width >= _ROOM_FOR_REASONS else 3
    print_table(headers[:columns], (row[:columns] for row in rows))


def _document(case: CaseView) -> str:
    return (case.document.type or "type not enrolled") if case.document else ""


def _colored(word: str) -> Text:
    return Text(word, style=f"bold {_COLORS.get(word.lower(), 'dim')}")


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
