"""Making one side's template from its specimens, keeping out what belongs to their holders."""

from collections.abc import Sequence

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Gray, Image, Quad
from intaglio.documents import geometry, landmarks, vocabulary
from intaglio.documents.pyramid import Pyramid
from intaglio.errors import InputError

SPECIMEN_WIDTH = 1000
# From a sharp photo to one that is just good enough, in pixels of the vocabulary's view.
_BLURS = (0.5, 0, 1.1)
_FEWEST_LANDMARKS = 20
_HEADER = 0.12
# Of the paper's level.
_BLACK = 0.5


def blanked(specimen: Image, boxes: Sequence[Box]) -> Image:
    specimen = specimen.copy()
    paper = np.median(specimen[::8, ::8], axis=(0, 1))
    for box in boxes:
        geometry.cut(specimen, box)[:] = paper
    return specimen


def features(specimens: Sequence[Image], personal: Sequence[Box]) -> dict[str, Array]:
    """Keypoints and landmarks outside the `personal` boxes. The first specimen sets the framing."""
    first, frames = specimens[0], [Pyramid(specimen) for specimen in specimens]
    usable = geometry.mask_outside(personal, (first.shape[1], first.shape[0]))
    usable = geometry.rectify(usable, _long_side_first(first), *landmarks.VIEW_SIZE)
    view = landmarks.detail(frames[0], _long_side_first(first))
    places = landmarks.choose(view, usable)
    if len(places) < _FEWEST_LANDMARKS:
        raise InputError("the specimen shows too little print to be recognized by; use a sharp picture")
    pieces = landmarks.pieces_at(view, places)
    of_design = _of_design(first, places)

    quads, found = [_long_side_first(first)], []
    for number, (other, frame) in enumerate(zip(specimens[1:], frames[1:], strict=True), 2):
        coarse = landmarks.align(frame, _long_side_first(other), places, pieces, reach=30)
        fine = None if coarse is None else landmarks.align(frame, coarse, places, pieces, reach=4)
        if fine is None or (
            (shared := landmarks.in_place(frame, fine, places, pieces))[of_design].mean()
            < landmarks.CONFIRMED
        ):
            raise InputError(
                f"specimen {number} does not show the same design, the same way up, as the first"
            )
        quads.append(fine)
        found.append(shared)
    # What most of the other specimens do not share is a holder's text.
    lasting = np.mean(found, axis=0) >= 0.5 if found else np.ones(len(places), bool)

    looks = [
        _outside(vocabulary.describe(frame, quad, blur), usable)
        for frame, quad in zip(frames, quads, strict=True)
        for blur in _BLURS
    ]
    return {
        "personal": np.array(personal, np.float32).reshape(-1, 4),
        "points": np.concatenate([look.points for look in looks]),
        "descriptors": np.concatenate([look.descriptors for look in looks]),
        "looks": np.repeat(np.arange(len(looks)), [len(look.points) for look in looks]).astype(np.int16),
        "places": places[lasting],
        "pieces": pieces[lasting].astype(np.float16),
        "of_design": of_design[lasting],
    }


def _of_design(specimen: Image, places: Array) -> Array:
    """Which landmarks may confirm the type. Those that may be the holder's text only help to align it.

    A holder's data is entered in black below the header, so the blackest landmarks there are left out.
    """
    view = geometry.rectify(specimen, _long_side_first(specimen), *landmarks.VIEW_SIZE).max(axis=2)
    darkest = landmarks.pieces_at(view, places).min(axis=(1, 2)) / np.percentile(view, 75)
    darkest[places[:, 1] < _HEADER * landmarks.VIEW_SIZE[1]] = 1
    return darkest >= min(_BLACK, np.median(darkest))


def _long_side_first(specimen: Image) -> Quad:
    return np.roll(geometry.frame_quad(specimen), int(specimen.shape[0] > specimen.shape[1]), axis=0)


def _outside(keypoints: vocabulary.Keypoints, usable: Gray) -> vocabulary.Keypoints:
    clear = cv2.erode(usable, np.ones((9, 9), np.uint8), borderValue=0)
    x, y = (np.clip(keypoints.points, 0, 0.999) * clear.shape[::-1]).astype(int).T
    return keypoints.select(clear[y, x] > 0)
