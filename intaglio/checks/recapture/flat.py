"""Flat files: no camera gives back the specimen's levels, and no room lights a document quite evenly."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.documents import geometry
from intaglio.documents.types import Template
from intaglio.observation import Still

_CELLS = (60, 40)
_DOWN, _ACROSS = np.meshgrid(np.linspace(-1, 1, _CELLS[1]), np.linspace(-1, 1, _CELLS[0]), indexing="ij")
_SHADES = np.stack([_ACROSS, _DOWN, _ACROSS**2, _DOWN**2, _ACROSS * _DOWN], axis=2)
# Specimens are cropped up to 4% off.
_INNER = (np.abs(_ACROSS) < 0.88) & (np.abs(_DOWN) < 0.88)
_LEAST_CELLS = 100
# In pixels of the scene. Less may be a card's own border.
_LEAST_AROUND = 10_000
# A phone can crush a dark desk to an even black.
_WHITE = 200


def distance(document: Image, template: Template) -> float:
    """From the specimen, in levels of 255."""
    seen, expected = _levels(document), _of_specimen(_levels, template)
    return float(np.percentile(np.abs(seen - expected).max(axis=2)[template.impersonal(_CELLS) > 0], 60))


def unevenness(document: Image, template: Template) -> float | None:
    """By how many percent the light varies over the document, once the specimen has explained its design."""
    design = (cv2.erode(template.impersonal(_CELLS), np.ones((3, 3), np.uint8)) > 0) & _INNER
    if design.sum() < _LEAST_CELLS:
        return None
    seen, expected = _ground(document)[design], _of_specimen(_ground, template)[design]
    shades, brightness = _SHADES[design], seen.mean(axis=1)
    terms, fitting = np.column_stack([shades, expected, np.ones(len(seen))]), np.ones(len(seen), bool)
    # Another holder's entries fit worst, and are left out.
    for _ in range(3):
        weights = np.linalg.lstsq(terms[fitting], brightness[fitting])[0]
        misfit = np.abs(brightness - terms @ weights)
        fitting = misfit <= np.percentile(misfit, 70)
    return float(100 * np.std(shades @ weights[: shades.shape[1]]))


def lid_spread(still: Still) -> float | None:
    """The range, in percent, that holds most levels around the document. None unless they are white."""
    gray = cv2.blur(cv2.cvtColor(still.scene, cv2.COLOR_RGB2GRAY).astype(np.float32), (5, 5))
    around = np.zeros(gray.shape, np.uint8)
    for margin, paint in ((0.4, 1), (0.06, 0)):
        cv2.fillPoly(around, [geometry.expand(still.scene_quad, margin).round().astype(np.int32)], paint)
    levels = np.sort(gray[around > 0])
    if len(levels) < _LEAST_AROUND or levels[len(levels) // 2] < _WHITE:
        return None
    # The rest may be the glass's edge, a shadow or another document.
    most = int(0.7 * len(levels))
    return float(100 * np.min(1 - levels[:-most] / levels[most:]))


@lru_cache(maxsize=32)
def _of_specimen(view: Callable[[Image], Array], template: Template) -> Array:
    return view(template.specimen)


def _levels(picture: Image) -> Array:
    return _cells(geometry.shrink(picture, 300))


def _ground(picture: Image) -> Array:
    """Log levels without the lettering."""
    return np.log(_cells(cv2.dilate(geometry.resize(picture, 240, 160), np.ones((5, 5), np.uint8))) + 10)


def _cells(picture: Image) -> Array:
    return cv2.resize(picture.astype(np.float32), _CELLS, interpolation=cv2.INTER_AREA)
