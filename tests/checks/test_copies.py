from dataclasses import replace

import numpy as np
import pytest
import torch

from intaglio.checks import deepqd
from intaglio.checks.recapture import CHECK as RECAPTURE
from intaglio.checks.recapture import spectrum
from intaglio.documents import geometry
from intaglio.documents.stills import inner_patches
from intaglio.inference.networks.deepqd import Background
from intaglio.inference.networks.spectrum import LogSpectrum
from intaglio.media import open_media
from intaglio.observation import PATCH_SIZE, Stack
from intaglio.settings import Settings
from intaglio.simulator import scene, screens, sheets
from intaglio.simulator.backgrounds import background
from intaglio.simulator.camera import Camera, compressed
from intaglio.simulator.noise import to_bytes
from intaglio.simulator.pose import Pose
from intaglio.training.copy_shots import clip_frames
from tests.media import forms
from tests.rig.documents import artwork, shoot, subject


def measured(image, release):
    seen = subject(image, release)
    answers = (release.bundle.network(name)(prepare(seen)) for name, prepare in deepqd.CHECK.inputs.items())
    return RECAPTURE.measure(seen), deepqd.score(seen, *answers)


@pytest.mark.parametrize(
    ("label", "reason", "checks"),
    [
        ("screen", "screen_recapture", [0, 1]),
        ("scan", "scanned_copy", [0, 1]),
        # At this size the halftone is finer than the pixels, and leaves no peak for `recapture`.
        ("print_color", "printed_copy", [1]),
    ],
)
def test_a_kind_of_copy_ranks_above_the_document_itself(sample_release, label, reason, checks):
    def signals(label):
        shots = [measured(shoot(artwork(), label, seed)[0], sample_release) for seed in range(4)]
        return np.array([[check.signals[reason] for check in shot] for shot in shots])

    assert ((signals(label) > signals("genuine")).sum(axis=0)[checks] >= 3).all()


def test_moire_on_a_small_part_of_the_document_is_enough(sample_release):
    def structure(seed, waved):
        image, quad = shoot(artwork(), seed=seed, size=(1600, 1200))
        if waved:
            left, top = quad.mean(axis=0).astype(int)
            corner = image[top : top + 400, left : left + 400]
            corner[:] = to_bytes(corner * (1 + 0.06 * np.sin(2.1 * np.arange(400)))[:, None])
        return measured(compressed(image, 90), sample_release)[1].details["screen_structure"]

    assert all(structure(seed, True) > max(structure(seed, False), 0) for seed in range(3))


def test_a_palette_makes_no_screen_of_a_document_and_hides_none(sample_release, tmp_path):
    def structure(label, seed):
        photo = shoot(artwork(), label, seed)[0]
        (tmp_path / "palette.png").write_bytes(forms.STILLS["PNG with a palette"](photo))
        (reduced,) = open_media(tmp_path / "palette.png", Settings())
        return [
            measured(each, sample_release)[1].details["screen_structure"] for each in (photo, reduced.pixels)
        ]

    genuine, screen = (
        np.mean([structure(label, seed) for seed in range(3)], 0) for label in ("genuine", "screen")
    )
    assert genuine[1] < genuine[0] + 0.5
    assert screen[1] > screen[0] - 0.5


def test_only_a_clip_of_whole_frames_is_held_to_the_limit_for_replays(sample_release):
    photo = subject(shoot(artwork())[0], sample_release)

    def signals(stack, odds):
        seen = replace(photo, observation=photo.observation.model_copy(update={"stack": stack}))
        logits = np.tile([0, odds, -4, -4], (len(deepqd.patches(seen)), 1))
        return deepqd.score(seen, logits, np.array([[0, -4.5, -9, -9]])).signals

    whole, cropped = (Stack.model_construct(tilts=tilts) for tilts in (np.zeros((9, 2)), None))
    assert signals(whole, -0.3)["replay_suspected"] > 0.5 > signals(whole, -0.3)["screen_recapture"]
    assert signals(whole, -1.6)["replay_suspected"] < 0.5
    assert "replay_suspected" not in signals(None, -0.3) | signals(cropped, -0.3)


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        ([0, -9, 5, -9], "printed_copy"),
        ([0, 6, -9, -9], "screen_recapture"),
        ([0, -9, -9, 2.5], "screen_recapture"),
    ],
)
def test_a_plain_look_is_enough_where_the_patches_find_nothing(sample_release, view, reason):
    seen = subject(shoot(artwork())[0], sample_release)
    logits = np.tile([0, -2, -5, -5], (len(deepqd.patches(seen)), 1))
    signals = deepqd.score(seen, logits, np.array([view])).signals
    assert [name for name, signal in signals.items() if signal > 0.5] == [reason]
    assert signals[reason] > 0.8


def test_a_device_in_view_is_seen_without_any_pixel_structure(sample_release):
    def in_view(image):
        return measured(compressed(image, 90), sample_release)[1].details["device_in_view"]

    gains = []
    for seed in range(5):
        photo, quad = shoot(artwork(), seed=seed)
        room, rng = photo[::-1] // 2 + 40, np.random.default_rng(seed)
        shown, _ = screens.display(photo, geometry.expand(quad, 0.08), 1.42, room, rng)
        gains.append(in_view(shown) - in_view(photo))
    assert np.median(gains) > 3


def test_a_printed_photo_of_a_document_is_seen_by_its_sheet(sample_release):
    def in_view(image):
        return measured(compressed(image, 90), sample_release)[1].details["print_look"]

    photos, prints = [], []
    for seed in range(5):
        photo, _ = shoot(artwork(), seed=seed)
        rng = np.random.default_rng(seed)
        shown = Pose(fill=0.8).quad(4 / 3, photo.shape[1::-1])
        photos.append(in_view(photo))
        prints.append(in_view(sheets.printed(photo, shown, background(rng, photo.shape[1::-1]), rng)))
    assert np.median(prints) - 3 > max(photos)


@pytest.mark.parametrize("seed", range(4))
def test_a_document_that_lies_on_white_paper_is_no_print(sample_release, seed):
    rng, size, flat = np.random.default_rng(seed), (1280, 960), artwork()
    image = background(rng, size)
    scene.lay(image, np.full((210, 297, 3), 240, np.uint8), Pose(fill=0.95).quad(1.41, size), radius=0)
    scene.lay(image, flat, Pose(roll=4, fill=0.7).quad(flat.shape[1] / flat.shape[0], size))
    photo = Camera.random(rng).record(scene.illuminate(image, scene.lighting(rng, size)), size, rng)
    assert measured(compressed(photo, 90), sample_release)[1].signals["printed_copy"] < 0.5


def test_the_look_of_a_clip_does_not_vouch_for_its_replay(sample_release):
    scores = {"genuine": [], "screen": []}
    for seed in range(8):
        for label, image, quad in clip_frames(seed, np.random.default_rng(seed)):
            logits = sample_release.bundle.network("deepqd")(inner_patches(image, quad))
            scores[label].append(np.mean(logits[:, 1] - logits[:, 0]))
    assert np.median(scores["screen"]) > 0 > max(scores["genuine"])


def test_the_networks_spectrum_is_the_fft():
    patch = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    planes = np.moveaxis(patch @ spectrum.OPPONENTS.T, 2, 0)
    window = np.outer(*[np.hanning(33)[:32]] * 2)
    transform = np.fft.rfft2((planes - planes.mean(axis=(1, 2), keepdims=True)) * window)
    expected = np.log(np.abs(np.fft.fftshift(transform, axes=1)[..., 1:]) ** 2 + spectrum.POWER_FLOOR) / 2 - 4
    np.testing.assert_allclose(LogSpectrum(32)(torch.tensor(patch)[None])[0], expected, atol=1e-3)


def test_a_blurred_photo_is_scored_but_decides_nothing(sample_release):
    for check in measured(shoot(artwork(), "screen", 1, flaw="blurred")[0], sample_release):
        assert check.signals and not check.reliable


def test_patches_are_the_captures_own_pixels(sample_release):
    image = shoot(artwork())[0]
    windows = np.lib.stride_tricks.sliding_window_view(image[..., 1], (8, 8))
    for patch in subject(image, sample_release).observation.stills[0].patches[:3]:
        places = np.argwhere((windows == patch[:8, :8, 1]).all(axis=(2, 3)))
        assert any(np.array_equal(image[y : y + PATCH_SIZE, x : x + PATCH_SIZE], patch) for y, x in places)


def test_a_grid_counts_as_crossing_the_edge_only_when_it_goes_on_outside():
    rng = np.random.default_rng(0)
    plain = rng.normal(128, 3, (12, PATCH_SIZE, PATCH_SIZE, 3))
    y, x = np.mgrid[:PATCH_SIZE, :PATCH_SIZE]
    grid = (plain + 6 * np.sin(2 * np.pi * (0.29 * x + 0.05 * y))[..., None]).astype(np.uint8)
    assert spectrum.peak_features(grid, grid[:6])[-3] > 1
    assert spectrum.peak_features(grid, plain[:6].astype(np.uint8))[-3] < 0.3


@pytest.mark.parametrize("k", [1, 2, 5])
def test_the_guide_equals_the_papers_fft_recipe(k):
    image = np.random.default_rng(k).random((32, 32), np.float32)
    transform, near_axis = np.fft.fft2(image), np.abs(np.fft.fftfreq(32, 1 / 32)) < k
    transform[near_axis] = transform[:, near_axis] = 0
    expected = image - np.fft.ifft2(transform).real
    np.testing.assert_allclose(Background(32, k)(torch.tensor(image)), expected, atol=1e-4)
