"""Weighing the evidence. Pairs of numbers are where a signal is doubtful and where it fails.

All were set on a development set of 430 simulated clips, between the worst genuine clip and the
best attack, and nearer to the attack where real footage is likely to be fainter.
"""

import numpy as np

from intaglio.checks.hologram.evidence import Evidence
from intaglio.checks.scale import suspicion
from intaglio.reasons import Reason

# Genuine clips matched their mask at 24 or more; attacks without the right hologram under 10.
MATCH = (13.0, 8.0)
# The embedding can raise or lower the match by this factor: enough to settle a faint clip, never to
# pass glare or foil, which it cannot tell from a hologram.
EMBEDDING_SAY = 1.2
# With less of the mask lit, or in fewer frames, one glint could be a sticker.
MIN_LIT, MIN_LIT_FRAMES = 0.02, 4
# A codec is noisiest on colored ink, so a printed hologram flickers a little in the right shape.
PRINT_DISCOUNT = 0.3
# From these on, a hologram that is missing is called static, or a mismatch.
PRINTED_MATCH, STRAY = 9.0, 0.08
# Genuine clips held at most 0.59; swapped prints 0.73 or more.
HELD = (0.64, 0.72)
FOLLOWS_TILT, MIN_REVISITS = (0.33, 0.15), 1.0
# Of the mask over the portrait, this share of what lit up elsewhere is expected, within these bounds.
OVER_PORTRAIT, OVER_PORTRAIT_BOUNDS = 0.25, (0.012, 0.04)
# The portrait had its chance when this much lit up beside it, or this much of the whole mask.
LIT_BESIDE, LIT_OVERALL = 0.1, 0.25
# What gives a hologram its chance. A hand that is held still moves the glare by up to 0.2 widths.
MIN_FRAMES, MIN_TILT_DEGREES, MIN_LIGHT_TRAVEL = 8, 12.0, 0.3


def weigh(evidence: Evidence, change: float, clear: bool) -> dict[Reason, float]:
    """`change` is the paper's score over its threshold; `clear` says that fine lines would show.

    Each question is passed, failed, or left open because the clip gave it no chance. An open
    question raises `insufficient_tilt` and never an attack signal.
    """
    shape, motion = evidence.shape, evidence.motion
    tilted = evidence.tilt_degrees is None or evidence.tilt_degrees >= MIN_TILT_DEGREES
    fair = clear and tilted and evidence.frames >= MIN_FRAMES
    match = shape.match * float(np.clip(change**0.25, 1 / EMBEDDING_SAY, EMBEDDING_SAY))
    match -= PRINT_DISCOUNT * max(evidence.printed - PRINTED_MATCH, 0)
    missing = suspicion(match, *MATCH)

    questions = [(_name_of_absence(evidence), missing, evidence.light_travel >= MIN_LIGHT_TRAVEL)]
    seen_enough = True
    if missing < 0.5:
        seen_enough = tilted and shape.lit >= MIN_LIT and motion.lit_frames >= MIN_LIT_FRAMES
        follows = motion.follows_tilt
        if follows is not None:
            ignores = suspicion(follows, *FOLLOWS_TILT)
            questions.append((Reason.HOLOGRAM_MISMATCH, ignores, motion.revisits >= MIN_REVISITS))
        held = suspicion(motion.held, *HELD)
        questions.append((Reason.HOLOGRAM_STATIC, held, motion.travel_while_held >= MIN_LIGHT_TRAVEL))
        if coverage := evidence.coverage:
            expected = float(np.clip(OVER_PORTRAIT * shape.lit, *OVER_PORTRAIT_BOUNDS))
            bare = suspicion(coverage.over / expected, 1, 0.5)
            lit_around = coverage.beside >= LIT_BESIDE or shape.lit >= LIT_OVERALL
            questions.append((Reason.PORTRAIT_NOT_COVERED, bare, lit_around))

    signals = {Reason.INSUFFICIENT_TILT: float(not seen_enough)}
    for reason, value, had_chance in questions:
        if value < 0.5 or (had_chance and fair and seen_enough):
            signals[reason] = max(value, signals.get(reason, 0))
        else:
            signals[Reason.INSUFFICIENT_TILT] = 1.0
    return signals


def _name_of_absence(evidence: Evidence) -> Reason:
    if evidence.printed >= PRINTED_MATCH:
        return Reason.HOLOGRAM_STATIC
    return Reason.HOLOGRAM_MISMATCH if evidence.shape.stray >= STRAY else Reason.HOLOGRAM_ABSENT
