"""A design's flat artwork: guilloche, emblem, labels, and a holder's portrait, text and zone."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.documents.geometry import cut
from intaglio.findings import Side
from intaglio.simulator.designs import SIZES_MM, Design, Holder, word, zone_lines
from intaglio.simulator.lettering import write
from intaglio.simulator.noise import Color, random_color, smooth_field, to_bytes
from intaglio.simulator.portraits import draw_portrait

WIDTH = 1200
_LABELS = ("Surname", "Given names", "Date of birth", "Sex", "Document no.", "Date of expiry", "Nationality")
# ICAO 9303 part 3: ten characters to the inch.
_ZONE_PITCH_MM = 2.54


@dataclass(frozen=True)
class _Blank:
    image: Image
    slots: list[tuple[float, float]]
    text_height: float
    ink: Color
    weight: int
    monospaced: bool
    gray_portrait: bool


def draw(design: Design, holder: Holder, side: Side = "front") -> Image:
    blank = _blank(design, side)
    image = blank.image.copy()
    values = (
        holder.surname,
        holder.given_name,
        f"{holder.born:%d.%m.%Y}",
        holder.sex,
        holder.number,
        f"{holder.expires:%d.%m.%Y}",
        "UTOPIAN",
    )
    for value, slot in zip(values, blank.slots, strict=False):
        write(
            image, value, slot, blank.text_height, blank.ink, weight=blank.weight, monospaced=blank.monospaced
        )
    if side == "front":
        face = draw_portrait(holder.seed)
        if blank.gray_portrait:
            face = cv2.cvtColor(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        region = cut(image, design.portrait)
        face = cv2.resize(face, region.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        region[:] = cv2.addWeighted(face, 0.6, cv2.multiply(face, region, scale=1 / 255), 0.4, 0)
    if side == design.zone_side:
        width_mm, height_mm = SIZES_MM[design.format]
        lines = zone_lines(design, holder)
        span = len(lines[0]) * _ZONE_PITCH_MM / width_mm
        spacing = (4.3 if design.format == "td1" else 6.3) / height_mm
        for row, line in enumerate(lines):
            at = ((1 - span) / 2, 1 - 2.2 / height_mm - (len(lines) - row) * spacing)
            write(image, line, at, 4.4 / height_mm, (20, 20, 24), monospaced=True, width=span)
    return image


@lru_cache(maxsize=16)
def _blank(design: Design, side: Side) -> _Blank:
    rng = np.random.default_rng([design.seed, 4, side == "back"])
    image = _ground(rng, (WIDTH, round(WIDTH / design.aspect)))
    floor = 0.95
    if side == design.zone_side:
        floor = 0.66 if design.format == "td1" else 0.75
        band = cut(image, (0, floor, 1, 1))
        band[:] = cv2.addWeighted(band, (kept := rng.uniform(0.1, 0.8)), band, 0, 245 * (1 - kept))
    accent = random_color(rng, (0.5, 1), (0.25, 0.7))
    title = f"{word(rng)} UTOPIA {rng.choice(['/', '-', ''])} {design.kind.replace('_', ' ').upper()}"
    weight, stretch = int(rng.integers(3)), rng.uniform(0.8, 1.15)
    write(
        image,
        title,
        (rng.uniform(0.15, 0.25), rng.uniform(0.02, 0.05)),
        rng.uniform(0.055, 0.08),
        accent,
        weight=weight,
        stretch=stretch,
    )
    subtitle = " ".join(word(rng) for _ in range(3))
    write(image, subtitle, (rng.uniform(0.15, 0.45), 0.12), rng.uniform(0.035, 0.05), accent, weight=1)
    _emblem(image, rng, (rng.uniform(0.06, 0.1), 0.1), 0.07)
    _emblem(image, rng, (rng.uniform(0.55, 0.92), rng.uniform(0.25, floor - 0.12)), rng.uniform(0.05, 0.12))
    mark = (rng.uniform(0.3, 0.4), rng.uniform(0.3, floor - 0.22))
    write(image, "SPECIMEN", mark, 0.2, (200, 30, 40), weight=2, width=0.55, opacity=0.3)

    left = (
        design.portrait[2] + rng.uniform(0.02, 0.05) if side == "front" and design.portrait[0] < 0.5 else 0.06
    )
    top, second = rng.uniform(0.19, 0.23), left + rng.uniform(0.27, 0.35)
    pitch = (floor - top) / rng.uniform(5, 5.8)
    places = [(left, 0), (left, 1), (left, 2), (second, 2), (left, 3), (second, 3), (left, 4)]
    slots = []
    for label, (x, row) in zip(_LABELS, places, strict=True):
        caption = f"{word(rng, (1, 3)).title()} / {label}"
        write(image, caption, (x, top + row * pitch), min(0.036, pitch * 0.36), accent, weight=1, stretch=0.9)
        slots.append((x, top + (row + 0.36) * pitch))
    ink = random_color(rng, (0, 0.5), (0.05, 0.25))
    text_height = min(0.07, pitch * rng.uniform(0.5, 0.62))
    return _Blank(
        image, slots, text_height, ink, int(rng.integers(2)), rng.random() < 0.3, rng.random() < 0.35
    )


def _ground(rng: np.random.Generator, size: tuple[int, int]) -> Image:
    """Rainbow printing under guilloche."""
    vivid = rng.uniform(0.12, 0.36)
    tints = np.array(
        [[random_color(rng, (0.03, vivid), (0.85, 1)) for _ in range(4)] for _ in range(2)], np.float32
    )
    small = (size[0] // 8, size[1] // 8)
    shade = 1 + 0.025 * smooth_field(rng, small, (9, 6))[..., None]
    image = cv2.resize(to_bytes(cv2.resize(tints, small, interpolation=cv2.INTER_CUBIC) * shade), size)
    lines = image.copy()
    along = np.linspace(0, 1, 160)
    color, waves, swing = random_color(rng, (0.3, 0.8), (0.5, 0.85)), rng.uniform(2, 14), rng.uniform(6, 40)
    twist = rng.uniform(0.05, 0.5)
    for row, y in enumerate(np.arange(-40, size[1] + 40, rng.uniform(7, 16))):
        _curve(lines, along * size[0], y + swing * np.sin(2 * np.pi * waves * along + row * twist), color)
    turn = np.linspace(0, 2 * np.pi, 500)
    for _ in range(rng.integers(1, 4)):
        x, y, radius = rng.uniform(0.1, 0.9) * size[0], rng.uniform(0.2, 0.7) * size[1], rng.uniform(90, 300)
        color, petals, depth = (
            random_color(rng, (0.4, 0.9), (0.5, 0.9)),
            rng.integers(5, 19),
            rng.uniform(0.1, 0.4),
        )
        for phase in np.linspace(0, 2 * np.pi, rng.integers(6, 14), endpoint=False):
            reach = radius * (1 - depth + depth * np.sin(petals * turn + phase))
            _curve(lines, x + reach * np.cos(turn), y + reach * np.sin(turn), color)
    strength = rng.uniform(0.25, 0.6)
    return cv2.addWeighted(lines, strength, image, 1 - strength, 0)


def _curve(image: Image, x: Array, y: Array, color: Color) -> None:
    points = (np.stack([x, y], axis=1) * 16).astype(np.int32)
    cv2.polylines(image, [points], False, color, 1, cv2.LINE_AA, shift=4)


def _emblem(image: Image, rng: np.random.Generator, center: tuple[float, float], radius: float) -> None:
    for share in (1, 0.7, 0.4):
        count = 2 * rng.integers(2, 9)
        turn = np.linspace(0, 2 * np.pi, count, endpoint=False) + rng.uniform(0, 1)
        reach = radius * share * image.shape[0] * np.where(np.arange(count) % 2, rng.uniform(0.5, 1), 1)
        points = np.multiply(center, image.shape[1::-1]) + (reach * np.array([np.cos(turn), np.sin(turn)])).T
        cv2.fillPoly(
            image, [points.astype(np.int32)], random_color(rng, (0.3, 0.9), (0.55, 0.95)), cv2.LINE_AA
        )
