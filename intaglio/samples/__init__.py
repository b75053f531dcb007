"""Simulated captures of fictional documents, for `intaglio demo`.

`python -m intaglio.simulator.samples` draws them again.
"""

from dataclasses import dataclass
from pathlib import Path

from intaglio.documents.enrollment import enroll, prepare
from intaglio.documents.importing import read_folder
from intaglio.reasons import Reason, Verdict
from intaglio.releases import Release, Shelf
from intaglio.settings import Settings

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Sample:
    path: Path
    description: str
    verdict: Verdict
    """What the demo checks that it gets."""
    reason: Reason | None


SAMPLES = (
    Sample(FOLDER / "genuine.mp4", "genuine passport, video", Verdict.ACCEPT, None),
    Sample(FOLDER / "print_gray.jpg", "gray copy, photo", Verdict.REJECT, Reason.GRAYSCALE_COPY),
    Sample(FOLDER / "screen.jpg", "screen, photo", Verdict.REJECT, Reason.SCREEN_RECAPTURE),
    Sample(FOLDER / "hologram_none.mp4", "no hologram, video", Verdict.REJECT, Reason.HOLOGRAM_ABSENT),
    Sample(FOLDER / "genuine.jpg", "genuine card, photo", Verdict.REVIEW, Reason.HOLOGRAM_NOT_CHECKED),
)


def enroll_samples(shelf: Shelf, base: Release) -> Release:
    """A release like `base` with the samples' types. They are public: never activate it for real cases."""
    sides = [prepare(enrollment, shelf, base, Settings()) for enrollment in read_folder(FOLDER / "specimens")]
    return enroll(shelf, base, sides)
