"""People read names, and records hold ids. A name is shown only if the caller may read it."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress

from outrider.api.common import Page, Reply
from outrider.api.events import FeedEvent
from outrider.api.tasks import Task
from routing.access.api_keys import get_api_key
from routing.access.users import get_user
from routing.automations.registry import get_automation
from routing.channels.registry import get_channel
from routing.devices.store import get_device
from routing.errors import Forbidden, NotFound
from routing.hosts.registry import get_host
from routing.webhooks.registry import get_webhook
from workers.gateway.console.visit import Visit

_NAMING = ("device", "host", "owner", "requester", "user", "actor", "destination")
_NAMING_IN_FEED = (*_NAMING, "api_key", "automation", "channel", "webhook")


class Mention(str):
    """An id that a page will name, and that is in none of its records' usual fields."""


async def names_in(visit: Visit, values: Iterable[object]) -> dict[str, str]:
    ids = list(set(_ids(values)))
    names = await asyncio.gather(*(_name(visit, id_) for id_ in ids))
    return {id_: name for id_, name in zip(ids, names, strict=True) if name}


def _ids(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        match value:
            case Mention():
                yield value
            case list():
                yield from _ids(value)
            case Page():
                yield from _ids(value.items)
            case Reply():
                yield from _texts(vars(value), _NAMING)
                if isinstance(value, Task):
                    yield from (attempt.device for attempt in value.attempts)
                elif isinstance(value, FeedEvent):
                    yield from _texts(value.data, _NAMING_IN_FEED)


def _texts(fields: dict[str, object], names: tuple[str, ...]) -> Iterator[str]:
    return (value for name in names if isinstance(value := fields.get(name), str))


async def _name(visit: Visit, id_: str) -> str | None:
    asking = (visit.store, visit.caller, id_)
    with suppress(NotFound, Forbidden):
        match id_.partition("_")[0]:
            case "dev":
                return (await get_device(*asking)).name
            case "key":
                return (await get_api_key(*asking)).name
            case "aut":
                return (await get_automation(*asking)).name
            case "chn":
                return (await get_channel(*asking, "")).name
            case "whk":
                return (await get_webhook(*asking)).url
        with suppress(NotFound):  # users and hosts both have UUIDs
            return (await get_user(*asking)).name
        return (await get_host(*asking)).name
    return None
