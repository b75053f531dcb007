"""How well documents are found, recognized and judged for quality."""

import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, get_args

import numpy as np
import typer

from benchmarks.papers._photos import photos
from intaglio.checks import mrz, quality
from intaglio.checks.contract import Subject
from intaglio.documents import geometry
from intaglio.documents.enrollment import enroll, prepare
from intaglio.documents.importing import read_folder
from intaglio.documents.observing import observe_photo
from intaglio.evaluation.labels import LabelledCapture, read_labels
from intaglio.evaluation.rates import rate
from intaglio.evaluation.splits import fingerprint
from intaglio.evaluation.tables import bounded
from intaglio.inference.runtime import limit_threads
from intaglio.observation import Observation
from intaglio.reasons import Reason
from intaglio.releases import Release, Shelf
from intaglio.settings import Settings
from intaglio.simulator.artwork import draw
from intaglio.simulator.camera import compressed
from intaglio.simulator.datasets import write_specimen
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.photos import Flaw, photograph
from service.cli.terminal import print_table

app = typer.Typer(add_completion=False)
Events = dict[str, list[tuple[bool, str]]]
FIRST_SEED = 700_000


def enrolled(shelf: Shelf, base: Release, specimens: Path) -> Release:
    return enroll(shelf, base, (prepare(entry, shelf, base, Settings()) for entry in read_folder(specimens)))


def with_simulated_types(shelf: Shelf, base: Release, designs: Sequence[Design]) -> Release:
    with tempfile.TemporaryDirectory() as folder:
        for design in designs:
            write_specimen(Path(folder), design, genuine_clip=False)
        return enrolled(shelf, base, Path(folder))


def print_rates(events: Events) -> None:
    rows = []
    for name, happened in events.items():
        if figure := rate(happened):
            rows.append((name, f"{figure.count}/{figure.captures}", figure.groups, bounded(figure)))
    print_table(("", "count", "groups", "share (95% bounds)"), rows)


def advice(observation: Observation) -> list[Reason]:
    if not observation.stills:
        return [Reason.NO_DOCUMENT]
    return [
        reason for reason, value in quality.signals(observation.stills[0].quality).items() if value >= 0.5
    ]


def _zone_is_unread(observation: Observation, release: Release) -> bool:
    if not (observation.facts.type and observation.facts.type.has_mrz):
        return False
    zone = mrz.CHECK.measure(Subject(observation, None, release.bundle, date.today()))
    return zone is None or zone.signals[Reason.MRZ_UNREADABLE] > 0


@app.command()
def real(
    data: Path,
    specimens: Path,
    bundle: Annotated[Path | None, typer.Option(help="By default the shipped one.")] = None,
    apart: Annotated[str, typer.Option(help="Groups to report apart, as a regular expression.")] = "$^",
    types: Annotated[
        int, typer.Option(help="Measure again with simulated types added, up to this many.")
    ] = 0,
) -> None:
    """On the photos that have a true quad or no document type, and that the locator was not trained on."""
    limit_threads(1)
    with tempfile.TemporaryDirectory() as home:
        shelf = Shelf(Path(home))
        release = shelf.revise(shelf.default(), bundle=shelf.folders.put(bundle) if bundle else None)
        seen = set(release.bundle.record("locator").training["groups"])
        captures = [
            capture
            for capture in read_labels(data)
            if (capture.quad or not capture.document_type) and fingerprint(capture.group) not in seen
        ]
        release = enrolled(shelf, release, specimens)
        _measure(captures, release, apart)
        if more := [Design(FIRST_SEED + index) for index in range(types - len(release.catalog.versions))]:
            release = with_simulated_types(shelf, release, more)
            _measure([capture for capture in captures if capture.quad], release, apart)
            _measure_simulated(more[:: max(1, len(more) // 60)], release)


def _measure(captures: Sequence[LabelledCapture], release: Release, apart: str) -> None:
    events: Events = defaultdict(list)
    seconds = []
    for capture, pixels in photos(captures):
        started = time.process_time()
        seen, *others = observe_photo(pixels, 0, capture.cropped, release)
        elapsed, named = time.process_time() - started, seen.facts.type and seen.facts.type.name
        if capture.quad is None:
            events["no type in the list: given one"].append((bool(named), capture.group))
            continue
        seconds.append(elapsed)
        true, found = np.array(capture.quad), np.array(seen.facts.quad or np.zeros((4, 2)))
        if capture.document_type in release.catalog.versions:
            part = "apart" if re.fullmatch(apart, capture.group) else "enrolled"
            error = np.linalg.norm(found - true, axis=1).max() / geometry.side_lengths(true)[0]
            outcomes = {
                f"{part}: type right": named == capture.document_type,
                f"{part}: another type named": named not in (None, capture.document_type),
                f"{part}: corners within 3%": error <= 0.03,
            }
        else:
            located = seen.facts.quad is not None and geometry.iou(found, true) >= 0.9
            outcomes = {"not enrolled: given a type": bool(named), "not enrolled: IoU of 0.9": located}
        outcomes["a second document reported"] = bool(others)
        if capture.label == "genuine" and ((true >= 0) & (true <= pixels.shape[1::-1])).all():
            unread = _zone_is_unread(seen, release)
            outcomes["genuine and fully visible: retry"] = bool(advice(seen)) or unread
        for name, happened in outcomes.items():
            events[name].append((bool(happened), capture.group))
    print(f"{len(release.catalog.versions)} types: {1000 * np.mean(seconds):.0f} ms a frame, decoded")
    print_rates(dict(sorted(events.items())))


def _observed(design: Design, number: int, release: Release, flaw: Flaw | None = None) -> Observation:
    artwork = draw(design, Holder.from_seed(FIRST_SEED + number))
    shot = photograph(artwork, "genuine", np.random.default_rng([FIRST_SEED, number]), flaw=flaw)
    return next(observe_photo(compressed(shot.image, shot.quality), 0, False, release))


def _measure_simulated(designs: Sequence[Design], release: Release) -> None:
    events: Events = defaultdict(list)
    for number, design in enumerate(designs):
        facts = _observed(design, number, release).facts
        events["simulated: type right"].append(
            (bool(facts.type and facts.type.name == design.name), design.name)
        )
    print_rates(events)


@app.command()
def flaws(each: int = 40, seed: int = 0) -> None:
    """Simulated photos that cannot be judged must get the right advice, and clean ones none."""
    limit_threads(1)
    designs = [Design(FIRST_SEED + 10 * seed + index) for index in range(10)]
    events: Events = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        shelf = Shelf(Path(home))
        release = with_simulated_types(shelf, shelf.default(), designs)
        for number, flaw in enumerate((None, *get_args(Flaw)) * each, 6 * each * seed):
            given = advice(_observed(designs[number // 6 % len(designs)], number, release, flaw))
            for name in (f"{flaw}: right reason", "all flaws: right reason") if flaw else ("clean: retry",):
                events[name].append((flaw in given if flaw else bool(given), str(number)))
    print_rates(events)


if __name__ == "__main__":
    app()
