"""DeepQD beside GuidedDeepQD, and both inputs together: one training each, on the same examples."""

import tempfile
from pathlib import Path
from typing import Annotated, get_args

import numpy as np
import torch
import typer

from benchmarks.papers._photos import photos
from intaglio.documents.observing import observe_photo
from intaglio.evaluation.labels import read_labels
from intaglio.evaluation.rates import Sample, equal_error_rate
from intaglio.evaluation.tables import bounded
from intaglio.inference.networks.deepqd import View
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.training.copy_examples import CLASSES, examples
from intaglio.training.deepqd import ARGUMENTS, fit_network
from intaglio.training.loop import tensor
from intaglio.training.run import TrainingRun
from service.cli.terminal import print_table


def main(
    data: Annotated[Path, typer.Argument(help="Captures to train on, beside simulated ones.")],
    tests: Annotated[list[Path], typer.Argument(help="Captures to measure on; a column each.")],
    steps: int = 400,
    k: Annotated[int, typer.Option(help="The width of the guide's band.")] = 1,
    backbone: str = str(ARGUMENTS["backbone"]),
    work: Annotated[Path | None, typer.Option(help="Keeps the prepared examples between runs.")] = None,
) -> None:
    release, training = Shelf(Settings().home).active(), read_labels(data)
    trained_on = {capture.group for capture in training}
    sets = [
        [
            (capture, seen.stills[0].patches)
            for capture, pixels in photos(
                [c for c in read_labels(test) if c.label in CLASSES and c.group not in trained_on]
            )
            for seen in observe_photo(pixels, 0, capture.cropped, release)
            if seen.stills and len(seen.stills[0].patches)
        ]
        for test in tests
    ]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        stills = examples(TrainingRun(training, release, Path(folder), work or Path(folder)))
        for view in get_args(View):
            run = TrainingRun(training, release, Path(folder), Path(folder) / view)
            module, _ = fit_network(
                run, stills, ARGUMENTS | {"view": view, "k": k, "backbone": backbone}, steps
            )
            row = [view]
            for captures in sets:
                scored: dict[bool, list[tuple[float, str]]] = {True: [], False: []}
                for capture, patches in captures:
                    with torch.no_grad():
                        logits = module(tensor(patches)).mean(dim=0).cpu().numpy()
                    scored[capture.label == "genuine"].append(
                        (float(np.max(logits[1:]) - logits[0]), capture.group)
                    )
                row.append(
                    bounded(
                        equal_error_rate(Sample.by_capture(scored[True]), Sample.by_capture(scored[False]))
                    )
                )
            rows.append(row)
    print_table(("input", *(f"EER, {test.stem}" for test in tests)), rows)
