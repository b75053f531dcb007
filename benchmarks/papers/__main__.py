"""`python -m benchmarks.papers NAME captures.csv` runs `main` of the module NAME in this package."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from benchmarks import papers
from intaglio.errors import InputError

COMMAND = "python -m benchmarks.papers"

if __name__ == "__main__":
    names = [module.name for module in iter_modules(papers.__path__) if not module.name.startswith("_")]
    name, *arguments = sys.argv[1:] or [""]
    if name not in names:
        sys.exit(f"usage: {COMMAND} {{{','.join(names)}}} captures.csv [--help]")
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(import_module(f"benchmarks.papers.{name}").main)
    try:
        app(arguments, prog_name=f"{COMMAND} {name}")
    except InputError as error:
        sys.exit(str(error))
