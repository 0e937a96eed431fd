"""A device's messages to the fleet: in order, and kept until they are delivered."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from outrider import byok
from outrider.device.backoff import Backoff
from outrider.device.journal import Journal
from outrider.errors import ApiError, UnreachableError

log = logging.getLogger(__name__)

_BATCH_SIZE = 512 * 1024  # in characters, like the next; under common proxies' body limits
_BACKLOG_SIZE = 8 * 1024 * 1024


def line_of(attempt_id: str, type: str, payload: BaseModel | Mapping[str, Any]) -> str:
    return byok.encode_envelope(byok.create_envelope(type, payload, task_id=attempt_id))


@dataclass(frozen=True, slots=True)
class _Message:
    attempt_id: str
    line: str
    last: bool


class Outbox:
    """A repeat keeps its envelope id, so the fleet applies each message once."""

    def __init__(
        self, deliver: Callable[..., Awaitable[object]], journal: Journal, backoff: Backoff
    ) -> None:
        self._deliver = deliver
        self._journal = journal
        self._backoff = backoff
        self._waiting: deque[_Message] = deque()
        self._added = self._delivered = 0  # running totals of characters
        self._filled = asyncio.Event()
        self._moved = asyncio.Event()
        for attempt_id, lines in journal.kept().items():
            for line in lines[:-1]:
                self.add(attempt_id, line)
            self._append(_Message(attempt_id, lines[-1], last=True))

    def add(self, attempt_id: str, line: str) -> None:
        self._append(_Message(attempt_id, line, last=False))

    def finish(self, attempt_id: str, line: str) -> None:
        """Add an attempt's result, which the journal keeps with what must go before it."""
        self._append(_Message(attempt_id, line, last=True))
        unsent = [message.line for message in self._waiting if message.attempt_id == attempt_id]
        try:
            self._journal.keep(attempt_id, unsent)
        except OSError as error:  # a full disk is no reason not to send it
            log.warning("the result of %r is held in memory only: %s", attempt_id, error)

    async def has_room(self) -> None:
        """Holds back a handler that reports faster than the fleet takes it."""
        await self._reached(self._added - _BACKLOG_SIZE)

    async def flushed(self) -> None:
        """Returns once all that was added so far is delivered."""
        await self._reached(self._added)

    async def run(self) -> None:
        failures = 0
        most = byok.MAX_BATCH
        while await self._filled.wait():
            batch = self._next_batch(most)
            try:
                await self._deliver(*(message.line for message in batch))
            except (UnreachableError, ApiError) as error:
                if not (isinstance(error, ApiError) and error.status in (400, 413)):
                    await asyncio.sleep(self._backoff.delay(failures))
                    failures += 1
                    continue
                if len(batch) > 1:
                    most = len(batch) // 2  # close in on the message at fault
                    continue
                self._give_up(batch[0], error)
            else:
                self._remove(batch)
            failures, most = 0, min(2 * most, byok.MAX_BATCH)

    def _append(self, message: _Message) -> None:
        self._waiting.append(message)
        self._added += len(message.line)
        self._filled.set()

    def _next_batch(self, most: int) -> list[_Message]:
        batch: list[_Message] = []
        size = 0
        for message in self._waiting:
            size += len(message.line)
            if batch and (size > _BATCH_SIZE or len(batch) == most):
                break
            batch.append(message)
        return batch

    def _remove(self, batch: list[_Message]) -> None:
        for message in batch:
            self._waiting.popleft()
            self._delivered += len(message.line)
            if message.last:
                self._journal.forget(message.attempt_id)
        if not self._waiting:
            self._filled.clear()
        self._moved.set()

    def _give_up(self, message: _Message, error: ApiError) -> None:
        """A message that can never be delivered must not block the rest, or strand its task."""
        log.warning("the fleet refused a message for %r: %s", message.attempt_id, error)
        self._remove([message])
        if message.last and byok.decode_envelope(message.line).type == "task.complete":
            failure = {"reason": f"the work was done, but its result was refused: {error}"}
            self.finish(message.attempt_id, line_of(message.attempt_id, "task.fail", failure))

    async def _reached(self, total: int) -> None:
        while self._delivered < total:
            self._moved.clear()
            await self._moved.wait()
