"""The one format of labelled data: a CSV with a row for each capture."""

import csv
import json
import os
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from intaglio.errors import InputError
from intaglio.findings import Corners, Record

PhotoLabel = Literal["genuine", "screen", "print_gray", "print_color", "scan"]
ClipLabel = Literal[
    "genuine",
    "hologram_none",
    "hologram_static",
    "hologram_photocopy",
    "portrait_replaced",
    "hologram_other",
    "hologram_foil",
    "hologram_flashing",
    "hologram_swapped",
    "hologram_animated",
]
Label = Literal[PhotoLabel, ClipLabel]
LABELS: tuple[Label, ...] = get_args(Label)

DEFAULT_NAME = "captures.csv"
COLUMNS = ("path", "label", "document_type", "group", "cropped", "quad")
REQUIRED_COLUMNS = ("path", "label", "group")

_FLAG = TypeAdapter(bool)
_QUAD: TypeAdapter[Corners] = TypeAdapter(
    Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=4, max_length=4)]
)
# A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe leads.
_FORMULA = ("=", "+", "-", "@", "'")


class LabelledCapture(Record):
    path: Path
    """Absolute: a file, or a folder of frames."""
    label: Label
    document_type: str | None = None
    group: str
    """Captures that are not independent, such as those of one physical document, share a group."""
    cropped: bool = False
    quad: Corners | None = None


def read_labels(file: Path) -> list[LabelledCapture]:
    """Raises `InputError` naming the row, as a spreadsheet numbers it, and the cause."""
    if file.is_dir():
        file /= DEFAULT_NAME
    captures = []
    first: dict[Path, tuple[int, LabelledCapture]] = {}
    for row, cells in _rows(file):
        try:
            capture = _capture(cells, file.absolute().parent)
        except ValueError as error:
            raise InputError(f"{file}, row {row}: {error}") from None
        earlier_row, earlier = first.setdefault(capture.path, (row, capture))
        if (earlier.label, earlier.group) != (capture.label, capture.group):
            raise InputError(f"{file}, row {row}: row {earlier_row} gives this path another label or group")
        captures.append(capture)
    if not captures:
        raise InputError(f"{file} lists no captures")
    return captures


def write_labels(file: Path, captures: Iterable[LabelledCapture]) -> None:
    """Paths are written relative to the file, so that it can move with its captures."""
    folder = file.absolute().parent.resolve()
    rows = [
        (
            _as_text(Path(os.path.relpath(_real_folder(capture.path), folder)).as_posix()),
            capture.label,
            _as_text(capture.document_type or ""),
            _as_text(capture.group),
            int(capture.cropped),
            json.dumps([[round(x, 1), round(y, 1)] for x, y in capture.quad]) if capture.quad else "",
        )
        for capture in captures
    ]
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, lineterminator="\n").writerows([COLUMNS, *rows])


def _real_folder(path: Path) -> Path:
    return path.parent.resolve() / path.name


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA) else cell


def _word(cell: str) -> str:
    return "_".join(cell.replace("-", " ").lower().split())


def _rows(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as text:
            lines = text.readlines()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as CSV UTF-8") from None
    row = 0
    try:
        row, delimiter, header = _header(file, lines)
        for record in csv.reader(lines[row:], delimiter=delimiter, skipinitialspace=True):
            row += 1
            cells = [cell.strip().removeprefix("'") for cell in record]
            if any(cells[len(header) :]):
                raise csv.Error(
                    f"more cells than the header has; put quotes around a cell with {delimiter!r}"
                )
            if any(cells):
                yield row, dict.fromkeys(COLUMNS, "") | dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{file}, row {row}: {error}") from None


def _header(file: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's row, the delimiter and the names of the columns. A title may stand above it."""
    for row, line in enumerate(lines, 1):
        for delimiter in ",;\t":
            names = [_word(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if sum(column in names for column in COLUMNS) < 2:
                continue
            for column in COLUMNS:
                lookalikes = get_close_matches(column, set(names) - set(COLUMNS), n=1, cutoff=0.75)
                if names.count(column) > 1:
                    raise InputError(f"{file}, row {row}: two columns are named {column}")
                if column not in names and lookalikes:
                    raise InputError(f"{file}, row {row}: rename the column {lookalikes[0]!r} to {column}")
                if column not in names and column in REQUIRED_COLUMNS:
                    raise InputError(f"{file}, row {row}: the header has no column named {column}")
            return row, delimiter, names
    raise InputError(f"{file} has no header row with the columns {', '.join(REQUIRED_COLUMNS)}")


def _capture(cells: dict[str, str], folder: Path) -> LabelledCapture:
    for column in REQUIRED_COLUMNS:
        if not cells[column]:
            raise ValueError(f"{column} is empty")
    label = _word(cells["label"])
    if label not in LABELS:
        choices = get_close_matches(label, LABELS, n=1) or LABELS
        raise ValueError(f"{cells['label']!r} is not a label; write {' or '.join(choices)}")
    path = folder / cells["path"].replace("\\", "/")
    if not os.path.exists(path):  # noqa: PTH110 - `Path.exists` raises on a name that is too long
        raise ValueError(f"there is no file {cells['path']!r}; paths start at the folder of the CSV")
    try:
        cropped = _FLAG.validate_python(cells["cropped"].removesuffix(".0") or False)
    except ValidationError:
        raise ValueError(f"cropped is {cells['cropped']!r}; write 1 or 0") from None
    try:
        quad = _QUAD.validate_json(cells["quad"]) if cells["quad"] else None
    except ValidationError:
        raise ValueError("quad is not four corners, like [[0, 0], [85, 0], [85, 54], [0, 54]]") from None
    return LabelledCapture(
        path=_real_folder(path),
        label=label,
        document_type=cells["document_type"].lower() or None,
        group=cells["group"],
        cropped=cropped,
        quad=quad,
    )
