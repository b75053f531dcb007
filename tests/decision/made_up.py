"""Cases made of chosen facts and signals, with no pixels behind them."""

from datetime import date

from intaglio.decision.policy import Policy, VideoFloor
from intaglio.decision.rule import decide
from intaglio.findings import CaptureFacts, Finding, Measurement, Submission, TypeFacts

POLICIES = {
    "standard": Policy(),
    "photo": Policy(needs_hologram=False),
    "strict": Policy(video_floor=VideoFloor(short_side=720, fps=25)),
}
SIGNALS = {
    "quality": ("cut_off", "too_small", "too_dark", "blurred", "glare"),
    "color": ("grayscale_copy",),
    "recapture": ("screen_recapture", "printed_copy", "scanned_copy"),
    "deepqd": ("screen_recapture", "printed_copy", "scanned_copy"),
    "hologram": (
        "hologram_absent",
        "hologram_static",
        "hologram_mismatch",
        "portrait_not_covered",
        "document_swapped",
        "insufficient_tilt",
        "hologram_not_checked",
    ),
    "mrz": ("mrz_unreadable", "mrz_invalid", "document_expired"),
}
QUAD = [(10.0, 10.0), (810.0, 10.0), (810.0, 510.0), (10.0, 510.0)]


def changed(record, **fields):
    return record.model_copy(update=fields)


PASSPORT = TypeFacts(
    name="passport",
    aspect=1.42,
    country="UTO",
    kind="passport",
    has_mrz=True,
    hologram="masked",
    hologram_proven=True,
)
FRONT = changed(PASSPORT, name="card", kind="id_card", has_mrz=False, required_sides=("front", "back"))
BACK = changed(FRONT, side="back", has_mrz=True, hologram="unknown", hologram_proven=False)


def found(check, reliable=True, details=None, personal=None, **signals):
    return Measurement(
        signals=dict.fromkeys(SIGNALS[check], 0.0) | signals,
        reliable=reliable,
        details=details or {},
        personal=personal or {},
    )


def clip(type=PASSPORT, size=(1080, 1920), fps=30, **checks):
    """A clean one, but for the checks given: as signals, as a measurement, or as None for no finding."""
    facts = CaptureFacts(file=0, medium="video", size=size, fps=fps, quad=QUAD, type=type)
    given = {check: {} for check in SIGNALS} | checks
    return facts, {c: found(c, **m) if isinstance(m, dict) else m for c, m in given.items() if m is not None}


def photo(type=PASSPORT, **checks):
    facts, measured = clip(type, hologram=None, **checks)
    return changed(facts, medium="photo", fps=None), measured


def findings(captures):
    return [
        Finding(check=check, capture=position, measurement=measurement)
        for position, (_, measured) in enumerate(captures)
        for check, measurement in measured.items()
    ]


def decided(*captures, policy="standard", **asked):
    submission = Submission(id="case", submitted_on=date(2027, 1, 1), policy=policy, **asked)
    return decide(submission, [facts for facts, _ in captures], findings(captures), POLICIES[policy], "r1")
