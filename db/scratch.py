"""Private folders for media on its way into or out of the store."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Long enough for a new folder's maker to lock it.
GRACE_SECONDS = 60


def scratch_root(home: Path) -> Path:
    (root := home / "scratch").mkdir(mode=0o700, exist_ok=True)
    return root


@contextmanager
def scratch(home: Path) -> Iterator[Path]:
    clear_abandoned(home)
    with tempfile.TemporaryDirectory(dir=scratch_root(home)) as folder, _locked(Path(folder)):
        yield Path(folder)


def clear_abandoned(home: Path) -> None:
    """A killed process leaves its folder, with someone's document in it, but not its lock."""
    for folder in scratch_root(home).iterdir():
        with suppress(BlockingIOError, FileNotFoundError):
            if time.time() - folder.stat().st_mtime > GRACE_SECONDS:
                with _locked(folder):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
