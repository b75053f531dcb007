"""Where the record is kept, and how long a step may be held."""

from pathlib import Path

from pydantic import Field, PositiveFloat, field_validator
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from intaglio.settings import Settings


class RecordSettings(Settings):
    database_url: str | None = Field(default=None, repr=False)
    media_url: str | None = None

    lease_seconds: PositiveFloat = 20
    resend_seconds: PositiveFloat = 10
    # One try can go to a poisoned batch-mate, so a single one would fail innocent cases.
    max_tries: int = Field(default=5, ge=2)
    sweep_grace_seconds: PositiveFloat = 900

    @field_validator("database_url")
    @classmethod
    def _supported_database(cls, text: str | None) -> str | None:
        if text is None:
            return None
        try:
            url = make_url(text)
        except ArgumentError:
            raise ValueError("expected postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH") from None
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg").render_as_string(hide_password=False)
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return f"sqlite:///{Path(str(url.database)).absolute()}"
        raise ValueError("only PostgreSQL and SQLite files are supported")

    @field_validator("media_url")
    @classmethod
    def _supported_store(cls, url: str | None) -> str | None:
        if url is None or url.startswith(("s3://", "file:///")):
            return url
        if "://" in url:
            raise ValueError("expected s3://BUCKET/PREFIX or a folder")
        return Path(url).expanduser().absolute().as_uri()
