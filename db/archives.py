"""A folder as one object of the store."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import ZipFile, ZipInfo


def pack(folder: Path, files: Iterable[Path], archive: Path) -> None:
    """The same names and contents always give the same bytes."""
    with ZipFile(archive, "w") as packed:
        for file in sorted(files):
            name = file.relative_to(folder).as_posix().encode(errors="backslashreplace").decode()
            packed.writestr(ZipInfo(name), file.read_bytes())


def unpack(archive: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with ZipFile(archive) as packed:
        packed.extractall(folder)
