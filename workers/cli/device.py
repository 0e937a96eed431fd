"""`outrider device`"""

import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from workers.cli.failures import CommandError

if TYPE_CHECKING:
    from outrider.byok import PermissionMode

app = typer.Typer()


@app.command()
def device(
    pair: Annotated[
        str | None, Option(metavar="CODE", help="From `outrider pair`. Needed the first time.")
    ] = None,
    url: Annotated[
        str | None,
        Option(help="The fleet. By default the one it paired with, OUTRIDER_URL or the local one."),
    ] = None,
    auto: Annotated[
        str | None, Option(metavar="COMMAND", help="For tasks that may act without asking.")
    ] = None,
    confirm: Annotated[
        str | None, Option(metavar="COMMAND", help="For tasks that are approved before they start.")
    ] = None,
    readonly: Annotated[
        str | None, Option(metavar="COMMAND", help="For tasks that must change nothing.")
    ] = None,
    plan: Annotated[
        str | None, Option(metavar="COMMAND", help="For tasks that must only plan.")
    ] = None,
    runtime: Annotated[
        Literal["claude", "codex", "pi"], Option(help="The runtime that tasks know it as.")
    ] = "claude",
    name: Annotated[str | None, Option(help="To pair under. By default the host name.")] = None,
    work_dir: Annotated[
        Path, Option(exists=True, file_okay=False, help="Where commands run.")
    ] = Path(),
    state_dir: Annotated[
        Path | None,
        Option(envvar="OUTRIDER_DEVICE_DIR", file_okay=False, help="Where its key is kept."),
    ] = None,
    transport: Annotated[Literal["auto", "websocket", "poll"], Option()] = "auto",
    product_id: Annotated[str, Option(help="If the pairing code names one.")] = "outrider",
    allow_http: Annotated[
        bool, Option("--allow-http", help="Accept a fleet on another machine without TLS.")
    ] = False,
) -> None:
    """Make this machine a device that runs a command of yours for each task.

    The command gets the instruction on standard input. What it prints is the task's progress and
    result, and files it leaves in $OUTRIDER_OUTPUT are its artifacts. It runs as you, with no
    sandbox, for anyone who may send this device a task.
    """
    given: dict[PermissionMode, str | None]
    given = {"auto": auto, "confirm": confirm, "readonly": readonly, "plan": plan}
    commands = {mode: _words(mode, text) for mode, text in given.items() if text is not None}
    if not commands:
        raise CommandError("give a command for a mode: --auto, --confirm, --readonly or --plan")

    import asyncio

    from platformdirs import user_data_path

    from outrider.device import CommandRunner, Device, FileJournal
    from workers.cli import _device

    runner = CommandRunner(commands, work_dir.resolve())

    async def serve(journal: FileJournal) -> None:
        await Device(
            await _device.open_session(journal, url, pair, name, allow_http=allow_http),
            runner,
            [runner.runtime(runtime)],
            decline=runner.decline,
            transport=transport,
            journal=journal,
            product_id=product_id,
        ).run()

    with FileJournal(state_dir or user_data_path("outrider-device")) as journal:
        _device.show_log()
        asyncio.run(_device.until_signalled(serve(journal)))


def _words(mode: str, text: str) -> list[str]:
    """Split as a shell would, with no shell, and find the program before any task needs it."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise CommandError(f"--{mode}: {str(error).lower()}") from None
    if not words:
        raise CommandError(f"--{mode} is empty")
    if operators := {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"} & set(text.split()) & set(words):
        raise CommandError(f"--{mode} runs no shell, so put `{min(operators)}` inside sh -c '...'")
    program = shutil.which(Path(words[0]).expanduser() if words[0].startswith("~/") else words[0])
    if program is None:
        raise CommandError(f"--{mode}: {words[0]} is not a program on PATH or an executable file")
    return [str(Path(program).absolute()), *words[1:]]
