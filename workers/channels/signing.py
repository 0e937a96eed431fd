"""Sending a request signed by Standard Webhooks."""

from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json
from standardwebhooks import Webhook

from workers.channels.outbound import Outbound, refusal

__all__ = ["send_signed"]


async def send_signed(outbound: Outbound, url: str, secret: str, id: str, event: Any) -> None:
    """`id` stays the same across retries, so that the receiver can drop a repeat."""
    body, now = to_json(event), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(id, now, body),
    }
    response = await outbound.post(url, content=body, headers=headers)
    if not response.is_success:
        raise refusal(response, "(redirects are not followed)" if response.is_redirect else "")
