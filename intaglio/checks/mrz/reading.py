"""From the probabilities of characters to the text of a zone, with its doubts kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from intaglio.arrays import Array
from intaglio.checks.mrz import icao
from intaglio.checks.mrz.alphabet import ALPHABET, FILLER, NOTHING
from intaglio.checks.mrz.icao import Layout

# Pairs that fonts and printers make alike. Where the syntax allows only one of a pair, it stands for both.
LOOK_ALIKES = tuple(zip("00012568", "ODQIZSGB", strict=True))
# How likely a layout finds a gap in a line, each place in that gap (one finger hides many), and a
# forbidden character. Like the limits below, these were set by reasoning and tried on development frames.
GAP, HIDDEN, FORBIDDEN = 0.02, 0.9, 0.01
# In numbers and optional data, how much rarer a letter is than the recognizer expects: about four in five of
# their characters are digits, against half in its training. Issuers shun the O, which would pass for a zero.
LETTER_AMONG_DIGITS, O_AMONG_DIGITS = 0.25, 0.1
# The grids of two lines are counted across the margin apart, and differ by up to this many places.
SLIP = 3
# Blocks with this many clear characters against the syntax follow another layout. An altered zone has fewer.
FOREIGN_CHARACTERS = 4
# A character is read from this probability, and clear, so that it may speak against a document, from that.
READ, CLEAR = 0.7, 0.97
# Check digits choose among readings that are at least this likely beside the best: all that are not clear.
PLAUSIBLE = 1 - CLEAR
MOST_READINGS = 64
# One wrong reading in ten holds by chance. So the chosen one must be this likely before any check digit is
# heard: of 1,548 real zones under a simulated reflection, most that were misread were below 0.15.
LIKELY = 0.2
# So many letters of the names and nationality may stay unread: a scratch should not turn a person away.
MOST_UNREAD_LETTERS = 2
# And so many of the optional data, the width of a thumb: number and dates have their own check digits.
MOST_UNREAD_OPTIONAL = 8


@dataclass(frozen=True)
class Aligned:
    layout: Layout
    cells: Array
    """(characters, NOTHING + 1) probabilities."""


@dataclass(frozen=True)
class Reading:
    layout: Layout
    text: str
    confidence: Array
    """For each character."""

    def field(self, marks: str, confidence: float = READ) -> str | None:
        """What stands at the places with these marks, if each character is that sure."""
        places = [mark in marks for mark in self.layout.marks]
        return (
            self.layout.field(self.text, marks).rstrip("<")
            if self.confidence[places].min() >= confidence
            else None
        )

    @property
    def state(self) -> str | None:
        """No check digit covers it, so it must be clear, or agree with the nationality."""
        return self.field("Ss", READ if self.field("Ss") == self.field("t") else CLEAR)

    @property
    def holds(self) -> bool:
        return _adds_up(self.layout, self.text) and icao.is_well_formed(self.layout, self.text)

    @property
    def is_conclusive(self) -> bool:
        """A zone that does not hold must be clear, or a smudge would accuse its holder."""
        places = [
            character != icao.UNREAD and (mark in icao.CHECKED or character not in allowed)
            for mark, character, allowed in zip(
                self.layout.marks, self.text, self.layout.allowed, strict=True
            )
        ]
        return bool(self._is_legible and (self.holds or self.confidence[places].min() >= CLEAR))

    @property
    def _is_legible(self) -> bool:
        letters, optional = (
            self.layout.field(self.text, marks).count(icao.UNREAD) for marks in ("nt", icao.OPTIONAL)
        )
        return (
            self.state is not None
            and (self.confidence < READ).sum() == letters + optional
            and letters <= MOST_UNREAD_LETTERS
            and optional <= MOST_UNREAD_OPTIONAL
            # A card's long number goes on in its optional data.
            and icao.check_digits(self.layout, self.text)["number"] is not None
        )


def _adds_up(layout: Layout, text: str) -> bool:
    return False not in icao.check_digits(layout, text).values()


@cache
def _syntax(layout: Layout) -> Array:
    """(characters, seen, meant): what a character seen at a place stands for; nothing if forbidden."""
    meaning = np.zeros((len(layout.marks), NOTHING + 1, NOTHING + 1), np.float32)
    for place, allowed in enumerate(layout.allowed):
        readings = {character: character for character in allowed}
        for pair in LOOK_ALIKES:
            for seen, meant in (pair, pair[::-1]):
                if meant in allowed:
                    readings.setdefault(seen, meant)
        for seen, meant in readings.items():
            meaning[place, ALPHABET.index(seen), ALPHABET.index(meant)] = 1
    return meaning


@cache
def _prior(layout: Layout) -> Array:
    """(characters, NOTHING + 1) weights. A number's first two places often hold letters."""
    prior = np.ones((len(layout.marks), NOTHING + 1))
    free = np.flatnonzero([mark in "dop" for mark in layout.marks])
    prior[free[2:], ALPHABET.index("A") : FILLER] = LETTER_AMONG_DIGITS
    prior[free, ALPHABET.index("O")] = O_AMONG_DIGITS
    return prior


def align(lines: Sequence[Array]) -> Aligned | None:
    """The layout that explains the lines best, or None when they are not TD1, TD2 or TD3."""
    fits = [
        _fit(layout, lines, first)
        for layout in icao.LAYOUTS
        for first in range(len(lines) - len(layout.lines) + 1)
    ]
    # The code's first letter counts extra: a passport with its right end hidden is as long as a TD2 card.
    _, aligned = max(fits, key=lambda fit: fit[0] + 2 * np.log(FORBIDDEN) * _forbidden(fit[1])[0])
    foreign = _forbidden(aligned)
    return None if foreign[0] > CLEAR or (foreign > READ).sum() >= FOREIGN_CHARACTERS else aligned


def _forbidden(aligned: Aligned) -> Array:
    """For each place, the probability that it holds a character which may not stand there."""
    return (aligned.cells * (1 - _syntax(aligned.layout).sum(axis=2)))[:, :NOTHING].sum(axis=1)


def _fit(layout: Layout, lines: Sequence[Array], first: int) -> tuple[float, Aligned]:
    """Slides each line under the layout. Where its start is in doubt, so are its characters."""
    width = len(layout.lines[0])
    allowed = _syntax(layout).sum(axis=2).reshape(-1, width, NOTHING + 1)
    length = max(width, *map(len, lines))
    windows, scores = [], []
    for syntax, line in zip(allowed, lines[first:], strict=False):
        cells = np.vstack([line, np.tile(np.eye(NOTHING + 1)[NOTHING], (length - len(line), 1))])
        window = sliding_window_view(cells, (width, NOTHING + 1))[:, 0]
        empty = window[..., NOTHING]
        inside = np.einsum("swc,wc->sw", window, syntax) + HIDDEN * empty + FORBIDDEN
        gaps = np.diff(empty, axis=1, prepend=0).clip(0).sum(axis=1)
        # Against the same places left outside the zone, where print is as odd as a forbidden character.
        scores.append(np.log(inside / (empty + FORBIDDEN)).sum(axis=1) + np.log(GAP) * gaps)
        windows.append(window)
    # Lines start under each other, so one with a rich syntax anchors one that is all names.
    nearby = [sliding_window_view(np.pad(own, SLIP, "edge"), 2 * SLIP + 1).max(axis=1) for own in scores]
    joint = np.array(scores) + np.sum(nearby, axis=0) - nearby
    weights = np.exp(joint - joint.max(axis=1, keepdims=True))
    rows = [np.tensordot(w / w.sum(), window, 1) for w, window in zip(weights, windows, strict=True)]
    return joint.max(), Aligned(layout, np.concatenate(rows))


def vote(views: Sequence[Aligned]) -> Aligned:
    """An average and not a product, since frames of one clip share their errors. A sure view outweighs a
    doubtful one, and two sure views that differ leave the character unread."""
    layouts = [view.layout for view in views]
    layout = max(layouts, key=layouts.count)
    cells = np.stack([view.cells for view in views if view.layout is layout])
    weights = 1 / (1.01 - cells[..., :NOTHING].max(axis=2, keepdims=True))
    return Aligned(layout, (cells * weights).sum(axis=0) / weights.sum(axis=0))


def read(aligned: Aligned) -> Reading:
    layout, cells = aligned.layout, _by_syntax(aligned)[:, :NOTHING]
    reading = _reading(layout, cells)
    if reading.field(icao.OPTIONAL) is not None:
        return reading
    # No check digit can vouch for the rest of the optional data now, so only what is clear is kept.
    cells[np.array([mark in icao.OPTIONAL for mark in layout.marks]) & (cells.max(axis=1) < CLEAR)] = 0
    return _reading(layout, cells)


def _reading(layout: Layout, cells: Array) -> Reading:
    """`cells` are the characters' probabilities, and all zero at a place that is given up."""
    cells = _by_check_digits(layout, cells)
    best, confidence = _likeliest(cells), cells.max(axis=1)
    text = "".join(
        icao.UNREAD if mark in "nt" and sure < READ else character
        for character, mark, sure in zip(_spell(best), layout.marks, confidence, strict=True)
    )
    return Reading(layout, text, confidence)


def _likeliest(cells: Array) -> Array:
    return np.where(cells.any(axis=1), cells.argmax(axis=1), NOTHING)


def _spell(characters: Array) -> str:
    return "".join((ALPHABET + icao.UNREAD)[character] for character in characters)


def _by_syntax(aligned: Aligned) -> Array:
    """Discounts what may not stand at a place, but does not rule it out: it may really be printed there."""
    syntax = _syntax(aligned.layout)
    cells = np.einsum("ps,psm->pm", aligned.cells, syntax) + FORBIDDEN * aligned.cells * (
        1 - syntax.sum(axis=2)
    )
    cells[:, NOTHING] = aligned.cells[:, NOTHING]
    cells *= _prior(aligned.layout)
    cells /= cells.sum(axis=1, keepdims=True)
    # Three fillers end the names, so a reflection on the rest of that line hides nothing.
    names = np.flatnonzero([mark == "n" for mark in aligned.layout.marks])
    ended = np.convolve(cells[names, FILLER] >= READ, np.ones(3))[: len(names)] == 3
    padding = names[np.maximum.accumulate(ended) & (cells[names, :NOTHING].max(axis=1) < CLEAR)]
    cells[padding] = np.eye(NOTHING + 1)[FILLER]
    return cells


def _by_check_digits(layout: Layout, cells: Array) -> Array:
    """Settles each doubt by the plausible reading that holds. If none does, nothing changes."""
    best = _likeliest(cells)
    odds = cells / np.maximum(cells.max(axis=1, keepdims=True), 1e-9)
    plausible = (odds >= PLAUSIBLE) & np.array([mark in icao.CHECKED for mark in layout.marks])[:, None]
    doubtful = np.flatnonzero(plausible.sum(axis=1) > 1)
    readings = [(1.0, best)]
    for place in doubtful:
        readings = [
            (
                likelihood * odds[place, character],
                np.where(np.arange(len(best)) == place, character, characters),
            )
            for likelihood, characters in readings
            for character in np.flatnonzero(plausible[place])
            if likelihood * odds[place, character] >= PLAUSIBLE
        ]
        # Among so many, one would hold by chance.
        if len(readings) > MOST_READINGS:
            return cells
    holding = [each for each in readings if _adds_up(layout, _spell(each[1]))]
    if not any(cells[doubtful, characters[doubtful]].prod() >= LIKELY for _, characters in holding):
        return cells
    shares = np.zeros_like(cells)
    for likelihood, characters in holding:
        shares[doubtful, characters[doubtful]] += likelihood / sum(each for each, _ in holding)
    # Check digits are blind to 0 for U and to 6 for G. Where two readings hold, neither is taken.
    shares[shares < CLEAR] = 0
    settled = cells.copy()
    settled[doubtful] = (shares * (cells * plausible).sum(axis=1, keepdims=True))[doubtful]
    return settled
