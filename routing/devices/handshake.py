"""What a hello must say, and what we answer."""

from outrider.byok import (
    PROTOCOL_VERSION,
    ConnAckPayload,
    ConnHelloPayload,
    Envelope,
    create_envelope,
    timestamp,
)
from routing.devices.store import note_runtimes
from routing.errors import Invalid
from routing.store.client import Store
from routing.store.records import Record

SERVER_FLAGS = [
    "steer",
    "blob-upload",
    "interactive-approval",
    "approval_resolved",
    "approval-targeting",
    "result-document",
]


def fault_in(hello: ConnHelloPayload, device: Record) -> str | None:
    if PROTOCOL_VERSION not in hello.protocol_versions:
        return f"this server speaks only protocol version {PROTOCOL_VERSION}"
    if hello.device_id != device["id"]:
        return "deviceId is not the token's"
    if hello.product_id != device.get("product_id", hello.product_id):
        return "productId is not the one the device was paired for"
    return None


async def accept_hello(store: Store, device: Record, hello: ConnHelloPayload) -> None:
    if fault := fault_in(hello, device):
        raise Invalid("bad_hello", fault)
    if hello.runtimes is not None:
        await note_runtimes(store, device, hello.runtimes)


def ack(cursor: int) -> Envelope:
    """An ack is never replayed, so it takes no `seq` of its own and repeats the device's."""
    payload = ConnAckPayload(
        protocol_version=PROTOCOL_VERSION, capabilities=SERVER_FLAGS, server_time=timestamp()
    )
    return create_envelope("conn.ack", payload, seq=cursor)
