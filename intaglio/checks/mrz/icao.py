"""The rules of ICAO Doc 9303 for a machine-readable zone, on text alone."""

from itertools import cycle


def check_digit(text: str) -> str:
    values = (0 if character == "<" else int(character, 36) for character in text)
    return str(sum(value * weight for value, weight in zip(values, cycle((7, 3, 1)))) % 10)
