import numpy as np
import pytest
from PIL import Image

from intaglio.media import Clip, Photo, UnreadableMedia, open_media
from tests.media import forms


def error(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("form", forms.STILLS)
def test_every_form_of_a_still_gives_the_upright_srgb_picture(form, picture, upload, settings):
    (photo,) = open_media(upload(forms.STILLS[form](picture)), settings)

    assert isinstance(photo, Photo)
    assert photo.size == (288, 192)
    assert photo.pixels.dtype == np.uint8
    assert error(photo.pixels, picture) < (4.5 if "palette" in form else 1.8)


def test_display_p3_taken_for_srgb_would_fail_that_test(picture):
    assert error(forms.in_display_p3(picture), picture) > 4


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bit_gray_is_scaled_and_not_clipped(format, picture, upload, settings):
    path = upload(b"")
    Image.fromarray(picture[..., 0].astype(np.uint16) * 257).save(path, format)

    (photo,) = open_media(path, settings)

    assert (photo.pixels == picture[..., :1]).all()


def test_what_is_transparent_is_white_as_in_a_viewer(picture, upload, settings):
    alpha = np.full((192, 288, 1), 255, np.uint8)
    alpha[:, :100] = 0

    (photo,) = open_media(upload(forms.encoded(np.dstack([picture, alpha]), "PNG")), settings)

    assert (photo.pixels[:, :100] == 255).all()
    assert (photo.pixels[:, 100:] == picture[:, 100:]).all()


@pytest.mark.parametrize(
    "name", ["photo.mp4", "PHOTO.PDF", "photo", "pièce d'identité 1.jpg", "http:%d.m3u8"]
)
def test_the_content_decides_and_not_the_name(name, picture, upload, settings):
    contents = {Photo: forms.encoded(picture, "PNG"), Clip: forms.video([picture] * 2)}
    for kind, content in contents.items():
        (capture,) = open_media(upload(content, name), settings)
        assert isinstance(capture, kind)


def test_each_page_of_a_pdf_is_a_photo(picture, upload, settings):
    front, back = open_media(upload(forms.pdf(picture, ~picture)), settings)

    assert error(front.pixels, picture) < 1.8
    assert error(back.pixels, ~picture) < 1.8


def test_a_scan_in_a_pdf_keeps_its_own_pixels(upload, settings):
    noise = np.random.default_rng(0).integers(0, 256, (200, 300, 1), np.uint8).repeat(3, axis=2)

    (photo,) = open_media(upload(forms.pdf(noise, margin=36)), settings)

    assert photo.size == (500, 400)
    assert error(photo.pixels[100:300, 100:400], noise) < 2


def test_the_size_of_a_pdf_page_does_not_decide_the_memory_spent(picture, upload, settings):
    poster = upload(forms.pdf(picture, margin=7000))

    (photo,) = open_media(poster, settings.model_copy(update={"max_megapixels": 1}))

    assert np.prod(photo.size) < 1.01e6


@pytest.mark.parametrize("form", forms.UNREADABLE)
def test_a_file_that_cannot_be_decoded_names_the_cause_and_not_itself(form, picture, upload, settings):
    make, cause = forms.UNREADABLE[form]

    with pytest.raises(UnreadableMedia, match=cause) as refusal:
        list(open_media(upload(make(picture), "Eriksson.mp4"), settings))

    assert "Eriksson" not in str(refusal.value)


def test_running_out_of_memory_is_not_taken_for_broken_exif_data(picture, upload, settings, monkeypatch):
    def exhausted(self):
        raise MemoryError

    path = upload(forms.encoded(picture, "PNG"))
    monkeypatch.setattr(Image.Image, "getexif", exhausted)

    with pytest.raises(MemoryError):
        next(open_media(path, settings)).pixels.any()
