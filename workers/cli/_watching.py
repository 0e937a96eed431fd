"""Following a task at the terminal: its output, why it waits, and its requests for approval."""

import asyncio
import os
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from outrider.api.tasks import Task
from outrider.client import AsyncClient
from outrider.errors import ConflictError, OutriderError
from workers.cli._transcript import Transcript
from workers.cli.connection import connect_async
from workers.cli.output import note, one_line, print_json

_EXIT_CODES = {"completed": 0, "failed": 1, "cancelled": 3}
_EXPLAIN_EVERY_S = 1.0


def watch(task: str, as_json: bool) -> int:
    """Follow a task to its end. Returns the exit code that its result calls for."""

    async def follow() -> Task:
        async with connect_async() as client:
            return await _Watcher(client, task, quiet=as_json).until_ended()

    ended = asyncio.run(follow())
    if as_json:
        print_json(ended)
    return exit_code(ended)


def exit_code(task: Task) -> int:
    return _EXIT_CODES[task.state]


def waiting_line(task: Task) -> str | None:
    if task.waiting is None:
        return None
    place = f" (number {task.waiting.position} in line)" if task.waiting.position else ""
    return f"waiting: {task.waiting.message}{place}"


def ending_line(task: Task) -> str:
    reason = task.result and task.result.reason
    return f"{task.state}: {reason}" if reason else task.state


class _Watcher:
    def __init__(self, client: AsyncClient, task: str, quiet: bool) -> None:
        self._tasks = client.tasks
        self._task = task
        self._transcript = Transcript(quiet)

    async def until_ended(self) -> Task:
        # What to do while nothing happens. Any event makes it stale: the task got a device, or
        # somebody else answered the question.
        meanwhile: asyncio.Task[None] | None = None
        try:
            async for event in self._tasks.events(self._task):
                await _stop(meanwhile)
                self._transcript.show(event)
                if event.type in ("task.queued", "attempt.ended"):
                    meanwhile = asyncio.create_task(self._explain_the_wait())
                elif event.type == "task.await_approval":
                    meanwhile = asyncio.create_task(self._get_answer(event.data.get("approvalId")))
        finally:
            await _stop(meanwhile)
        task = await self._tasks.get(self._task)
        self._transcript.close(task.result.summary if task.result else None)
        self._transcript.remark(ending_line(task))
        if task.artifacts:
            self._transcript.remark(f"get its artifacts with: outrider tasks download {task.id}")
        return task

    async def _explain_the_wait(self) -> None:
        said = None
        while True:
            await asyncio.sleep(_EXPLAIN_EVERY_S)
            with suppress(OutriderError):  # the event stream reports an outage that lasts
                line = waiting_line(await self._tasks.get(self._task))
                if line and line != said:
                    self._transcript.remark(said := line)

    async def _get_answer(self, approval_id: str | None) -> None:
        try:
            pending = (await self._tasks.get(self._task)).approval
            if pending is None or pending.id != approval_id:
                return  # a replayed request, answered long ago
            approved = await _ask("Approve? [y/n] ")
            if approved:
                await self._tasks.approve(self._task, approval_id)
            elif approved is False:
                await self._tasks.reject(self._task, approval_id, reason="rejected at the terminal")
            else:
                self._say_how_to_answer()
        except ConflictError as error:
            self._transcript.remark(f"too late: {error}")
        except OutriderError as error:
            self._transcript.remark(f"the answer was not taken: {error}")
            self._say_how_to_answer()

    def _say_how_to_answer(self) -> None:
        self._transcript.remark(f"answer with: outrider tasks approve|reject {self._task}")


async def _stop(running: asyncio.Task[None] | None) -> None:
    if running and not running.done():
        running.cancel()
        await asyncio.wait([running])


async def _ask(question: str) -> bool | None:
    """Yes or no from the terminal, even if standard input is a pipe. None if nobody is there."""
    with _terminal() as terminal:
        if terminal is None:
            return None
        # A key pressed before the question was shown is no answer to it.
        termios.tcflush(terminal, termios.TCIFLUSH)
        while True:
            note(question, end="")
            line = b""
            try:
                line = await _read_line(terminal)
            finally:
                if not line.endswith(b"\n"):
                    note("")
            if not line:
                return None
            if (answer := one_line(line.decode(errors="replace")).lower()) in (
                "y",
                "yes",
                "n",
                "no",
            ):
                return answer.startswith("y")


@contextmanager
def _terminal() -> Iterator[int | None]:
    """The terminal that shows our remarks, unless there is none or we run in its background."""
    try:
        terminal = os.open(os.ttyname(2), os.O_RDONLY | os.O_NOCTTY)
    except OSError:
        yield None
        return
    try:
        yield terminal if _in_foreground(terminal) else None
    finally:
        os.close(terminal)


def _in_foreground(terminal: int) -> bool:
    try:
        return os.tcgetpgrp(terminal) == os.getpgrp()
    except OSError:  # not our controlling terminal, so no job control applies
        return True


async def _read_line(terminal: int) -> bytes:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(terminal, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(terminal)
    return os.read(terminal, 1024)
