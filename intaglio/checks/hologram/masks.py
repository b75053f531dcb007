"""Learning where a type's hologram is from genuine clips, when its artwork is not at hand."""

from collections.abc import Sequence

import cv2
import numpy as np

from intaglio.arrays import Array, Gray
from intaglio.checks.hologram.glints import find_glints
from intaglio.checks.hologram.shape import fit_mask
from intaglio.checks.hologram.signals import MATCH
from intaglio.errors import InputError
from intaglio.observation import Stack

SURELY_LIT = 0.5
# Glare and codec noise do not reach full heat over this share of the page.
MIN_SHARE = 0.002
# A mask over more of the page than this would be satisfied by any foil.
MAX_SHARE = 0.4


def learn_mask(stacks: Sequence[Stack]) -> Gray:
    """Framed like the stacks. With several clips, at least two must show the same hologram."""
    heats = [find_glints(stack.frames).heat for stack in stacks]
    heats = [heat for heat in heats if MIN_SHARE <= (heat == 1).mean() <= MAX_SHARE]
    if not heats:
        raise InputError("the genuine clips show no hologram: tilt the document slowly under one bright lamp")
    richest, *others = sorted(heats, key=lambda heat: -heat.sum())
    # The foil lies a little differently on each document.
    fits = [fit_mask(richest, _bytes(heat**2)) for heat in others]
    agreeing = [fit.expected for fit in fits if fit.match >= MATCH[0]]
    if others and not agreeing:
        raise InputError("the genuine clips do not show the same hologram: check that they are of this type")
    ranked = np.sort([richest, *agreeing], axis=0)
    lit = (ranked[-1] > SURELY_LIT) | (ranked[-2:].min(axis=0) > SURELY_LIT / 2)
    height, width = stacks[0].frames.shape[1:3]
    return _bytes(cv2.resize(_bytes(lit), (width, height)) > 127)


def _bytes(shares: Array) -> Gray:
    return (shares * 255).astype(np.uint8)
