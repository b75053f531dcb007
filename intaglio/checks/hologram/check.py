"""The hologram check, from a subject to its measurement."""

from pydantic import JsonValue

from intaglio.arrays import Array
from intaglio.checks.contract import NetworkCheck, Subject
from intaglio.checks.hologram.continuity import portrait_differences
from intaglio.checks.hologram.embedding import USUAL_PORTRAIT, cumulative_distances, portrait_regions
from intaglio.checks.hologram.evidence import Evidence, gather
from intaglio.checks.hologram.glints import find_glints
from intaglio.checks.hologram.pictures import pictures
from intaglio.checks.hologram.signals import weigh
from intaglio.checks.quality import shows_fine_detail
from intaglio.checks.scale import suspicion
from intaglio.findings import Measurement
from intaglio.observation import Stack
from intaglio.reasons import Reason

# One portrait differed from itself by at most 0.04 within a clip and 0.24 between captures, in
# simulated clips; two portraits by about 0.45.
SWAPPED_WITHIN, SWAPPED_BETWEEN = (0.12, 0.2), (0.3, 0.4)


def prepare(subject: Subject) -> Array | None:
    stack, template = subject.observation.stack, subject.template
    if stack is None or (template and template.facts.hologram == "none"):
        return None
    mask, portrait = (template.hologram_mask, template.facts.portrait) if template else (None, None)
    return portrait_regions(stack.frames, mask, portrait, subject.bundle.record("hologram").input_shape[0])


def score(subject: Subject, embeddings: Array) -> Measurement:
    stack, template = subject.observation.stack, subject.template
    assert stack
    glints = find_glints(stack.frames)
    distances = cumulative_distances(embeddings)
    threshold = subject.bundle.record("hologram").training["threshold"]
    within, between = _portrait_differences(subject, stack)
    swapped = max(suspicion(within, *SWAPPED_WITHIN), suspicion(between, *SWAPPED_BETWEEN))
    figures: dict[str, float | None] = {
        "embedding_distance": float(distances[-1]),
        "embedding_threshold": threshold,
        "portrait_difference": max(within, between),
        "page_lit": float(glints.heat.mean()),
        "frames": len(stack.frames),
    }

    if template is None or template.hologram_mask is None:
        shape, signals = None, {Reason.HOLOGRAM_NOT_CHECKED: 1.0}
    else:
        evidence = gather(stack, glints, template.hologram_mask, template.facts.portrait)
        clear = any(shows_fine_detail(still.quality) for still in subject.observation.stills)
        shape, signals = evidence.shape, weigh(evidence, max(float(distances[-1]), 0) / threshold, clear)
        figures |= _figures(evidence)
    subject.evidence.update(pictures(stack.frames, glints, shape))
    details: dict[str, JsonValue] = {name: value and round(value, 4) for name, value in figures.items()}
    return Measurement(signals=signals | {Reason.DOCUMENT_SWAPPED: swapped}, details=details)


def _portrait_differences(subject: Subject, stack: Stack) -> tuple[float, float]:
    own = subject.observation
    enrolled = own.facts.type
    same_side = [other for other in subject.others if enrolled and other.facts.type == enrolled]
    # The clip's own best frame counts too: the other checks rely on it, and it may be a lone stranger.
    stills = [capture.stills[0] for capture in (own, *same_side) if capture.stills]
    documents = [still.document for still in stills if shows_fine_detail(still.quality)]
    return portrait_differences(
        list(stack.frames), documents, (enrolled and enrolled.portrait) or USUAL_PORTRAIT
    )


def _figures(evidence: Evidence) -> dict[str, float | None]:
    shape, motion, coverage = evidence.shape, evidence.motion, evidence.coverage
    return {
        "shape_match": shape.match,
        "mask_lit": shape.lit,
        "stray_light": shape.stray,
        "printed_match": evidence.printed,
        "lit_over_portrait": coverage.over if coverage else None,
        "lit_beside_portrait": coverage.beside if coverage else None,
        "lit_frames": motion.lit_frames,
        "appearance_held": motion.held,
        "follows_tilt": motion.follows_tilt,
        "light_travel": evidence.light_travel,
        "tilt_degrees": evidence.tilt_degrees,
    }


CHECK = NetworkCheck("hologram", {"hologram": prepare}, score)
