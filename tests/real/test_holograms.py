"""Five real MIDV-Holo clips: a regression test, not an accuracy figure."""

from datetime import date
from pathlib import Path

import cv2
import numpy as np
import pytest

from intaglio.documents import enrollment
from intaglio.findings import Submission
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.simulator import scene
from intaglio.simulator.backgrounds import background
from intaglio.simulator.clips import write_clip
from intaglio.simulator.clips_staging import Motion
from intaglio.steps import Job
from intaglio.verification import examine

DATA = Path(__file__).parents[3] / "shared" / "data" / "midv_holo"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the real captures are not here")


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("home"))
    shelf = Shelf(settings.home)
    wanted = [
        enrollment.Enrollment(path.stem, (path,), enrollment.Description(), DATA / "mask.png")
        for path in sorted((DATA / "specimens").iterdir())
    ]
    base = shelf.default()
    release = enrollment.enroll(
        shelf, base, [enrollment.prepare(one, shelf, base, settings) for one in wanted]
    )

    def verify(path, cropped):
        submission = Submission(id="real", submitted_on=date(2024, 1, 1), cropped=cropped)
        return examine(Job(submission, release, settings, (path,))).result

    return verify


def pictures(clip):
    return [cv2.imread(path, cv2.IMREAD_COLOR_RGB) for path in sorted((DATA / "clips" / clip).iterdir())]


def test_the_genuine_clip_is_accepted_but_for_its_made_up_zone(verified):
    result = verified(DATA / "clips" / "genuine_01", cropped=True)
    assert result.checks["hologram"].outcome == "pass"
    assert result.checks["hologram"].details["lit_over_portrait"] > 0.1
    assert set(result.reasons) <= {"mrz_invalid", "mrz_unreadable"}


@pytest.mark.parametrize(
    ("clip", "reason"),
    [
        ("none_01", "hologram_absent"),
        ("none_04", "hologram_absent"),
        ("none_05", "hologram_absent"),
        ("static_02", "hologram_static"),
    ],
)
def test_an_attack_fails_the_hologram_check(verified, clip, reason):
    check = verified(DATA / "clips" / clip, cropped=True).checks["hologram"]
    assert (check.outcome, check.reasons) == ("fail", [reason])


@pytest.mark.parametrize("clip", ["genuine_01", "none_01", "none_04", "none_05", "static_02"])
def test_shape_evidence_survives_a_moving_scene_and_h264(verified, clip, tmp_path):
    rng, size, originals = np.random.default_rng(0), (1920, 1080), pictures(clip)
    room, motion = background(rng, size), Motion(rng, 594 / 412, size, tilting=1)

    def frames():
        for position, picture in enumerate(originals):
            scene.lay(
                image := room.copy(), picture, motion.pose(position / 5).quad(594 / 412, size), shadow=0
            )
            yield image

    write_clip(tmp_path / "scene.mp4", frames(), 5)
    details = verified(tmp_path / "scene.mp4", cropped=False).checks["hologram"].details
    assert details["frames"] >= min(len(originals), 48) - 4
    assert details["shape_match"] > 25 if clip == "genuine_01" else details["shape_match"] < 8
