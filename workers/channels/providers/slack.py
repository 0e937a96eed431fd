"""Slack: the Events API and button clicks in, the Web API out."""

import html
import json
import logging
import re
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import parse_qs

from pydantic import BaseModel
from slack_sdk.signature import SignatureVerifier
from slack_sdk.web.async_client import AsyncWebClient

from outrider.api.channels import Url
from routing.channels.messages import Incoming, Place, Post
from workers.channels.errors import DeliveryError
from workers.channels.outbound import Outbound, json_object, refusal
from workers.channels.providers.base import (
    Provider,
    ProviderConfig,
    Receipt,
    Secret,
    SignatureError,
)
from workers.channels.text import split, utf16_length

_SECTION_LIMIT = 3000
_LABEL_LIMIT = 75
_HUMAN_SUBTYPES = (None, "file_share", "thread_broadcast")
_PASSING_ERRORS = (
    "ratelimited",
    "rate_limited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
)
_LEADING_MENTION = re.compile(r"\s*<@(\w+)[^>]*>")
_LINK = re.compile(r"<((?:https?|mailto):[^|>]*)(?:\|([^>]*))?>")

_library_log = logging.getLogger(f"{__name__}.library")
_library_log.setLevel(logging.INFO)  # at DEBUG it writes out whole messages


class SlackConfig(ProviderConfig):
    signing_secret: Secret
    bot_token: Secret
    api_url: Url = "https://slack.com/api/"


class _Message(BaseModel):
    type: str
    subtype: str | None = None
    channel: str
    channel_type: str = ""
    ts: str
    thread_ts: str | None = None
    user: str | None = None
    user_team: str | None = None
    bot_id: str | None = None
    edited: Any = None
    text: str = ""


class _Client(AsyncWebClient):
    """Slack's own client, made to go out through the guard."""

    def using(self, outbound: Outbound) -> Self:
        self._outbound = outbound
        return self

    async def _request(self, *, http_verb: str, api_url: str, req_args: Any) -> dict[str, Any]:
        response = await self._outbound.post(
            api_url, headers=req_args["headers"], json=req_args["json"]
        )
        body = json_object(response)
        if response.status_code != 200:
            raise refusal(response, body.get("error"))
        if not body.get("ok"):
            error = refusal(response, body.get("error", "without `ok`"))
            error.final = "error" in body and body["error"] not in _PASSING_ERRORS
            raise error
        return {"data": body, "headers": response.headers, "status_code": 200}


class Slack(Provider[SlackConfig]):
    Config = SlackConfig

    def receive(self, headers: Mapping[str, str], body: bytes) -> Receipt:
        verifier = SignatureVerifier(self.config.signing_secret.get_secret_value())
        if not verifier.is_valid_request(body, headers):
            raise SignatureError
        if headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
            payload = parse_qs(body.decode()).get("payload", ["{}"])[0]
            return Receipt(_click(json.loads(payload)))
        envelope = json.loads(body)
        if envelope["type"] == "url_verification":
            return Receipt(reply={"challenge": envelope["challenge"]})
        if envelope.get("event", {}).get("type") in ("message", "app_mention"):
            return Receipt(_message(envelope))
        return Receipt()

    def split(self, quote: str) -> list[str]:
        return split(quote, _SECTION_LIMIT, _size)

    async def send(self, place: Place, post: Post) -> str:
        sent = await self._client().chat_postMessage(
            channel=place["channel"],
            thread_ts=place["thread_ts"],
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
            **_render(post),
        )
        return str(sent["ts"])

    async def edit(self, place: Place, message: str, post: Post) -> None:
        await self._client().chat_update(channel=place["channel"], ts=message, **_render(post))

    async def connect(self, url: str) -> str:
        account = await self._client().auth_test()
        if not account.get("user"):
            raise DeliveryError("Slack did not name the bot. Is this a bot token?", final=True)
        return str(account["user"])

    def _client(self) -> _Client:
        token = self.config.bot_token.get_secret_value()
        return _Client(token, self.config.api_url, logger=_library_log).using(self.outbound)


def _message(envelope: dict[str, Any]) -> Incoming | None:
    event = _Message.model_validate(envelope["event"])
    bots = {each["user_id"] for each in envelope.get("authorizations") or () if each.get("is_bot")}
    if event.subtype not in _HUMAN_SUBTYPES or event.edited or event.bot_id:
        return None
    if not event.user or event.user in bots:
        return None
    named = event.type == "app_mention" or any(f"<@{bot}" in event.text for bot in bots)
    addressed = named or event.channel_type == "im"
    text = event.text
    if leading := _LEADING_MENTION.match(text):
        if not addressed:
            return None  # said to somebody else
        if leading[1] in bots or not bots:
            text = text[leading.end() :].lstrip(" :,")
    for bot in bots:
        text = re.sub(rf"<@{re.escape(bot)}(\|[^>]*)?>", "", text)
    return _incoming(
        event.channel,
        event.thread_ts or event.ts,
        id=f"{event.channel}/{event.ts}",
        sender=f"{event.user_team or envelope['team_id']}/{event.user}",
        text=_unescape(_LINK.sub(_as_typed, text)),
        addressed=addressed,
    )


def _click(payload: dict[str, Any]) -> Incoming | None:
    if payload.get("type") != "block_actions":
        return None
    action, user = payload["actions"][0], payload["user"]
    message = {**payload.get("container", {}), **payload.get("message", {})}
    return _incoming(
        payload["channel"]["id"],
        message.get("thread_ts") or message["ts"],
        id=f"click/{user['id']}/{action.get('action_ts')}/{action['value']}",
        sender=f"{user.get('team_id') or payload['team']['id']}/{user['id']}",
        text=action["value"],
        clicked=True,
    )


def _incoming(channel: str, thread_ts: str, **fields: Any) -> Incoming:
    place = {"channel": channel, "thread_ts": thread_ts}
    return Incoming(thread=f"{channel}/{thread_ts}", place=place, rooms=[channel], **fields)


def _as_typed(link: re.Match[str]) -> str:
    """Slack makes a link of anything like one, `setup.py` included."""
    url, label = link.groups()
    if not label:
        return url
    return label if url.endswith(label) else f"{label} ({url})"


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _size(text: str) -> int:
    return utf16_length(_escape(text))


def _unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": _escape(text), "emoji": False}


def _render(post: Post) -> dict[str, Any]:
    texts = [text for text in (post.headline, post.quote) if text]
    blocks: list[dict[str, Any]] = [{"type": "section", "text": _plain(text)} for text in texts]
    buttons = [
        {
            "type": "button",
            "action_id": choice.command,
            "value": choice.command,
            "text": _plain(split(choice.label, _LABEL_LIMIT, _size)[0]),
        }
        for choice in post.choices
    ]
    if buttons:
        blocks.append({"type": "actions", "elements": buttons})
    # `text` is what notifications show. An edit would parse it for names unless told not to.
    return {"text": _escape("\n".join(texts)), "blocks": blocks, "parse": "none"}
