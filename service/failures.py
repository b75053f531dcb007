"""One line for each failure that lies in the set-up and not in the code."""

from obstore.exceptions import BaseError as StoreError
from pydantic import ValidationError
from redis import RedisError
from sqlalchemy.exc import OperationalError


def explain(error: Exception) -> str | None:
    match error:
        case ValidationError() if error.title.endswith("Settings"):
            problem = error.errors()[0]
            return f"INTAGLIO_{str(problem['loc'][0]).upper()}: {problem['msg']}"
        case OperationalError():
            return f"the database is not available: {_first_line(error.orig)}"
        case StoreError():
            return f"the media store is not available: {_first_line(error)}"
        case RedisError():
            return f"the broker is not available: {_first_line(error)}"
        case OSError():
            return _first_line(error)
    return None


def _first_line(error: BaseException | None) -> str:
    return str(error).partition("\n")[0]
