"""Webhooks, and the webhook events and chat replies that could not be delivered."""

from fastapi import Response

from outrider.api.webhooks import WebhookChanges, WebhookRequest
from routing.failures import store as failures
from routing.webhooks import registry
from workers.channels import admin
from workers.gateway.console.forms import FormDep, build
from workers.gateway.console.guard import console_router, go
from workers.gateway.console.live import live_page
from workers.gateway.console.rendering import Context, page
from workers.gateway.console.visit import VisitDep

router = console_router("/admin")


@router.get("/webhooks")
async def webhooks_page(visit: VisitDep) -> Response:
    webhooks = await registry.list_webhooks(visit.store, visit.caller, visit.paging)
    return await page(visit, "webhooks.html", webhooks=webhooks)


@router.post("/webhooks")
async def create_webhook(visit: VisitDep, form: FormDep) -> Response:
    request = build(WebhookRequest, url=form.raw("url"), types=form.items("types"))
    webhook = await admin.create_webhook(visit.store, visit.caller, request)
    return await page(visit, "secret.html", webhook=webhook)


@router.post("/webhooks/{webhook_id}")
async def switch_webhook(visit: VisitDep, webhook_id: str, form: FormDep) -> Response:
    changes = build(WebhookChanges, **form.texts("enabled"))
    await admin.change_webhook(visit.store, visit.caller, webhook_id, changes)
    return go("/admin/webhooks")


@router.post("/webhooks/{webhook_id}/delete")
async def delete_webhook(visit: VisitDep, webhook_id: str) -> Response:
    await registry.delete_webhook(visit.store, visit.caller, webhook_id)
    return go("/admin/webhooks")


@router.get("/deliveries")
async def deliveries_page(visit: VisitDep) -> Response:
    async def load() -> Context:
        return {"failed": await failures.list_failures(visit.store, visit.caller, visit.paging)}

    return await live_page(visit, "deliveries.html", load)


@router.post("/deliveries/{delivery_id}/retry")
async def retry(visit: VisitDep, delivery_id: str) -> Response:
    await failures.retry_failure(visit.store, visit.caller, delivery_id)
    return go("/admin/deliveries")


@router.post("/deliveries/{delivery_id}/delete")
async def discard(visit: VisitDep, delivery_id: str) -> Response:
    await failures.delete_failure(visit.store, visit.caller, delivery_id)
    return go("/admin/deliveries")
