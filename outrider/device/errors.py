"""What the device kit raises, beside `UnreachableError` and `ApiError`."""

from outrider.errors import OutriderError, UnreachableError


class RevokedError(OutriderError):
    """The fleet no longer knows this device. Only pairing again helps."""


class LinkClosedError(UnreachableError):
    """The link ended. `code` is the WebSocket close code, if the fleet sent one."""

    def __init__(self, code: int | None = None, reason: str = "") -> None:
        super().__init__(f"the link was closed ({code} {reason})" if code else "the link was lost")
        self.code = code
        self.reason = reason


class TaskFailedError(OutriderError):
    """Raised by a handler to fail its task with this reason."""

    def __init__(self, reason: str, *, retryable: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.retryable = retryable
