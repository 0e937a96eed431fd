"""The rules on what may be asked for. A task that could never run is refused, not queued."""

from outrider.api.tasks import ENDED, TaskOptions, TaskRequest
from routing.dispatch.profiles import parse_needs
from routing.dispatch.runtimes import why_no_runtime
from routing.errors import Conflict, Invalid
from routing.store.records import Record

_LONGEST_TIMER_MS = 2**31 - 1
_MAX_POLICY_BYTES = 64 * 1024


def check_options(task: TaskOptions) -> None:
    if task.policy.workspace_root is not None:
        raise _never("policy.workspaceRoot", "Every stock daemon declines a task that sets it.")
    if task.limits and task.limits.max_tokens is not None:
        raise _never("limits.maxTokens", "Every stock daemon declines a task that sets it.")
    if task.limits and (task.limits.max_duration_ms or 0) > _LONGEST_TIMER_MS:
        message = f"A daemon ends the task at once if it is over {_LONGEST_TIMER_MS} (24 days)."
        raise _never("limits.maxDurationMs", message)
    if reason := why_no_runtime(task.policy, task.runtime):
        raise _never("policy", f"No runtime can honour it: {reason}.")
    if len(task.policy.model_dump_json()) > _MAX_POLICY_BYTES:
        raise Invalid("invalid_request", "It may take at most 64 KiB of JSON.", "policy")
    if task.at_most_once and task.max_runs > 1:
        raise Invalid("invalid_request", "It must be 1 with `at_most_once`.", "max_runs")


def check_placement(task: TaskOptions, device: Record | None) -> None:
    """`device` is the one that the task names, if it names one."""
    if task.placement == "own" and task.requester is None:
        raise _never("placement", "`own` needs a `requester`, whose devices are meant.")
    if device is None:
        return
    owner = device.get("owner")
    if owner not in (None, task.requester):
        raise _never("device", "A personal device works only for its owner: set `requester`.")
    if task.placement == ("shared" if owner else "own"):
        raise _never("device", f"It lies outside placement `{task.placement}`.")


def continuing(task: TaskRequest, earlier: Record) -> TaskRequest:
    """The request, tied to the one device and runtime that know the earlier task's session."""
    if earlier["state"] not in ENDED:
        raise cannot_continue("The earlier task has not ended yet.")
    if "session" not in earlier:
        raise cannot_continue("The earlier task left no session. Only a completed run names one.")
    # A task that continued another and then never ran still knows where the session is.
    needs = parse_needs(earlier["needs"])
    place = {
        "device": earlier.get("device", needs.device),
        "runtime": earlier.get("runtime", needs.runtime),
    }
    for field, value in place.items():
        if getattr(task, field) not in (None, value):
            raise cannot_continue(f"The session is on {field} {value}, and cannot move.")
    requester = task.requester or earlier.get("requester")
    requires = [*task.requires, "resume"]
    return task.model_copy(update={**place, "requester": requester, "requires": requires})


def cannot_continue(why: str) -> Conflict:
    return Conflict("cannot_continue", why)


def _never(field: str, why: str) -> Invalid:
    return Invalid("unsatisfiable", why, field)
