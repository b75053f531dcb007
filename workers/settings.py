"""Everything that a worker or the reconciler reads from the environment."""

from typing import Annotated

from pydantic import IPvAnyNetwork, field_validator
from pydantic_settings import NoDecode

from db.settings import RecordSettings
from queue_config.settings import QueueSettings


class WorkerSettings(RecordSettings, QueueSettings):
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()
    """Private networks that webhooks may be sent to."""

    @field_validator("webhook_networks", mode="before")
    @classmethod
    def _comma_separated(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    def environment(self) -> dict[str, str]:
        """The settings that name places, made absolute for a child that runs in another folder."""
        places = self.model_dump(
            include={"home", "database_url", "media_url", "broker_url"}, exclude_none=True
        )
        return {f"INTAGLIO_{name.upper()}": str(value) for name, value in places.items()}
