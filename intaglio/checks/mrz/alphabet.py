"""What the recognizer takes and answers. Training and reading both build on this."""

ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ<"
FILLER = ALPHABET.index("<")

# The classes after the characters: paper or other print, then a zone's character seen the wrong way round.
NOTHING, MIRRORED, FLIPPED, TURNED = range(len(ALPHABET), len(ALPHABET) + 4)
CLASSES = TURNED + 1
OUTPUTS = CLASSES + 2
"""For each column: the classes' logits, then cosine and sine of its distance from a character's center."""

PITCH = 12
"""Pixels from one character to the next in a strip."""
STRIP_HEIGHT = 2 * PITCH
STRIP_CELLS = 56
"""A passport page is 49 characters wide; the rest is room for a quad that is off."""
STRIDE = 4
"""Pixels from one output column to the next."""
