"""Opening a video safely, and listing its frames without decoding any."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from intaglio.media.limits import UnreadableMedia, enforce, unreadable_as
from intaglio.settings import Settings

DAMAGED_VIDEO = "the video is truncated or damaged"
CODECS = {"h264", "hevc", "vp8", "vp9", "av1", "mpeg4", "mjpeg", "prores", "ffv1"}
# With FFmpeg's defaults, an upload that is really a playlist opens local files and URLs. Probing would
# also decode a frame of every stream, before any limit is checked.
GUARDS = {"format_whitelist": "mov,matroska,avi", "protocol_whitelist": "none", "codec_whitelist": "none"}
# A recorder told to stop at the limit writes a few frames more.
LENGTH_SLACK = 0.01
# Phones record at most this fast. Denser frames count at this rate, or a short file could decode for hours.
FASTEST_FPS = 240
# Whole files hold their declared length to within a frame or two; one that holds less lost its end.
WHOLE_SHARE, WHOLE_MARGIN_SECONDS = 0.95, 0.25


class Entry(NamedTuple):
    time: float
    shown: bool
    """False for a frame that an edit cut, and that is kept only because others depend on it."""


@dataclass(frozen=True)
class Timeline:
    stream: int
    entries: list[Entry]
    """One for each packet of the stream, in decoding order."""


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    with (
        path.open("rb") as file,
        # Opened by its descriptor, the file has no name whose extension could sway FFmpeg.
        open(file.fileno(), "rb", closefd=False) as nameless,
        av.open(nameless, "r", container_options=GUARDS) as container,
    ):
        yield container


def packet_time(packet: av.Packet) -> float:
    ticks = packet.dts if packet.pts is None else packet.pts
    if ticks is None or packet.time_base is None:
        raise UnreadableMedia("the video has no timestamps")
    return float(ticks * packet.time_base)


def read_timeline(path: Path, settings: Settings) -> Timeline | None:
    """None when the file is no video. Declared rates and lengths are often missing or wrong, so all
    packets are read, which takes about a millisecond a megabyte."""
    with unreadable_as(DAMAGED_VIDEO), ExitStack() as stack:
        try:
            container = stack.enter_context(open_container(path))
        except av.FFmpegError, OSError:
            return None
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream):
            raise UnreadableMedia("the file has no video track")
        if not stream.cctx or stream.cctx.codec.canonical_name not in CODECS:
            raise UnreadableMedia("the video's codec is not supported")
        enforce(settings, "max_video_side", "a video has", max(stream.cctx.width, stream.cctx.height))
        return Timeline(stream.index, _entries(container, stream.index, settings))


def _entries(container: InputContainer, stream: int, settings: Settings) -> list[Entry]:
    entries: list[Entry] = []
    start, end = math.inf, 0.0
    for packet in container.demux():
        if packet.is_corrupt:
            raise UnreadableMedia(DAMAGED_VIDEO)
        if packet.size and packet.stream_index == stream:
            time = packet_time(packet)
            entries.append(Entry(time, not packet.is_discard))
            start = start if packet.is_discard else min(start, time)
            length = max(time - start, len(entries) / FASTEST_FPS)
            enforce(settings, "max_video_seconds", "a video lasts at least", length, LENGTH_SLACK)
        if packet.dts is not None or packet.pts is not None:
            end = max(end, packet_time(packet) + float((packet.duration or 0) * (packet.time_base or 0)))
    declared = (container.duration or 0) / av.time_base
    if start == math.inf or end < WHOLE_SHARE * declared - WHOLE_MARGIN_SECONDS:
        raise UnreadableMedia(DAMAGED_VIDEO)
    return entries
