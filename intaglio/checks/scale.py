"""Putting a measured quantity on the scale that all signals share."""

import math

from intaglio.decision.policy import logistic

# Signals pass below 0.5 and, before calibration, fail from 0.8.
_FAILING_LOGIT = math.log(0.8 / 0.2)


def suspicion(value: float, doubtful: float, failing: float) -> float:
    """0.5 at `doubtful` and 0.8 at `failing`, whichever of them is the larger; logistic beyond."""
    return logistic(_FAILING_LOGIT * (value - doubtful) / (failing - doubtful))
