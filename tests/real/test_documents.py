"""Regression tests on a few real frames. The accuracy figures come from `benchmarks.recognition`."""

from datetime import date
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.recognition import enrolled
from intaglio.documents import geometry
from intaglio.evaluation.labels import read_labels
from intaglio.findings import Submission
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.steps import Job
from intaglio.verification import examine

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the real captures are not here")


@pytest.fixture(scope="module")
def verify(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("home"))
    release = enrolled(shelf, shelf.default(), DATA / "specimens")

    def run(path, cropped=False):
        submission = Submission(id="case", submitted_on=date(2015, 1, 1), policy="photo", cropped=cropped)
        return examine(Job(submission, release, Settings(), (path,))).result

    return run


def last_frame_of_each_type(folder):
    captures = read_labels(DATA / "captures.csv")
    return {c.document_type: c for c in captures if folder in c.path.parts}.values()


def test_gray_copies_are_named_located_and_rejected(verify):
    for capture in last_frame_of_each_type("dlc2021_gray"):
        result = verify(capture.path)
        known = (DATA / "specimens" / f"{capture.document_type}.jpg").exists()
        assert result.document.type == (capture.document_type if known else None)
        assert geometry.iou(np.array(result.document.quad), np.array(capture.quad)) > 0.9
        assert result.verdict == "reject"
        # Without a specimen, colored light can hide that the copy is gray, but not that it is a print.
        assert result.reasons[0] in ({"grayscale_copy"} if known else {"grayscale_copy", "printed_copy"})


def test_genuine_frames_are_not_rejected_until_they_are_turned_gray(verify, tmp_path):
    for capture in last_frame_of_each_type("midv500"):
        result = verify(capture.path)
        assert result.document.type == capture.document_type
        assert result.verdict != "reject"
        cv2.imwrite(str(tmp_path / "gray.jpg"), cv2.imread(str(capture.path), cv2.IMREAD_GRAYSCALE))
        assert verify(tmp_path / "gray.jpg").checks["color"].outcome == "fail"


def test_no_scan_or_specimen_file_is_accepted(verify):
    for path in (DATA / "midv2020" / "scans").glob("*/*.jpg"):
        assert verify(path).verdict != "accept", path
    for path in (DATA / "specimens").iterdir():
        assert verify(path, cropped=True).verdict != "accept", path
