"""The `outrider` command.

Every module here that defines `app = typer.Typer()` is part of it: an app with a `name` becomes a
group (`outrider tasks list`), one without adds its commands at the top (`outrider run`). All of
them are imported on every start, so they import anything heavy inside their commands, or
keep it in a module whose name starts with an underscore, which is not loaded until used.
"""

import importlib
import io
import pkgutil
import sys
from typing import Annotated

import typer

from workers.cli.failures import describe
from workers.cli.output import note, one_line

__all__ = ["build_app", "main"]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the locale may lack an agent's letters
    try:
        build_app()(prog_name="outrider")
    except Exception as error:
        message = describe(error)
        if message is None:
            raise
        note(f"error: {one_line(message)}")
        sys.exit(1)


def build_app() -> typer.Typer:
    root = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    root.callback()(_options)
    for module in pkgutil.iter_modules(__path__):
        if module.name.startswith("_"):
            continue
        app = getattr(importlib.import_module(f"{__name__}.{module.name}"), "app", None)
        if isinstance(app, typer.Typer):
            root.add_typer(app)
    return root


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"outrider {version('outrider')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Send coding-agent work to people's own machines and bring the results back.

    Commands that call the API use OUTRIDER_URL and OUTRIDER_API_KEY, from the environment or a
    .env file, and otherwise the fleet that `outrider up` runs on this machine.
    """
