"""The job graph. `intaglio.verify` loops over it, and the workers make their tasks from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from intaglio import steps
from intaglio.checks import color, deepqd, hologram, mrz, quality, recapture
from intaglio.findings import CaptureFacts
from intaglio.steps import Job, Output


@dataclass(frozen=True)
class Step:
    name: str
    queue: Literal["cpu", "gpu"]
    after: tuple[str, ...]
    reads: Literal["media", "observations", "findings"]
    """The part of a `Job` that must be loaded for it."""
    run: Callable[[Sequence[Job]], list[Output]]
    """One output for each job, in order."""
    needed: Callable[[Sequence[CaptureFacts]], bool] = lambda captures: True
    """False when the step has no input, and is skipped without a message."""


def _any_document(captures: Sequence[CaptureFacts]) -> bool:
    return any(capture.quad for capture in captures)


def _any_clip(captures: Sequence[CaptureFacts]) -> bool:
    return any(capture.quad and capture.medium == "video" for capture in captures)


_recapture = steps.checking(quality.CHECK, color.CHECK, recapture.CHECK, mrz.CHECK)
_deepqd = steps.checking_in_batches(deepqd.CHECK)
_hologram = steps.checking_in_batches(hologram.CHECK)

# A step comes after its prerequisites.
STEPS = (
    Step("classify", "cpu", (), "media", steps.classify),
    Step("recapture", "cpu", ("classify",), "observations", _recapture, _any_document),
    Step("deepqd", "gpu", ("classify",), "observations", _deepqd, _any_document),
    Step("hologram", "gpu", ("classify",), "observations", _hologram, _any_clip),
    Step("decide", "cpu", ("recapture", "deepqd", "hologram"), "findings", steps.decide),
)
