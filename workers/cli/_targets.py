"""The options that say where a channel's or an automation's work goes."""

import json
from typing import Annotated, Any

import typer

from workers.cli.failures import CommandError

Project = Annotated[
    str | None, typer.Option(metavar="ID", help="Run as sessions in this project, on a host.")
]
TargetJson = Annotated[
    str | None,
    typer.Option(
        "--target", metavar="JSON", help='In full, as in {"task": {"runtime": "claude"}}.'
    ),
]

ANY_DEVICE: dict[str, Any] = {"task": {}}


def target_of(project: str | None, text: str | None) -> Any:
    """None if neither option was given."""
    if project and text:
        raise CommandError("give --project or --target, not both")
    return {"host": {"project": project}} if project else json_option(text, "--target")


def json_option(text: str | None, option: str) -> Any:
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise CommandError(f"{option} is not JSON: {error}") from None


def describe(target: Any) -> str:
    return f"project {target.host.project}" if target.host else "a device"
