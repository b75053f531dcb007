"""A linear classifier over ridge histograms and spectral peaks, and rules for files, sheets and replays."""

import cv2
import numpy as np
from pydantic import JsonValue

from intaglio.arrays import Array, Image
from intaglio.checks import copies
from intaglio.checks.contract import Check, Subject
from intaglio.checks.recapture import ridges, sheet, spectrum, standing
from intaglio.checks.scale import suspicion
from intaglio.documents import geometry
from intaglio.documents.types import Template
from intaglio.findings import Measurement
from intaglio.observation import Still
from intaglio.reasons import Reason

BINS = 16
_PATCHES = 12
_RIDGE_VIEW = (480, 320)
# The paper crops 50 pixels of about 1,100.
_BORDER = 22
# A print or a scan that was shrunk and recompressed looks like any soft photo.
_PRIOR_LOG_ODDS = (0, -1, -1)
_COMPARED = (60, 40)
# Doubtful and failing, in levels of 255. Recompressing a file moves it by 1 to 3. The two are close,
# so that the signal is soon certain: calibration trusts this check only when it is.
_SAME_ARTWORK = (4.0, 3.9)
# In frames. 100 simulated genuine clips reach 6.2, and real frames from one camera 5.6. Doubtful and failing
# are close, so that a policy which tightens `replay_suspected` for DeepQD's sake hardly moves this limit.
_STANDING_WAVE = (7, 7.5)
# In degrees. Nearly all real sheets whose edge shows are within the first, and few hands.
_PARALLEL = (0.5, 0.2)


def ridge_features(document: Image) -> Array:
    gray = geometry.resize(cv2.cvtColor(document, cv2.COLOR_RGB2GRAY), *_RIDGE_VIEW)
    return np.sqrt(
        np.concatenate([ridges.histogram(map_, BINS, _BORDER) for map_ in ridges.ridge_responses(gray)])
    )


def features(still: Still) -> Array:
    """The 2 * BINS ridge features, then the spectral ones."""
    some = still.patches[:: max(1, len(still.patches) // _PATCHES)]
    peaks = spectrum.peak_features(some, still.margin_patches)
    return np.concatenate([ridge_features(still.document), peaks])


def measure(subject: Subject) -> Measurement | None:
    rows = [features(still) for still in subject.observation.stills if len(still.patches)]
    if not rows:
        return None
    model = subject.bundle.arrays("recapture")
    logits = model["weights"] @ np.mean(rows, axis=0) + model["intercepts"]
    found = copies.measurement(subject, logits[1:] - logits[0] + _PRIOR_LOG_ODDS)
    signals, details = dict(found.signals), dict[str, JsonValue]()
    if template := subject.template:
        distance = max(_distance_from_specimen(still, template) for still in subject.observation.stills)
        signals[Reason.SCANNED_COPY] = max(signals[Reason.SCANNED_COPY], suspicion(distance, *_SAME_ARTWORK))
        details["levels_from_specimen"] = round(distance, 1)
    stack = subject.observation.stack
    if stack and (frames := standing.coherence(stack.windows)) is not None:
        signals[Reason.REPLAY_SUSPECTED] = suspicion(frames, *_STANDING_WAVE)
        details["standing_wave"] = round(frames, 1)
    # A clip's hologram says far better whether it shows a print.
    left_to_hologram = stack and template and template.facts.hologram == "masked"
    if not left_to_hologram and (degrees := sheet.misalignment(subject.observation.stills[0])) is not None:
        signals[Reason.PRINT_SUSPECTED] = suspicion(degrees, *_PARALLEL)
        details["degrees_to_sheet"] = round(degrees, 2)
    return found.model_copy(update={"signals": signals, "details": details})


def _distance_from_specimen(still: Still, template: Template) -> float:
    """No camera gives back the specimen's very levels all over the document. A file does."""
    seen, expected = (
        cv2.resize(geometry.shrink(picture, 300).astype(np.float32), _COMPARED, interpolation=cv2.INTER_AREA)
        for picture in (still.document, template.specimen)
    )
    distances = np.abs(seen - expected).max(axis=2)[template.impersonal(_COMPARED) > 0]
    return float(np.percentile(distances, 60))


CHECK = Check("recapture", measure)
