"""What the record can refuse, and how it can be out of reach."""

from sqlalchemy import exc

from intaglio.errors import InputError


class NotFound(InputError):
    """Also what a tenant is told about another tenant's things."""


class Conflict(InputError):
    """The request is well formed, but the state of the case forbids it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class StoreUnavailable(Exception):
    """The media store is down or full."""


class MediaMissing(NotFound):
    """The media store is up, and does not hold the object."""


# PostgreSQL reports the end of a transaction that stood idle too long as an internal error.
DATABASE_OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
OUTAGES = (*DATABASE_OUTAGES, StoreUnavailable)
