"""Chat channels. A provider's form is drawn from its own settings model."""

from typing import Any

from fastapi import Response

from outrider.api.channels import ChannelChanges, ChannelRequest
from routing.channels import registry
from routing.errors import not_found
from workers.channels import admin, providers
from workers.gateway.console.forms import Form, FormDep, build
from workers.gateway.console.guard import console_router, go
from workers.gateway.console.rendering import page
from workers.gateway.console.visit import VisitDep
from workers.gateway.state import public_url

router = console_router("/admin/channels")


@router.get("")
async def channels_page(visit: VisitDep) -> Response:
    base_url = public_url(visit.request)
    channels = await registry.list_channels(visit.store, visit.caller, visit.paging, base_url)
    return await page(visit, "channels.html", channels=channels, providers=providers.names())


@router.get("/new/{provider}")
async def new_channel_page(visit: VisitDep, provider: str) -> Response:
    schema = await _schema(provider)
    return await page(visit, "channel_new.html", provider=provider, schema=schema)


@router.post("")
async def create(visit: VisitDep, form: FormDep) -> Response:
    config = _config(form, await _schema(form.raw("provider")))
    fields = form.texts("provider", "name")
    request = build(ChannelRequest, config=config, target=form.target(), **fields)
    base_url = public_url(visit.request)
    channel = await admin.create_channel(visit.store, visit.caller, request, base_url)
    return go(f"/admin/channels/{channel.id}")


@router.get("/{channel_id}")
async def channel_page(visit: VisitDep, channel_id: str) -> Response:
    base_url = public_url(visit.request)
    channel = await registry.get_channel(visit.store, visit.caller, channel_id, base_url)
    written = channel.model_dump(mode="json", exclude_defaults=True)
    schema = await _schema(channel.provider)
    return await page(visit, "channel.html", channel=channel, written=written, schema=schema)


@router.post("/{channel_id}")
async def change(visit: VisitDep, channel_id: str, form: FormDep) -> Response:
    changes = build(
        ChannelChanges,
        name=form.text("name"),
        config=_config(form, await _schema(form.raw("provider"))) or None,
        target=form.json("target"),
        routes=form.json("routes"),
    )
    base_url = public_url(visit.request)
    await admin.change_channel(visit.store, visit.caller, channel_id, changes, base_url)
    return go(f"/admin/channels/{channel_id}")


@router.post("/{channel_id}/connect")
async def connect(visit: VisitDep, channel_id: str) -> Response:
    await admin.connect_channel(visit.store, visit.caller, channel_id, public_url(visit.request))
    return go(f"/admin/channels/{channel_id}")


@router.post("/{channel_id}/delete")
async def delete(visit: VisitDep, channel_id: str) -> Response:
    await registry.delete_channel(visit.store, visit.caller, channel_id)
    return go("/admin/channels")


async def _schema(provider: str) -> dict[str, Any]:
    if provider not in providers.names():
        raise not_found("provider")
    return (await providers.load(provider)).Config.model_json_schema()


def _config(form: Form, schema: dict[str, Any]) -> dict[str, str]:
    return {name: text for name in schema["properties"] if (text := form.text(f"config.{name}"))}
