"""Fictional document designs and their holders. A seed fixes everything about one."""

import string
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import numpy as np

from intaglio.arrays import Box
from intaglio.checks.mrz.icao import check_digit
from intaglio.findings import Kind, Side

Format = Literal["td1", "td2", "td3"]

# ICAO 9303 parts 4 to 6.
SIZES_MM: dict[Format, tuple[float, float]] = {
    "td1": (85.6, 54.0),
    "td2": (105.0, 74.0),
    "td3": (125.0, 88.0),
}
# The state that ICAO 9303 reserves for specimens.
COUNTRY = "UTO"


def word(rng: np.random.Generator, syllables: tuple[int, int] = (2, 4)) -> str:
    """Something pronounceable that means nothing."""
    return "".join(
        rng.choice(list("BCDFGHJKLMNPQRSTVWXZ"))
        + rng.choice(list("AEIOUY"))
        + rng.choice(["", "", "N", "R", "S"])
        for _ in range(rng.integers(syllables[0], syllables[1] + 1))
    )


@dataclass(frozen=True)
class Design:
    seed: int

    @property
    def format(self) -> Format:
        formats: tuple[Format, ...] = ("td3", "td1", "td3", "td1", "td2")
        return formats[self.seed % len(formats)]

    @property
    def kind(self) -> Kind:
        return "passport" if self.format == "td3" else "id_card"

    @property
    def name(self) -> str:
        return f"uto_{self.kind}_{self.seed}"

    @property
    def aspect(self) -> float:
        width, height = SIZES_MM[self.format]
        return width / height

    @property
    def zone_side(self) -> Side:
        return "back" if self.format == "td1" else "front"

    @property
    def portrait(self) -> Box:
        rng = np.random.default_rng([self.seed, 1])
        is_card = self.format == "td1"
        height = rng.uniform(0.52, 0.66) if is_card else rng.uniform(0.44, 0.52)
        width = height * rng.uniform(0.74, 0.82) / self.aspect
        left = rng.uniform(0.03, 0.06)
        if is_card and rng.random() < 0.25:
            left = 1 - left - width
        top = rng.uniform(0.19, (0.94 if is_card else 0.72) - height)
        return float(left), float(top), float(left + width), float(top + height)


@dataclass(frozen=True)
class Holder:
    seed: int
    surname: str
    given_name: str
    number: str
    sex: str
    born: date
    expires: date

    @classmethod
    def from_seed(cls, seed: int) -> Holder:
        rng = np.random.default_rng([seed, 2])
        return cls(
            seed,
            surname=word(rng),
            given_name=word(rng, (2, 3)),
            number="".join(
                [*rng.choice(list(string.ascii_uppercase), 2), *rng.choice(list(string.digits), 7)]
            ),
            sex=str(rng.choice(["F", "M"])),
            born=date(1950, 1, 1) + timedelta(int(rng.integers(20_000))),
            # Far enough ahead that the bundled samples do not expire.
            expires=date(2042, 1, 1) + timedelta(int(rng.integers(1_500))),
        )


def zone_lines(design: Design, holder: Holder) -> list[str]:
    """The machine-readable zone, with valid check digits."""

    def checked(field: str) -> str:
        return field + check_digit(field)

    number, born, expires = map(checked, (holder.number, f"{holder.born:%y%m%d}", f"{holder.expires:%y%m%d}"))
    names = f"{holder.surname}<<{holder.given_name}"
    if design.format == "td1":
        upper = f"I<{COUNTRY}{number}".ljust(30, "<")
        middle = f"{born}{holder.sex}{expires}{COUNTRY}".ljust(29, "<")
        return [upper, middle + check_digit(upper[5:] + born + expires + middle[18:]), names.ljust(30, "<")]
    code, length, optional = ("P<", 44, checked("<" * 14)) if design.format == "td3" else ("I<", 36, "<" * 7)
    lower = f"{number}{COUNTRY}{born}{holder.sex}{expires}{optional}"
    return [
        f"{code}{COUNTRY}{names}".ljust(length, "<"),
        lower + check_digit(number + born + expires + optional),
    ]
