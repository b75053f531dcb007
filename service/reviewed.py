"""Reviewed cases as labelled data."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import select

from db import audit
from db.audit import Actor
from db.intake import captures_of, fetch_media
from db.records import Records
from db.tables import Case, Decision
from intaglio.errors import InputError
from intaglio.evaluation.labels import DEFAULT_NAME, Label, LabelledCapture, write_labels
from intaglio.reasons import Reason

LABELS: dict[str, Label] = {
    Reason.GRAYSCALE_COPY: "print_gray",
    Reason.SCREEN_RECAPTURE: "screen",
    Reason.PRINTED_COPY: "print_color",
    Reason.SCANNED_COPY: "scan",
    Reason.DOCUMENT_SWAPPED: "hologram_swapped",
    Reason.HOLOGRAM_ABSENT: "hologram_none",
    Reason.HOLOGRAM_STATIC: "hologram_static",
    Reason.HOLOGRAM_MISMATCH: "hologram_other",
    Reason.PORTRAIT_NOT_COVERED: "portrait_replaced",
}


def write_dataset(
    records: Records, actor: Actor, tenant: str | None, folder: Path, advance: Callable[[str, int, int], None]
) -> tuple[int, int]:
    """Returns how many captures were written, and how many cases could not be labelled."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty")
    reviewed = select(Case, Decision.reasons).join(Decision).order_by(Case.submitted_at)
    reviewed = reviewed.where(
        Decision.source == "reviewer", Case.reviewer.is_not(None), Case.erased_at.is_(None)
    )
    with records.database.read() as session:
        cases = session.execute(reviewed.where(Case.tenant == tenant) if tenant else reviewed).all()
    if not cases:
        raise InputError("no case has been reviewed")
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[LabelledCapture] = []
    groups: dict[str, str] = {}
    unlabelled = 0
    for done, (case, attacks) in enumerate(cases):
        advance("copying reviewed cases", done, len(cases))
        with records.database.write() as session:
            captures = captures_of(session, case.id)
            # A reviewer does not say which of several files was the attack.
            if case.verdict == "reject" and not (attacks and len(captures) == 1):
                unlabelled += 1
                continue
            audit.log(session, actor, "media.exported", case)
        # One applicant's tries, and one file sent twice, are not independent.
        applicant = hashlib.sha256(f"{case.tenant}\0{case.reference or case.id}".encode()).hexdigest()[:16]
        group = next((groups[row.sha256] for row in captures if row.sha256 in groups), applicant)
        groups |= {row.sha256: group for row in captures}
        rows += [
            LabelledCapture(
                path=path.absolute(),
                label=LABELS[attacks[0]] if attacks else "genuine",
                document_type=case.document_type,
                group=group,
                cropped=case.cropped,
            )
            for path in fetch_media(records, captures, folder)
        ]
    write_labels(folder / DEFAULT_NAME, rows)
    return len(rows), unlabelled
