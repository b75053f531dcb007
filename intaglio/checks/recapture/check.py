"""A linear classifier over ridge histograms and spectral peaks, and rules for files, sheets and replays."""

from collections.abc import Iterator

import cv2
import numpy as np
from pydantic import JsonValue

from intaglio.arrays import Array, Image
from intaglio.checks import copies
from intaglio.checks.contract import Check, Subject
from intaglio.checks.recapture import flat, ridges, sheet, spectrum, standing
from intaglio.checks.scale import suspicion
from intaglio.documents import geometry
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
# Doubtful and failing, in levels of 255. Recompressing a file moves it by 1 to 3. The two are close,
# so that the signal is soon certain: calibration trusts this check only when it is.
_SAME_ARTWORK = (4.0, 3.9)
# Those levels times the light's unevenness: shrinking a scan or tinting artwork leaves one of the two small.
# Real photos start at 11, and half are above 85.
_NEARLY_FLAT = (9, 5)
# In percent. Real scanners' lids reach 2, and real photos of white paper start at 3.7.
_EVEN_LID = (2.6, 2)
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
    for reason, signal, name, value in _rules(subject):
        signals[reason], details[name] = max(signal, signals.get(reason, 0)), round(value, 2)
    return found.model_copy(update={"signals": signals, "details": details})


def _rules(subject: Subject) -> Iterator[tuple[Reason, float, str, float]]:
    """Of each that applies: its reason and signal, and the name and value of what it measured."""
    stills, stack, template = subject.observation.stills, subject.observation.stack, subject.template
    if template:
        distance = max(flat.distance(still.document, template) for still in stills)
        yield Reason.SCANNED_COPY, suspicion(distance, *_SAME_ARTWORK), "levels_from_specimen", distance
    if stack and (frames := standing.coherence(stack.windows)) is not None:
        yield Reason.REPLAY_SUSPECTED, suspicion(frames, *_STANDING_WAVE), "standing_wave", frames
    # A clip's hologram says far better than its light or its surroundings whether it shows a copy.
    if stack and template and template.facts.hologram == "masked":
        return
    if template and (uneven := flat.unevenness(stills[0].document, template)) is not None:
        yield Reason.SCAN_SUSPECTED, suspicion(distance * uneven, *_NEARLY_FLAT), "uneven_light", uneven
    if (spread := flat.lid_spread(stills[0])) is not None:
        yield Reason.SCAN_SUSPECTED, suspicion(spread, *_EVEN_LID), "uneven_surroundings", spread
    if (degrees := sheet.misalignment(stills[0])) is not None:
        yield Reason.PRINT_SUSPECTED, suspicion(degrees, *_PARALLEL), "degrees_to_sheet", degrees


CHECK = Check("recapture", measure)
