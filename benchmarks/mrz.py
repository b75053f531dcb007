"""How well and how fast zones are read with nothing enrolled, from the file's bytes on.

python -m benchmarks.mrz real captures.csv
python -m benchmarks.mrz simulated --count 300
"""

import re
import time
from collections import defaultdict
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import PIL.Image
import typer

from intaglio.checks import mrz
from intaglio.checks.contract import Subject
from intaglio.checks.mrz.check import read_zone
from intaglio.documents.observing import observe
from intaglio.evaluation.labels import read_labels
from intaglio.evaluation.rates import rate
from intaglio.evaluation.splits import fingerprint
from intaglio.findings import Measurement
from intaglio.inference.runtime import limit_threads
from intaglio.reasons import Reason
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.simulator import artwork
from intaglio.simulator.designs import Design, Holder, zone_lines
from intaglio.simulator.photos import photograph
from intaglio.simulator.scene import add_glare

app = typer.Typer(add_completion=False)


class Trial:
    """Counts events by name, and times the check."""

    def __init__(self) -> None:
        limit_threads(1)
        self.settings = Settings()
        self.release = Shelf(self.settings.home).default()
        self.events: dict[str, list[tuple[bool, str]]] = defaultdict(list)
        self.milliseconds: list[float] = []

    def check(self, path: Path, cropped: bool = False) -> tuple[Subject, Measurement | None]:
        observation = next(iter(observe(path, 0, cropped, self.release, self.settings)))
        subject = Subject(observation, None, self.release.bundle, date(2027, 1, 1))
        start = time.process_time()
        measurement = mrz.CHECK.measure(subject)
        self.milliseconds.append(1000 * (time.process_time() - start))
        return subject, measurement

    def report(self) -> None:
        for name, events in self.events.items():
            if r := rate(events):
                bounds = f"{r.low:.1%} to {r.high:.1%}, {r.groups} documents"
                print(f"{name}: {r.count} of {r.captures}, {r.value:.1%} ({bounds})")
        # The first check also loads the network.
        median, high, most = np.percentile(self.milliseconds[1:], [50, 95, 100])
        print(f"check, CPU ms: median {median:.1f}, 95th percentile {high:.1f}, most {most:.1f}")


@app.command()
def real(captures: Path, groups: str = "") -> None:
    """Captures with a quad, in the groups that match a regular expression and did not train the locator.

    A type that is named like `aze_passport` has a zone of that state; others have none on the side shown.
    """
    trial = Trial()
    seen = trial.release.bundle.record("locator").training.get("groups", ())
    for capture in read_labels(captures):
        if fingerprint(capture.group) in seen:
            continue
        if not (capture.quad and capture.document_type and re.search(groups, capture.group)):
            continue
        _, found = trial.check(capture.path, capture.cropped)
        truth, _, kind = capture.document_type.upper().partition("_")
        if kind == "PASSPORT":
            state = found.details.get("country") if found else None
            outcomes = {
                "state right": state == truth,
                "state wrong": state not in (truth, None),
                "whole zone read": found is not None and not found.signals[Reason.MRZ_UNREADABLE],
                "called invalid": found is not None and found.signals[Reason.MRZ_INVALID] > 0,
            }
        else:
            outcomes = {"no zone, but not skipped": found is not None}
        for name, happened in outcomes.items():
            trial.events[name].append((happened, capture.group))
    trial.report()


@app.command()
def simulated(count: int = 300, seed: int = 0, glare: bool = False) -> None:
    """Phone photos, each of its own design and holder. Every third has one digit altered.

    With --glare, each has a reflection on its zone, from faint to burnt out.
    """
    trial = Trial()
    for number in range(seed, seed + count):
        rng, design, holder = np.random.default_rng(number), Design(number), Holder.from_seed(number)
        lines = zone_lines(design, holder)
        altered = number % 3 == 2
        if altered:
            lines = _with_another_digit(lines, rng)
        with patch.object(artwork, "zone_lines", return_value=lines):
            shot = photograph(artwork.draw(design, holder, design.zone_side), "genuine", rng)
        image = shot.image
        if glare:
            center = rng.uniform(0.05, 0.95), rng.uniform(0.75, 0.95)
            image = add_glare(image, shot.quad, center, rng.uniform(0.03, 0.1), rng.uniform(0.3, 1.2))
        with TemporaryDirectory() as folder:
            PIL.Image.fromarray(image).save(path := Path(folder, "photo.jpg"), quality=shot.quality)
            subject, found = trial.check(path)
        reading = read_zone(subject)
        text = reading.text if reading and reading.is_conclusive else None
        invalid = found is not None and found.signals[Reason.MRZ_INVALID] > 0
        exact = text == "".join(lines)
        true = text is not None and fnmatchcase("".join(lines), text)
        if altered:
            outcomes = {
                "altered, reported": invalid and true,
                "altered, passed as not verified": true and not invalid,
                "altered, repaired": text is not None and not true and not invalid,
            }
        else:
            outcomes = {
                "read": true,
                "exact": exact,
                f"exact, {design.format}": exact,
                "misread": text is not None and not true,
                "called invalid": invalid,
            }
        for name, happened in outcomes.items():
            trial.events[name].append((happened, str(number)))
    trial.report()


def _with_another_digit(lines: list[str], rng: np.random.Generator) -> list[str]:
    text, width = list("".join(lines)), len(lines[0])
    place = rng.choice([at for at, character in enumerate(text) if character.isdigit()])
    text[place] = str((int(text[place]) + rng.integers(1, 10)) % 10)
    return ["".join(text[start : start + width]) for start in range(0, len(text), width)]


if __name__ == "__main__":
    app()
