"""DeepQD: a network tells screens, prints and scans by patches at the capture's own resolution."""

import numpy as np

from intaglio.arrays import Array
from intaglio.checks import copies
from intaglio.checks.contract import NetworkCheck, Subject
from intaglio.findings import Measurement


def prepare(subject: Subject) -> Array | None:
    patches = np.concatenate([still.patches for still in subject.observation.stills])
    return patches if len(patches) else None


def score(subject: Subject, logits: Array) -> Measurement:
    return copies.measurement(subject, logits.mean(axis=0))


CHECK = NetworkCheck("deepqd", prepare, score)
