"""From a path to the photos and clips that it holds."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import PIL.Image

from intaglio.media import allocator, pictures
from intaglio.media.captures import Clip, Frame, Photo, sample
from intaglio.media.headers import FOLDER_FPS, FrameFiles, read_header
from intaglio.settings import Settings


@dataclass(frozen=True)
class Folder:
    paths: list[Path]
    settings: Settings
    fps: float = FOLDER_FPS

    def frames(self, fps: float) -> Iterator[Frame]:
        times = [at / self.fps for at in range(len(self.paths))]
        for at in sample(times, fps):
            (photo,) = open_media(self.paths[at], self.settings)
            assert isinstance(photo, Photo)
            yield Frame(times[at], photo.size, photo.pixels.view)


def open_media(path: Path, settings: Settings) -> Iterator[Photo | Clip]:
    """One photo or clip, or a photo for each page of a PDF.

    This and `Clip.frames` raise `UnreadableMedia` and `LimitExceeded`.
    """
    header = read_header(path, settings)
    if isinstance(header, PIL.Image.Image):
        # Closed first, which frees Pillow's copy of the pixels while the caller works on ours.
        with closing(header):
            photo = Photo(pictures.decode(header))
        yield photo
    elif isinstance(header, FrameFiles):
        yield Folder(header.paths, settings)
    else:
        # As in `read_header`, only a file that is no picture loads FFmpeg and PDFium.
        from intaglio.media.pdf import Pages
        from intaglio.media.video import Video

        allocator.give_back()
        if isinstance(header, Pages):
            yield from (Photo(header.render(number)) for number in range(len(header.scales)))
        else:
            yield Video(path, header, settings)
