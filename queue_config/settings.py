"""Where the broker is, and how workers take from it."""

import fcntl
from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt, RedisDsn, field_validator

from intaglio.errors import InputError
from intaglio.settings import Settings


class QueueSettings(Settings):
    broker_url: str | None = Field(default=None, repr=False)
    step_seconds: PositiveFloat = 300
    gpu_batch: PositiveInt = 8

    @field_validator("broker_url")
    @classmethod
    def _redis(cls, url: str | None) -> str | None:
        if url is not None:
            RedisDsn(url)
        return url

    @property
    def private_broker_file(self) -> Path:
        """Holds the address of the Redis that `intaglio up` runs, which keeps the file locked."""
        return self.home / "broker-url"

    def known_broker(self) -> str | None:
        if self.broker_url or not self.private_broker_file.exists():
            return self.broker_url
        with self.private_broker_file.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.read()
        # Left by an `intaglio up` that was killed; its port may be someone else's by now.
        return None

    def broker(self) -> str:
        # No default: a Redis that happens to listen on this host is someone else's.
        if not (url := self.known_broker()):
            raise InputError("there is no broker; set INTAGLIO_BROKER_URL, or run `intaglio up`")
        return url
