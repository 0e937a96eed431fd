"""How every kind of settings is read: from `OUTRIDER_*` variables, or else a `.env` file."""

from typing import Any

from pydantic import field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from outrider.errors import ConfigurationError


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="OUTRIDER_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except UnicodeDecodeError:
            raise ConfigurationError(".env is not UTF-8 text: save it as UTF-8") from None

    @field_validator("*", mode="before")
    @classmethod
    def _trim(cls, value: object) -> object:
        return value.strip() if isinstance(value, str) else value
