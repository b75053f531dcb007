"""Choosing the captures that a release has not learned from, and saying which were left out."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from intaglio.errors import InputError
from intaglio.evaluation.labels import LabelledCapture
from intaglio.evaluation.splits import Split, fingerprint, split_of
from intaglio.inference.bundle import Bundle

Part = Split | Literal["all"]


class Selection(NamedTuple):
    captures: list[LabelledCapture]
    notes: list[str]
    """What whoever reads the figures has to know."""
    seen: int = 0
    """How many of `captures` the release has learned from."""


def trained_groups(bundle: Bundle) -> set[str]:
    models = [file.stem for file in bundle.path.glob("*.json")]
    return {group for name in models for group in bundle.record(name).training.get("groups", ())}


def for_evaluation(
    captures: Sequence[LabelledCapture],
    trained: Collection[str],
    calibrated: Collection[str],
    part: Part = "all",
    include_seen: bool = False,
) -> Selection:
    chosen = _part(captures, part)
    unseen, learned = _set_aside(chosen, trained)
    unseen, tuned = _set_aside(unseen, calibrated)
    seen = [
        f"{_count(some)} that {did}"
        for some, did in ((learned, "trained the bundle"), (tuned, "set the thresholds"))
        if some
    ]
    if seen and include_seen:
        warning = f"NOT A FAIR MEASUREMENT: it includes {' and '.join(seen)}."
        return Selection(chosen, [warning], len(chosen) - len(unseen))
    if not unseen:
        raise InputError(
            f"nothing is left to measure without {' and '.join(seen)}; bring other groups, or pass "
            "--include-seen for figures that flatter the release"
        )
    return Selection(unseen, [f"Left out {what}." for what in seen])


def for_calibration(
    captures: Sequence[LabelledCapture], trained: Collection[str], part: Part | None = None
) -> Selection:
    """By default all but the test part, which stays for `evaluate`."""
    notes = []
    chosen = _part(captures, part or "all")
    if part is None and (test := [capture for capture in chosen if split_of(capture.group) == "test"]):
        chosen = [capture for capture in chosen if split_of(capture.group) != "test"]
        notes.append(f"Kept back the test part, {_count(test)}, for `evaluate`; --split all uses it.")
    chosen, learned = _set_aside(chosen, trained)
    if learned:
        notes.append(f"Left out {_count(learned)} that trained the bundle.")
    if not chosen:
        raise InputError(" ".join(["nothing is left to calibrate on.", *notes]))
    return Selection(chosen, notes)


def _part(captures: Sequence[LabelledCapture], part: Part) -> list[LabelledCapture]:
    chosen = [capture for capture in captures if part in ("all", split_of(capture.group))]
    if not chosen:
        raise InputError(f"none of the {_count(captures)} falls in the {part} part")
    return chosen


def _set_aside(
    captures: Sequence[LabelledCapture], fingerprints: Collection[str]
) -> tuple[list[LabelledCapture], list[LabelledCapture]]:
    marks = set(fingerprints)
    return (
        [capture for capture in captures if fingerprint(capture.group) not in marks],
        [capture for capture in captures if fingerprint(capture.group) in marks],
    )


def _count(captures: Sequence[LabelledCapture]) -> str:
    groups = len({fingerprint(capture.group) for capture in captures})
    return f"{len(captures)} capture{'s' * (len(captures) != 1)} in {groups} group{'s' * (groups != 1)}"
