"""Whether the capture can be judged at all, and if not, what the applicant should do better."""

from intaglio.checks.contract import Check, Subject
from intaglio.checks.scale import suspicion
from intaglio.findings import Measurement
from intaglio.observation import Quality
from intaglio.reasons import Reason


def signals(quality: Quality) -> dict[Reason, float]:
    # The first number of each pair is where the zone stops being readable in simulated captures.
    too_small = suspicion(quality.width, 300, 270)
    too_dark = suspicion(quality.brightness, 35, 28)
    return {
        Reason.CUT_OFF: suspicion(quality.outside, 0.08, 0.11),
        Reason.TOO_SMALL: too_small,
        Reason.TOO_DARK: too_dark,
        # A small or dark picture is also soft, but holding still would not help.
        Reason.BLURRED: min(suspicion(quality.blur, 6, 7), 1 - too_small, 1 - too_dark),
        Reason.GLARE: suspicion(quality.glare, 0.22, 0.3),
    }


def shows_fine_detail(quality: Quality) -> bool:
    """Whether a screen's or a printer's structure would be visible, were it there."""
    found = signals(quality)
    return max(found[Reason.TOO_SMALL], found[Reason.TOO_DARK], found[Reason.BLURRED]) < 0.5


def shows_color(quality: Quality) -> bool:
    """Color needs few pixels, but darkness and glare both drain it, and a cut-off part is made up."""
    found = signals(quality)
    return max(found[Reason.TOO_DARK], found[Reason.GLARE], found[Reason.CUT_OFF]) < 0.5


def measure(subject: Subject) -> Measurement:
    """A clip is as good as its best frame."""
    best = min(
        (still.quality for still in subject.observation.stills), key=lambda q: max(signals(q).values())
    )
    details = {name: round(value, 3) for name, value in best.model_dump().items()}
    return Measurement(signals=signals(best), details=details)


CHECK = Check("quality", measure)
