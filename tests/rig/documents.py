"""Simulated documents for tests. The sample release has PASSPORT and CARD enrolled."""

from datetime import date

import cv2
import numpy as np

from intaglio.checks.contract import Subject
from intaglio.documents.observing import observe_photo
from intaglio.simulator.artwork import draw
from intaglio.simulator.camera import compressed
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.photos import photograph
from intaglio.simulator.samples import CARD, PASSPORT

__all__ = ["CARD", "PASSPORT", "UNKNOWN", "artwork", "observed", "save", "shoot", "subject"]

UNKNOWN = Design(41)


def artwork(design=PASSPORT, holder=7, side="front"):
    return draw(design, Holder.from_seed(holder), side)


def shoot(picture, label="genuine", seed=0, size=(1024, 768), **options):
    """The compressed photo and its true quad."""
    shot = photograph(picture, label, np.random.default_rng(seed), size, **options)
    return compressed(shot.image, shot.quality), shot.quad


def observed(image, release, cropped=False):
    return next(observe_photo(image, 0, cropped, release))


def subject(image, release, cropped=False):
    observation = observed(image, release, cropped)
    enrolled = observation.facts.type
    template = enrolled and release.catalog.template(enrolled.name, enrolled.side)
    return Subject(observation, template, release.bundle, date(2030, 1, 1))


def save(path, image):
    cv2.imwrite(str(path), image[..., ::-1] if image.ndim == 3 else image)
    return path
