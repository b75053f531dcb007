"""Trials made of chosen signals."""

from itertools import count
from pathlib import Path

from intaglio.evaluation.labels import LabelledCapture
from intaglio.evaluation.trials import Measured, Trial
from tests.decision.made_up import findings

_groups = count()


def trials(number, label, capture, **row):
    """Each is a group of its own, unless the row names one."""
    measured = Measured(captures=(capture[0],), findings=tuple(findings([capture])))
    return [
        Trial(
            LabelledCapture(**{"path": Path("a"), "label": label, "group": str(next(_groups))} | row),
            measured,
        )
        for _ in range(number)
    ]
