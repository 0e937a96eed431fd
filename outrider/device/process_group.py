"""A command and all that it starts, as one thing that can be ended."""

import asyncio
import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_GRACE_S = 5  # between SIGTERM and SIGKILL
_QUIET_S = 1
_CHUNK_BYTES = 64 * 1024
# Waits for this process to die, however it dies, and then kills the group.
_WARDEN = ("/bin/sh", "-c", 'read _; kill -s KILL -- "-$1"', "warden")


@dataclass(frozen=True)
class ProcessGroup:
    leader: asyncio.subprocess.Process
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader

    async def wait(self) -> int:
        """The command's exit code. What it left running in the background ends with it."""
        code = await self.leader.wait()
        _signal(self.leader, signal.SIGKILL)
        return code

    async def chunks(self, stream: asyncio.StreamReader) -> AsyncIterator[bytes]:
        while not stream.at_eof():
            try:
                async with asyncio.timeout(_QUIET_S):
                    chunk = await stream.read(_CHUNK_BYTES)
            except TimeoutError:
                if self.leader.returncode is not None:
                    return  # a daemon that left the group may hold the pipe for ever
            else:
                yield chunk


@contextlib.asynccontextmanager
async def process_group(
    command: Sequence[str], given: bytes, cwd: Path, env: Mapping[str, str]
) -> AsyncIterator[ProcessGroup]:
    """Run a command with `given` as its standard input. None of the group outlives the block."""
    async with contextlib.AsyncExitStack() as cleanup:
        # Pipes of our own: with asyncio's, `wait` would also wait for background children.
        with contextlib.ExitStack() as childs_ends:
            stdin = childs_ends.enter_context(tempfile.TemporaryFile())
            stdin.write(given)
            stdin.seek(0)
            stdout, to_stdout = await _pipe(cleanup, childs_ends)
            stderr, to_stderr = await _pipe(cleanup, childs_ends)
            leader = await asyncio.create_subprocess_exec(
                *command,
                stdin=stdin,
                stdout=to_stdout,
                stderr=to_stderr,
                cwd=cwd,
                env=env,
                start_new_session=True,
            )
        try:
            cleanup.enter_context(_guarded(leader))
            yield ProcessGroup(leader, stdout, stderr)
        finally:
            await _end(leader)


async def _pipe(
    ours: contextlib.AsyncExitStack, childs: contextlib.ExitStack
) -> tuple[asyncio.StreamReader, int]:
    read_end, write_end = os.pipe()
    childs.callback(os.close, write_end)
    reader = asyncio.StreamReader()
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(read_end, "rb", buffering=0)
    )
    ours.callback(transport.close)
    return reader, write_end


@contextlib.contextmanager
def _guarded(leader: asyncio.subprocess.Process) -> Iterator[None]:
    with subprocess.Popen(
        [*_WARDEN, str(leader.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as warden:
        try:
            yield
        finally:
            warden.kill()


async def _end(leader: asyncio.subprocess.Process) -> None:
    if leader.returncode is None:
        _signal(leader, signal.SIGTERM)
    try:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(leader.wait(), _GRACE_S)
    finally:
        _signal(leader, signal.SIGKILL)
    await leader.wait()


def _signal(leader: asyncio.subprocess.Process, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS: only zombies are left
        os.killpg(leader.pid, number)
