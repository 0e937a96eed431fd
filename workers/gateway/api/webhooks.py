"""Outbound webhooks."""

from outrider.api.common import Page
from outrider.api.webhooks import Webhook, WebhookChanges, WebhookRequest
from routing.webhooks import registry
from workers.channels import admin
from workers.gateway.state import StoreDep
from workers.gateway.v1 import CallerDep, PagingDep, api_router

router = api_router("/webhooks", "webhooks")


@router.post("", status_code=201)
async def create_webhook(store: StoreDep, caller: CallerDep, body: WebhookRequest) -> Webhook:
    return await admin.create_webhook(store, caller, body)


@router.get("")
async def list_webhooks(store: StoreDep, caller: CallerDep, paging: PagingDep) -> Page[Webhook]:
    return await registry.list_webhooks(store, caller, paging)


@router.get("/{webhook_id}")
async def get_webhook(store: StoreDep, caller: CallerDep, webhook_id: str) -> Webhook:
    return await registry.get_webhook(store, caller, webhook_id)


@router.patch("/{webhook_id}")
async def change_webhook(
    store: StoreDep, caller: CallerDep, webhook_id: str, body: WebhookChanges
) -> Webhook:
    return await admin.change_webhook(store, caller, webhook_id, body)


@router.delete("/{webhook_id}", status_code=204)
async def delete_webhook(store: StoreDep, caller: CallerDep, webhook_id: str) -> None:
    await registry.delete_webhook(store, caller, webhook_id)
