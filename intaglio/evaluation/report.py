"""An evaluation as one self-contained HTML page."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from scipy.special import ndtri

from intaglio.arrays import Array, Image
from intaglio.documents.geometry import shrink
from intaglio.encoding import jpeg
from intaglio.evaluation.evaluation import Evaluation
from intaglio.evaluation.labels import LABELS
from intaglio.evaluation.metrics import Answer, Judged, check_answers, sample, verdict_answers
from intaglio.evaluation.rates import det_curve
from intaglio.evaluation.tables import LEGEND, tables
from intaglio.media import Photo, UnreadableMedia, open_media
from intaglio.settings import Settings

MISTAKES = 8
"""Of each class."""
PICTURE_SIDE = 480
HISTOGRAM_BINS = 20
DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
# Rates of 0 and 1 lie at infinity on a DET plot's axes, and are drawn at its edges.
DET_RANGE = (0.0005, 0.9)


class Chart(NamedTuple):
    """Coordinates run from 0 to 100."""

    name: str
    curves: dict[str, str]
    """A DET curve for each kind of attack, as the points of a polyline."""
    histograms: dict[str, list[float]]
    thresholds: tuple[float, ...]


def write_report(file: Path, evaluation: Evaluation, settings: Settings) -> None:
    answers = {"verdict": verdict_answers(evaluation.judged)} | check_answers(evaluation.judged)
    bands: dict[str, tuple[float, ...]] = {
        check: (100 * band.pass_below, 100 * min(band.fail_from, 1))
        for check, band in evaluation.policy.thresholds.items()
    }
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("report.html").render(
        evaluation=evaluation,
        legend=LEGEND,
        tables=tables(evaluation.metrics),
        charts=[_chart(name, said, bands.get(name, ())) for name, said in answers.items() if sample(said)],
        ticks={f"{100 * tick:g}": _det_position(np.array(tick)) for tick in DET_TICKS},
        mistakes=[(one, _picture(one, settings)) for one in worst_mistakes(evaluation.judged)],
    )
    file.write_text(page, encoding="utf-8")


def worst_mistakes(judged: Sequence[Judged]) -> list[Judged]:
    """The attacks that came nearest to acceptance, then the bona fide captures nearest to rejection."""
    missed = [one for one in judged if one.capture.label != "genuine" and one.ending != "reject"]
    missed.sort(key=lambda one: (one.ending != "accept", one.result.risk is None, one.result.risk))
    doubted = [one for one in judged if one.capture.label == "genuine" and _held_up_by_a_check(one)]
    doubted.sort(key=lambda one: (one.ending != "reject", -(one.result.risk or 0)))
    return missed[:MISTAKES] + doubted[:MISTAKES]


def _held_up_by_a_check(one: Judged) -> bool:
    return one.ending != "accept" and (
        one.ending != "review" or any(check.reasons for check in one.result.checks.values())
    )


def _chart(name: str, answers: Sequence[Answer], thresholds: tuple[float, ...]) -> Chart:
    bona_fide = sample([answer for answer in answers if answer.label == "genuine"])
    attacks = sample([answer for answer in answers if answer.label != "genuine"])
    curves: dict[str, str] = {}
    for label in LABELS:
        if label != "genuine" and bona_fide and (kind := sample([a for a in answers if a.label == label])):
            apcer, bpcer = (_det_position(rates) for rates in det_curve(bona_fide, kind))
            points = (f"{x:.1f},{100 - y:.1f}" for x, y in zip(apcer, bpcer, strict=True))
            curves[label] = " ".join(dict.fromkeys(points))
    histograms = {
        # The square root keeps the few captures in the tails visible, and they are the errors.
        title: (
            100 * np.sqrt(np.histogram(of.scores, HISTOGRAM_BINS, (0, 1), weights=of.weights)[0])
        ).tolist()
        for title, of in (("bona-fide", bona_fide), ("attacks", attacks))
        if of
    }
    return Chart(name, curves, histograms, thresholds)


def _det_position(rates: Array) -> Array:
    low, high = ndtri(DET_RANGE)
    return 100 * (ndtri(rates.clip(*DET_RANGE)) - low) / (high - low)


def _picture(one: Judged, settings: Settings) -> str | None:
    pixels = _first_view(one.capture.path, settings) if one.result.status == "decided" else None
    if pixels is None:
        return None
    encoded = jpeg(shrink(pixels, PICTURE_SIDE), 80)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded).decode()}"


def _first_view(path: Path, settings: Settings) -> Image | None:
    with suppress(UnreadableMedia):
        for medium in open_media(path, settings):
            if isinstance(medium, Photo):
                return medium.pixels
            # A clip's first second is often spent finding the document.
            return [*islice(medium.frames(1), 2)][-1].rgb()
    return None
