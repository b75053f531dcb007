"""Simulated clips as the hologram check receives them, registered by their true quads."""

from datetime import date
from functools import cache
from types import SimpleNamespace

import numpy as np

from intaglio.checks.contract import Subject
from intaglio.checks.hologram import CHECK
from intaglio.decision.outcomes import judge
from intaglio.decision.policy import Policy
from intaglio.documents import geometry
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import make_still
from intaglio.documents.tracking import pose
from intaglio.findings import CaptureFacts, TypeFacts
from intaglio.observation import STACK_WIDTH, Observation, Stack
from intaglio.simulator.clips import film
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.hologram import hologram_of

DESIGN = Design(20)
SCENE = (768, 432)


def type_facts(design=DESIGN, hologram="masked"):
    return TypeFacts(name=design.name, aspect=design.aspect, portrait=design.portrait, hologram=hologram)


@cache
def observed(label="genuine", cropped=True, design=DESIGN, holder=1, take=0, tilting=1):
    size = (STACK_WIDTH, 0) if cropped else SCENE
    rng = np.random.default_rng([holder, take])
    clip = list(
        film(design, Holder.from_seed(holder), label, rng, cropped=cropped, size=size, tilting=tilting)
    )
    height = 2 * round(STACK_WIDTH / design.aspect / 2)
    stack = Stack(
        frames=np.stack([geometry.rectify(frame.image, frame.quad, STACK_WIDTH, height) for frame in clip]),
        times=np.array([frame.time for frame in clip]),
        quads=np.stack([frame.quad for frame in clip]),
        tilts=None if cropped else np.array([pose.tilt(frame.quad, design.aspect, SCENE) for frame in clip]),
    )
    stills = tuple(make_still(frame.image, Sighting(frame.quad, design.aspect)) for frame in clip[6::8])
    facts = CaptureFacts(file=0, medium="video", type=type_facts(design))
    return Observation(facts=facts, stills=stills, stack=stack)


def with_frames(observation, frames):
    stack = observation.stack.model_copy(update={"frames": frames})
    return observation.model_copy(update={"stack": stack})


def subject(bundle, observation, design=DESIGN, mask=None, hologram="masked", others=()):
    mask = hologram_of(design).mask if mask is None and hologram == "masked" else mask
    template = SimpleNamespace(facts=type_facts(design, hologram), hologram_mask=mask)
    return Subject(observation, template, bundle, date(2030, 1, 1), others)


def checked(case, embed=None):
    embed = embed or case.bundle.network("hologram")
    return judge("hologram", CHECK.score(case, embed(CHECK.inputs["hologram"](case))), Policy())
