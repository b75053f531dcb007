"""A linear classifier over the ridge histograms and the spectral peaks of each still."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks import copies
from intaglio.checks.contract import Check, Subject
from intaglio.checks.recapture import ridges, spectrum
from intaglio.documents import geometry
from intaglio.findings import Measurement
from intaglio.observation import Still

BINS = 16
_RIDGE_VIEW = (480, 320)
# The paper crops 50 pixels of about 1,100.
_BORDER = 22


def ridge_features(document: Image) -> Array:
    gray = geometry.resize(cv2.cvtColor(document, cv2.COLOR_RGB2GRAY), *_RIDGE_VIEW)
    return np.sqrt(
        np.concatenate([ridges.histogram(map_, BINS, _BORDER) for map_ in ridges.ridge_responses(gray)])
    )


def features(still: Still) -> Array:
    """The 2 * BINS ridge features, then the spectral ones."""
    return np.concatenate(
        [ridge_features(still.document), spectrum.peak_features(still.patches, still.margin_patches)]
    )


def measure(subject: Subject) -> Measurement | None:
    rows = [features(still) for still in subject.observation.stills if len(still.patches)]
    if not rows:
        return None
    model = subject.bundle.arrays("recapture")
    return copies.measurement(subject, model["weights"] @ np.mean(rows, axis=0) + model["intercepts"])


CHECK = Check("recapture", measure)
