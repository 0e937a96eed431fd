"""Live text, and how a reader tells the next piece of anything from a repeat or a gap."""

from typing import Annotated, Literal

from outrider.felan.limits import LIMITS
from outrider.felan.scalars import Counter, Id, One, Wire, max_bytes

_StreamText = Annotated[str, max_bytes(LIMITS.active_stream_bytes)]


class _Stream(Wire):
    message: Id
    id: Id
    kind: Literal["assistant", "thinking"]


class StreamPosition(_Stream):
    offset: Counter
    """In code points, which is also how Python indexes a string."""


class ActiveStream(StreamPosition):
    """All of a stream so far; `offset` is where it ends."""

    text: _StreamText


class CompletionOnlyStream(_Stream):
    """A stream with no more live text. Its completed message will carry all of it."""

    reason: Literal["limit", "lost"]


class TextDelta(Wire):
    v: One
    session: Id
    stream: StreamPosition
    text: _StreamText


def classify_revision(current: int, incoming: int) -> Literal["duplicate", "next", "gap"]:
    if incoming <= current:
        return "duplicate"
    return "next" if incoming == current + 1 else "gap"


def classify_text_delta(
    held: ActiveStream | None,
    delta: TextDelta,
    state: Literal["active", "completion_only", "completed"] = "active",
) -> Literal["start", "append", "duplicate", "gap", "ignore"]:
    if state != "active":
        return "ignore"
    at = delta.stream
    if held is None or (held.id, held.message, held.kind) != (at.id, at.message, at.kind):
        return "start" if at.offset == 0 else "gap"
    if at.offset == held.offset:
        return "append"
    return "duplicate" if held.text.startswith(delta.text, at.offset) else "gap"
