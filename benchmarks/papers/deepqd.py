"""DeepQD, GuidedDeepQD and the ridge filters' SVM, each alone, trained on the same examples."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from sklearn.svm import SVC

from benchmarks.papers._photos import photos
from intaglio.checks.recapture.check import BINS, ridge_features
from intaglio.documents.observing import observe_photo
from intaglio.evaluation.labels import LabelledCapture, read_labels
from intaglio.evaluation.rates import Sample, equal_error_rate
from intaglio.evaluation.tables import bounded
from intaglio.observation import Still
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.training.copy_examples import CLASSES, Examples, examples
from intaglio.training.deepqd import ARGUMENTS, fit_network
from intaglio.training.loop import tensor
from intaglio.training.run import TrainingRun
from service.cli.terminal import print_table

Scorer = Callable[[Still], float]


def main(
    data: Annotated[Path, typer.Argument(help="Captures to train on, beside simulated ones.")],
    tests: Annotated[list[Path], typer.Argument(help="Captures to measure on; a column each.")],
    steps: int = 1500,
    effort: Annotated[float, typer.Option(min=0.001, help="Scales the simulated examples.")] = 1.0,
    k: Annotated[int, typer.Option(help="The width of the guide's band.")] = 1,
    backbone: str = str(ARGUMENTS["backbone"]),
    work: Annotated[Path | None, typer.Option(help="Keeps the prepared examples between runs.")] = None,
) -> None:
    release, training = Shelf(Settings().home).active(), read_labels(data)
    trained_on = {capture.group for capture in training}
    sets = [
        [
            (capture, seen.stills[0])
            for capture, pixels in photos(
                [c for c in read_labels(test) if c.label in CLASSES and c.group not in trained_on]
            )
            for seen in observe_photo(pixels, 0, capture.cropped, release)
            if seen.stills and len(seen.stills[0].patches)
        ]
        for test in tests
    ]
    with tempfile.TemporaryDirectory() as folder:
        stills = examples(TrainingRun(training, release, Path(folder), work or Path(folder), effort=effort))
        methods = dict(_ridge_scorers(stills))
        for view in ("plain", "guided", "both"):
            run = TrainingRun(training, release, Path(folder), Path(folder) / view)
            arguments = ARGUMENTS | {"view": view, "k": k, "backbone": backbone, "spectral": False}
            methods[f"DeepQD, {view}"] = _network_scorer(fit_network(run, stills, arguments, steps)[0])
    rows = [[name, *(_equal_error(scorer, seen) for seen in sets)] for name, scorer in methods.items()]
    print_table(("method", *(f"EER, {test.stem}" for test in tests)), rows)


def _ridge_scorers(stills: Examples) -> Iterator[tuple[str, Scorer]]:
    for name, bins in (("Meijering", slice(BINS)), ("Sato", slice(BINS, 2 * BINS))):
        svm = SVC(class_weight="balanced").fit(stills.features[:, bins], stills.classes > 0)

        def scorer(still: Still, svm: SVC = svm, bins: slice = bins) -> float:
            return float(svm.decision_function(ridge_features(still.document)[None, bins])[0])

        yield f"{name}, SVM", scorer


def _network_scorer(module: torch.nn.Module) -> Scorer:
    def scorer(still: Still) -> float:
        with torch.no_grad():
            logits = module(tensor(still.patches)).mean(dim=0).cpu().numpy()
        return float(np.max(logits[1:]) - logits[0])

    return scorer


def _equal_error(scorer: Scorer, seen: list[tuple[LabelledCapture, Still]]) -> str:
    genuine, copies = (
        Sample.by_capture([(scorer(still), c.group) for c, still in seen if (c.label == "genuine") == wanted])
        for wanted in (True, False)
    )
    return bounded(equal_error_rate(genuine, copies))
