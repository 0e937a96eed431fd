"""Links that sign a browser in to the web console."""

from datetime import datetime

from pydantic import Field

from outrider.api.common import Body, Reply


class SignInLinkRequest(Body):
    ttl_s: int = Field(default=900, ge=1, le=24 * 3600)


class SignInLink(Reply):
    url: str = Field(description="Works once. Whoever opens it acts as the key that asked for it.")
    expires_at: datetime
