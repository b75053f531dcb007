"""Asking the decoding libraries what a file is, and holding it to the limits before pixels are decoded."""

import os
import re
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import PIL.Image
import pillow_heif

from intaglio.errors import InputError
from intaglio.media.limits import UnreadableMedia, enforce, unreadable_as
from intaglio.settings import Settings

if TYPE_CHECKING:
    from intaglio.media.containers import Timeline
    from intaglio.media.pdf import Pages

# Pillow knows many more, and hands some of them to other programs. JPEG includes MPO.
PICTURE_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
FOLDER_FPS = 5.0
DAMAGED_PICTURE = "the picture is truncated or damaged"
NOT_MEDIA = (
    "the file is no photo, video or PDF of a known format, or is incomplete, like an MP4 without its index"
)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# INTAGLIO_MAX_MEGAPIXELS takes the place of Pillow's own, lower limit.
PIL.Image.MAX_IMAGE_PIXELS = None
# Pillow warns of broken metadata, which is common and says nothing about the pixels.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


@dataclass(frozen=True)
class FrameFiles:
    paths: list[Path]


def check_limits(paths: Sequence[Path], settings: Settings) -> None:
    """Raise `InputError` unless these captures can form a case. A file that cannot be decoded passes."""
    if not paths:
        raise InputError("a case needs at least one capture")
    enforce(settings, "max_captures", "the case has", len(paths))
    for path in paths:
        with suppress(UnreadableMedia):
            if isinstance(header := read_header(path, settings), PIL.Image.Image):
                header.close()


def read_header(path: Path, settings: Settings) -> PIL.Image.Image | Timeline | Pages | FrameFiles:
    """The content decides what a file is; its name plays no part. The caller closes a picture."""
    if not os.access(path, os.R_OK):
        raise InputError(f"{path} does not exist or may not be read")
    if path.is_dir():
        return _frame_files(path, settings)
    if not path.is_file():
        raise InputError(f"{path} is neither a file nor a folder")
    if not path.stat().st_size:
        raise UnreadableMedia("the file is empty")
    if picture := _open_picture(path, settings):
        return picture
    # Imported here, so that a photo does not wait for FFmpeg and PDFium to load.
    from intaglio.media.containers import read_timeline
    from intaglio.media.pdf import read_pages

    if header := read_timeline(path, settings) or read_pages(path, settings):
        return header
    raise UnreadableMedia(NOT_MEDIA)


def _open_picture(path: Path, settings: Settings) -> PIL.Image.Image | None:
    """Not yet decoded. None when the file is something else."""
    enforce(settings, "max_file_mb", "a file has", path.stat().st_size / 1e6)
    with unreadable_as(DAMAGED_PICTURE):
        try:
            picture = PIL.Image.open(path, formats=PICTURE_FORMATS)
        except PIL.UnidentifiedImageError:
            return None
    with ExitStack() as on_refusal:
        on_refusal.enter_context(picture)
        enforce(settings, "max_megapixels", "a picture has", picture.width * picture.height / 1e6)
        on_refusal.pop_all()
    return picture


def _frame_files(folder: Path, settings: Settings) -> FrameFiles:
    """Whatever is no picture is left out: Thumbs.db, desktop.ini, annotations."""
    paths: list[Path] = []
    for path in sorted(folder.iterdir(), key=_natural_order):
        if not path.name.startswith(".") and path.is_file() and (picture := _open_picture(path, settings)):
            picture.close()
            paths.append(path)
            enforce(
                settings, "max_video_seconds", "a folder of frames lasts at least", len(paths) / FOLDER_FPS
            )
    if not paths:
        raise UnreadableMedia("the folder holds no pictures")
    return FrameFiles(paths)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], path.name
