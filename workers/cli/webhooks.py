"""`outrider webhooks`"""

from typing import Annotated

import typer

from workers.cli.arguments import Limit
from workers.cli.connection import connect
from workers.cli.output import Json, note, print_json, say, show, show_deleted, show_list

app = typer.Typer(name="webhooks", help="Send the team's events to your own endpoints.")

Id = Annotated[str, typer.Argument(metavar="ID")]
Types = Annotated[
    list[str] | None,
    typer.Option("--type", "-t", help="As in task.completed or 'task.*'. Repeatable."),
]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_webhooks(as_json=as_json)


@app.command("list")
def list_webhooks(limit: Limit = None, as_json: Json = False) -> None:
    """List webhooks, newest first."""
    with connect() as client:
        show_list(
            client.webhooks.list(limit=limit),
            {
                "id": lambda webhook: webhook.id,
                "enabled": lambda webhook: webhook.enabled,
                "types": lambda webhook: webhook.types or "all",
                "url": lambda webhook: webhook.url,
            },
            as_json,
        )


@app.command()
def create(url: str, types: Types = None, as_json: Json = False) -> None:
    """Add a webhook and print its signing secret, alone on standard output."""
    with connect() as client:
        made = client.webhooks.create(url, types=types)
    if as_json:
        return print_json(made)
    note(f"Webhook {made.id}. Its secret is shown only this once.")
    return say(str(made.secret))


@app.command()
def update(
    webhook: Id,
    url: Annotated[str | None, typer.Option(help="Where to send events.")] = None,
    types: Types = None,
    enabled: Annotated[bool | None, typer.Option("--enable/--disable", help="Sending.")] = None,
    as_json: Json = False,
) -> None:
    """Change, disable or enable a webhook."""
    with connect() as client:
        show(client.webhooks.update(webhook, url=url, types=types, enabled=enabled), as_json)


@app.command("show")
def show_webhook(webhook: Id, as_json: Json = False) -> None:
    """Show a webhook."""
    with connect() as client:
        show(client.webhooks.get(webhook), as_json)


@app.command()
def delete(webhook: Id, as_json: Json = False) -> None:
    """Delete a webhook."""
    with connect() as client:
        client.webhooks.delete(webhook)
    show_deleted(webhook, as_json)
