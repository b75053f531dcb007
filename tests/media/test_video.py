import tracemalloc
from contextlib import suppress

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from intaglio.errors import LimitExceeded
from intaglio.media import Photo, UnreadableMedia, open_media
from intaglio.media.captures import sample
from intaglio.media.color import BT2020, HLG, to_srgb
from tests.media import forms


def error(first, second):
    return np.abs(first.astype(int) - second).mean()


def moving(picture, count):
    return [np.roll(picture, 4 * at, axis=1) for at in range(count)]


@pytest.mark.parametrize("form", forms.CLIPS)
def test_every_form_of_a_clip_gives_upright_frames_in_the_right_colors(form, picture, upload, settings):
    originals = moving(picture, 6)

    (clip,) = open_media(upload(forms.CLIPS[form](originals)), settings)
    frames = list(clip.frames(5))

    assert [frame.time for frame in frames] == pytest.approx(np.arange(6) / 5, abs=0.07)
    assert clip.fps == pytest.approx(5, rel=0.01)
    for frame, original in zip(frames, originals, strict=True):
        assert frame.size == (288, 192)
        assert error(frame.rgb(), original) < 2.5


def test_hdr_highlights_brighter_than_white_keep_their_detail():
    signals = np.uint16(65535 * np.array([0.7, 0.75, 0.8, 0.9]))[None, :, None].repeat(3, axis=2)

    levels = to_srgb(signals, BT2020, HLG)[0, :, 1].astype(int)

    assert (np.diff(levels) >= 3).all()
    assert 230 < levels[1] < 245


@pytest.mark.parametrize("rate", [5, 24, 30, 120])
def test_a_clip_is_sampled_by_time_whatever_its_rate(rate, picture, upload, settings):
    times = 7 + np.arange(rate + 1) / rate
    (clip,) = open_media(
        upload(forms.video([picture[:48, :64]] * len(times), times, format="matroska")), settings
    )

    assert [frame.time for frame in clip.frames(5)] == pytest.approx(np.arange(6) / 5, abs=0.5 / rate)
    assert clip.fps == pytest.approx(rate, rel=0.01)


CODINGS = {
    "no B-frames": {"encoder": {"bf": "0", "g": "16"}},
    "B-pyramid": {"encoder": {"x264-params": "bframes=5:b-adapt=0:keyint=16:scenecut=0"}},
    "open groups": {"encoder": {"x264-params": "bframes=5:b-adapt=0:keyint=16:scenecut=0:open-gop=1"}},
    "rolling refresh": {"encoder": {"x264-params": "keyint=16:intra-refresh=1:bframes=0"}},
    "HEVC, open groups": {"codec": "libx265", "encoder": {"g": "15"}},
    "VP9": {"codec": "libvpx-vp9", "format": "webm", "encoder": {"g": "16"}},
    "Motion JPEG in AVI": {"codec": "mjpeg", "format": "avi", "matrix": 601, "full_range": True},
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("coding", CODINGS)
def test_skipping_frames_changes_no_pixel_of_the_sampled_ones(
    coding, threads, picture, upload, settings, monkeypatch
):
    monkeypatch.setattr("cv2.getNumThreads", lambda: threads)
    content = forms.video(moving(picture[:64, :128], 61), np.arange(61) / 30, **CODINGS[coding])
    (clip,) = open_media(upload(content), settings)
    every = {frame.time: frame.rgb() for frame in clip.frames(1000)}

    assert len(every) == 61
    for fps in (1, 2, 5, 7):
        frames = list(clip.frames(fps))
        assert len(frames) == 2 * fps + 1
        assert all((frame.rgb() == every[frame.time]).all() for frame in frames)


@hypothesis_settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(0, 60), min_size=1, max_size=200, unique=True).map(sorted), st.floats(0.5, 30))
def test_sampling_keeps_order_and_rate_and_leaves_no_frame_far_from_a_sample(times, fps):
    chosen = sample(times, fps)

    assert chosen == sorted(set(chosen))
    assert len(chosen) <= (times[-1] - times[0]) * fps + 2
    assert all(min(abs(time - times[at]) for at in chosen) <= 1.001 / fps for time in times)


def test_each_frame_has_its_own_size(picture, upload, settings):
    (clip,) = open_media(upload(forms.with_resolution_change([picture] * 4)), settings)

    frames = list(clip.frames(5))

    assert [frame.size for frame in frames] == [(288, 192)] * 2 + [(216, 144)] * 2
    assert [frame.rgb().shape[1::-1] for frame in frames] == [frame.size for frame in frames]


def test_frames_are_streamed(picture, upload, settings):
    (clip,) = open_media(upload(forms.video([picture] * 100)), settings)

    tracemalloc.start()
    count = sum(frame.rgb().any() for frame in clip.frames(5))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert count == 100
    assert peak < 10 * picture.nbytes


@pytest.mark.parametrize("form", ["MP4", "WebM"])
def test_a_clip_that_lost_its_end_is_unreadable(form, picture, upload, settings, tmp_path):
    frames = moving(picture, 20)
    whole = (
        forms.index_first(frames, tmp_path)
        if form == "MP4"
        else forms.video(frames, format="webm", codec="libvpx")
    )

    with pytest.raises(UnreadableMedia, match="truncated"):
        list(open_media(upload(whole[: len(whole) // 2]), settings))


def test_frames_that_the_decoder_had_to_patch_are_never_handed_on(picture, upload, settings):
    grainy = picture + np.random.default_rng(0).integers(30, size=picture.shape, dtype=np.uint8)
    content = bytearray(forms.video([grainy] * 3))
    content[3000:3500] = bytes(500)
    (clip,) = open_media(upload(content), settings)

    with pytest.raises(UnreadableMedia, match="damaged"):
        next(clip.frames(5))


def test_a_tag_that_is_not_utf8_does_not_matter(picture, upload, settings):
    whole = forms.video([picture] * 3)
    assert b"VideoHandler" in whole

    (clip,) = open_media(upload(whole.replace(b"VideoHandler", b"Vid\xe9oHandler")), settings)

    assert len(list(clip.frames(5))) == 3


def test_a_display_matrix_of_zeros_is_damage(picture, upload, settings):
    content = bytearray(forms.video([picture] * 3))
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = bytes(20)
    (clip,) = open_media(upload(content), settings)

    with pytest.raises(UnreadableMedia, match="damaged"):
        next(clip.frames(5))


def test_colors_that_cannot_be_converted_are_damage(picture, upload, settings):
    content = bytearray(forms.video([picture] * 3, format="webm", codec="libvpx"))
    matrix_coefficients = content.index(b"\x55\xb1\x81") + 3
    content[matrix_coefficients] = 14
    (clip,) = open_media(upload(content), settings)

    with pytest.raises(UnreadableMedia, match="damaged"):
        next(clip.frames(5)).rgb()


def test_a_call_that_does_not_fit_the_library_is_not_blamed_on_the_file(clip, settings, monkeypatch):
    monkeypatch.setattr(av, "open", lambda: None)

    with pytest.raises(TypeError):
        list(open_media(clip, settings))


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
def test_a_playlist_does_not_open_the_clip_that_it_names(name, picture, upload, settings):
    other = upload(forms.video([picture] * 3), "other.mp4")
    playlists = (
        "ffconcat version 1.0\nfile other.mp4\n",
        f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other}\n#EXT-X-ENDLIST\n",
    )
    for playlist in playlists:
        with pytest.raises(UnreadableMedia, match="no photo, video or PDF"):
            list(open_media(upload(playlist.encode(), name), settings))


def test_a_folder_is_a_clip_at_five_frames_a_second_in_natural_order(upload, settings, tmp_path):
    for number in (10, 9, 100, 1):
        upload(forms.encoded(np.full((8, 8, 3), number, np.uint8), "PNG"), f"frame{number}.png")
    upload(forms.encoded(np.zeros((8, 8, 3), np.uint8)), ".hidden.jpg")
    upload(b"\xd0\xcf\x11\xe0", "Thumbs.db")
    (tmp_path / "__MACOSX").mkdir()

    (clip,) = open_media(tmp_path, settings)

    assert clip.fps == 5
    assert [(frame.time, frame.rgb()[0, 0, 0]) for frame in clip.frames(30)] == [
        (0, 1),
        (0.2, 9),
        (0.4, 10),
        (0.6, 100),
    ]


def test_a_folder_without_pictures_is_unreadable(settings, tmp_path):
    with pytest.raises(UnreadableMedia, match="no pictures"):
        list(open_media(tmp_path, settings))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", ["MP4", "WebM", "JPEG", "PNG", "TIFF", "HEIC", "PDF"])
def test_damaged_bytes_give_pixels_or_a_refusal_and_nothing_else(form, picture, upload, settings):
    small = picture[:64, :64]
    whole = {
        "MP4": lambda: forms.video(moving(small, 4)),
        "WebM": lambda: forms.CLIPS["browser VP9"](moving(small, 4)),
        "JPEG": lambda: forms.with_broken_gps(small),
        "PNG": lambda: forms.STILLS["PNG with a palette"](small),
        "TIFF": lambda: forms.STILLS["TIFF, rotated"](small),
        "HEIC": lambda: forms.heic(small),
        "PDF": lambda: forms.pdf(small),
    }[form]()
    rng, settings = np.random.default_rng(0), settings.model_copy(update={"max_megapixels": 1})
    for _ in range(40):
        content = np.frombuffer(whole, np.uint8).copy()
        content[rng.integers(len(content), size=4)] = rng.integers(256, size=4)
        with suppress(UnreadableMedia, LimitExceeded):
            for capture in open_media(upload(content.tobytes()), settings):
                frames = (
                    [capture.pixels] if isinstance(capture, Photo) else [f.rgb() for f in capture.frames(5)]
                )
                assert frames
                assert all(pixels.dtype == np.uint8 and pixels.shape[2] == 3 for pixels in frames)


@pytest.mark.parametrize("height", [64, 130, 256, 300])
def test_a_frame_converted_in_bands_has_no_seams(height, upload, settings):
    noise = np.random.default_rng(0).integers(0, 256, (height, 96, 3), np.uint8)
    path = upload(forms.video([noise] * 4, transfer="hlg", codec="libx265"))
    with av.open(path) as container:
        whole = next(container.decode(video=0)).to_ndarray(format="rgb48le")

    (clip,) = open_media(path, settings)

    assert np.array_equal(next(clip.frames(5)).rgb(), to_srgb(whole, BT2020, HLG))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_large_frame_is_converted_and_turned_as_a_small_one_is(rotation, upload, settings, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 256, (300, 96, 3), np.uint8)
    (clip,) = open_media(upload(forms.video([noise] * 4, rotation=rotation)), settings)
    whole = next(clip.frames(5)).rgb()

    monkeypatch.setattr("intaglio.media.video.HEAP_BUFFER_BYTES", 0)

    assert np.array_equal(next(clip.frames(5)).rgb(), whole)
