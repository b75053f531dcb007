"""The pixels of labelled photos."""

from collections.abc import Iterator, Sequence

from intaglio.arrays import Image
from intaglio.errors import InputError
from intaglio.evaluation.labels import LabelledCapture
from intaglio.media import Photo, UnreadableMedia, open_media
from intaglio.settings import Settings
from service.cli.terminal import progress


def photos(captures: Sequence[LabelledCapture]) -> Iterator[tuple[LabelledCapture, Image]]:
    """Clips are left out."""
    settings = Settings()
    with progress() as report:
        for done, capture in enumerate(captures):
            report("Reading", done, len(captures))
            try:
                medium = next(open_media(capture.path, settings))
            except UnreadableMedia as error:
                raise InputError(f"{capture.path}: {error}") from None
            if isinstance(medium, Photo):
                yield capture, medium.pixels
