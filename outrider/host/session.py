"""A session on a host: its run, its queue, its open questions, and the agent's view of a turn."""

import asyncio
import uuid
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import Any, Literal

from outrider import felan
from outrider.felan import ProtocolViolation
from outrider.host.outbox import Outbox
from outrider.host.wire import now_ms

Agent = Callable[["Turn"], Awaitable[None]]
"""Works on one prompt. If it raises, the run fails with the exception's text."""

_TEXT_CHUNK = felan.LIMITS.text_chunk_bytes // 4

_Reply = felan.Answer | felan.Cancellation


def new_id() -> str:
    return str(uuid.uuid4())


class Turn:
    def __init__(self, session: "HostSession", prompt: felan.Prompt, origin: felan.Origin) -> None:
        self.session = session.id
        self.created_with = session.created_with
        self.prompt = prompt
        self.origin = origin
        self._session = session

    async def say(
        self, text: str | AsyncIterable[str], usage: felan.TokenCounts | None = None
    ) -> None:
        """One assistant message. Given in pieces, it is shown live as they come."""
        message = new_id()
        if not isinstance(text, str):
            text = await self._stream(message, text)
        ending = felan.Completion(stop_reason="stop", usage=usage or felan.TokenCounts())
        self._session.record("assistant", text, message, ending)

    async def ask(self, request: felan.InteractionRequest) -> felan.Answer | None:
        """Wait for a person. `None` means that they declined to answer."""
        reply = await self._session.ask(request)
        return None if isinstance(reply, felan.Cancellation) else reply

    def emit(self, change: felan.Change) -> None:
        """Publish anything else: a tool's progress, a child session, another model."""
        self._session.outbox.add(change)

    async def _stream(self, message: str, pieces: AsyncIterable[str]) -> str:
        text = ""
        async for piece in pieces:
            for start in range(0, len(piece), _TEXT_CHUNK):
                at = felan.StreamPosition(
                    message=message, id=f"{message}:0", kind="assistant", offset=len(text) + start
                )
                await self._session.outbox.send_text(at, piece[start : start + _TEXT_CHUNK])
            text += piece
        await self._session.outbox.end_text()
        return text


class HostSession:
    """Each method that serves a command raises `ProtocolViolation` to reject it."""

    def __init__(
        self, id: str, created_with: felan.CreateParams, agent: Agent, outbox: Outbox
    ) -> None:
        self.id = id
        self.created_with = created_with
        self.outbox = outbox
        self._agent = agent
        self._title = " ".join(created_with.prompt.text.split())[:80] if created_with.prompt else ""
        self._run = felan.Run(state="idle")
        self._queue: list[felan.QueueItem] = []
        self._questions: dict[str, tuple[felan.PendingInteraction, asyncio.Future[_Reply]]] = {}
        self._working: asyncio.Task[None] | None = None
        outbox.add(felan.MetadataUpdated(title=self._title, state="open", residency="warm"))

    @property
    def row(self) -> felan.PublishedSession:
        return felan.PublishedSession(
            schema_version=felan.ROW_SCHEMA_VERSION,
            session=self.id,
            directory=self.created_with.project,
            shared=True,
            title=self._title,
            state="open",
            run_state=self._run.state,
        )

    def prompt(self, prompt: felan.Prompt, origin: felan.Origin) -> str:
        if self._run.active:
            raise ProtocolViolation("A run is in progress.", "busy")
        run = new_id()
        self._update_run(state="running", id=run, turn_id=new_id(), origin=origin)
        self._working = asyncio.create_task(self._work(Turn(self, prompt, origin)))
        return run

    def enqueue(
        self, kind: Literal["steer", "follow_up"], prompt: felan.Prompt, origin: felan.Origin
    ) -> felan.InputResult:
        if kind == "follow_up" and not self._run.active:
            self.prompt(prompt, origin)
            return felan.InputResult(status="handled")
        item = felan.QueueItem(id=new_id(), kind=kind, prompt=prompt, origin=origin)
        self._update_queue([*self._queue, item])
        return felan.InputResult(item_id=item.id)

    async def cancel(self, run: str | None = None) -> None:
        if run not in (None, self._run.id):
            raise ProtocolViolation("That run is over.", "stale_request")
        if self._working is None or not self._run.active:
            return
        self._working.cancel()
        await asyncio.wait([self._working])
        self._update_run(state="cancelling")
        for question in list(self._questions):
            self._resolve(question, felan.Cancellation(cancelled=True, reason="abort"))
        self.record("assistant", "", ending=felan.Completion(stop_reason="aborted"))
        if self._queue:
            self._update_queue([])
        self._update_run(state="idle")

    def answer(self, params: felan.AnswerParams, command: str) -> None:
        if params.interaction_id not in self._questions:
            raise ProtocolViolation("The question is not open.", "already_resolved")
        question, replied = self._questions[params.interaction_id]
        if not isinstance(params.answer, felan.Cancellation):
            felan.validate_answer(question.request, params.answer)
        self._resolve(question.id, params.answer, command)
        if not self._questions:
            self._update_run(state="running")
        if not replied.done():  # the agent may have stopped waiting
            replied.set_result(params.answer)

    async def ask(self, request: felan.InteractionRequest) -> _Reply:
        question = felan.PendingInteraction(
            id=new_id(),
            scope=felan.SessionScope(session=self.id, root=self.id),
            request=request,
            state="waiting",
            created_at=now_ms(),
        )
        replied: asyncio.Future[_Reply] = asyncio.get_running_loop().create_future()
        self._questions[question.id] = question, replied
        self.outbox.add(felan.InteractionRequested(interaction=question))
        self._update_run(state="waiting")
        return await replied

    def record(
        self,
        role: Literal["user", "assistant"],
        text: str,
        message: str | None = None,
        ending: felan.Completion | None = None,
    ) -> None:
        completed = felan.Message(
            id=message or new_id(),
            entry_id=new_id(),
            role=role,
            content=[felan.TextPart(text=text)] if text else [],
            timestamp=now_ms(),
            details=ending and {"felanMessage": {"kind": "assistant", **ending.model_dump()}},
            origin=self._run.origin,
        )
        self.outbox.add(felan.MessageCompleted(message=completed))

    async def _work(self, turn: Turn) -> None:
        while True:
            self.record("user", turn.prompt.text)
            try:
                await self._agent(turn)
            except Exception as error:
                failure = felan.Completion(stop_reason="error", error_message=str(error))
                self.record("assistant", "", ending=failure)
            if not self._queue:
                return self._update_run(state="idle")
            item = min(self._queue, key=lambda item: item.kind != "steer")
            self._update_run(state="running", turn_id=new_id(), origin=item.origin)
            self._update_queue([other for other in self._queue if other is not item])
            turn = Turn(self, item.prompt, item.origin)

    def _resolve(self, question: str, reply: _Reply, responder: str = "host") -> None:
        asked, _ = self._questions.pop(question)
        resolved = asked.model_dump() | {
            "state": "cancelled" if isinstance(reply, felan.Cancellation) else "answered",
            "responder": responder,
            "resolvedAt": max(now_ms(), asked.created_at),
            "result": reply,
        }
        interaction = felan.convert(felan.ResolvedInteraction, resolved)
        self.outbox.add(felan.InteractionResolved(interaction=interaction))

    def _update_run(self, **changes: Any) -> None:
        self._run = self._run.model_copy(update=changes)
        self.outbox.add(felan.RunUpdated(run=self._run))

    def _update_queue(self, queue: list[felan.QueueItem]) -> None:
        self._queue = queue
        self.outbox.add(felan.QueueUpdated(queue=queue))
