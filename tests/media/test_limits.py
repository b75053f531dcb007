import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

from intaglio.errors import InputError, LimitExceeded
from intaglio.media import check_limits, open_media
from tests.media import forms


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\x09IDAT"


PAST_A_LIMIT = {
    "pixels": (lambda tile: png_header(11_000, 11_000), "120 megapixels", "MEGAPIXELS"),
    "far more pixels": (lambda tile: png_header(10**6, 10**6), "120 megapixels", "MEGAPIXELS"),
    "pages": (lambda tile: forms.pdf(*[tile] * 5), "4 pages", "PDF_PAGES"),
    "video side": (lambda tile: forms.video([np.zeros((16, 4200, 3))]), "4096 pixels", "VIDEO_SIDE"),
    "length": (lambda tile: forms.video([tile] * 62, range(62)), "60 seconds", "VIDEO_SECONDS"),
    "length that no header declares": (
        lambda tile: forms.CLIPS["browser VP8"]([tile] * 62, range(62)),
        "60 seconds",
        "VIDEO_SECONDS",
    ),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_by_its_header_and_the_setting_is_named(
    case, picture, upload, settings
):
    make, limit, setting = PAST_A_LIMIT[case]
    path = upload(make(picture[:16, :16]))

    with pytest.raises(LimitExceeded, match=f"the limit is {limit}.*INTAGLIO_MAX_{setting}"):
        check_limits([path], settings)
    with pytest.raises(LimitExceeded):
        next(open_media(path, settings))


def test_what_is_at_a_limit_passes(picture, upload, settings):
    tile = picture[:16, :16]
    contents = (
        png_header(12_000, 10_000),
        forms.pdf(*[tile] * 4),
        forms.video([tile] * 61, np.linspace(0, 60.1, 61)),
    )
    paths = [upload(content, str(at)) for at, content in enumerate(contents)]

    assert check_limits((paths * 3)[:8], settings) is None


def test_a_file_of_too_many_bytes_is_refused(upload, settings):
    path = upload(b"")
    os.truncate(path, 200_000_001)

    with pytest.raises(LimitExceeded, match=r"200 MB.*INTAGLIO_MAX_FILE_MB"):
        check_limits([path], settings)


def test_too_many_captures_are_refused(upload, settings):
    with pytest.raises(LimitExceeded, match=r"9 captures.*INTAGLIO_MAX_CAPTURES"):
        check_limits([upload(b"")] * 9, settings)


def test_frames_packed_into_an_instant_still_count_towards_the_length(picture, upload, settings):
    path = upload(forms.video([picture[:16, :16]] * 100, np.arange(100) / 1000))

    with pytest.raises(LimitExceeded, match="INTAGLIO_MAX_VIDEO_SECONDS"):
        check_limits([path], settings.model_copy(update={"max_video_seconds": 0.2}))


def test_a_folder_of_frames_has_a_length_too(picture, upload, settings, tmp_path):
    for at in range(6):
        upload(forms.encoded(picture), f"{at}.jpg")

    with pytest.raises(LimitExceeded, match="INTAGLIO_MAX_VIDEO_SECONDS"):
        check_limits([tmp_path], settings.model_copy(update={"max_video_seconds": 1}))


def test_a_clip_that_grows_past_the_limit_midway_is_refused_there(picture, upload, settings):
    path = upload(forms.with_resolution_change([picture] * 4, scale=1.25))
    (clip,) = open_media(path, settings.model_copy(update={"max_video_side": 300}))

    with pytest.raises(LimitExceeded, match="INTAGLIO_MAX_VIDEO_SIDE"):
        list(clip.frames(5))


def test_a_file_that_cannot_be_decoded_passes_so_that_its_case_gets_a_verdict(picture, upload, settings):
    for make, _ in forms.UNREADABLE.values():
        assert check_limits([upload(make(picture))], settings) is None


def test_no_capture_a_missing_file_and_a_pipe_are_the_users_to_fix(settings, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for paths, cause in (
        ([], "at least one"),
        ([tmp_path / "gone"], "not exist"),
        ([tmp_path / "pipe"], "neither"),
    ):
        with pytest.raises(InputError, match=cause):
            check_limits(paths, settings)


def test_checking_limits_does_not_load_opencv():
    code = "import sys; from intaglio.media import check_limits; sys.exit('cv2' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
