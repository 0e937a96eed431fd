"""Endpoints that are sent a team's events."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from outrider.api.channels import Url
from outrider.api.common import Body, Reply

EventType = Annotated[str, StringConstraints(pattern=r"^[a-z_]+\.([a-z_.]+|\*)$", max_length=100)]
EventTypes = Annotated[list[EventType], Field(max_length=64)]


class WebhookRequest(Body):
    url: Url
    types: EventTypes = Field(
        default=[], description="Such as `task.completed` or `task.*`. Left out: every event."
    )


class WebhookChanges(Body):
    url: Url | None = None
    types: EventTypes | None = None
    enabled: bool | None = None


class Webhook(Reply):
    id: str
    url: str
    types: list[str]
    enabled: bool = Field(description="An endpoint that answers 410 is disabled.")
    created_at: datetime
    secret: str | None = Field(default=None, description="Signs each request. Shown once.")
