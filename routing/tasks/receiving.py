"""Taking in what a device says about its tasks."""

from collections.abc import Sequence

from outrider.byok import DeviceTaskEnvelope
from routing.blobs.store import save_blob
from routing.devices.tokens import Bearer
from routing.errors import TooLarge, TooMany
from routing.store.client import Store
from routing.store.format import unknown_machine
from routing.store.scripts import Script
from routing.tasks.reports import Overflow, Report, plain_progress, report_of
from routing.tasks.states import WITH_TRANSITIONS

MAX_TASK_ID_CHARS = 256

_PROGRESS = Script("tasks/progress")
_RECEIVE = Script("tasks/receive", WITH_TRANSITIONS)


async def receive(
    store: Store, device: Bearer, envelopes: Sequence[DeviceTaskEnvelope]
) -> list[str]:
    """Applies the envelopes in one step, and returns each one's outcome. Safe to repeat."""
    reports = []
    for envelope in envelopes:
        report, overflows = report_of(envelope)
        for overflow in overflows:
            await _keep_as_artifact(store, device.team, report, overflow)
        reports.append(report)
    outcomes: list[str] | None = None
    if messages := plain_progress(reports):
        attempt = envelopes[0].task_id
        outcomes = await store.run(
            _PROGRESS, device.partition, device=device.id, attempt=attempt, messages=messages
        )
    if outcomes is None:
        outcomes = await store.run(_RECEIVE, device.partition, device=device.id, reports=reports)
    if outcomes is None:
        raise await unknown_machine(store, device.partition)
    return outcomes


async def _keep_as_artifact(store: Store, team: str, report: Report, overflow: Overflow) -> None:
    data = overflow.text.encode(errors="replace")
    try:
        blob = await save_blob(
            store, team, data, overflow.content_type, over_limit_too=overflow.is_summary
        )
    except (TooLarge, TooMany):
        return  # the message still counts, with the part of it that fits
    report.setdefault("artifacts", []).append(
        {
            "name": overflow.name,
            "content_type": overflow.content_type,
            "blob": blob.blob_id,
            "is_ours": True,
            "is_summary": overflow.is_summary,
        }
    )
