"""Submitting a task."""

from pydantic_core import to_json

from outrider.api.tasks import Task, TaskRequest
from outrider.byok import MAX_INLINE_BYTES, BlobInstruction, TaskOfferPayload
from routing.access.principal import Principal
from routing.blobs.store import save_blob
from routing.devices.store import may_see, read_device
from routing.dispatch.profiles import needs_json
from routing.errors import Invalid, NotFound, RoutingError
from routing.ids import new_id
from routing.store.client import Store
from routing.store.once import Once, first_result
from routing.store.scripts import Script
from routing.tasks.admission import cannot_continue, check_options, check_placement, continuing
from routing.tasks.reading import get_task, read_task
from routing.tasks.views import task_from

_SUBMIT = Script("tasks/submit")
_PREVIEW_CHARS = 1000


async def submit_task(
    store: Store,
    caller: Principal,
    request: TaskRequest,
    once: Once | None = None,
    follower: str | None = None,
) -> Task:
    """`follower` is named on the `followed` stream whenever the task has a new event."""
    try:
        request, session = await _admit(store, caller, request)
    except RoutingError:
        # A repeat gets the first result, even if the device it named has gone since.
        if once and (first := await first_result(store, caller.partition, once)):
            return await get_task(store, caller, first)
        raise

    instruction = await _instruction(store, caller.team, request.instruction)
    offer = TaskOfferPayload(
        instruction=instruction, policy=request.policy, session_ref=session, limits=request.limits
    )
    spec = {
        "instruction": request.instruction[:_PREVIEW_CHARS],
        "policy": request.policy,
        "metadata": request.metadata,
    }
    task = {
        "id": new_id("task", caller.partition),
        "team": caller.team,
        "requester": request.requester,
        "spec": to_json(spec),
        "needs": needs_json(request),
        "placement": request.placement,
        "priority": request.priority,
        "max_runs": request.max_runs,
        "at_most_once": request.at_most_once,
        "queue_ms": round(request.queue_timeout_s * 1000),
        "idle_ms": round(request.idle_timeout_s * 1000),
        "session": session,
        "instruction_blob": None if isinstance(instruction, str) else instruction.blob_ref.blob_id,
        "follower": follower,
    }
    description = await store.run(
        _SUBMIT,
        caller.partition,
        task=task,
        offer=offer.model_dump_json(),
        actor=caller.actor,
        once=once,
    )
    return await task_from(store, description)


async def _admit(
    store: Store, caller: Principal, request: TaskRequest
) -> tuple[TaskRequest, str | None]:
    """The request with all that it implies filled in, and the session that it resumes."""
    session = None
    if request.continues:
        try:
            earlier = await read_task(store, caller, request.continues)
        except NotFound:
            message = "There is no such task, or it has been erased."
            raise Invalid("cannot_continue", message, "continues") from None
        request, session = continuing(request, earlier), earlier.get("session")
    if (requester := caller.naming(request.requester) or caller.user) != request.requester:
        request = request.model_copy(update={"requester": requester})
    check_options(request)

    device = await read_device(store, request.device) if request.device else None
    if request.device and not (device and may_see(caller, device)):
        if request.continues:
            raise cannot_continue("The device that holds the session is no longer paired.")
        raise Invalid("unknown_device", "The team has no such device.", "device")
    check_placement(request, device)
    return request, session


async def _instruction(store: Store, team: str, text: str) -> str | BlobInstruction:
    data = text.encode()
    if len(data) <= MAX_INLINE_BYTES:
        return text
    return BlobInstruction(blob_ref=await save_blob(store, team, data, "text/plain; charset=utf-8"))
