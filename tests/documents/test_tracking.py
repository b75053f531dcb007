import tracemalloc
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from intaglio.documents import geometry
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import make_still
from intaglio.documents.tracking import follow, pose, views
from intaglio.errors import LimitExceeded
from intaglio.media import Frame
from intaglio.observation import STACK_FRAMES
from intaglio.simulator import artwork
from intaglio.simulator.clips import film
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.pose import Pose

SIZE = (800, 450)
WALL = np.full((450, 800, 3), 120, np.uint8), None


@pytest.fixture(autouse=True)
def _stills_without_a_template(monkeypatch):
    monkeypatch.setattr(
        views, "make_still", lambda image, seen, time: make_still(image, replace(seen, template=None), time)
    )


@cache
def shots(seed=1, cropped=False):
    """Each frame, and what recognition would say of it. A name stands in for the template."""
    design = Design(seed)
    rng = np.random.default_rng(seed)
    clip = film(design, Holder.from_seed(seed), "genuine", rng, cropped=cropped, size=SIZE, seconds=3)
    return [(frame.image, Sighting(frame.quad, design.aspect, design.name)) for frame in clip]


def followed(clip, cropped=False):
    """The tracks, and the frames for which recognition was asked."""
    asked, shown = [], []

    def frames():
        for position, (image, _) in enumerate(clip):
            shown[:] = [position]
            yield Frame(position / 5, image.shape[1::-1], image.copy)

    def find(image):
        asked.append(shown[0])
        return clip[shown[0]][1]

    return follow(frames(), find, cropped), asked


def errors(track, clip):
    """How far the middle of each frame's corners and sides is from the truth, in pixels of the stack."""
    height, width = track.stack.frames.shape[1:3]
    outline, points = geometry.corners(width, height), geometry.expand(geometry.corners(width, height), -0.1)
    for time, quad in zip(track.stack.times, track.stack.quads, strict=True):
        seen = geometry.project(points, geometry.homography(outline, quad))
        true = geometry.project(seen, geometry.homography(clip[round(time * 5)][1].quad, outline))
        yield np.linalg.norm(true - points, axis=1).mean()


def changed(shot, image=None, quad=None, known=True):
    pixels, sighting = shot
    quad = sighting.quad if quad is None else quad.astype(np.float32)
    template = sighting.template if known else None
    return pixels if image is None else image, Sighting(quad, sighting.aspect, template)


@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_frame_is_registered_within_a_pixel_after_recognizing_once(seed, cropped):
    clip = shots(seed, cropped)
    (track,), asked = followed(clip, cropped)
    assert len(track.stack.frames) == len(clip)
    assert max(errors(track, clip)) < 1
    assert len(asked) <= 2
    assert (track.tilt_degrees is None) == (track.stack.tilts is None) == cropped


def test_a_long_clip_neither_drifts_nor_takes_more_memory():
    def peak(rounds):
        clip = (shots() + shots()[::-1]) * rounds
        tracemalloc.start()
        (track,), _ = followed(clip)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(track.stack.frames) == STACK_FRAMES
        assert np.diff(track.stack.times).max() < 2.5 * len(clip) / 5 / STACK_FRAMES
        assert max(errors(track, clip)) < 1
        return used

    assert peak(6) < 1.1 * peak(2)


def test_the_sides_of_a_long_clip_share_the_stack_and_a_brief_one_keeps_its_frames():
    (first, second), _ = followed((shots() + shots()[::-1]) * 2 + shots(2))
    assert len(second.stack.frames) == len(shots(2))
    assert len(first.stack.frames) == STACK_FRAMES - len(shots(2))


def test_large_frames_are_not_kept_and_give_the_same_stills(monkeypatch):
    (whole,), _ = followed(shots())
    monkeypatch.setattr(views, "WHOLE_PIXELS", SIZE[0] * SIZE[1] // 4)
    (cut,), _ = followed(shots())
    assert (cut.size, cut.frame.shape[:2]) == (SIZE, (225, 400))
    np.testing.assert_equal(*([still.model_dump() for still in track.stills] for track in (cut, whole)))


def test_stills_cut_from_large_frames_before_a_correction_are_dropped(monkeypatch):
    monkeypatch.setattr(views, "WHOLE_PIXELS", SIZE[0] * SIZE[1] // 4)
    blurred = [changed(shot, cv2.GaussianBlur(shot[0], (0, 0), 1)) for shot in shots()[1:]]
    (track,), _ = followed(
        [changed(shots()[0], quad=np.roll(shots()[0][1].quad, 2, 0), known=False), *blurred]
    )
    assert min(still.time for still in track.stills) > 0


def test_a_document_may_enter_late_leave_and_return_elsewhere():
    moved = [changed(shot, shot[0][::-1, ::-1], SIZE - shot[1].quad) for shot in shots()[7:]]
    clip = [WALL] * 3 + shots()[:7] + [WALL] * 4 + moved
    (track,), _ = followed(clip)
    assert len(track.stack.frames) >= len(shots()) - 2
    assert max(errors(track, clip)) < 1


def test_blown_out_first_frames_do_not_become_a_document_of_their_own():
    clip = [changed(shot, cv2.add(shot[0], (200, 200, 200, 0)), known=False) for shot in shots()[:2]]
    (track,), _ = followed(clip + shots()[2:])
    assert track.sighting.template == Design(1).name
    assert min(still.time for still in track.stills) > 0.3


def test_a_first_sighting_that_is_unknown_and_upside_down_is_corrected():
    clip = [changed(shot, quad=np.roll(shot[1].quad, 2, 0), known=False) for shot in shots()[:2]] + shots()[
        2:
    ]
    (track,), _ = followed(clip)
    assert len(track.stack.frames) == len(clip)
    assert max(errors(track, shots())) < 1
    first, last = track.stack.frames[[0, -1]].astype(float)
    assert np.abs(first - last).mean() < np.abs(first[::-1, ::-1] - last).mean()


def test_the_resolution_may_change():
    larger = [changed(shot, cv2.resize(shot[0], (1200, 675)), shot[1].quad * 1.5) for shot in shots()[8:]]
    clip = shots()[:8] + larger
    (track,), _ = followed(clip)
    assert len(track.stack.frames) == len(clip)
    assert max(errors(track, clip)) < 1


def test_a_mirrored_clip_gives_the_same_stack_and_tilt():
    clip = [changed(shot, shot[0][:, ::-1], shot[1].quad * (-1, 1) + (SIZE[0], 0)) for shot in shots()]
    ((plain,), _), ((mirrored,), _) = followed(shots()), followed(clip)
    assert geometry.is_mirrored(mirrored.sighting.quad)
    assert np.abs(plain.stack.frames.astype(int) - mirrored.stack.frames).mean() < 2
    assert mirrored.tilt_degrees == pytest.approx(plain.tilt_degrees, abs=1)


def test_each_type_in_a_clip_gets_one_track():
    tracks, _ = followed(shots(1)[:7] + shots(2) + shots(1)[7:])
    assert [track.sighting.template for track in tracks] == [Design(1).name, Design(2).name]
    assert all(len(track.stack.frames) >= 14 for track in tracks)


@pytest.mark.parametrize("seed", [0, 5, 10])
def test_another_type_with_its_zone_in_the_same_place_is_not_taken_for_the_first(seed):
    clips = []
    for design in (Design(seed), Design(seed + 5)):
        page = geometry.resize(artwork.draw(design, Holder.from_seed(design.seed)), 600, 422)
        clips += [(page, Sighting(geometry.frame_quad(page), design.aspect, design.name))] * 2
    assert len(followed(clips, cropped=True)[0]) == 2


def test_a_clip_of_many_documents_is_refused():
    with pytest.raises(LimitExceeded, match="more than 4 documents"):
        followed([shot for seed in range(1, 6) for shot in shots(seed)[:3]])


def test_an_unknown_document_beside_a_known_one_is_reported():
    tracks, _ = followed([changed(shot, known=False) for shot in shots(2)] + shots(1))
    assert [track.sighting.template for track in tracks] == [None, Design(1).name]


def test_many_unknown_rectangles_are_no_error():
    clip = [changed(shot, known=False) for seed in range(1, 6) for shot in shots(seed)]
    assert len(followed(clip)[0]) == 4


def test_an_empty_scene_gives_no_track_and_is_seldom_searched():
    tracks, asked = followed([WALL] * 40)
    assert not tracks
    assert len(asked) <= 12


def test_an_unknown_document_is_followed_too():
    (track,), asked = followed([changed(shot, known=False) for shot in shots()])
    assert track.sighting.template is None
    assert len(track.stack.frames) == len(shots())
    assert len(asked) <= 5


def test_the_views_are_the_sharp_frames_and_apart_in_time():
    sharp = (2, 3, 8, 13)
    clip = [s if n in sharp else changed(s, cv2.GaussianBlur(s[0], (0, 0), 2)) for n, s in enumerate(shots())]
    (track,), _ = followed(clip)
    assert sorted(round(still.time * 5) for still in track.stills) in ([2, 8, 13], [3, 8, 13])


@pytest.mark.parametrize("seed", range(10))
def test_tilt_is_the_direction_of_the_camera(seed):
    held = Pose.random(np.random.default_rng(seed))
    rotation, translation = held.place(1.5, SIZE)
    camera = -translation @ rotation
    expected = np.degrees(np.arctan2(camera[:2], -camera[2]))
    assert pose.tilt(held.quad(1.5, SIZE), 1.5, SIZE) == pytest.approx(expected, abs=0.2)
