"""Which enrolled type a located document is: shortlisted by its visual words, confirmed by geometry."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Quad
from intaglio.documents import geometry, landmarks, vocabulary
from intaglio.documents.catalog import Catalog
from intaglio.documents.landmarks import CONFIRMED
from intaglio.documents.pyramid import Pyramid
from intaglio.documents.types import Template
from intaglio.documents.vocabulary import Keypoints
from intaglio.inference.bundle import Bundle

# The shortlist is tried in order: at least its head, and on until one type is convincing.
_HEAD, _SHORTLIST = 4, 40
_ALIGNED = 3
# A copy or a sharper camera moves a keypoint to a neighboring word. With one word each, faint designs
# fell off the shortlist among 500 types.
_WORDS_EACH = 3
# On real frames 25 or more keypoints agree on the right type, and 12 at most on a wrong one.
_FEWEST_VOTES, _CONVINCING_VOTES = 10, 22
# How far from its place on the specimen a keypoint may be found, in fractions of the document.
_KEYPOINT_REACH = 0.25
_RATIO = 0.85
# How far each pass looks for the landmarks, in pixels of their view.
_REACHES = (14, 5, 5, 5, 5, 5, 5)
_SETTLED = 0.004


@dataclass(frozen=True)
class Match:
    template: Template
    quad: Quad
    """Where the specimen's corners fall."""
    support: float
    """The share of the specimen's landmarks that were found in place."""


def recognize(frame: Pyramid, quad: Quad, catalog: Catalog, bundle: Bundle) -> Match | None:
    if not catalog.rows:
        return None
    width, height = geometry.side_lengths(quad)
    quad = quad if width >= height else np.roll(quad, 1, axis=0)
    keypoints = vocabulary.describe(frame, quad)
    flips = [keypoints.flipped(*flip) for flip in vocabulary.FLIPS]
    words = bundle.arrays("vocabulary")["words"]
    scores = catalog.rank(np.array([vocabulary.bag(flip, words, _WORDS_EACH) for flip in flips]), bundle)
    placings = []
    for flip, row in zip(
        *np.unravel_index(np.argsort(-scores, axis=None)[:_SHORTLIST], scores.shape), strict=True
    ):
        template = catalog.template(*catalog.rows[row])
        turned = vocabulary.flipped_quad(quad, *vocabulary.FLIPS[flip])
        placings.append((*_place(flips[flip], turned, template), template))
        placings.sort(key=lambda placing: -placing[0])
        if len(placings) >= _HEAD and placings[0][0] >= _CONVINCING_VOTES:
            break
    # Editions of one design both gather many votes, so each that comes close gets its say.
    least = max(_FEWEST_VOTES, placings[0][0] / 2)
    likely = [placings[0], *(placing for placing in placings[1:_ALIGNED] if placing[0] >= least)]
    matches = [confirm(frame, rough, template) for _, rough, template in likely]
    confirmed = [match for match in matches if match.support >= CONFIRMED]
    return max(confirmed, key=lambda match: match.support, default=None)


def confirm(frame: Pyramid, rough: Quad, template: Template) -> Match:
    """Align the specimen to the document near `rough`, whose first side is a long one."""
    places, pieces = template.features["places"], template.features["pieces"].astype(np.float32)
    counted, support = template.features["of_design"], 0.0
    quad = rough
    # A fit that holds in one corner spreads over the document as it is repeated.
    for passes, reach in enumerate(_REACHES):
        fine = landmarks.align(frame, quad, places, pieces, reach)
        if fine is None:
            break
        moved = np.abs(fine - quad).max() / geometry.side_lengths(quad)[0]
        quad, support = fine, float(landmarks.in_place(frame, fine, places[counted], pieces[counted]).mean())
        if moved < _SETTLED or (passes and support < CONFIRMED / 3):
            break
    return Match(template, quad if template.facts.aspect >= 1 else np.roll(quad, -1, axis=0), support)


def _place(keypoints: Keypoints, quad: Quad, template: Template) -> tuple[int, Quad]:
    """How many keypoints agree on where the specimen lies, and that place."""
    features = template.features
    known = Keypoints(features["points"], features["descriptors"]).select(features["looks"] == 0)
    if min(len(keypoints.points), len(known.points)) < 4:
        return 0, quad
    similarity = known.unit_descriptors @ keypoints.unit_descriptors.T
    # In hundredths, as bytes, which is several times as fast for so many pairs.
    here, there = ((100 * each.points.T).astype(np.int8, order="C") for each in (known, keypoints))
    similarity *= np.abs(here[:, :, None] - there[:, None]).max(axis=0) < round(100 * _KEYPOINT_REACH)
    everyone, nearest = np.arange(len(similarity)), similarity.argmax(axis=1)
    first = similarity[everyone, nearest].copy()
    similarity[everyone, nearest] = 0
    distinct = 1 - first < _RATIO**2 * (1 - similarity.max(axis=1))
    if distinct.sum() < 6:
        return 0, quad
    affine, agree = cv2.estimateAffine2D(
        known.points[distinct], keypoints.points[nearest[distinct]], ransacReprojThreshold=0.015, maxIters=500
    )
    if affine is None or not _is_mild(affine):
        return 0, quad
    return int(agree.sum()), geometry.project(
        geometry.UNIT_SQUARE @ affine[:, :2].T + affine[:, 2], geometry.homography(geometry.UNIT_SQUARE, quad)
    )


def _is_mild(affine: Array) -> bool:
    return bool(np.abs(affine[:, :2] - np.eye(2)).max() < 2 * _KEYPOINT_REACH)
