"""Outrider's sessions and commands in the shapes that a Felan client expects of a daemon.

A `revision` is the host's `seq`. What a daemon knows and a host does not publish (its catalog,
policy, processes and branches) is given its emptiest valid value.
"""

from typing import Any

from outrider import felan
from outrider.api.commands import Command
from outrider.api.sessions import Session, SessionSummary

BRANCH = "published"

_POLICY = {"effective": "host-default", "generation": 0}
_UNKNOWN_MODEL = {"provider": "unknown", "id": "unknown"}
_CODES = {"host_revoked": "ownership_lost", "not_a_member": "ownership_lost"}


def summary(session: SessionSummary) -> dict[str, Any]:
    return {
        "session": session.id,
        "root": session.parent or session.id,
        **({"parent": session.parent} if session.parent else {}),
        "revision": session.seq,
        "cwd": "/" + session.directory.lstrip("/"),
        "title": session.title,
        "state": session.state,
        "residency": "warm" if session.state == "open" else "evicted",
        "lastActivity": round(session.last_event_at.timestamp() * 1000),
        "run": session.run,
        "policy": _POLICY,
    }


def snapshot(session: Session, history: dict[str, Any]) -> dict[str, Any]:
    return summary(session) | {
        "branch": BRANCH,
        "history": history,
        "model": session.model or _UNKNOWN_MODEL,
        "thinking": session.thinking or "off",
        "queue": session.queue,
        "catalog": {"tools": [], "commands": [], "models": []},
        "interactions": session.interactions,
        "children": session.children,
        "processes": [],
        "tools": session.tools,
        "presentation": [],
        "activeStreams": session.streams,
        "completionOnlyStreams": session.completion_only,
    }


def history(revision: int, messages: list[felan.Message], earlier: int | None) -> dict[str, Any]:
    cursor = {"cursor": str(earlier)} if earlier else {}
    return {"revision": revision, "branch": BRANCH, "entries": messages, **cursor}


def response(request: str, command: Command) -> felan.Response:
    """The outcome of a command that has ended, as the answer to the request that made it."""
    if isinstance(command.outcome, felan.Accepted | felan.NotAccepted):
        return command.outcome.model_copy(update={"re": request})
    code = command.code or command.state
    return refusal(request, _CODES.get(code, code), command.reason or "")


def refusal(
    request: str, code: str, message: str, retryable: bool = False, may_have_run: bool = False
) -> felan.NotAccepted:
    printable = "".join(letter if letter.isprintable() else " " for letter in message[:1000])
    error = felan.ProtocolError(code=code, message=printable, retryable=retryable)
    return felan.NotAccepted(
        v=1, re=request, outcome="indeterminate" if may_have_run else "rejected", error=error
    )
