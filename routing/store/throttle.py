"""A fleet-wide limit on attempts, for things that can be guessed."""

from routing.store.client import Store
from routing.store.scripts import Script

_THROTTLE = Script("store/throttle")


async def throttle(store: Store, partition: int, name: str, limit: int, window_s: float) -> None:
    """Counts one attempt, and raises TooMany past `limit` in the window."""
    await store.run(_THROTTLE, partition, name=name, limit=limit, window_ms=round(window_s * 1000))
