"""One offer, from its claim to its result: what a handler is given to work with."""

import asyncio
import base64
import logging
import uuid
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pydantic import BaseModel

from outrider import byok
from outrider.device.backoff import Backoff
from outrider.device.errors import TaskFailedError
from outrider.device.outbox import Outbox, line_of
from outrider.device.session import Session
from outrider.errors import ApiError

log = logging.getLogger(__name__)

Handler = Callable[["Attempt"], Awaitable[str]]
"""Does the work and returns its summary. It is cancelled when the attempt must stop."""

Ending = tuple[str, dict[str, Any]]

_MAX_INLINE_FILE_BYTES = byok.MAX_INLINE_BYTES // 4 * 3  # base64 adds a third


def failure(reason: str, *, retryable: bool = False) -> Ending:
    return "task.fail", {"reason": reason, "retryable": retryable}


class Attempt:
    """`offer` is what the fleet asked for. Set `session_ref` if a later task can resume this."""

    def __init__(
        self,
        offer: byok.TaskOffer,
        runtime: byok.RuntimeInfo,
        session: Session,
        outbox: Outbox,
        backoff: Backoff,
    ) -> None:
        self.id = offer.task_id
        self.offer = offer.payload
        self.runtime = runtime
        self.session_ref = offer.payload.session_ref or offer.task_id
        self._session = session
        self._outbox = outbox
        self._backoff = backoff
        self._batches = 0
        self._steers: asyncio.Queue[str] = asyncio.Queue()
        self._asking = asyncio.Lock()
        self._approval_id: str | None = None
        self._approved = asyncio.Event()

    async def instruction(self) -> str:
        """The instruction, downloaded if it came as a blob."""
        given = self.offer.instruction
        if isinstance(given, str):
            return given
        try:
            data = await self._backoff.persist(lambda: self._session.download(given.blob_ref))
        except (ApiError, byok.ProtocolError) as error:
            reason = f"the instruction could not be downloaded: {error}"
            raise TaskFailedError(reason, retryable=True) from error
        return data.decode(errors="replace")

    async def progress(self, *events: str | byok.AgentEvent) -> None:
        """Report text or agent events. It waits only when the fleet is far behind."""
        self._batches += 1
        batch = [byok.ProgressEvent(text=e) if isinstance(e, str) else e for e in events]
        await self._report("task.progress", {"seq": self._batches, "events": batch})

    async def ask(self, summary: str) -> None:
        """Wait for a person's approval. A rejection ends the attempt, so this does not return.

        Report nothing meanwhile: on this wire, progress means that the question was settled.
        """
        async with self._asking:
            self._approved.clear()
            self._approval_id = str(uuid.uuid4())
            question = {"summary": summary, "approvalId": self._approval_id}
            await self._report("task.await_approval", question)
            await self._approved.wait()

    async def steered(self) -> str:
        """Wait for the next steering message."""
        return await self._steers.get()

    async def artifact(
        self, name: str, data: bytes, content_type: str = "application/octet-stream"
    ) -> None:
        """Hand over a file: inside the message if it is small, else as a blob."""
        payload = byok.TaskArtifactPayload(name=name, content_type=content_type)
        if len(data) <= _MAX_INLINE_FILE_BYTES:
            payload.inline = base64.b64encode(data).decode()
        else:
            payload.blob_ref = await self._backoff.persist(
                lambda: self._session.upload(data, content_type)
            )
        await self._report("task.artifact", payload)

    async def _report(self, type: str, payload: BaseModel | Mapping[str, Any]) -> None:
        self._outbox.add(self.id, line_of(self.id, type, payload))
        await self._outbox.has_room()


class Run:
    """A handler at work on an attempt, as the device sees it. It ends with exactly one result."""

    def __init__(self, attempt: Attempt, handler: Handler) -> None:
        self._attempt = attempt
        self._stopped: Ending | None = None
        self.task = asyncio.create_task(self._work(handler))
        # A callback, because a task cancelled before its first step runs no `finally`.
        self.task.add_done_callback(self._report_result)

    def hear(self, message: byok.Envelope) -> None:
        attempt = self._attempt
        match message:
            case byok.TaskSteer():
                attempt._steers.put_nowait(message.payload.text)
            case byok.TaskApprove() if message.payload.approval_id in (None, attempt._approval_id):
                attempt._approved.set()
            case byok.TaskReject() if message.payload.approval_id in (None, attempt._approval_id):
                self.stop(failure(message.payload.reason or "rejected"))
            case byok.TaskCancel():
                self.stop(("task.cancelled", {"reason": message.payload.reason or "cancelled"}))

    def stop(self, ending: Ending) -> None:
        """Only the first reason counts: a second cancel would cut the handler's clean-up short."""
        if self._stopped is None and self.task.cancel():
            self._stopped = ending

    async def _work(self, handler: Handler) -> Ending:
        attempt = self._attempt
        claim = byok.TaskClaimPayload(
            device_id=attempt._session.device_id,
            runtime=attempt.runtime.id,
            capabilities=attempt.runtime.capabilities,
        )
        await attempt._report("task.claim", claim)
        await attempt._report("task.started", {})
        # Cut off before its claim arrived, a device would do work that has moved to another.
        await attempt._outbox.flushed()
        if limit_ms := attempt.offer.limits and attempt.offer.limits.max_duration_ms:
            overrun = failure(f"ran past its limit of {limit_ms} ms (limits.maxDurationMs)")
            timer = asyncio.get_running_loop().call_later(limit_ms / 1000, self.stop, overrun)
            self.task.add_done_callback(lambda _: timer.cancel())
        try:
            summary = await handler(attempt)
            result = byok.TaskCompletePayload(summary=summary, session_ref=attempt.session_ref)
        except TaskFailedError as error:
            return failure(error.reason, retryable=error.retryable)
        except Exception as error:
            # Its text may hold the owner's paths or secrets, so it stays on this machine.
            log.exception("the handler of %r failed", attempt.id)
            return failure(f"the device's handler raised {type(error).__name__}")
        return "task.complete", result.model_dump()

    def _report_result(self, task: asyncio.Task[Ending]) -> None:
        interrupted = failure("the device stopped", retryable=True)
        type, payload = self._stopped or (interrupted if task.cancelled() else task.result())
        log.info("%r ended: %s", self._attempt.id, type.removeprefix("task."))
        self._attempt._outbox.finish(self._attempt.id, line_of(self._attempt.id, type, payload))
