"""Real gray copies, given their specimen's colors: `python -m benchmarks.color_copies DATA SPECIMENS`.

They stand in for color copies. Paper, toner, light and camera are real; only the color is not.
"""

import tempfile
from collections import defaultdict
from datetime import date
from pathlib import Path

import cv2
import numpy as np
import typer

from benchmarks.papers._photos import photos
from benchmarks.recognition import Events, enrolled, print_rates
from intaglio.arrays import Image, Quad
from intaglio.documents import geometry
from intaglio.encoding import jpeg
from intaglio.evaluation.labels import read_labels
from intaglio.evaluation.selection import trained_groups
from intaglio.evaluation.splits import fingerprint
from intaglio.findings import Submission
from intaglio.reasons import Reason, Verdict
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.steps import Job
from intaglio.verification import examine

MESSENGER_SIDE = 1280


def colored(frame: Image, quad: Quad, specimen: Image) -> Image:
    inks = cv2.GaussianBlur(specimen.astype(np.float32), (0, 0), specimen.shape[1] / 400) + 20
    tints = inks / cv2.cvtColor(inks, cv2.COLOR_RGB2GRAY)[..., None]
    to_frame = geometry.homography(geometry.frame_quad(specimen), quad)
    gains = cv2.warpPerspective(tints, to_frame, frame.shape[1::-1], borderValue=(1, 1, 1))
    return cv2.multiply(frame, gains, dtype=cv2.CV_8U)


def main(data: Path, specimens: Path) -> None:
    """Under the `photo` policy, on the gray copies with a true quad that trained no model."""
    events: Events = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        shelf, upload = Shelf(Path(home)), Path(home, "copy.jpg")
        release = enrolled(shelf, shelf.default(), specimens)
        seen = trained_groups(release.bundle)
        copies = [
            capture
            for capture in read_labels(data)
            if capture.label == "print_gray" and capture.quad and fingerprint(capture.group) not in seen
        ]
        # Before any of the mock documents expired.
        submission = Submission(id="", submitted_on=date(2015, 1, 1), policy="photo")
        for capture, frame in photos([c for c in copies if c.document_type in release.catalog.versions]):
            specimen = release.catalog.template(capture.document_type or "", "front").specimen
            copy = colored(frame, np.array(capture.quad), specimen)
            files = {"as taken": jpeg(copy, 90), "rescaled": jpeg(geometry.shrink(copy, MESSENGER_SIDE), 80)}
            for form, content in files.items():
                upload.write_bytes(content)
                result = examine(Job(submission, release, Settings(), (upload,))).result
                outcomes = {
                    "accepted": result.verdict is Verdict.ACCEPT,
                    "stopped by its sheet alone": result.reasons == [Reason.PRINT_SUSPECTED],
                    "rejected": result.verdict is Verdict.REJECT,
                }
                for name, happened in outcomes.items():
                    events[f"{form}: {name}"].append((happened, capture.group))
    print_rates(events)


if __name__ == "__main__":
    typer.run(main)
