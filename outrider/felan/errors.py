"""The protocol's error codes, and the exception for a value that breaks it."""

ERROR_CODES = frozenset(
    {
        "invalid_request",
        "unsupported_operation",
        "protocol_mismatch",
        "unavailable",
        "authentication_required",
        "busy",
        "request_conflict",
        "stale_request",
        "expired",
        "not_found",
        "forbidden",
        "already_resolved",
        "storage_failure",
        "ownership_lost",
        "resync_required",
        "indeterminate",
        "request_capacity",
        "target_mismatch",
    }
)
"""The codes known today. The set is open: a peer may send others."""


class ProtocolViolation(ValueError):
    """A value breaks the protocol. `code` is the error code to answer its sender with."""

    def __init__(self, message: str, code: str = "invalid_request") -> None:
        super().__init__(message)
        self.code = code
