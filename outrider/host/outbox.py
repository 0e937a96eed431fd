"""A session's events on their way to the platform, and its live text."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from outrider import felan
from outrider.host.realtime import Realtime
from outrider.host.wire import HostRefusedError, HostWire, now_ms

_BATCH_BYTES = felan.LIMITS.batch_bytes // 2  # leaves room for the row, and for one more event


class Outbox:
    """Holds each event until the platform has acknowledged it."""

    def __init__(
        self, session: str, added: asyncio.Event, realtime: Callable[[], Realtime | None]
    ) -> None:
        self._session = session
        self._added = added
        self._realtime = realtime
        self._events: list[felan.PublishedEvent] = []
        self._seq = 0
        self._flushed = asyncio.Event()

    def __bool__(self) -> bool:
        return bool(self._events)

    def add(self, change: felan.Change) -> None:
        self._seq += 1
        self._events.append(
            felan.PublishedEvent(
                schema_version=felan.ROW_SCHEMA_VERSION,
                session=self._session,
                seq=self._seq,
                rev=self._seq,
                occurred_at=now_ms(),
                change=change,
            )
        )
        self._flushed.clear()
        self._added.set()

    async def flushed(self) -> None:
        await self._flushed.wait()

    async def publish(self, wire: HostWire, row: felan.PublishedSession) -> None:
        """Send one batch."""
        batch, size = [], 0
        for event in self._events[: felan.LIMITS.events_per_batch]:
            batch.append(event)
            if (size := size + len(felan.encode(event))) > _BATCH_BYTES:
                break
        try:
            await wire.publish(row, batch)
            del self._events[: len(batch)]
        except HostRefusedError as error:
            if error.code != "sequence_gap":
                raise
            # What the platform lost is gone from here too, so go on from where it is.
            self._seq = error.problem["lastSeq"]
            for event in self._events:
                event.seq = self._seq = self._seq + 1
        if not self._events:
            self._flushed.set()

    async def send_text(self, at: felan.StreamPosition, text: str) -> None:
        """Live text may be lost. The completed message is the record."""
        await self.flushed()  # the platform must know the session, and show what came before
        if realtime := self._realtime():
            with suppress(ConnectionClosed):
                await realtime.send_text(
                    felan.TextDelta(v=1, session=self._session, stream=at, text=text)
                )

    async def end_text(self) -> None:
        if realtime := self._realtime():
            with suppress(ConnectionClosed):
                await realtime.leave(self._session)
