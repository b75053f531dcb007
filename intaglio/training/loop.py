"""The one training loop: seeded, resumable, on CUDA when there is a GPU."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from intaglio.inference.runtime import resolve
from intaglio.inference.torch_runtime import load_module
from intaglio.training.run import TrainingRun

Loss = Callable[[np.random.Generator], torch.Tensor]

WARM_UP_SHARE = 0.05


def starting_module(
    run: TrainingRun, name: str, build: Callable[..., torch.nn.Module], arguments: dict[str, Any]
) -> tuple[torch.nn.Module, dict[str, Any]]:
    """The network to train, on its device, and the arguments that build it."""
    torch.manual_seed(run.seed)
    if run.start:
        module, arguments = load_module(run.start, name), run.start.record(name).arguments
    else:
        module = build(**arguments, pretrained=True)
    return module.to(resolve("auto"), memory_format=torch.channels_last), arguments


def batch_growth(run: TrainingRun) -> int:
    """A long run takes larger batches rather than more steps, which a GPU does in the same time."""
    return round(np.clip(run.effort, 1, 8))


def tensor(array: Any) -> torch.Tensor:
    return torch.as_tensor(np.asarray(array), device=resolve("auto"))


def fit(
    run: TrainingRun,
    name: str,
    module: torch.nn.Module,
    loss: Loss,
    *,
    steps: int,
    learning_rate: float,
    validation_loss: Callable[[], float] | None = None,
    epochs: int = 10,
) -> None:
    """AdamW on a cosine schedule. With a validation loss, the best epoch's weights are kept.

    `loss` draws its batch from the generator it is given, which depends on the seed and the step
    alone, so that a resumed run ends where an undisturbed one would.
    """
    optimizer = torch.optim.AdamW(module.parameters(), learning_rate)
    checkpoint = run.work / f"{name}-{run.seed}-{steps}.checkpoint"
    state: dict[str, Any] = {"step": 0, "best_loss": math.inf, "best": None}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        module.load_state_dict(state["module"])
        optimizer.load_state_dict(state["optimizer"])
    for step in range(state["step"], steps):
        warm_up = min(1.0, (step + 1) / (WARM_UP_SHARE * steps))
        optimizer.param_groups[0]["lr"] = learning_rate * warm_up * (1 + math.cos(math.pi * step / steps)) / 2
        rng = np.random.default_rng([run.seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        module.train()
        optimizer.zero_grad()
        loss(rng).backward()
        torch.nn.utils.clip_grad_norm_(module.parameters(), 5.0)
        optimizer.step()
        run.progress(f"training {name}", step + 1, steps)
        if (step + 1) % math.ceil(steps / epochs) and step + 1 < steps:
            continue
        if validation_loss:
            module.eval()
            with torch.no_grad():
                if (value := validation_loss()) <= state["best_loss"]:
                    state |= {"best_loss": float(value), "best": copy.deepcopy(module.state_dict())}
        state |= {"step": step + 1, "module": module.state_dict(), "optimizer": optimizer.state_dict()}
        run.work.mkdir(parents=True, exist_ok=True)
        torch.save(state, checkpoint.with_suffix(".partial"))
        checkpoint.with_suffix(".partial").replace(checkpoint)
    if state["best"]:
        module.load_state_dict(state["best"])
    module.eval()
