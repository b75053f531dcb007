"""The simulated files that `benchmarks.speed` times."""

from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType

from intaglio.encoding import jpeg
from intaglio.media.color import BT2020, HLG
from intaglio.simulator.artwork import draw
from intaglio.simulator.clips import film, write_clip
from intaglio.simulator.datasets import write_specimen
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.photos import photograph

TYPES = 4
CLIP_SECONDS, CLIP_FPS = 5, 30
UHD_SECONDS, UHD_FPS = 60, 5


def simulate(folder: Path, seed: int) -> None:
    """Specimens, a genuine photo of each type at both sizes, and a passport's clip in three forms."""
    designs = [Design(500_000 + 100 * seed + index) for index in range(TYPES)]
    holder = Holder.from_seed(seed + 2)
    for index, design in enumerate(designs):
        write_specimen(folder / "specimens", design, genuine_clip=False)
        for name, size in (("photo", (1080, 1920)), ("large", (3024, 4032))):
            shot = photograph(draw(design, holder), "genuine", np.random.default_rng([seed, index]), size)
            (folder / f"{name}-{index}.jpg").write_bytes(jpeg(shot.image, shot.quality))

    filmed = max(designs, key=lambda design: design.kind == "passport")
    rng = np.random.default_rng(seed)
    frames = film(filmed, holder, "genuine", rng, size=(1920, 1080), seconds=CLIP_SECONDS, fps=CLIP_FPS)
    write_clip(folder / "clip.mp4", frames, CLIP_FPS)
    _repeat(folder / "clip.mp4", folder / "tenfold.mp4", 10)
    # Rendering a minute of 4K would take ten; the short clip is enlarged and repeated instead.
    _enlarge(folder / "clip.mp4", folder / "enlarged.mp4")
    _repeat(folder / "enlarged.mp4", folder / "uhd.mp4", UHD_SECONDS // CLIP_SECONDS)


def _enlarge(clip: Path, out: Path) -> None:
    """To the form that takes most memory: 10-bit HEVC, tagged HLG and turned, as an iPhone records."""
    with av.open(clip) as source, av.open(out, "w") as enlarged:
        options = {"preset": "ultrafast", "crf": "24", "x265-params": "log-level=none:pools=none"}
        stream = enlarged.add_stream("libx265", UHD_FPS, options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 3840, 2160, "yuv420p10le"
        stream.cctx.color_primaries, stream.cctx.color_trc = BT2020, HLG
        stream.set_display_rotation(90)
        for frame in islice(source.decode(video=0), 0, None, CLIP_FPS // UHD_FPS):
            frame.pict_type = PictureType.NONE
            enlarged.mux(stream.encode(frame))
        enlarged.mux(stream.encode())


def _repeat(clip: Path, out: Path, times: int) -> None:
    with av.open(out, "w") as repeated:
        for turn in range(times):
            with av.open(clip) as source:
                if not turn:
                    stream = repeated.add_stream_from_template(source.streams.video[0])
                for packet in source.demux():
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        shift = round(turn * CLIP_SECONDS / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        repeated.mux(packet)
