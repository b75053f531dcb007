"""A clip of a document being tilted, genuine or under an attack on its hologram.

Every label draws its movement, lamps, glare, exposure and camera from the same streams, so that
none of them gives the label away.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import get_args

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry
from intaglio.evaluation.labels import ClipLabel
from intaglio.simulator import artwork, printers, scene
from intaglio.simulator.backgrounds import background
from intaglio.simulator.camera import Camera
from intaglio.simulator.clips_staging import Exposure, Laminate, Motion, room_lamps
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.hologram import Gratings, Lamp, foil, hologram_of
from intaglio.simulator.noise import log_uniform, random_color, smooth_field, to_bytes

CLIP_LABELS: tuple[ClipLabel, ...] = get_args(ClipLabel)
Lighting = Callable[[float], tuple[Array, list[Lamp]]]
"""The camera and the lamps at a time, in the document's frame."""

SHUTTER_SECONDS = (1 / 400, 1 / 60)
# How far a capture SDK's corners wander from frame to frame, in document widths.
CROP_JITTER = 0.004
# Pure wavelengths lie outside sRGB: a camera's color matrix takes this much from the other channels.
OUT_OF_GAMUT = 0.4


@dataclass(frozen=True)
class ClipFrame:
    time: float
    image: Image
    """Not compressed yet."""
    quad: Quad


def film(
    design: Design,
    holder: Holder,
    label: ClipLabel,
    rng: np.random.Generator,
    *,
    cropped: bool = False,
    size: tuple[int, int] = (1280, 720),
    seconds: float = 5,
    fps: float = 5,
    tilting: float = 1,
) -> Iterator[ClipFrame]:
    """A cropped clip is `size[0]` wide and as high as the document. `tilting` 0 holds it still."""
    staging, optics, attack = rng.spawn(3)
    motion = Motion(staging, design.aspect, (1280, 720) if cropped else size, tilting)
    if cropped:
        size = (size[0], 2 * round(size[0] / design.aspect / 2))
    width = size[0] if cropped else round(geometry.side_lengths(motion.pose(0).quad(design.aspect, size))[0])
    page_size = (width, round(width / design.aspect))
    lamps, laminate, exposure = (
        room_lamps(staging),
        Laminate(staging, page_size),
        Exposure.random(staging, seconds),
    )
    room, light = background(staging, size), to_bytes(220 * scene.lighting(staging, size))
    held, grip, shutter = (
        staging.random() < 0.6,
        staging.integers(2**31),
        log_uniform(staging, *SHUTTER_SECONDS),
    )
    camera = replace(Camera.random(optics), oversampling=1)

    lighting = partial(motion.seen_from_page, lamps=lamps)
    pretended = partial(Motion(attack, design.aspect, size, 1).seen_from_page, lamps=lamps)
    page = _page(design, holder, label, page_size, lighting, pretended, seconds, attack)
    for time in np.arange(round(seconds * fps)) / fps:
        quad, later = (motion.pose(moment).quad(design.aspect, size) for moment in (time, time + shutter))
        smear = (later - quad).mean(axis=0)
        if cropped:
            quad = geometry.corners(*size) + optics.normal(0, CROP_JITTER * width, (4, 2)).astype(np.float32)
        image = room.copy()
        scene.lay(image, page(time), quad, shadow=0)
        if held:
            scene.hold(image, quad, np.random.default_rng(grip))
        image = cv2.multiply(image, light, scale=1 / 220)
        if label == "hologram_flashing":
            image = scene.illuminate(image, _colored_light(attack, size))
        image = cv2.transform(image, np.diag(exposure.gains(time)))
        image = _smeared(cv2.add(image, laminate.glare(*lighting(time), quad, size)), smear)
        yield ClipFrame(float(time), camera.record(image, size, optics), quad)


def write_clip(path: Path, frames: Iterable[ClipFrame | Image], fps: float, quality: int = 21) -> None:
    """H.264 in the container that the name asks for. `quality` is x264's: lower is better."""
    with av.open(path, "w") as container:
        options = {"crf": str(quality), "preset": "superfast", "threads": "1"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        for position, frame in enumerate(frames):
            image = frame.image if isinstance(frame, ClipFrame) else frame
            if position == 0:
                stream.cctx.height, stream.cctx.width = image.shape[:2]
                stream.cctx.colorspace = Colorspace.ITU709
                stream.cctx.color_range = ColorRange.MPEG
            planes = av.VideoFrame.from_ndarray(image, "rgb24").reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            container.mux(stream.encode(planes))
        container.mux(stream.encode())


def overlaid(frames: Array, design: Design, rng: np.random.Generator) -> Array:
    """Registered frames of any document, 5 a second, with the design's hologram rendered onto them."""
    motion, lamps = Motion(rng, design.aspect, (1280, 720), 1), room_lamps(rng)
    gratings = hologram_of(design).laminated((frames.shape[2], frames.shape[1]), rng)
    lights = (gratings.light(*motion.seen_from_page(step / 5, lamps)) for step in range(len(frames)))
    return np.stack([_shining(frame, gratings, light) for frame, light in zip(frames, lights, strict=True)])


def _shining(page: Image, gratings: Gratings, light: Array) -> Image:
    """The page with the gratings' light added, which happens before a camera's gamma."""
    lit = page.copy()
    under = lit[gratings.rows, gratings.columns].astype(np.float32) / 255
    light = light + OUT_OF_GAMUT * (light - light.mean(axis=1, keepdims=True))
    lit[gratings.rows, gratings.columns] = np.sqrt(np.clip(under**2 + light, under**2 / 4, 1)) * 255
    return lit


def _page(
    design: Design,
    holder: Holder,
    label: ClipLabel,
    size: tuple[int, int],
    lighting: Lighting,
    pretended: Lighting,
    seconds: float,
    rng: np.random.Generator,
) -> Callable[[float], Image]:
    """What the page itself looks like at a time."""
    # Exposed so that white paper leaves the hologram some room.
    page = cv2.convertScaleAbs(geometry.resize(artwork.draw(design, holder), *size), alpha=0.86)
    hologram = hologram_of(design, int(rng.integers(1, 2**31)) if label == "hologram_other" else 0)
    gratings = (foil(design, rng) if label == "hologram_foil" else hologram).laminated(size, rng)
    brilliance = np.float32(log_uniform(rng, 0.5, 2.5))

    if label == "hologram_none" or (label == "hologram_flashing" and rng.random() < 0.4):
        return lambda time: page
    if label in ("hologram_static", "hologram_flashing"):
        drawn = _drawn(page, gratings, rng)
        return lambda time: drawn
    if label in ("hologram_photocopy", "hologram_swapped"):
        # A forger keeps the moments that show the most.
        moments = sorted((gratings.light(*pretended(time)) for time in rng.uniform(0, 20, 12)), key=np.sum)
        count, printer = 1 if label == "hologram_photocopy" else rng.integers(2, 7), rng.integers(2**31)
        prints = [
            printers.reprint(
                _shining(page, gratings, 1.5 * light), (240,) * 3, np.random.default_rng(printer), False
            )
            for light in moments[-count:]
        ]
        shown_for = max(0.2, rng.uniform(0, seconds / count))
        return lambda time: prints[int(time / shown_for) % count]
    if label == "portrait_replaced":
        impostor = geometry.resize(artwork.draw(design, Holder.from_seed(int(rng.integers(2**31)))), *size)
        geometry.cut(page, design.portrait)[:] = geometry.cut(impostor, design.portrait) * rng.uniform(
            0.78, 0.9
        )
        gratings = gratings.without(design.portrait)
    seen = pretended if label == "hologram_animated" else lighting
    return lambda time: _shining(page, gratings, brilliance * gratings.light(*seen(time)))


def _drawn(page: Image, gratings: Gratings, rng: np.random.Generator) -> Image:
    """The hologram's artwork in rainbow ink."""
    hues = to_bytes(90 + 45 * smooth_field(rng, page.shape[1::-1], (14, 10)))
    ink = cv2.applyColorMap(hues, cv2.COLORMAP_HSV)[gratings.rows, gratings.columns]
    opacity = gratings.cover[:, None] * rng.uniform(0.35, 0.9)
    drawn = page.copy()
    drawn[gratings.rows, gratings.columns] = (
        page[gratings.rows, gratings.columns] * (1 - opacity) + ink * opacity
    )
    return drawn


def _colored_light(rng: np.random.Generator, size: tuple[int, int]) -> Array:
    """Gains under a party light, which throws other colors on every frame."""
    colors = np.array([[random_color(rng, (0.2, 0.65), (0.9, 1)) for _ in range(3)] for _ in range(2)])
    return cv2.resize(colors.astype(np.float32) / 235, size)


def _smeared(image: Image, movement: Array) -> Image:
    across, down = (1 + 2 * np.round(np.abs(movement) / 2).astype(int)).tolist()
    return cv2.blur(image, (across, down)) if across * down > 1 else image
