"""Where the broker is, and how workers take from it."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt

from intaglio.errors import InputError
from intaglio.settings import Settings


class QueueSettings(Settings):
    broker_url: str | None = Field(default=None, pattern="^rediss?://", repr=False)
    step_seconds: PositiveFloat = 300
    gpu_batch: PositiveInt = 8

    @property
    def private_broker_file(self) -> Path:
        """Holds the address of the Redis that `intaglio up` runs, while it does."""
        return self.home / "broker-url"

    def known_broker(self) -> str | None:
        file = self.private_broker_file
        return self.broker_url or (file.read_text() if file.exists() else None)

    def broker(self) -> str:
        # No default: a Redis that happens to listen on this host is someone else's.
        if not (url := self.known_broker()):
            raise InputError("there is no broker; set INTAGLIO_BROKER_URL, or run `intaglio up`")
        return url
