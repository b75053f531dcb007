"""Writing for a person. Rich's markup is off, so that a user's text stays text."""

import getpass
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

# Whoever reads from a pipe wants whole lines.
console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160)


def plain(value: object) -> str:
    """One line, with control characters spelled out so that they cannot drive the terminal."""
    text = "" if value is None else str(value)
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def print_table(headers: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        # Ids are there to be copied, so the other columns give way.
        table.add_column(header, overflow="fold", no_wrap=header in ("id", "release"))
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(plain(cell)) for cell in row))
    console.print(table)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yields `report(what, done, total)`. Bars go to standard error, and only to a terminal."""
    errors = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    bars: dict[str, TaskID] = {}
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=errors,
        transient=True,
        redirect_stdout=console.is_terminal,
        disable=not errors.is_terminal,
    ) as display:

        def report(what: str, done: int, total: int) -> None:
            if what not in bars:
                bars[what] = display.add_task(plain(what))
            display.update(bars[what], completed=done, total=total)

        yield report


def operator() -> str:
    """Who is at the terminal, for the audit log."""
    return f"shell:{getpass.getuser()}"
