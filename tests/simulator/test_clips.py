import numpy as np
import pytest

from intaglio.media import open_media
from intaglio.settings import Settings
from intaglio.simulator.clips import CLIP_LABELS, film, write_clip
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.hologram import Gratings, Lamp


def filmed(label):
    rng = np.random.default_rng(4)
    return list(film(Design(4), Holder.from_seed(4), label, rng, size=(320, 180), seconds=0.6))


@pytest.mark.parametrize(("wavelength", "channel"), [(0.61, 0), (0.54, 1), (0.46, 2)])
def test_a_grating_sends_each_color_where_the_grating_equation_says(wavelength, channel):
    def light(direction):
        middle, period = np.array([1]), 1.2
        grating = Gratings(
            (2, 2), middle, middle, np.ones(1), np.c_[direction], np.array([period]), 0.035, 0.05
        )
        sine = wavelength / period
        lamp = Lamp(np.array([sine, 0, -np.sqrt(1 - sine**2)]), np.zeros(2), np.ones(3))
        return grating.light(np.array([0, 0, -1.0]), [lamp])[0]

    assert light([1, 0]).argmax() == channel
    assert light([1, 0]).max() == pytest.approx(1, abs=0.01)
    assert light([0, 1]).max() < 0.01


@pytest.mark.parametrize("label", [label for label in CLIP_LABELS if label != "hologram_flashing"])
def test_the_label_changes_neither_the_movement_nor_the_room(label):
    for genuine, attack in zip(filmed("genuine"), filmed(label), strict=True):
        np.testing.assert_array_equal(genuine.quad, attack.quad)
        np.testing.assert_array_equal(genuine.image[:, :20], attack.image[:, :20])


def test_a_written_clip_reads_back_with_its_times_and_colors(tmp_path):
    frames = filmed("hologram_flashing")
    write_clip(tmp_path / "clip.mp4", frames, 5)
    read = list(next(open_media(tmp_path / "clip.mp4", Settings(home=tmp_path))).frames(5))
    assert [frame.time for frame in read] == pytest.approx([0, 0.2, 0.4])
    for written, frame in zip(frames, read, strict=True):
        assert frame.rgb().mean(axis=(0, 1)) == pytest.approx(written.image.mean(axis=(0, 1)), abs=2)
