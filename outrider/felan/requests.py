"""A client's request envelope, the operation catalog, and when two requests are the same."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

import rfc8785
from pydantic import field_validator, model_validator

from outrider.felan.codec import convert
from outrider.felan.commands import PARAMS
from outrider.felan.errors import ProtocolViolation
from outrider.felan.limits import LIMITS, PROTOCOL_VERSION
from outrider.felan.scalars import UUID7_PATTERN, Absent, Id, One, Wire


class Operation(NamedTuple):
    scope: Literal["host", "session", "either"]
    mutation: bool
    storage: Literal["none", "connection", "durable"]


_NAMES = {
    Operation("host", False, "connection"): "hello",
    Operation("host", False, "none"): """host.status host.logs remote.status sessions.list
        host.setup.catalog host.setup.read""",
    Operation("host", True, "connection"): "remote.configure host.setup.answer host.setup.cancel",
    Operation("host", True, "durable"): """sessions.create session.import host.stop host.restart
        host.open_interaction host.setup.start host.setup.open_link""",
    Operation("session", False, "none"): """session.tree session.history processes.list
        processes.read executions.list executions.read""",
    Operation("session", True, "connection"): "attach detach",
    Operation("session", True, "durable"): """close prompt steer follow_up cancel set_model
        set_thinking compact fork command.invoke ui.action shell.execute queue.update
        session.remote session.rename session.branch.select session.entry.label session.clone
        session.export session.delete session.reload processes.write processes.stop
        executions.steer executions.cancel""",
    Operation("either", False, "none"): "config.get",
    Operation("either", True, "durable"): "config.set interaction.answer",
}
OPERATION_CATALOG: Mapping[str, Operation] = {
    name: operation for operation, names in _NAMES.items() for name in names.split()
}


class ClientEnvelope(Wire):
    """`params` is checked for the operations that are the same locally and remotely.

    For the others it is any object, and whoever serves the operation checks it.
    """

    v: One
    id: Id
    op: str
    session: Absent[Id] = None
    params: dict[str, Any]

    @field_validator("v", mode="before")
    @classmethod
    def _is_this_version(cls, version: object) -> object:
        if version != PROTOCOL_VERSION or isinstance(version, bool):
            message = f"only protocol version {PROTOCOL_VERSION} is spoken"
            raise ProtocolViolation(message, "protocol_mismatch")
        return version

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        operation = OPERATION_CATALOG.get(self.op)
        if operation is None:
            raise ProtocolViolation("the operation is not in the catalog", "unsupported_operation")
        if operation.scope == ("session" if self.session is None else "host"):
            needs = "needs a" if self.session is None else "takes no"
            raise ValueError(f"{self.op} {needs} session")
        if operation.mutation:
            if not re.fullmatch(UUID7_PATTERN, self.id):
                raise ValueError(f"{self.op} needs a version 7 UUID as its id")
            self.id = self.id.lower()
        if self.op in PARAMS and operation.scope != "host":
            self.params = convert(PARAMS[self.op], self.params).model_dump()
        return self


def canonical_payload(request: ClientEnvelope) -> str:
    """What a request asks for, without its id, as RFC 8785 text: JavaScript's JSON, sorted."""
    try:
        return rfc8785.dumps(request.model_dump(include={"op", "session", "params"})).decode()
    except rfc8785.CanonicalizationError as error:
        raise ProtocolViolation(str(error)) from None


def compare_requests(
    earlier: ClientEnvelope | None, request: ClientEnvelope
) -> Literal["same", "conflict", "unavailable"]:
    if earlier is None:
        return "unavailable"
    same = earlier.id == request.id and canonical_payload(earlier) == canonical_payload(request)
    return "same" if same else "conflict"


def retain_until(request_id: str, admitted_at: int) -> int:
    """When, in epoch ms, the record of a mutation may be forgotten."""
    made_at = int(request_id.replace("-", "")[:12], 16)
    return max(made_at, admitted_at) + LIMITS.request_retention_ms
