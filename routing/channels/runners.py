"""The two kinds of machine, as a conversation sees them.

The conversation has decided who may do what, so these act with the channel's own authority and
name the user. Each write is keyed by the message that caused it, so a step can be repeated.
"""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from outrider import felan
from outrider.api.channels import Target
from outrider.api.commands import Command, CommandRequest
from outrider.api.sessions import Session
from outrider.api.tasks import ApproveRequest, CancelRequest, RejectRequest, Task
from routing.access.principal import Principal
from routing.channels.conversation import LONGEST_PROGRESS, Line, Phase, Sighting, Turn
from routing.channels.questions import (
    Option,
    Prompt,
    Question,
    approval_prompt,
    interaction_prompt,
)
from routing.channels.targets import HOST_WAIT_S, session_request, task_request
from routing.channels.threads import ThreadId
from routing.commands.controls import cancel_command
from routing.commands.reading import get_command
from routing.commands.submit import submit_command
from routing.devices.store import get_device
from routing.errors import Conflict, Invalid, NotFound
from routing.hosts.registry import get_host
from routing.sessions.reading import get_session
from routing.store.client import Store
from routing.store.once import Once, once
from routing.tasks.controls import approve_task, cancel_task, reject_task
from routing.tasks.events import read_events
from routing.tasks.reading import get_task
from routing.tasks.submit import submit_task

_EVENTS_AT_ONCE = 200


@dataclass
class Runner(ABC):
    store: Store
    thread: ThreadId
    provider: str

    def caller(self, user: str | None = None) -> Principal:
        return Principal(self.thread.team, "admin", self.thread.channel, user)

    def once(self, *cause: str) -> Once:
        return once(str(self.thread), *cause)

    @abstractmethod
    async def start(self, turn: Turn, target: Target, line: Line | None) -> str:
        """Returns the id of the work."""

    @abstractmethod
    async def look(self, turn: Turn, work: str) -> tuple[Sighting, Line | None]:
        """The line comes once, when the work has reached a machine."""

    @abstractmethod
    async def stop(self, turn: Turn, work: str, first: bool) -> bool:
        """False if it has to be asked again later. `first`: no earlier turn shares its subject."""

    @abstractmethod
    async def answer(
        self, question: Question, option: Option, user: str, reason: str, cause: str
    ) -> str | None:
        """Returns the command that carries the answer, if the answer is not yet certain."""


class Devices(Runner):
    async def start(self, turn: Turn, target: Target, line: Line | None) -> str:
        origin: dict[str, JsonValue] = {
            "kind": "channel",
            "provider": self.provider,
            "channel": self.thread.channel,
        }

        async def submit(text: str, **changes: object) -> str:
            assert target.task
            request = task_request(target.task, text, origin, requester=turn.user, **changes)
            caller, cause = self.caller(turn.user), self.once(turn.id)
            return (await submit_task(self.store, caller, request, cause, str(self.thread))).id

        if line is None:
            return await submit(_with_context(turn))
        if line.resumable:
            with suppress(Conflict, Invalid):  # it left no session, or has been erased
                return await submit(turn.text, continues=line.subject)
        return await submit(_with_context(turn), device=line.machine)

    async def look(self, turn: Turn, work: str) -> tuple[Sighting, Line | None]:
        task = await get_task(self.store, self.caller(), work)
        turn.subject = work
        if task.ended:
            return _result_of(task), await self._line(task)
        if task.state in ("queued", "offered"):
            return Sighting("waiting", task.waiting.message if task.waiting else ""), None
        await self._read_progress(turn, work)
        if not task.approval:
            return Sighting("working", turn.progress), None
        # An older daemon gives its approvals no id.
        id = task.approval.id or f"{turn.asked_in}:{task.approval.summary[:200]}"
        prompt = approval_prompt(
            f"{len(task.attempts)}:{id}", task.approval.summary, task.approval.id
        )
        return Sighting("asking", turn.progress, [prompt]), None

    async def _read_progress(self, turn: Turn, work: str) -> None:
        while True:
            page = await read_events(self.store, self.caller(), work, turn.cursor, _EVENTS_AT_ONCE)
            events = page.events()
            for event in events:
                turn.cursor = event.id
                if event.type == "task.await_approval":
                    turn.asked_in = event.id
                elif event.type == "task.progress":
                    text = turn.progress + "".join(map(_told, event.data.get("events", ())))
                    turn.progress = text[-2 * LONGEST_PROGRESS :]
            if not (events and page.more):
                return

    async def _line(self, task: Task) -> Line | None:
        if task.device is None or task.attempts[-1].state in ("declined", "unanswered"):
            return None
        try:
            device = await get_device(self.store, self.caller(), task.device)
        except NotFound:
            return None
        used = next((each for each in device.runtimes or () if each.id == task.runtime), None)
        # A runtime that lists no capabilities is a stock one, and those all resume.
        able = used.capabilities if used else None
        resumable = able is None or bool(able.resume)
        return Line(
            kind="task", subject=task.id, machine=device.id, owner=device.owner, resumable=resumable
        )

    async def stop(self, turn: Turn, work: str, first: bool) -> bool:
        request = CancelRequest(reason="Stopped from the chat.")
        with suppress(Conflict):  # it has just ended
            await cancel_task(self.store, self.caller(turn.stopped_by), work, request)
        return True

    async def answer(
        self, question: Question, option: Option, user: str, reason: str, cause: str
    ) -> None:
        caller, task, approval_id = (
            self.caller(user),
            question.subject,
            option.answer["approval_id"],
        )
        if option.answer["approved"]:
            approval = ApproveRequest(approval_id=approval_id)
            await approve_task(self.store, caller, task, approval, self.once(cause))
        else:
            rejection = RejectRequest(approval_id=approval_id, reason=reason[:4096] or None)
            await reject_task(self.store, caller, task, rejection, self.once(cause))


class Hosts(Runner):
    async def start(self, turn: Turn, target: Target, line: Line | None) -> str:
        assert target.host
        if line:
            params = {"text": turn.text}
            return await self._send(
                "follow_up", params, line.subject, turn.user, turn.user, turn.id
            )
        request = session_request(target.host, _with_context(turn), turn.user)
        return await self._submit(request, turn.user, turn.id)

    async def look(self, turn: Turn, work: str) -> tuple[Sighting, Line | None]:
        command, line = await self.command(work), None
        if not command.ended:
            return Sighting("waiting", command.waiting.message if command.waiting else ""), None
        if not command.accepted:
            phase: Phase = "stopped" if command.state == "cancelled" else "failed"
            return Sighting(phase, _why_not(command)), None
        if not turn.placed and command.session and command.host:
            turn.subject = command.session
            host = await get_host(self.store, self.caller(), command.host)
            line = Line(kind="host", subject=command.session, machine=host.id, owner=host.owner)
        return _run_of(command, await self._session(command.session)), line

    async def command(self, command_id: str) -> Command:
        return await get_command(self.store, self.caller(), command_id)

    async def prompts(self, session_id: str) -> list[Prompt]:
        return _prompts(await self._session(session_id))

    async def _session(self, session_id: str | None) -> Session | None:
        with suppress(NotFound):  # not published yet, or deleted
            return await get_session(self.store, self.caller(), session_id or "")
        return None

    async def stop(self, turn: Turn, work: str, first: bool) -> bool:
        with suppress(Conflict):  # the host has it
            await cancel_command(self.store, self.caller(turn.stopped_by), work)
            return True
        command = await self.command(work)
        # `cancel` stops whatever is running, so a queued follow-up waits until that is itself.
        if not (first and command.accepted and command.session and command.run):
            return False
        if not command.run.ended:
            params = {"runId": command.run.id} if command.run.id else {}
            by = turn.stopped_by or turn.user
            await self._send("cancel", params, command.session, turn.user, by, f"stop {turn.id}")
        return True

    async def answer(
        self, question: Question, option: Option, user: str, reason: str, cause: str
    ) -> str:
        params = {"interactionId": question.prompt.id, "answer": option.answer}
        op: felan.RemoteOperation = "interaction.answer"
        return await self._send(op, params, question.subject, question.user, user, cause)

    async def _send(
        self,
        op: felan.RemoteOperation,
        params: dict[str, Any],
        session: str,
        requester: str,
        actor: str,
        cause: str,
    ) -> str:
        """An admin who steps in acts in the requester's name, which a personal host insists on."""
        request = CommandRequest(
            op=op, params=params, session=session, requester=requester, ttl_s=HOST_WAIT_S
        )
        return await self._submit(request, actor, cause)

    async def _submit(self, request: CommandRequest, actor: str, cause: str) -> str:
        command = await submit_command(
            self.store,
            self.caller(actor),
            request,
            self.once(cause),
            channel=self.provider,
            follower=str(self.thread),
        )
        return command.id


def _with_context(turn: Turn) -> str:
    return f"{turn.text}\n\n({turn.context})" if turn.context else turn.text


def _told(event: dict[str, Any]) -> str:
    """A tool's input and output stay out of the thread: they hold whatever the machine does."""
    if event["type"] == "progress":
        return str(event["text"])
    return f"\n[{event['tool']}]\n" if event["type"] == "tool_use" else ""


def _result_of(task: Task) -> Sighting:
    result = task.result
    if task.state == "cancelled" or result is None or result.code == "rejected":
        return Sighting("stopped")
    if task.state == "failed":
        return Sighting("failed", result.reason or result.code or "")
    notes = [f"[Artifact: {artifact.name}]" for artifact in task.artifacts[:10]]
    if result.summary_artifact is not None:
        notes.insert(0, "[Cut here. The whole text is in the console.]")
    return Sighting("completed", "\n".join([(result.summary or "").rstrip(), *notes]))


def _run_of(command: Command, session: Session | None) -> Sighting:
    run = command.run
    if run is None or run.state == "completed":
        return Sighting("completed", (run and run.text) or "", _prompts(session, "deferred"))
    if run.state == "cancelled":
        return Sighting("stopped")
    if run.ended:
        return Sighting("failed", run.error or f"The run was {run.state}.")
    origin = session.run.origin if session and session.run.active else None
    if run.state == "pending" and origin and getattr(origin, "command", None) != command.id:
        return Sighting("held")  # that run, and whatever it asks, is someone else's
    prompts = _prompts(session)
    tools = "".join(f"\n[{tool.name}]" for tool in (session.tools if session else ()))
    return Sighting("asking" if prompts else "working", (run.text or "") + tools, prompts)


def _why_not(command: Command) -> str:
    return "" if command.state == "cancelled" else command.reason or command.code or command.state


def _prompts(session: Session | None, state: str | None = None) -> list[Prompt]:
    """Those that a remote answer can settle."""
    return [
        interaction_prompt(interaction.id, interaction.request)
        for interaction in (session.interactions if session else ())
        if interaction.scope.kind == "session" and interaction.authority != "local-console"
        if state in (None, interaction.state)
    ]
