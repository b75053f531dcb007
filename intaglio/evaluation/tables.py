"""The figures as rows of text, for the terminal and for the page."""

from collections.abc import Callable, Sequence
from math import ceil, floor
from typing import NamedTuple

from intaglio.evaluation.metrics import APCER_POINTS, ENDINGS, Figures, Metrics
from intaglio.evaluation.rates import Estimate, Rate

LEGEND = (
    "In percent, with two-sided 95% bounds that count groups. APCER: attacks that passed or were accepted. "
    "BPCER: bona fide captures that failed or were rejected. BPCER at an APCER goes by the worst kind."
)


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


def percent(figure: Estimate | None) -> str:
    return "-" if figure is None else f"{100 * figure.value:.1f}"


def bounded(figure: Estimate | None) -> str:
    return (
        "-"
        if figure is None
        else f"{percent(figure)} ({_bound(figure.low, floor)}-{_bound(figure.high, ceil)})"
    )


def _bound(share: float, outward: Callable[[float], int]) -> str:
    """Short, so that the tables fit a terminal."""
    steps = 10 if share < 0.1 or share > 0.9 else 1
    return f"{outward(round(100 * share * steps, 6)) / steps:g}"


def counted(rate: Rate | None) -> str:
    return "-" if rate is None else f"{rate.count}/{rate.captures}"


def tables(metrics: Metrics) -> list[Table]:
    """Those that have rows."""
    checks = {name: figures for name, figures in metrics.checks.items() if figures.apcer or figures.bpcer}
    judges = {"verdict": metrics.verdict} | checks
    every = [
        Table(
            "Verdicts",
            ("label", *ENDINGS),
            [(label, *map(str, row.values())) for label, row in metrics.confusion.items()],
        ),
        Table(
            "At the policy's thresholds",
            ("", "worst APCER", "BPCER", "F-score", "undecided: bona fide, attacks"),
            [
                (name, bounded(f.worst_apcer), bounded(f.bpcer), bounded(f.f_score), _undecided(f))
                for name, f in judges.items()
            ],
        ),
        Table(
            "At any threshold",
            ("", "EER", *(f"BPCER at {point} APCER" for point in APCER_POINTS)),
            [
                (name, bounded(f.eer), *map(bounded, f.bpcer_at_apcer.values()))
                for name, f in judges.items()
                if f.eer
            ],
        ),
        Table(
            "By kind of attack",
            ("", "attack", "passed", "groups", "APCER", "EER"),
            [
                (name, kind, counted(rate), str(rate.groups), bounded(rate), percent(f.eer_by_kind.get(kind)))
                for name, f in judges.items()
                for kind, rate in f.apcer.items()
            ],
        ),
        Table(
            "Recognition",
            ("", "captures", "groups", "share"),
            [
                (_RECOGNITION[name], counted(rate), str(rate.groups), bounded(rate))
                for name, rate in metrics.recognition
                if rate
            ],
        ),
        Table(
            "By type",
            ("type", "captures", "type right", "worst APCER", "BPCER", "bona fide accepted"),
            [
                (
                    name,
                    str(of.captures),
                    counted(of.recognition.type_right),
                    *map(counted, (of.verdict.worst_apcer, of.verdict.bpcer, of.verdict.bona_fide_passed)),
                )
                for name, of in metrics.by_type.items()
            ],
        ),
    ]
    return [table for table in every if table.rows]


_RECOGNITION = {
    "type_right": "type right",
    "type_wrong": "another type named",
    "corners_right": "corners within 3% of the width",
    "located": "IoU at least 0.9",
    "unknown_named": "not enrolled, but given a type",
    "unknown_located": "not enrolled, IoU at least 0.9",
}


def _undecided(figures: Figures) -> str:
    ways = [
        f"{way} {percent(shares.bona_fide)}, {percent(shares.attacks)}"
        for way, shares in figures.abstained.items()
        if any(rate and rate.count for rate in (shares.bona_fide, shares.attacks))
    ]
    return "; ".join(ways) or "none"
