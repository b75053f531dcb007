"""Grayscale copies, also under colored light or on tinted paper.

Light and paper give a gray copy a hue that varies smoothly with place and with brightness. What is
left of the color once that is fitted and removed can only have come from the ink.
"""

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks import quality
from intaglio.checks.contract import Check, Subject
from intaglio.checks.scale import suspicion
from intaglio.documents import geometry
from intaglio.documents.types import Template
from intaglio.findings import Measurement
from intaglio.reasons import Reason

_GRID = (72, 48)
_INNER = np.s_[2:-2, 3:-3]
# Added before the logarithm, so that noise in dark cells does not count as color.
_PEDESTAL = 150
_CLIPPED = 245
_FEWEST_CELLS = 200

# Each pair is (doubtful, failing), set between real gray copies (DLC-2021) and real color
# documents (MIDV-500, MIDV-Holo), the palest of which have a colorfulness of 0.026.
_COLORFULNESS = (0.027, 0.022)
# JPEG keeps color at half the resolution, so under colored light black print gets colored fringes:
# about this share of the light's own color, on the same real gray copies.
_FRINGES = 0.018
_AGREEMENT = (0.27, 0.2)
_COLOR_KEPT = (0.06, 0.04)
_SHARE_OF_SPECIMEN = (1.4, 1.1)
# A specimen with less color than this is itself nearly gray, and a copy cannot be told from it.
_SPECIMEN_COLORFULNESS = (0.012, 0.016)


def _cells(document: Image) -> Array:
    small = geometry.resize(document, 4 * _GRID[0], 4 * _GRID[1]).astype(np.float32)
    return cv2.resize(small, _GRID, interpolation=cv2.INTER_AREA)[_INNER]


def _chroma(colors: Array) -> Array:
    red, green, blue = 2 * np.log(colors + _PEDESTAL).T
    return np.stack([red - green, blue - (red + green) / 2], axis=1)


def _ink_color(cells: Array, usable: Array) -> Array:
    """For each usable cell, the two log color ratios that light and paper do not explain."""
    chroma = _chroma(cells[usable])
    y, x = (2 * np.argwhere(usable) / usable.shape - 1).T
    tone = 2 * np.log(cells[usable] + _PEDESTAL).sum(axis=1)
    tone = (tone - np.median(tone)) / (tone.std() + 1e-3)
    basis = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y, tone, tone**2, tone * x, tone * y], axis=1)
    weight = np.ones(len(basis))
    # Reweighted, so that a finger or a colored portrait does not bend the fit.
    for _ in range(4):
        weighted = basis.T * weight
        fit = np.linalg.solve(weighted @ basis + 1e-3 * np.eye(len(weighted)), weighted @ chroma)
        size = np.linalg.norm(chroma - basis @ fit, axis=1)
        weight = 1 / (1 + (size / (2 * np.median(size) + 1e-4)) ** 2)
    return chroma - basis @ fit


def _colorfulness(ink: Array) -> float:
    return float(np.percentile(np.linalg.norm(ink, axis=1), 70))


def _agreement(seen: Array, expected: Array) -> float:
    """Correlation, with the most colorful cells capped. Rounding noise agrees with nothing."""
    first, second = (
        ink / np.maximum(np.linalg.norm(ink, axis=1, keepdims=True), max(_colorfulness(ink), 0.004))
        for ink in (seen, expected)
    )
    return float((first * second).sum() / np.sqrt(max((first**2).sum(), 100) * max((second**2).sum(), 100)))


def _grayness(document: Image, template: Template | None) -> tuple[float, dict[str, float]] | None:
    cells = _cells(document)
    usable = cells.min(axis=2) < _CLIPPED
    if template:
        usable &= template.impersonal(_GRID)[_INNER] > 0
    if usable.sum() < _FEWEST_CELLS:
        return None
    seen = _ink_color(cells, usable)
    colorfulness = _colorfulness(seen)
    if template is None:
        cast = float(np.linalg.norm(np.median(_chroma(cells[usable]), axis=0)))
        colorfulness = max(colorfulness - _FRINGES * cast, 0)
        return suspicion(colorfulness, *_COLORFULNESS), {"colorfulness": colorfulness}
    expected = _ink_color(_cells(template.specimen), usable)
    agreement, of_specimen = _agreement(seen, expected), _colorfulness(expected)
    share = colorfulness / max(of_specimen, 1e-6)
    signal = min(
        max(suspicion(agreement, *_AGREEMENT), suspicion(agreement * share, *_COLOR_KEPT)),
        suspicion(share, *_SHARE_OF_SPECIMEN),
        suspicion(of_specimen, *_SPECIMEN_COLORFULNESS),
    )
    return signal, {
        "colorfulness": colorfulness,
        "specimen_colorfulness": of_specimen,
        "agreement": agreement,
    }


def measure(subject: Subject) -> Measurement:
    """Of a clip's stills the middle one counts, so that one flash of colored light decides nothing."""
    stills = subject.observation.stills
    found = [result for still in stills if (result := _grayness(still.document, subject.template))]
    if not found:
        return Measurement(signals={}, reliable=False)
    signal, details = sorted(found, key=lambda result: result[0])[(len(found) - 1) // 2]
    return Measurement(
        signals={Reason.GRAYSCALE_COPY: signal},
        reliable=any(quality.shows_color(still.quality) for still in stills),
        details={name: round(value, 4) for name, value in details.items()},
    )


CHECK = Check("color", measure)
