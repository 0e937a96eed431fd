"""Idempotent requests. The record commits in the script that does the work (`lua/once.lua`)."""

import hashlib
import secrets
from typing import TypedDict

from routing.store import keys
from routing.store.client import Store
from routing.store.records import read_record

_KEPT_MS = 24 * 3600 * 1000
_RETRY_WINDOW_MS = 60 * 1000


class Once(TypedDict):
    scope: str
    fingerprint: str
    ttl_ms: int


def once(*scope: str, body: bytes = b"") -> Once:
    """For a day, the same scope gives the first result; with another body, a conflict."""
    return Once(
        scope=hashlib.sha256("\n".join(scope).encode(errors="replace")).hexdigest()[:32],
        fingerprint=hashlib.sha256(body).hexdigest()[:32],
        ttl_ms=_KEPT_MS,
    )


def just_this_call() -> Once:
    """For a caller that gave no key: the store's own retry must still not do the work twice."""
    return Once(scope=secrets.token_hex(16), fingerprint="", ttl_ms=_RETRY_WINDOW_MS)


async def first_result(store: Store, partition: int, request: Once) -> str | None:
    """What the same request gave before, if it has been made."""
    first = await read_record(store, partition, keys.ONCE(partition, request["scope"]))
    return first["result"] if first and first["fingerprint"] == request["fingerprint"] else None
