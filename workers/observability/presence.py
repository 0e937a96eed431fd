"""Keeps this process on the roll that `outrider status` reads, for as long as it is at work."""

import asyncio
import time
from collections.abc import Callable, Sequence

from routing.status import roll
from routing.store.client import Store

__all__ = ["Presence"]


class Presence:
    def __init__(
        self, store: Store, roles: Sequence[str], name: str, at_work: Callable[[], bool]
    ) -> None:
        self.reached_store_at = time.monotonic()
        self._store = store
        self._roles = roles
        self._name = name
        self._at_work = at_work

    async def start(self) -> None:
        await self._attend()
        self._task = asyncio.create_task(self._keep_attending())

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.gather(*(roll.leave(self._store, role, self._name) for role in self._roles))

    async def _keep_attending(self) -> None:
        while True:
            await asyncio.sleep(roll.INTERVAL_S)
            await self._attend()

    async def _attend(self) -> None:
        if await roll.reaches_store(self._store):
            self.reached_store_at = time.monotonic()
            for role in self._roles if self._at_work() else ():
                await roll.attend(self._store, role, self._name)
