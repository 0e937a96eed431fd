"""Which processes are at work. Each says so every few seconds, and is forgotten when it stops."""

import asyncio
from contextlib import suppress

from routing.errors import Unavailable
from routing.status import keys
from routing.store.client import Store
from routing.store.scripts import Script

INTERVAL_S = 3

_ATTEND = Script("status/attend")
_LAPSES_AFTER_MS = 10_000


async def attend(store: Store, role: str, name: str) -> None:
    with suppress(Unavailable):
        await store.run(_ATTEND, 0, role=role, name=name, for_ms=_LAPSES_AFTER_MS)


async def leave(store: Store, role: str, name: str) -> None:
    with suppress(Unavailable):
        await store.command(0, "ZREM", keys.ROLL(0, role), name)


async def reaches_store(store: Store) -> bool:
    """One partition is enough: a Cluster that has lost a node still serves the other teams."""
    pings = [store.command(partition, "PING") for partition in store.partitions]
    replies = await asyncio.gather(*pings, return_exceptions=True)
    return not all(isinstance(reply, Exception) for reply in replies)
