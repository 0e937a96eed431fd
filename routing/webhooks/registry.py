"""Webhooks as they are stored. Checking where a URL leads is up to the caller."""

import secrets
from base64 import b64encode

from outrider.api.common import Page
from outrider.api.webhooks import Webhook, WebhookChanges, WebhookRequest
from routing.access.principal import Principal
from routing.channels.catalog import Catalog
from routing.failures.store import erase_failures
from routing.ids import new_id, partition_of
from routing.store.client import Store
from routing.store.records import Paging, Record, read_page
from routing.store.scripts import Script
from routing.vault import seal
from routing.webhooks import keys

WEBHOOKS = Catalog("webhook", keys.WEBHOOK, keys.WEBHOOKS)

_SAVE = Script("webhooks/save")
_DELETE = Script("webhooks/delete")


async def create_webhook(store: Store, caller: Principal, request: WebhookRequest) -> Webhook:
    caller.require("admin")
    secret = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
    changes = WebhookChanges(url=request.url, types=request.types, enabled=True)
    webhook_id = new_id("whk", caller.partition)
    webhook = await _save(store, caller, webhook_id, changes, seal(store.settings, secret))
    return webhook.model_copy(update={"secret": secret})


async def change_webhook(
    store: Store, caller: Principal, webhook_id: str, changes: WebhookChanges
) -> Webhook:
    await get_webhook(store, caller, webhook_id)
    return await _save(store, caller, webhook_id, changes)


async def get_webhook(store: Store, caller: Principal, webhook_id: str) -> Webhook:
    caller.require("admin")
    return view(await WEBHOOKS.get(store, caller, webhook_id))


async def list_webhooks(store: Store, caller: Principal, paging: Paging) -> Page[Webhook]:
    caller.require("admin")
    return await read_page(store, WEBHOOKS.of(caller.team), paging, view)


async def delete_webhook(store: Store, caller: Principal, webhook_id: str) -> None:
    await get_webhook(store, caller, webhook_id)
    await remove_webhook(store, caller.team, webhook_id, caller.actor)
    await erase_failures(store, caller.team, lambda failure: failure["destination"] == webhook_id)


async def remove_webhook(store: Store, team: str, webhook_id: str, actor: str) -> None:
    await store.run(_DELETE, partition_of(team), team=team, id=webhook_id, actor=actor)


async def _save(
    store: Store,
    caller: Principal,
    webhook_id: str,
    changes: WebhookChanges,
    sealed: str | None = None,
) -> Webhook:
    record = await store.run(
        _SAVE,
        caller.partition,
        team=caller.team,
        id=webhook_id,
        actor=caller.actor,
        create=sealed is not None,
        fields={
            "url": changes.url,
            "types": None if changes.types is None else " ".join(changes.types),
            "enabled": None if changes.enabled is None else int(changes.enabled),
            "sealed": sealed,
        },
    )
    return view(record)


def view(record: Record) -> Webhook:
    return Webhook.model_validate({**record, "types": record.get("types", "").split()})
