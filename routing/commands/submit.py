"""Accepting a command."""

import secrets

from outrider import felan
from outrider.api.commands import Command, CommandRequest
from routing.access.principal import Principal
from routing.commands.choice import features_needed
from routing.commands.reading import get_command
from routing.store.client import Store
from routing.store.once import Once, just_this_call
from routing.store.scripts import Script

_SUBMIT = Script("commands/submit")
_RECALL = Script("commands/recall")


async def submit_command(
    store: Store,
    caller: Principal,
    request: CommandRequest,
    once: Once | None = None,
    *,
    channel: str | None = None,
    follower: str | None = None,
) -> Command:
    """`channel` is the provider, for a command that was asked for in a chat."""
    command = await accept_command(store, caller, request, once, channel=channel, follower=follower)
    return await get_command(store, caller, command)


async def accept_command(
    store: Store,
    caller: Principal,
    request: CommandRequest,
    once: Once | None = None,
    *,
    channel: str | None = None,
    follower: str | None = None,
    keep_until: int | None = None,
) -> str:
    """Returns its id. It is kept until `keep_until` (in ms) even if retention is shorter."""
    requester = caller.naming(request.requester) or caller.user
    automation = request.automation.source if request.automation else None
    if not (automation or channel or requester):
        automation = f"api:{caller.key}"  # a host rejects a command that has no origin
    command = {
        "team": caller.team,
        "op": request.op,
        "origin": "automation" if automation else "channel" if channel else "web",
        "requester": requester,
        "automation": automation,
        "channel": channel,
        "named_host": request.host,
        "follower": follower,
        "keep_until": keep_until,
        **_routing_fields(request),
    }
    command_id: str = await store.run(
        _SUBMIT,
        caller.partition,
        once=once or just_this_call(),
        random=secrets.token_hex(8),
        actor=caller.actor,
        confined_to=caller.confined_to,
        params=felan.encode(request.params),
        ttl_ms=round(request.ttl_s * 1000),
        command=command,
    )
    return command_id


async def first_result(store: Store, caller: Principal, once: Once, result: str) -> str:
    """What the first request under `once` came to. If this is the first, that is `result`."""
    first: str = await store.run(_RECALL, caller.partition, once=once, result=result)
    return first


def _routing_fields(request: CommandRequest) -> dict[str, object]:
    """What the workers need to know of the params, which they then need not read."""
    if request.op == "sessions.create":
        params = felan.convert(felan.CreateParams, request.params)
        return {
            "line": f"project:{params.project}",
            "project": params.project,
            "features": " ".join(features_needed(params)),
            "session": params.session_id,
            "starts_run": 1 if params.prompt else None,
        }
    return {
        "line": f"session:{request.session}",
        "session": request.session,
        "interaction": request.params.get("interactionId"),
        "starts_run": 1 if request.op in ("prompt", "follow_up") else None,
    }
