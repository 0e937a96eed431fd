"""The three ways in which a line fails to be an envelope."""

import reprlib

from pydantic import ValidationError


class ProtocolError(ValueError):
    """The peer sent something that is not BYOK v1."""


class EnvelopeParseError(ProtocolError):
    """The line is not JSON."""


class UnknownMessageTypeError(ProtocolError):
    """The value has no known `type`. A newer peer may send such a message: skip it."""

    def __init__(self, type: object) -> None:
        super().__init__(f"Unknown message type {reprlib.repr(type)}")
        self.type = type


class EnvelopeValidationError(ProtocolError):
    """The type is known, but the envelope breaks its schema. `issues` lists every fault."""

    def __init__(self, type: str, error: ValidationError) -> None:
        self.type = type
        self.issues = error.errors(include_url=False, include_input=False, include_context=False)
        first = self.issues[0]
        field = ".".join(map(str, first["loc"]))
        super().__init__(f"Invalid {type} envelope: {field!r:.200}: {first['msg']}")
