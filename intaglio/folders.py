"""Immutable folders, named by the hash of what they hold."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from intaglio.errors import InputError

SHIPPED = Path(__file__).parent / "default"

Fetch = Callable[[str, Path], None]
"""Fills an empty folder with the files of the named one, from wherever they are shared."""


def digest(folder: Path) -> str:
    """128 bits of the SHA-256 of every file's name and content."""
    total = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
        with (folder / name).open("rb") as file:
            total.update(name.encode() + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:32]


@cache
def shipped(part: str) -> str:
    """The hash of the package's own `bundle`, `catalog` or `policies`."""
    return digest(SHIPPED / part)


class Folders:
    def __init__(self, root: Path, fetch: Fetch | None = None) -> None:
        self.root = root
        self._fetch = fetch

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty private folder to fill and `put`."""
        for folder in (self.root.parent, self.root):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.root, prefix=".draft-") as draft_folder:
            yield Path(draft_folder)

    def put(self, folder: Path) -> str:
        """Keep a copy of the folder, and return its hash."""
        name = digest(folder)
        if not (self.root / name).exists():
            with self.draft() as draft:
                shutil.copytree(folder, draft / name, copy_function=shutil.copyfile)
                try:
                    (draft / name).rename(self.root / name)
                except OSError:
                    # Another process may have put the same folder in the meantime.
                    if not (self.root / name).exists():
                        raise
        return name

    def path(self, name: str) -> Path:
        if name.isalnum() and (self.root / name).is_dir():
            return self.root / name
        for part in ("catalog", "policies", "bundle"):
            if shipped(part) == name:
                return SHIPPED / part
        if self._fetch is None or not name.isalnum():
            raise InputError(f"there is no release, bundle, type or set of policies named {name}")
        with self.draft() as draft:
            self._fetch(name, draft)
            if digest(draft) != name:
                raise OSError(f"the stored folder {name} is incomplete or was changed")
            return self.root / self.put(draft)
