"""Decoding the frames of a video that a sampling asks for, and as few others as its coding allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from intaglio.arrays import Array, Image
from intaglio.media import color
from intaglio.media.allocator import HEAP_BUFFER_BYTES, give_back
from intaglio.media.captures import Frame, sample
from intaglio.media.containers import DAMAGED_VIDEO, Timeline, open_container
from intaglio.media.limits import UnreadableMedia, enforce, unreadable_as
from intaglio.media.pictures import turn
from intaglio.settings import Settings

# Each decoder thread holds frames of its own, which at 4K take 25 MB apiece.
MOST_THREADS = 4
# Chroma is interpolated between rows, so a band is converted with a few rows of its neighbors.
BAND_ROWS, BAND_OVERLAP = 128, 8


@dataclass(frozen=True)
class Video:
    path: Path
    timeline: Timeline
    settings: Settings

    @cached_property
    def _shown(self) -> list[tuple[float, int]]:
        """Times and positions in the timeline, in the order of display."""
        return sorted((entry.time, at) for at, entry in enumerate(self.timeline.entries) if entry.shown)

    @property
    def fps(self) -> float:
        span = self._shown[-1][0] - self._shown[0][0]
        return (len(self._shown) - 1) / span if span else 0.0

    def frames(self, fps: float) -> Iterator[Frame]:
        wanted = {self._shown[at][1] for at in sample([time for time, _ in self._shown], fps)}
        reformatter, last = VideoReformatter(), -1.0
        for decoded in self._decode(wanted):
            if decoded.is_corrupt:
                raise UnreadableMedia(DAMAGED_VIDEO)
            width, height = decoded.width, decoded.height
            enforce(self.settings, "max_video_side", "a video has", max(width, height))
            if decoded.pts in wanted and (time := self._time(decoded.pts)) > last:
                with unreadable_as(DAMAGED_VIDEO):
                    turns, last = round(decoded.rotation / 90), time
                size = (height, width) if turns % 2 else (width, height)
                yield Frame(time, size, partial(_rgb, decoded, turns, reformatter))
            # The decoder can then use the buffer again for the next frame, instead of another 25 MB.
            del decoded
        if last < 0:
            raise UnreadableMedia(DAMAGED_VIDEO)

    def _time(self, position: int) -> float:
        return self.timeline.entries[position].time - self._shown[0][0]

    def _decode(self, wanted: set[int]) -> Iterator[av.VideoFrame]:
        """Each frame's `pts` is its position in the timeline."""
        with unreadable_as(DAMAGED_VIDEO), open_container(self.path) as container:
            stream = container.streams[self.timeline.stream]
            assert isinstance(stream, av.VideoStream)
            decoder = stream.cctx
            decoder.thread_type, decoder.thread_count = "AUTO", min(cv2.getNumThreads(), MOST_THREADS)
            # For a stream that is larger than its header says. The decoder counts its own padding too.
            decoder.options = {"max_pixels": str(min((self.settings.max_video_side + 128) ** 2, 2**31 - 1))}
            # VP8 itself knows only BT.601. Chromium records BT.709 in it, and says so in the container.
            tags = (decoder.colorspace, decoder.color_range) if decoder.codec.name == "vp8" else None
            for frame in _frames(container.demux(stream), decoder, wanted):
                if tags:
                    frame.colorspace, frame.color_range = tags
                yield frame
                del frame


def _frames(
    packets: Iterator[av.Packet], decoder: av.VideoCodecContext, wanted: set[int]
) -> Iterator[av.VideoFrame]:
    """It does not jump to key frames: an encoder with a rolling refresh marks some that are incomplete."""
    for at, packet in enumerate(islice((packet for packet in packets if packet.size), max(wanted) + 1)):
        if at in wanted or not decoder.codec.intra_only:
            decoder.skip_frame = "DEFAULT" if at in wanted else "NONREF"
            packet.pts = at
            yield from decoder.decode(packet)
    yield from decoder.decode(None)


@unreadable_as(DAMAGED_VIDEO)
def _rgb(frame: av.VideoFrame, turns: int, reformatter: VideoReformatter) -> Image:
    """FFmpeg follows the frame's matrix and range; transfer and primaries are left to `color`."""
    deep = color.needs_conversion(frame.color_primaries, frame.color_trc)
    if not deep and frame.width * frame.height * 3 <= HEAP_BUFFER_BYTES:
        return np.ascontiguousarray(
            turn(reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray(), turns)
        )
    upright = np.empty(
        (*((frame.width, frame.height) if turns % 2 else (frame.height, frame.width)), 3), np.uint8
    )
    # Turned band by band, which saves a whole copy.
    as_recorded = np.rot90(upright, -turns)
    for top, band in _bands(frame, "rgb48le" if deep else "rgb24", reformatter):
        place = np.rot90(as_recorded[top : top + len(band)], turns)
        place[:] = turn(color.to_srgb(band, frame.color_primaries, frame.color_trc), turns)
    # glibc seldom fits an aligned block into the hole that another left, and would grow by a band a frame.
    give_back()
    return upright


def _bands(frame: av.VideoFrame, form: str, reformatter: VideoReformatter) -> Iterator[tuple[int, Array]]:
    """Each band's first row and its RGB. A whole 4K frame takes up to 50 MB more, and 40% longer."""
    height = min(frame.height, BAND_ROWS + 2 * BAND_OVERLAP)
    graph = av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)),
        # It copies nothing, keeps the frame's color tags, and moves a window that sticks out back inside.
        graph.add("crop", f"iw:{height}:0:n*{BAND_ROWS}-{BAND_OVERLAP}:exact=1"),
        graph.add("buffersink"),
    ).configure()
    for top in range(0, frame.height, BAND_ROWS):
        graph.push(frame)
        window = reformatter.reformat(graph.vpull(), format=form, threads=1).to_ndarray()
        window_top = min(max(0, top - BAND_OVERLAP), frame.height - height)
        yield top, window[top - window_top :][:BAND_ROWS]
