"""The device kit: build a BYOK v1 device in asyncio, or speak the wire an envelope at a time."""

from outrider.device.attempt import Attempt, Handler
from outrider.device.backoff import Backoff
from outrider.device.commands import CommandRunner
from outrider.device.device import Device
from outrider.device.errors import LinkClosedError, RevokedError, TaskFailedError
from outrider.device.journal import FileJournal, Journal
from outrider.device.links import Link, PollLink, SocketLink
from outrider.device.runtimes import hello, stock_runtime
from outrider.device.session import Identity, Session
from outrider.device.simulated import SimulatedDevice

__all__ = [
    "Attempt",
    "Backoff",
    "CommandRunner",
    "Device",
    "FileJournal",
    "Handler",
    "Identity",
    "Journal",
    "Link",
    "LinkClosedError",
    "PollLink",
    "RevokedError",
    "Session",
    "SimulatedDevice",
    "SocketLink",
    "TaskFailedError",
    "hello",
    "stock_runtime",
]
