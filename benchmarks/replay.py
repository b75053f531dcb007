"""Genuine clips, and the same clips played on a simulated screen: `python -m benchmarks.replay FOLDER`.

The folder can be that of `benchmarks.hologram`, whose clips are then used. An interrupted run resumes.
"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.hologram import FIRST_SEED, design_of, enrolled, examined, filmed_clip
from intaglio.evaluation.labels import LabelledCapture
from intaglio.evaluation.rates import rate
from intaglio.evaluation.tables import bounded, counted
from intaglio.media import Clip, open_media
from intaglio.observation import STACK_FPS
from intaglio.reasons import Verdict
from intaglio.settings import Settings
from intaglio.simulator.clips import write_clip
from intaglio.simulator.replays import replayed
from service.cli.terminal import print_table, progress

SIZE = (1280, 720)
SHAKES = {"stand": 0, "hand": 8}


def main(
    folder: Path, holders: Annotated[int, typer.Option(min=2)] = 100, first_seed: int = FIRST_SEED
) -> None:
    folder, seeds = folder.absolute(), range(first_seed, first_seed + holders)
    folder.mkdir(parents=True, exist_ok=True)
    settings = Settings(home=folder / "home")
    release = enrolled(folder, sorted({design_of(seed).seed for seed in seeds}), settings)
    verdicts: dict[str, list[tuple[Verdict | None, str]]] = defaultdict(list)
    with progress() as report:
        for done, seed in enumerate(seeds):
            report("Replaying", done, holders)
            # Of a holder's first two takes, this is the one that shows whole frames.
            take = (seed + 1) % 2
            clip = filmed_clip(
                folder / f"{seed}-{take}-genuine.mp4", design_of(seed), seed, "genuine", take, False
            )
            replays = {f"replayed, {held}": _replay(clip, seed, held, settings) for held in SHAKES}
            for name, path in ({"genuine": clip} | replays).items():
                capture = LabelledCapture(
                    path=path, label="screen" if name in replays else "genuine", group=str(seed)
                )
                verdicts[name].append((examined(capture, release, settings).result.verdict, capture.group))
    rows = []
    for label, given in verdicts.items():
        accepted = rate([(verdict == Verdict.ACCEPT, group) for verdict, group in given])
        counts = Counter(verdict for verdict, _ in given)
        rows.append(
            [label, *(counts[verdict] for verdict in Verdict), f"{counted(accepted)} {bounded(accepted)}"]
        )
    print_table(["clips", *Verdict, "accepted, with 95% bounds"], rows)


def _replay(clip: Path, seed: int, held: str, settings: Settings) -> Path:
    path = clip.with_name(f"{seed}-screen-{held}.mp4")
    if not path.exists():
        medium, rng = next(open_media(clip, settings)), np.random.default_rng(seed)
        assert isinstance(medium, Clip)
        frames = replayed((frame.rgb() for frame in medium.frames(STACK_FPS)), SIZE, rng, SHAKES[held])
        write_clip(partial := path.with_suffix(".partial.mp4"), frames, STACK_FPS, int(rng.integers(18, 26)))
        partial.replace(path)
    return path


if __name__ == "__main__":
    typer.run(main)
