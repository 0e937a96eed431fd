"""Waiting between tries, so that a fleet that comes back is not met by every device at once."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from outrider.errors import UnreachableError

T = TypeVar("T")


@dataclass(frozen=True)
class Backoff:
    first_s: float = 0.5
    longest_s: float = 30.0

    def delay(self, failures: int) -> float:
        ceiling = min(self.longest_s, self.first_s * 2.0 ** min(failures, 32))
        return random.uniform(ceiling / 2, ceiling)

    async def persist(self, call: Callable[[], Awaitable[T]]) -> T:
        """Repeat a call until the fleet answers it."""
        failures = 0
        while True:
            try:
                return await call()
            except UnreachableError:
                await asyncio.sleep(self.delay(failures))
                failures += 1
