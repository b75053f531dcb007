"""Decoding a still picture."""

import io
from contextlib import suppress
from itertools import product

import cv2
import numpy as np
import PIL.Image
from PIL import ExifTags, ImageCms

from intaglio.arrays import Array, Image
from intaglio.media import color
from intaglio.media.headers import DAMAGED_PICTURE
from intaglio.media.limits import unreadable_as

# What makes each EXIF orientation upright: whether to mirror first, then quarter turns counter-clockwise.
_ORIENTATIONS = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_SRGB = ImageCms.createProfile("sRGB")
_PROBE = np.array([list(product(range(0, 256, 51), repeat=3))], np.uint8)
# Makers round the numbers in their profiles differently, which moves the darkest channel by a few levels.
PROFILE_TOLERANCE = 4
# In pixels: about what a camera's own JPEG does to color. Screens keep their evidence at this width.
PALETTE_BLUR = 1.2

# Pillow may keep four 16 MB blocks for the next picture. Faulting in fresh ones took a third of the
# time to decode 12 megapixels.
PIL.Image.core.set_blocks_max(4)


def decode(picture: PIL.Image.Image) -> Image:
    with unreadable_as(DAMAGED_PICTURE):
        picture.load()
        pixels = _srgb(_opaque(_eight_bit(picture)), picture.info)
    if picture.mode == "P":
        pixels = _smooth_colors(pixels)
    mirrored, turns = _orientation(picture)
    return turn(cv2.flip(pixels, 1) if mirrored else pixels, turns)


def turn(pixels: Array, quarters: int) -> Array:
    """Counter-clockwise."""
    return cv2.rotate(pixels, _TURNS[quarters % 4]) if quarters % 4 else pixels


def _orientation(picture: PIL.Image.Image) -> tuple[int, int]:
    """Read after loading: the HEIF and TIFF decoders turn the picture themselves and clear the tag."""
    try:
        return _ORIENTATIONS.get(picture.getexif().get(ExifTags.Base.Orientation, 1), (0, 0))
    except MemoryError:
        raise
    except Exception:
        # Broken EXIF data says nothing about the pixels, and fails with exceptions of any type.
        return 0, 0


def _eight_bit(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow scales 16-bit color, but would clip 16-bit gray."""
    if not picture.mode.startswith("I"):
        return picture
    return PIL.Image.fromarray((np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8))


def _smooth_colors(pixels: Image) -> Image:
    """A palette gives the shades of a fine pattern different hues, which would pass for a screen's moire."""
    luma, *chroma = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    smooth = [cv2.GaussianBlur(plane, (0, 0), PALETTE_BLUR) for plane in chroma]
    return cv2.cvtColor(cv2.merge([luma, *smooth]), cv2.COLOR_YCrCb2RGB)


def _opaque(picture: PIL.Image.Image) -> PIL.Image.Image:
    """On white, as a viewer shows it: pixels that a reviewer cannot see are not judged."""
    if not picture.has_transparency_data:
        return picture if picture.mode in ("RGB", "CMYK", "L") else picture.convert("RGB")
    layer, ground = picture.convert("RGBA"), PIL.Image.new("RGB", picture.size, "white")
    ground.paste(layer, mask=layer)
    return ground


def _srgb(picture: PIL.Image.Image, metadata: dict) -> Image:
    if embedded := metadata.get("icc_profile"):
        # A profile that is corrupt, or is for another color model, leaves the numbers as they are.
        with suppress(OSError, TypeError, ImageCms.PyCMSError):
            transform = ImageCms.buildTransform(io.BytesIO(embedded), _SRGB, picture.mode, "RGB")
            if picture.mode == "RGB" and (primaries := _common_primaries(transform)):
                return _in_bands(picture, primaries)
            return _in_bands(transform.apply(picture))
    if codes := metadata.get("nclx_profile"):
        return _in_bands(picture, codes["color_primaries"], codes["transfer_characteristics"])
    return _in_bands(picture)


def _common_primaries(transform: ImageCms.ImageCmsTransform) -> int | None:
    """Nearly every phone's profile is sRGB or Display P3, which `color` converts five times as fast."""
    expected = np.asarray(transform.apply(PIL.Image.fromarray(_PROBE)), int)
    for primaries in (color.BT709, color.DISPLAY_P3):
        if np.abs(color.to_srgb(_PROBE, primaries, color.SRGB) - expected).max() <= PROFILE_TOLERANCE:
            return primaries
    return None


def _in_bands(picture: PIL.Image.Image, primaries: int = color.BT709, transfer: int = color.SRGB) -> Image:
    """Leaving Pillow in one piece makes two more copies, which take longer than decoding a JPEG."""
    pixels = np.empty((picture.height, picture.width, 3), np.uint8)
    for rows in color.bands(pixels):
        band = picture.crop((0, rows.start, picture.width, rows.stop))
        # Pillow keeps four bytes a pixel, and OpenCV drops the fourth faster than it does.
        padded = (band if band.mode == "RGB" else band.convert("RGB")).tobytes("raw", "RGBX")
        stored = np.frombuffer(padded, np.uint8).reshape(-1, picture.width, 4)
        pixels[rows] = color.to_srgb(
            cv2.cvtColor(stored, cv2.COLOR_RGBA2RGB, pixels[rows]), primaries, transfer
        )
    return pixels
