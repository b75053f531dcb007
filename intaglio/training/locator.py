"""Training the network that finds documents."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch.nn import functional

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry
from intaglio.documents.locating import CLOSE_UP_MARGIN, INPUT_SIZE, close_up, whole_view
from intaglio.documents.pyramid import Pyramid
from intaglio.evaluation.labels import PhotoLabel
from intaglio.evaluation.splits import fingerprints
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.locator import build
from intaglio.simulator import scene
from intaglio.simulator.backgrounds import background, drop_object
from intaglio.simulator.camera import compressed
from intaglio.simulator.noise import log_uniform, random_color
from intaglio.simulator.photos import stage
from intaglio.simulator.portraits import draw_portrait
from intaglio.simulator.pose import Pose
from intaglio.training.export import export
from intaglio.training.loop import fit, starting_module, tensor
from intaglio.training.material import Artworks, is_artwork, photos
from intaglio.training.run import TrainingRun

ARGUMENTS = {"backbone": "mobilenetv3_small_100.lamb_in1k", "width": 32}
SCENES = 6000
STEPS = 2400
BATCH = 16
VARIANTS = 8

_SIZES = ((288, 512), (288, 512), (384, 512), (512, 384), (512, 288), (400, 400))
_LABELS: tuple[PhotoLabel, ...] = ("genuine", "genuine", "genuine", "print_gray", "print_gray", "screen")
Example = tuple[Image, list[Quad]]


def train(run: TrainingRun) -> None:
    rng = np.random.default_rng(run.seed)
    count = max(8, round(SCENES * run.effort))
    artworks = Artworks(run, max(4, count // 20), 500)
    examples: list[Example] = []
    for done in range(count):
        examples += _views(*_simulated(artworks, rng), rng)
        run.progress("drawing scenes", done + 1, count)
    used = [capture for capture in run.captures if is_artwork(capture) or capture.quad is not None]
    for capture, pixels in photos(run, "reading captures"):
        if capture.quad is not None:
            small = geometry.shrink(pixels, 720)
            quad = np.array(capture.quad) * small.shape[1] / pixels.shape[1]
            for _ in range(VARIANTS):
                examples += _views(*_varied(small, quad, artworks, rng), rng)

    module, arguments = starting_module(run, "locator", build, ARGUMENTS)

    def loss(rng: np.random.Generator) -> torch.Tensor:
        batch = [_augmented(examples[int(index)], rng) for index in rng.integers(len(examples), size=BATCH)]
        output, target = (
            module(tensor([image for image, _ in batch])),
            tensor([target for _, target in batch]),
        )
        inside = target[:, :1]
        # The border decides the corners, so the cells along it count for more.
        border = functional.max_pool2d(inside, 5, 1, 2) + functional.max_pool2d(-inside, 5, 1, 2)
        marking = functional.binary_cross_entropy_with_logits(output[:, :1], inside, 1 + 3 * border)
        return marking + 0.5 * (inside * (output[:, 1:] - target[:, 1:]) ** 2).mean()

    steps = max(2, round(STEPS * run.effort))
    fit(run, "locator", module, loss, steps=steps, learning_rate=5e-4 if run.start else 2e-3)
    training = {"steps": steps, "simulated": count, "groups": fingerprints(capture.group for capture in used)}
    samples = np.stack([image for image, _ in examples[:4]])
    export(module, run.out, "locator", ModelRecord(arguments=arguments, training=training), samples)


def _simulated(artworks: Artworks, rng: np.random.Generator) -> Example:
    size = _SIZES[rng.integers(len(_SIZES))]
    if rng.random() < 0.14:
        return _without_document(rng, size), []
    artwork = artworks.pick(rng)
    aspect = artwork.shape[1] / artwork.shape[0]
    fill = (
        rng.uniform(0.85, 1.1)
        if rng.random() < 0.15
        else rng.uniform(0.2 if rng.random() < 0.2 else 0.45, 0.95)
    )
    tilt, offset = rng.normal(0, 14, 2).clip(-35, 35), rng.normal(0, 0.1, 2) * (1.3 - fill)
    roll = rng.uniform(-180, 180) if rng.random() < 0.15 else rng.normal(0, 7) + 90 * (rng.random() < 0.1)
    quads = [Pose((tilt[0], tilt[1]), roll, fill, (offset[0], offset[1])).quad(aspect, size)]
    staging, attack = rng.spawn(2)
    image, _ = stage(
        artwork, _LABELS[rng.integers(len(_LABELS))], quads[0], size, staging, attack, rng.random() < 0.4
    )
    to_image, extra = geometry.homography(geometry.UNIT_SQUARE, quads[0]), rng.random()
    if extra < 0.08:
        # The facing page of an open passport: the same paper, with no portrait.
        page = cv2.resize(
            cv2.blur(artwork[: len(artwork) // 2, -artwork.shape[1] // 3 :], (25, 25)), artwork.shape[1::-1]
        )
        scene.lay(image, page, geometry.project(geometry.UNIT_SQUARE - (0, 1.005), to_image), shadow=0.1)
    elif extra < 0.14:
        shift = (0, rng.choice([-1, 1]) * rng.uniform(1.06, 1.4))
        quads.append(geometry.project(geometry.UNIT_SQUARE + shift, to_image))
        scene.lay(image, artworks.pick(rng), quads[1])
    elif extra < 0.3:
        drop_object(image, rng)
    elif extra < 0.4:
        image = scene.add_glare(
            image, quads[0], (rng.random(), rng.random()), rng.uniform(0.1, 0.4), rng.uniform(0.5, 2)
        )
    return image, quads


def _varied(image: Image, quad: Quad, artworks: Artworks, rng: np.random.Generator) -> Example:
    """A real frame, reframed, and often with another document in the place of its own."""
    if rng.random() < 0.35:
        image = image.copy()
        light = np.percentile(geometry.rectify(image, quad, 60, 40), 85, axis=(0, 1)) / 235
        artwork = cv2.multiply(artworks.pick(rng), (*light, 0))
        scene.lay(image, artwork, geometry.expand(quad, 0.005), shadow=0, radius=0.01)
    frame = geometry.frame_quad(image)
    kept = rng.uniform(0.55, 1, 2) * (1 + 0.2 * (rng.random() < 0.3))
    window = frame + (quad - frame) * (1 - kept) + rng.normal(0, 0.04, (4, 2)) * frame[2].min()
    if not geometry.is_plausible(window):
        return image, [quad]
    size = np.round(geometry.side_lengths(window)).astype(int).tolist()
    to_window = geometry.homography(window, geometry.corners(*size))
    return geometry.rectify(image, window, *size), [geometry.project(quad, to_window)]


def _without_document(rng: np.random.Generator, size: tuple[int, int]) -> Image:
    """A selfie, or a sheet, screen or picture that is merely rectangular."""
    image, kind = background(rng, size), rng.random()
    pose = Pose.random(rng)
    if kind < 0.2:
        face = draw_portrait(int(rng.integers(2**31)))
        scene.lay(image, face, Pose(roll=pose.roll, fill=rng.uniform(0.7, 1.5)).quad(0.78, size), shadow=0)
    elif kind < 0.6:
        content = background(rng, (400, 270))
        if kind < 0.3:
            content[:] = random_color(rng, (0, 0.2))
        scene.lay(image, content, pose.quad(log_uniform(rng, 0.6, 1.9), size))
    return scene.illuminate(image, scene.lighting(rng, size, rng.random() < 0.3))


def _views(image: Image, quads: list[Quad], rng: np.random.Generator) -> Iterator[Example]:
    """The whole frame and a close-up, as `locate` takes them."""
    # From a soft lens to a phone's heavy sharpening.
    soft, softness = cv2.GaussianBlur(image, (0, 0), log_uniform(rng, 0.7, 1.8)), rng.uniform(-1.5, 1)
    image = compressed(cv2.addWeighted(soft, softness, image, 1 - softness, 0), int(rng.integers(50, 98)))
    frame, square = Pyramid(image), geometry.corners(INPUT_SIZE, INPUT_SIZE)

    def seen_through(window: Quad) -> list[Quad]:
        return [geometry.project(quad, geometry.homography(window, square)) for quad in quads]

    yield whole_view(frame), seen_through(frame.quad)
    target = quads[0] if quads else Pose.random(rng).quad(1.5, (image.shape[1], image.shape[0]))
    spread = log_uniform(rng, 0.015, 0.12)
    rough = geometry.UNIT_SQUARE + rng.normal(0, spread, (2, 2))[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]
    rough = geometry.project(
        rough + rng.normal(0, spread / 2, (4, 2)), geometry.homography(geometry.UNIT_SQUARE, target)
    )
    if geometry.is_plausible(rough):
        window = geometry.expand(rough, CLOSE_UP_MARGIN)
        yield close_up(frame, window), seen_through(window)


def _augmented(example: Example, rng: np.random.Generator) -> tuple[Image, Array]:
    """The image turned, mirrored and recolored, and what the network should answer."""
    image, quads = example
    if rng.random() < 0.3:
        image, quads = image[:, ::-1], [quad * (-1, 1) + (INPUT_SIZE, 0) for quad in quads]
    for _ in range(rng.choice(4, p=[0.64, 0.12, 0.12, 0.12])):
        image, quads = np.rot90(image), [quad[:, ::-1] * (1, -1) + (0, INPUT_SIZE) for quad in quads]
    vivid = rng.choice([0, rng.uniform(0.4, 1.4)], p=[0.15, 0.85])
    gains = np.exp(rng.normal(0, 0.08, (3, 1))) * (
        log_uniform(rng, 0.05, 1) if rng.random() < 0.1 else rng.uniform(0.8, 1.25)
    )
    image = cv2.transform(np.ascontiguousarray(image), gains * (vivid * np.eye(3) + (1 - vivid) / 3))
    target = np.zeros((3, INPUT_SIZE // 4, INPUT_SIZE // 4), np.float32)
    for quad in quads:
        inside = geometry.resize(scene.polygon(image, quad), *target.shape[1:]) / 255
        up = quad[:2].sum(axis=0) - quad[2:].sum(axis=0)
        target[0] = np.maximum(target[0], inside)
        target[1:, inside > 0] = (up / np.linalg.norm(up))[:, None]
    return image, target
