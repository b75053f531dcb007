"""Whatever form a capture arrives in, the whole pipeline says what it says of the clean one."""

from functools import partial

import cv2
import pytest

from intaglio.errors import LimitExceeded
from intaglio.media import open_media
from intaglio.samples import SAMPLES
from intaglio.settings import Settings
from tests.media import forms
from tests.rig.documents import CARD, PASSPORT
from tests.rig.judging import gist, verify

CLEAN_STILL = CARD.name, "review", ["hologram_not_checked"]
CLEAN_CLIP = PASSPORT.name, "accept", []


@pytest.fixture
def judge(sample_release):
    return partial(verify, release=sample_release)


@pytest.fixture(scope="module")
def still():
    path = next(sample.path for sample in SAMPLES if sample.reason == "hologram_not_checked")
    return next(open_media(path, Settings())).pixels


@pytest.fixture(scope="module")
def frames(clip):
    return [frame.rgb() for frame in next(open_media(clip, Settings())).frames(5)]


def scaled(pixels, factor):
    return cv2.resize(
        pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    )


RESIZED = {
    "through a messenger": lambda pixels: forms.encoded(scaled(pixels, 1280 / max(pixels.shape)), quality=75),
    "48 megapixels": lambda pixels: forms.encoded(scaled(pixels, (48e6 / pixels[..., 0].size) ** 0.5)),
}


@pytest.mark.parametrize("form", forms.STILLS | RESIZED)
def test_every_form_of_a_still_is_judged_like_the_clean_one(form, still, judge):
    assert gist(judge((forms.STILLS | RESIZED)[form](still))) == CLEAN_STILL


def test_each_page_of_a_pdf_is_judged(still, judge):
    gray = cv2.cvtColor(cv2.cvtColor(still, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)

    result = judge(forms.pdf(still, gray))

    assert [capture.checks["color"].outcome for capture in result.captures] == ["pass", "fail"]


def blown_out_at_first(frames):
    return forms.video([cv2.convertScaleAbs(frames[0], alpha=gain) for gain in (8, 4, 2)] + frames)


# Between them these have every container, codec and transfer; `test_video` compares the pixels of all forms.
FILMED = {
    **{
        name: forms.CLIPS[name]
        for name in ("H.264 in MP4", "HLG", "browser VP8", "browser VP9", "variable rate")
    },
    "PQ": lambda frames: forms.video(frames, transfer="pq", rotation=90),
    "fragmented, with audio first": lambda frames: forms.CLIPS["fragmented MP4"](
        frames, audio_first=True, full_range=True
    ),
    "resolution changes": lambda frames: forms.with_resolution_change(frames, 0.875),
    "blown out at first": blown_out_at_first,
}


@pytest.mark.parametrize("form", FILMED)
def test_every_form_of_a_clip_is_judged_like_the_clean_one(form, frames, judge):
    assert gist(judge(FILMED[form](frames))) == CLEAN_CLIP


@pytest.mark.parametrize("form", forms.UNREADABLE)
def test_a_file_that_cannot_be_decoded_gets_retry_with_the_cause_and_no_score(form, picture, judge):
    make, cause = forms.UNREADABLE[form]

    result = judge(make(picture))

    assert gist(result) == (None, "retry", ["unreadable_media"])
    assert cause in result.captures[0].unreadable
    assert result.risk is None


def test_a_file_past_a_limit_is_refused_and_gets_no_verdict(picture, judge):
    with pytest.raises(LimitExceeded, match="INTAGLIO_MAX_PDF_PAGES"):
        judge(forms.pdf(*[picture] * 5))
