"""The enrolled types of a release, and the linear SVMs that shortlist them.

Each side has its own SVM, trained against the bundle's fixed set of other documents. So enrolling
a type costs the same however many are enrolled, and changes nothing about the others.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

from intaglio.arrays import Array
from intaglio.documents import vocabulary
from intaglio.documents.types import Template, TypeRecord
from intaglio.errors import InputError
from intaglio.findings import Record, Side
from intaglio.folders import Folders
from intaglio.inference.bundle import Bundle

_POSITIVES = 24
# How far the locator's corners stray, in fractions of the document.
_JITTER = 0.02
# Weights are stored as bytes, since every enrollment stores all of them again. Few exceed 0.06.
_WEIGHT_SCALE = 2000


class CatalogRecord(Record):
    format: Literal[1] = 1
    versions: dict[str, str] = {}
    """Each type's folder, by its name."""
    rows: list[tuple[str, Side]] = []
    """Whose SVM each row of `weights.npy` is."""


class Catalog:
    def __init__(self, path: Path, folders: Folders) -> None:
        record = CatalogRecord.model_validate_json((path / "catalog.json").read_bytes())
        self.versions, self.rows = record.versions, record.rows
        self.folders = folders
        self._path = path

    @cached_property
    def weights(self) -> Array:
        """(rows, histogram length)"""
        return np.load(self._path / "weights.npy").astype(np.float32)

    def sides(self, name: str) -> dict[Side, Template]:
        if name not in self.versions:
            raise InputError(f"no type named {name!r} is enrolled")
        return _sides(self.folders, self.versions[name])

    def template(self, name: str, side: Side) -> Template:
        return self.sides(name)[side]

    def rank(self, histograms: Array, bundle: Bundle) -> Array:
        """(histograms, rows) SVM scores, above what each SVM gives a typical other document."""
        return (histograms - _typical(bundle)) @ self.weights.T

    def revised(self, bundle: Bundle, enroll: Iterable[str] = (), retire: Iterable[str] = ()) -> str:
        """The hash of a catalog with these type folders added, and the types of these names removed."""
        added = {next(iter(_sides(self.folders, version).values())).facts.name: version for version in enroll}
        dropped = {*retire, *added}
        rows = {row: self.weights[index] for index, row in enumerate(self.rows) if row[0] not in dropped}
        for name, version in added.items():
            rows |= {
                (name, side): _fit(template, bundle)
                for side, template in _sides(self.folders, version).items()
            }
        versions = {name: version for name, version in self.versions.items() if name not in dropped} | added
        record = CatalogRecord(versions=dict(sorted(versions.items())), rows=sorted(rows))
        with self.folders.draft() as draft:
            (draft / "catalog.json").write_text(record.model_dump_json())
            np.save(draft / "weights.npy", np.array([rows[row] for row in record.rows], np.int8))
            return self.folders.put(draft)


@lru_cache(maxsize=128)
def _sides(folders: Folders, version: str) -> dict[Side, Template]:
    folder = folders.path(version)
    return {
        side: Template(facts.model_copy(update={"version": version}), folder)
        for side, facts in TypeRecord.read(folder).sides.items()
    }


@lru_cache(maxsize=2)
def _typical(bundle: Bundle) -> Array:
    return bundle.arrays("vocabulary")["others"].mean(axis=0, dtype=np.float32)


def _fit(template: Template, bundle: Bundle) -> Array:
    from sklearn.svm import LinearSVC

    model, features = bundle.arrays("vocabulary"), template.features
    keypoints = vocabulary.Keypoints(features["points"], features["descriptors"])
    words = vocabulary.nearest_words(keypoints.unit_descriptors, model["words"])
    rng = np.random.default_rng(0)
    positives = []
    for index in range(_POSITIVES):
        chosen = (features["looks"] == index % (features["looks"].max() + 1)) & (rng.random(len(words)) < 0.8)
        points = (keypoints.points[chosen] - 0.5) * rng.normal(1, _JITTER, 2) + rng.normal(
            0.5, _JITTER / 2, 2
        )
        positives.append(vocabulary.histogram(points, words[chosen], len(model["words"])))
    examples = np.vstack([positives, model["others"]])
    svm = LinearSVC(C=0.1, class_weight="balanced", random_state=0)
    svm.fit(examples, np.arange(len(examples)) < _POSITIVES)
    # Of unit length, so that the types' scores can be compared.
    return np.round(svm.coef_[0] * _WEIGHT_SCALE / np.linalg.norm(svm.coef_[0])).clip(-127, 127)
