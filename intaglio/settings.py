"""The `INTAGLIO_*` variables that examining a document depends on."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

Device = Literal["auto", "cpu", "cuda"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INTAGLIO_", env_ignore_empty=True)

    home: Path = Field(default=Path("~/.local/share/intaglio"), validate_default=True)

    max_file_mb: PositiveFloat = 200
    max_captures: PositiveInt = 8
    max_megapixels: PositiveFloat = 120
    max_video_side: PositiveInt = 4096
    max_video_seconds: PositiveFloat = 60
    max_pdf_pages: PositiveInt = 4

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()
