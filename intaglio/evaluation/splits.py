"""Splits by group, never by frame."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal

from intaglio.errors import InputError

Split = Literal["train", "calibration", "test"]
_QUARTERS: tuple[Split, ...] = ("train", "train", "calibration", "test")


def fingerprint(group: str) -> str:
    """What models and policies keep of a group that they saw: its name may identify a person.

    Letter case, spacing and the direction of slashes do not make another group.
    """
    name = " ".join(unicodedata.normalize("NFKC", group).casefold().replace("\\", "/").split())
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def fingerprints(groups: Iterable[str]) -> list[str]:
    """The value of a model record's `training["groups"]`."""
    return sorted({fingerprint(group) for group in groups})


def split_of(group: str) -> Split:
    """About half train, a quarter each for the others. Adding rows moves no group."""
    return _QUARTERS[int(fingerprint(group), 16) % len(_QUARTERS)]


def folds(groups: Sequence[str], k: int, seed: int = 0) -> list[int]:
    """The fold, 0 to k - 1, of each entry. Folds hold equally many groups, give or take one."""
    order = sorted(fingerprints(groups), key=lambda mark: fingerprint(f"{seed} {mark}"))
    if len(order) < k:
        raise InputError(f"{k} folds need {k} groups, and there are {len(order)}")
    fold = {mark: position % k for position, mark in enumerate(order)}
    return [fold[fingerprint(group)] for group in groups]
