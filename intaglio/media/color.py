"""Bringing wide-gamut and high-dynamic-range pixels to sRGB. Codes are those of ITU-T H.273."""

from functools import cache

import cv2
import numpy as np

from intaglio.arrays import Array, Image

SRGB, PQ, HLG = 13, 16, 18
BT709, BT2020, DISPLAY_P3 = 1, 9, 12
# From linear light in these primaries to linear sRGB (ITU-R BT.2087; SMPTE EG 432-1).
_GAMUTS = {
    BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    DISPLAY_P3: [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0982]],
}
# Where ITU-R BT.2408 puts diffuse white: 203 cd/m2 in PQ, 75% of the signal in HLG.
PQ_WHITE_NITS, HLG_WHITE_SIGNAL = 203, 0.75
# Light above this share of white is compressed, not clipped, so that bright paper does not become glare.
KNEE = 0.7
# Linear light is held in 16 bits, with room for highlights four times as bright as white.
WHITE = 16383
# This many pixels at a time stay in the processor's cache from one pass to the next.
BAND_PIXELS = 1 << 16


def needs_conversion(primaries: int, transfer: int) -> bool:
    return primaries in _GAMUTS or transfer in (PQ, HLG)


def to_srgb(pixels: Array, primaries: int, transfer: int) -> Image:
    """From (height, width, 3) RGB: uint8, or uint16 where it needs conversion."""
    if not needs_conversion(primaries, transfer):
        return pixels
    linear, gamut = (
        _linear_table(transfer, np.iinfo(pixels.dtype).max),
        np.array(_GAMUTS.get(primaries, np.eye(3))),
    )
    result = np.empty(pixels.shape, np.uint8)
    for rows in bands(pixels):
        light = cv2.transform(cv2.LUT(pixels[rows], linear), gamut)
        cv2.LUT(light, _srgb_table(transfer in (PQ, HLG)), result[rows])
    return result


def bands(pixels: Array) -> list[slice]:
    height, rows = len(pixels), max(1, BAND_PIXELS // pixels.shape[1])
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


@cache
def _linear_table(transfer: int, largest: int) -> Array:
    signal = np.linspace(0, 1, largest + 1)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
        light = nits / PQ_WHITE_NITS
    elif transfer == HLG:
        # Scene light, without a display's system gamma: what the same camera would have recorded in SDR.
        light = _hlg_light(signal) / _hlg_light(np.array(HLG_WHITE_SIGNAL))
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return np.minimum(np.round(light * WHITE), 65535).astype(np.uint16)


def _hlg_light(signal: Array) -> Array:
    return np.where(
        signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    )


@cache
def _srgb_table(highlights: bool) -> Array:
    light = np.arange(65536) / WHITE
    if highlights:
        excess = np.maximum(light - KNEE, 0)
        light = np.minimum(light, KNEE) + excess / (1 + excess / (1 - KNEE))
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.round(255 * np.minimum(signal, 1)).astype(np.uint8)
