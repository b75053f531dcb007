"""What every model's `train(run)` function is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from intaglio.evaluation.labels import LabelledCapture
from intaglio.inference.bundle import Bundle
from intaglio.releases import Release

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and the total."""


@dataclass(frozen=True)
class TrainingRun:
    captures: Sequence[LabelledCapture]
    """The operator's data. Models that can also draw on the simulator do."""
    release: Release
    """Finds and rectifies the documents in `captures`, as serving will."""
    out: Path
    """The bundle folder that the model's files are written to."""
    work: Path
    """For checkpoints and prepared data. A run that finds its own there resumes."""
    start: Bundle | None = None
    """The weights to start from; None starts from a published backbone's, or from nothing."""
    seed: int = 0
    effort: float = 1.0
    """Scales the model's default number of steps and of simulated examples."""
    progress: Progress = lambda what, done, total: None
