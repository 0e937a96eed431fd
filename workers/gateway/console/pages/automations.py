"""Automations."""

from typing import Any

from fastapi import Response

from outrider.api.automations import AutomationChanges, AutomationRequest, TriggerRequest
from routing.automations import registry
from routing.automations.runs import trigger_automation
from workers.gateway.console.choices import user_choices
from workers.gateway.console.forms import Form, FormDep, FormOnceDep, build
from workers.gateway.console.guard import console_router, go
from workers.gateway.console.live import live_page
from workers.gateway.console.rendering import Context, page
from workers.gateway.console.visit import VisitDep

router = console_router("/admin/automations")


@router.get("")
async def automations_page(visit: VisitDep) -> Response:
    found = await registry.list_automations(visit.store, visit.caller, visit.paging, None)
    return await page(visit, "automations.html", automations=found)


@router.get("/new")
async def new_automation_page(visit: VisitDep) -> Response:
    return await page(visit, "automation_new.html", users=await user_choices(visit))


@router.post("")
async def create(visit: VisitDep, form: FormDep) -> Response:
    fields = _fields(form) | form.texts("requester")
    request = build(AutomationRequest, target=form.target(), **fields)
    automation = await registry.create_automation(visit.store, visit.caller, request)
    return go(f"/admin/automations/{automation.id}")


@router.get("/{automation_id}")
async def automation_page(visit: VisitDep, automation_id: str) -> Response:
    async def load() -> Context:
        automation = await registry.get_automation(visit.store, visit.caller, automation_id)
        target = automation.target.model_dump(mode="json", exclude_defaults=True)
        return {"automation": automation, "target": target}

    return await live_page(visit, "automation.html", load)


@router.post("/{automation_id}")
async def change(visit: VisitDep, automation_id: str, form: FormDep) -> Response:
    fields = form.texts("paused") or {**_fields(form), "target": form.json("target")}
    changes = build(AutomationChanges, **fields)
    await registry.change_automation(visit.store, visit.caller, automation_id, changes)
    return go(f"/admin/automations/{automation_id}")


@router.post("/{automation_id}/trigger")
async def trigger(visit: VisitDep, automation_id: str, once: FormOnceDep) -> Response:
    await trigger_automation(visit.store, visit.caller, automation_id, TriggerRequest(), once)
    return go(f"/admin/automations/{automation_id}")


@router.post("/{automation_id}/delete")
async def delete(visit: VisitDep, automation_id: str) -> Response:
    await registry.delete_automation(visit.store, visit.caller, automation_id)
    return go("/admin/automations")


def _fields(form: Form) -> dict[str, Any]:
    return {
        **form.texts("name", "timezone"),
        "instruction": form.raw("instruction"),
        "cron": form.text("cron"),
        "overlap": "allow" if "overlap" in form else "skip",
    }
