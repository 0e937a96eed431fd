"""Settings for logs, metrics and Flower. Unlike the store's, none of them is required."""

import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from outrider._environment import FromEnvironment

__all__ = ["ObservabilitySettings"]


class ObservabilitySettings(FromEnvironment):
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least severe of Outrider's own messages to log."
    )
    log_format: Literal["json", "text"] = Field(
        "json", description="`json` for one object a line, `text` for people."
    )
    metrics_port: int | None = Field(
        None,
        ge=1,
        le=65535,
        description="A port that serves `/metrics` with no key, and a worker's `/healthz`.",
    )
    metrics_host: str = Field("127.0.0.1", description="The address of that port.")
    flower_login: SecretStr | None = Field(
        None, description="`USER:PASSWORD`. Flower does not start without it."
    )

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.strip().lower()

    @field_validator("flower_login")
    @classmethod
    def _one_login(cls, login: SecretStr | None) -> SecretStr | None:
        # Flower reads a comma as the start of another login, and cannot compare other letters.
        text = login.get_secret_value() if login else "none:none"
        if not (text.isascii() and re.fullmatch(r"[^:,\s]+:[^,\s]+", text)):
            raise ValueError("must be USER:PASSWORD, in ASCII, with no comma or space")
        return login
