"""The rules of ICAO Doc 9303 for a machine-readable zone, on text alone.

A zone's text is its lines joined, with nothing between them.
"""

import calendar
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import cycle
from string import ascii_uppercase, digits

from intaglio.findings import Kind

_LETTERS = ascii_uppercase + "<"
# What may stand at a place, by the mark that the layouts below give it.
_ALLOWED = {
    "P": "P",  # a passport's code
    "I": "ACI",  # a card's code
    "k": _LETTERS + digits,  # the rest of the code, which is the issuer's to choose
    "S": ascii_uppercase,  # issuing state
    "s": _LETTERS,
    "n": _LETTERS,  # names
    "d": _LETTERS + digits,  # document number
    "D": digits + "<",  # its check digit; a filler when the number is longer than its field
    "t": _LETTERS,  # nationality
    "b": digits + "<",  # birth date, with fillers for what is unknown
    "B": digits + "<",
    "x": "MFX<",  # sex
    "e": digits,  # expiry date
    "E": digits,
    "o": _LETTERS + digits,  # optional data
    "O": digits + "<",
    "p": _LETTERS + digits,  # optional data, second field
    "C": digits,  # composite check digit
}
CHECKED = "dDbBeEoOpC"
"""The marks of the places that check digits cover."""
OPTIONAL = "oOpC"
"""Of those, the optional data and the check digits that depend on it."""
UNREAD = "?"
"""Stands for a character that could not be read."""

# Two digits name the expiry year at most this far ahead. Some cards for the elderly run for 50 years.
LONGEST_VALIDITY = 50
# What issuers write on a document that never expires.
_NEVER = ("000000", "990101", "991231", "999999")


@dataclass(frozen=True)
class Layout:
    name: str
    lines: tuple[str, ...]

    @cached_property
    def marks(self) -> str:
        return "".join(self.lines)

    @cached_property
    def allowed(self) -> list[str]:
        return [_ALLOWED[mark] for mark in self.marks]

    def field(self, text: str, marks: str) -> str:
        return "".join(character for character, mark in zip(text, self.marks, strict=True) if mark in marks)


TD1 = Layout("TD1", ("IkSssdddddddddD" + "o" * 15, "bbbbbbBxeeeeeeEttt" + "p" * 11 + "C", "n" * 30))
TD2 = Layout("TD2", ("IkSss" + "n" * 31, "dddddddddDtttbbbbbbBxeeeeeeE" + "o" * 7 + "C"))
TD3 = Layout("TD3", ("PkSss" + "n" * 39, "dddddddddDtttbbbbbbBxeeeeeeE" + "o" * 14 + "OC"))
LAYOUTS = (TD1, TD2, TD3)


@dataclass(frozen=True)
class Holder:
    number: str
    surname: str
    given_names: str
    nationality: str
    sex: str | None
    birth_date: str | None
    """ISO 8601, cut to "1974" or "1974-08" when the rest is unknown."""
    expiry_date: str | None
    optional_data: str


def check_digit(text: str) -> str:
    values = (0 if character == "<" else int(character, 36) for character in text)
    return str(sum(value * weight for value, weight in zip(values, cycle((7, 3, 1)))) % 10)


def check_digits(layout: Layout, text: str) -> dict[str, bool | None]:
    """Whether each holds; None where a character that it needs is unread."""
    number, digit, _ = _number(layout, text)
    # Issuers of long numbers disagree on whether the filler in the middle is counted.
    with_filler = len(number) > 9 and _holds(number[:9] + "<" + number[9:], digit)
    held = {
        "number": with_filler or _holds(number, digit),
        "birth_date": _holds(layout.field(text, "b"), layout.field(text, "B")),
        "expiry_date": _holds(layout.field(text, "e"), layout.field(text, "E")),
    }
    if "O" in layout.marks:
        held["optional_data"] = _holds(layout.field(text, "o"), layout.field(text, "O"))
    return held | {"composite": _holds(layout.field(text, CHECKED[:-1]), layout.field(text, "C"))}


def _holds(field: str, digit: str) -> bool | None:
    if UNREAD in field + digit:
        return None
    return digit == check_digit(field) or set(field + digit) == {"<"}


def _number(layout: Layout, text: str) -> tuple[str, str, str]:
    """The number, its check digit and the optional data. On a card, a long number spills into the last."""
    number, digit, optional = (layout.field(text, mark) for mark in "dDo")
    rest, _, remainder = optional.partition("<")
    if layout is not TD3 and digit == "<" and len(rest) > 1:
        return number + rest[:-1], rest[-1], remainder
    return number, digit, optional


def is_well_formed(layout: Layout, text: str) -> bool:
    """Whether every character may stand where it does, and both dates are in the calendar."""
    expiry = layout.field(text, "e")
    return (
        all(character in allowed + UNREAD for character, allowed in zip(text, layout.allowed, strict=True))
        and _is_possible(layout.field(text, "b"))
        and (expiry in _NEVER or len(_known_parts(expiry)) == 3)
    )


def _known_parts(field: str) -> list[int]:
    """Year, month and day, up to the first that is unknown or impossible."""
    year, month, day = (int(field[at : at + 2]) if field[at : at + 2].isdigit() else -1 for at in (0, 2, 4))
    if year < 0:
        return []
    if not 1 <= month <= 12:
        return [year]
    return [year, month, day] if 1 <= day <= calendar.monthrange(2000 + year, month)[1] else [year, month]


def _is_possible(birth: str) -> bool:
    known = 2 * len(_known_parts(birth))
    return birth[known : known + 2] in ("", "<<", "00")


def _iso_date(field: str, latest: date) -> str | None:
    """In the last century that does not put it after `latest`."""
    if not (parts := _known_parts(field)):
        return None
    parts[0] += latest.year // 100 * 100
    if parts > [latest.year, latest.month, latest.day]:
        parts[0] -= 100
    return "-".join(f"{part:02}" for part in parts)


def _words(field: str) -> str:
    return " ".join(field.replace("<", " ").split())


def holder(layout: Layout, text: str, today: date) -> Holder:
    number, _, optional = _number(layout, text)
    surname, _, given_names = layout.field(text, "n").partition("<<")
    expiry, sex = layout.field(text, "e"), layout.field(text, "x")
    last_expiry = date(today.year + LONGEST_VALIDITY, 12, 31)
    return Holder(
        number=_words(number),
        surname=_words(surname),
        given_names=_words(given_names),
        nationality=_words(layout.field(text, "t")),
        sex=sex if sex in "MF" else None,
        birth_date=_iso_date(layout.field(text, "b"), today),
        expiry_date=None if expiry in _NEVER else _iso_date(expiry, last_expiry),
        optional_data=_words(optional + "<" + layout.field(text, "p")),
    )


def country(state: str) -> str:
    """Germany alone has a code of one letter."""
    return "DEU" if state == "D" else state


def kind(code: str) -> Kind:
    """The second letter is the issuer's; R is the usual one for a residence permit."""
    if code[0] == "P" or code == "IP":
        return "passport"
    return "residence_permit" if code[1:] == "R" else "id_card"
