"""One line for each failure that lies in the set-up and not in the code."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from db.errors import StoreUnavailable
from intaglio.errors import InputError


def explain(error: Exception) -> str | None:
    match error:
        case ValidationError() if error.title.endswith("Settings"):
            return f"INTAGLIO_{str(error.errors()[0]['loc'][0]).upper()}: {error.errors()[0]['msg']}"
        case DBAPIError():
            return f"the database cannot be used: {_first_line(error.orig)}"
        case StoreUnavailable():
            return f"the media store is not available: {_first_line(error)}"
        case OSError():
            return _first_line(error)
    return None


def first_problem(problems: Sequence[Mapping[str, Any]]) -> str:
    """Of pydantic's list. It names the field, and never repeats the value."""
    place = [str(part) for part in problems[0]["loc"] if part not in ("body", "query", "path", "header")]
    return ": ".join([*place[:1], problems[0]["msg"]])


@contextmanager
def as_input_error() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(first_problem(error.errors())) from None


def _first_line(error: BaseException | None) -> str:
    return str(error).partition("\n")[0]
