"""Envelopes to and from lines of JSON."""

import json
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NoReturn, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import SchemaValidator, from_json

from outrider.byok.envelopes import Envelope
from outrider.byok.errors import (
    EnvelopeParseError,
    EnvelopeValidationError,
    UnknownMessageTypeError,
)

PROTOCOL_VERSION = 1

_VALIDATORS: dict[str, SchemaValidator] = {
    get_args(model.model_fields["type"].annotation)[0]: model.__pydantic_validator__
    for model in get_args(Envelope)
}
MESSAGE_TYPES = tuple(_VALIDATORS)


def decode_envelope(line: str | bytes) -> Envelope:
    """Read one envelope, or raise one of the three kinds of ProtocolError."""
    return parse_message(parse_json(line))


def encode_envelope(envelope: Envelope) -> str:
    """Write one line of JSON, with its newline."""
    return envelope.model_dump_json() + "\n"


def parse_json(text: str | bytes) -> Any:
    """Read JSON as a JavaScript peer does, or raise EnvelopeParseError."""
    try:
        return from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        pass  # the fast parser also refuses lone surrogates and bad UTF-8, which the wire allows
    if not isinstance(text, str):
        text = text.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(text, parse_constant=_refuse_constant, parse_int=_read_integer)
    except ValueError as error:
        raise EnvelopeParseError(f"Not valid JSON: {error}") from None
    except RecursionError:
        raise EnvelopeParseError("JSON is nested too deeply") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _read_integer(digits: str) -> float:
    return int(digits) if len(digits) < 400 else float(digits)  # int() has a limit on digits


def parse_message(data: object) -> Envelope:
    """Check a value that is already parsed, such as one entry of a posted batch."""
    kind = data.get("type") if isinstance(data, dict) else None
    if not isinstance(kind, str) or kind not in _VALIDATORS:
        raise UnknownMessageTypeError(kind)
    try:
        envelope: Envelope = _VALIDATORS[kind].validate_python(data)
    except ValidationError as error:
        raise EnvelopeValidationError(kind, error) from None
    return envelope


def create_envelope(
    type: str,
    payload: BaseModel | Mapping[str, Any],
    *,
    task_id: str | None = None,
    seq: int | None = None,
    session_ref: str | None = None,
    id: str | None = None,
    ts: str | None = None,
    v: int = PROTOCOL_VERSION,
) -> Envelope:
    """Build a checked envelope from a payload model, or a mapping in the wire's spelling.

    `task_id` is required on every `task.*` type, and `seq` on every type that a server sends.
    """
    fields = {
        "v": v,
        "id": str(uuid.uuid4()) if id is None else id,
        "ts": timestamp() if ts is None else ts,
        "type": type,
        "task_id": task_id,
        "session_ref": session_ref,
        "seq": seq,
        "payload": dict(payload) if isinstance(payload, Mapping) else payload,
    }
    return parse_message({key: value for key, value in fields.items() if value is not None})


def timestamp(moment: datetime | None = None) -> str:
    """A moment, by default now, as the wire usually writes it: UTC to the millisecond."""
    utc = moment.astimezone(UTC) if moment else datetime.now(UTC)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")
