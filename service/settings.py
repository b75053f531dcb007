"""Every `INTAGLIO_*` variable."""

from pydantic import Field, PositiveInt

from workers.settings import WorkerSettings


class ServiceSettings(WorkerSettings):
    requests_per_minute: PositiveInt = 6000
    """For each key, in each API process."""
    max_backlog: PositiveInt = 10_000
    """Open cases of one tenant."""
    flower_password: str | None = Field(default=None, repr=False)
