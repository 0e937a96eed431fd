"""One line for each log record, with what was passed as `extra` as its fields.

Prompts and secrets stay out by two rules. Libraries, which log URLs and frames when verbose, are
heard only from `warning` up. An exception is logged as its type and its stack, and with its
message only if that cannot be quoting someone's input.

A warning that a peer can cause, it can cause a million times, so repeats are thinned out.
"""

import json
import logging
import re
import sys
import traceback
from datetime import UTC, datetime

from workers.observability.settings import ObservabilitySettings

__all__ = ["LineFormatter", "RepeatFilter", "configure_logging"]

_OUR_LOGGERS = ("outrider", "routing", "workers")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_FROM_LIBRARIES = {"data", "color_message"}  # Celery's copy of a task; uvicorn's coloured message
_URL_PASSWORD = re.compile(r"(?<=://)([^/@:\s]*):[^/\s]*@")
_QUOTE_NO_INPUT = ("redis.", "kombu.", "routing.", "workers.")
_REPEATS, _WINDOW_S = 10, 60


def configure_logging(role: str) -> None:
    settings = ObservabilitySettings()
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(LineFormatter(role, as_json=settings.log_format == "json"))
    handler.addFilter(RepeatFilter())
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
    for name in _OUR_LOGGERS:
        logging.getLogger(name).setLevel(level)


class RepeatFilter(logging.Filter):
    """Passes ten warnings or errors a minute from one line of code, and then says how many not."""

    def __init__(self) -> None:
        super().__init__()
        self._windows: dict[tuple[str, int], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        place = record.pathname, record.lineno
        ends_at, count = self._windows.get(place, (0, 0))
        if record.created >= ends_at:
            if count > _REPEATS:
                record.repeats_left_out = count - _REPEATS
            ends_at, count = record.created + _WINDOW_S, 0
        self._windows[place] = ends_at, count + 1
        return count < _REPEATS


class LineFormatter(logging.Formatter):
    def __init__(self, role: str, as_json: bool = True) -> None:
        super().__init__()
        self.role = role
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level = record.levelname.lower()
        fields = {
            name: value
            for name, value in vars(record).items()
            if name not in _STANDARD and name not in _FROM_LIBRARIES
        }
        error = record.exc_info[1] if record.exc_info else None
        if error:
            fields |= {"error": _describe(error), "stack": _stack(error)}
        if self.as_json:
            head = {"time": time, "level": level, "role": self.role, "logger": record.name}
            line = json.dumps({**head, "message": record.getMessage(), **fields}, default=str)
        else:
            pairs = (f"{name}={json.dumps(value, default=str)}" for name, value in fields.items())
            line = " ".join([time, f"{level:<7}", json.dumps(record.getMessage())[1:-1], *pairs])
        return _URL_PASSWORD.sub(r"\1:***@", line)


def _describe(error: BaseException) -> str:
    kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    harmless = isinstance(error, OSError | AttributeError | TypeError | NameError | ImportError)
    return f"{kind}: {error}" if harmless or kind.startswith(_QUOTE_NO_INPUT) else kind


def _stack(error: BaseException) -> list[str]:
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    if isinstance(error, BaseExceptionGroup):
        causes = list(error.exceptions)
    else:
        causes = [error.__cause__] if error.__cause__ else []
    for cause in causes:
        stack += [f"caused by {_describe(cause)}", *_stack(cause)]
    return stack
