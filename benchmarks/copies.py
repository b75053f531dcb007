"""Copies that are made from real captures, under the `photo` policy: `python -m benchmarks.copies`."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import cv2
import numpy as np
import typer

from benchmarks.papers._photos import photos
from benchmarks.recognition import Events, enrolled, print_rates
from intaglio.arrays import Image, Quad
from intaglio.documents import geometry
from intaglio.documents.observing import observe_photo
from intaglio.encoding import jpeg
from intaglio.evaluation.labels import LabelledCapture, read_labels
from intaglio.evaluation.selection import for_evaluation, trained_groups
from intaglio.findings import Submission
from intaglio.reasons import Reason, Verdict
from intaglio.releases import Release, Shelf
from intaglio.settings import Settings
from intaglio.simulator.noise import to_bytes
from intaglio.steps import Job
from intaglio.verification import examine

app = typer.Typer(add_completion=False)
Upload = tuple[str, str, bytes, bool]
"""The row that it counts for, its group, the file, and whether it is sent as cropped."""

# Before any of the mock documents expired.
SUBMITTED_ON = date(2015, 1, 1)


@app.command()
def color(data: Path, specimens: Path) -> None:
    """Gray copies that trained no model, given their specimen's colors. Paper, light and camera are real."""

    def uploads(release: Release) -> Iterator[Upload]:
        for capture, frame in photos([c for c in _unseen(data, "print_gray", release) if c.quad]):
            specimen = release.catalog.template(capture.document_type or "", "front").specimen
            copy = _colored(frame, np.array(capture.quad), specimen)
            yield "as taken", capture.group, jpeg(copy, 90), False
            yield "rescaled", capture.group, jpeg(geometry.shrink(copy, 1280), 80), False

    with _release(specimens) as release:
        _report(uploads(release), release, Reason.PRINT_SUSPECTED)


@app.command()
def flat(data: Path, specimens: Path) -> None:
    """Scans that trained no model, cut out and shrunk; and the specimens, with their tones edited."""

    def uploads(release: Release) -> Iterator[Upload]:
        for capture, page in photos(_unseen(data, "scan", release)):
            quad = np.array(next(observe_photo(page, 0, capture.cropped, release)).facts.quad, np.float32)
            for margin in (0, 0.15):
                outline = geometry.expand(quad, margin)
                cut = geometry.rectify(page, outline, *map(round, geometry.side_lengths(outline)))
                for width in (600, 750):
                    small = geometry.shrink(cut, round(width * (1 + 2 * margin)))
                    yield "shrunk scan", capture.group, jpeg(small, 80), not margin
        for file in sorted(specimens.glob("*.jpg")):
            artwork = geometry.shrink(cv2.imread(file, cv2.IMREAD_COLOR_RGB), 1000)
            for edited in (artwork * 0.9, artwork * (1, 0.93, 0.85), 255 * (artwork / 255) ** 1.3):
                yield "edited specimen", file.stem, jpeg(to_bytes(edited), 85), True

    with _release(specimens) as release:
        _report(uploads(release), release, Reason.SCAN_SUSPECTED)


@contextmanager
def _release(specimens: Path) -> Iterator[Release]:
    with tempfile.TemporaryDirectory() as home:
        shelf = Shelf(Path(home))
        yield enrolled(shelf, shelf.default(), specimens)


def _unseen(data: Path, label: str, release: Release) -> list[LabelledCapture]:
    """Of enrolled types, since no other can be accepted."""
    unseen = for_evaluation(read_labels(data), trained_groups(release.bundle), release.policies.groups)
    return [c for c in unseen.captures if c.label == label and c.document_type in release.catalog.versions]


def _colored(frame: Image, quad: Quad, specimen: Image) -> Image:
    inks = cv2.GaussianBlur(specimen.astype(np.float32), (0, 0), specimen.shape[1] / 400) + 20
    tints = inks / cv2.cvtColor(inks, cv2.COLOR_RGB2GRAY)[..., None]
    to_frame = geometry.homography(geometry.frame_quad(specimen), quad)
    gains = cv2.warpPerspective(tints, to_frame, frame.shape[1::-1], borderValue=(1, 1, 1))
    return cv2.multiply(frame, gains, dtype=cv2.CV_8U)


def _report(uploads: Iterable[Upload], release: Release, suspicion: Reason) -> None:
    events: Events = defaultdict(list)
    for row, group, content, cropped in uploads:
        submission = Submission(id="", submitted_on=SUBMITTED_ON, policy="photo", cropped=cropped)
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(content)
            result = examine(Job(submission, release, Settings(), (Path(file.name),))).result
        events[f"{row}: rejected"].append((result.verdict is Verdict.REJECT, group))
        events[f"{row}: {suspicion} alone"].append((result.reasons == [suspicion], group))
        events[f"{row}: accepted"].append((result.verdict is Verdict.ACCEPT, group))
    print_rates(events)


if __name__ == "__main__":
    app()
