"""Decoding a still picture."""

import io
from contextlib import suppress

import cv2
import numpy as np
import PIL.Image
from PIL import ExifTags, ImageCms

from intaglio.arrays import Array, Image
from intaglio.media import color
from intaglio.media.headers import DAMAGED_PICTURE
from intaglio.media.limits import UnreadableMedia, unreadable_as

# What makes each EXIF orientation upright: whether to mirror first, then quarter turns counter-clockwise.
_ORIENTATIONS = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_SRGB = ImageCms.createProfile("sRGB")


def decode(picture: PIL.Image.Image) -> Image:
    with unreadable_as(DAMAGED_PICTURE):
        picture.load()
        pixels = _srgb(_opaque(_eight_bit(picture)), picture.info)
    mirrored, turns = _orientation(picture)
    return turn(cv2.flip(pixels, 1) if mirrored else pixels, turns)


def turn(pixels: Array, quarters: int) -> Array:
    """Counter-clockwise."""
    return cv2.rotate(pixels, _TURNS[quarters % 4]) if quarters % 4 else pixels


def _orientation(picture: PIL.Image.Image) -> tuple[int, int]:
    """Read after loading: the HEIF and TIFF decoders turn the picture themselves and clear the tag."""
    with suppress(UnreadableMedia), unreadable_as("the EXIF data is broken"):
        return _ORIENTATIONS.get(picture.getexif().get(ExifTags.Base.Orientation, 1), (0, 0))
    return 0, 0


def _eight_bit(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow scales 16-bit color, but would clip 16-bit gray."""
    if not picture.mode.startswith("I"):
        return picture
    return PIL.Image.fromarray((np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8))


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
            return np.asarray(transform.apply(picture))
    pixels = np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))
    if codes := metadata.get("nclx_profile"):
        primaries, transfer = codes["color_primaries"], codes["transfer_characteristics"]
        if color.needs_conversion(primaries, transfer):
            return color.to_srgb(pixels, primaries, transfer)
    return pixels
