"""Signing a browser in. A link and a cookie each name an API key, and die with it."""

import asyncio
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from outrider.api.console import SignInLink, SignInLinkRequest
from routing.access.api_keys import principal_of_key
from routing.access.principal import Principal
from routing.console import keys
from routing.errors import Unauthorized
from routing.ids import id_of_secret, new_secret, partition_of
from routing.settings import Settings
from routing.signing import sign, verify
from routing.store.client import Store

SIGNED_IN_S = 14 * 24 * 3600

_PURPOSE = "console"


@dataclass(frozen=True)
class SignIn:
    caller: Principal
    id: str  # random, and known only to its browser, so forms carry it as their CSRF token


async def create_link(
    store: Store, caller: Principal, request: SignInLinkRequest, base_url: str
) -> SignInLink:
    secret = new_secret("otr_link", caller.partition)
    await store.command(caller.partition, "SET", _link(secret), caller.key, "EX", request.ttl_s)
    return SignInLink(
        url=f"{base_url}/sign-in?link={secret}",
        expires_at=datetime.now(UTC) + timedelta(seconds=request.ttl_s),
    )


async def principal_of_link(store: Store, secret: str, *, spend: bool) -> Principal:
    key = await store.command(partition_of(secret), "GETDEL" if spend else "GET", _link(secret))
    if key is None:
        raise Unauthorized("invalid_link", "This link has been used, or has expired.")
    return await principal_of_key(store, key.decode())


def issue_cookie(settings: Settings, caller: Principal) -> str:
    return sign(settings, _PURPOSE, {"sub": caller.key, "jti": secrets.token_hex(16)}, SIGNED_IN_S)


async def redeem_cookie(store: Store, cookie: str) -> SignIn:
    claims = verify(store.settings, _PURPOSE, cookie)
    partition = partition_of(claims["sub"])
    caller, signed_out = await asyncio.gather(
        principal_of_key(store, claims["sub"]),
        store.command(partition, "EXISTS", keys.SIGNED_OUT(partition, claims["jti"])),
    )
    if signed_out:
        raise Unauthorized("signed_out", "You have signed out.")
    return SignIn(caller, claims["jti"])


async def sign_out(store: Store, sign_in: SignIn) -> None:
    """Ends any copy of the cookie too."""
    partition = partition_of(sign_in.caller.key)
    name = keys.SIGNED_OUT(partition, sign_in.id)
    await store.command(partition, "SET", name, 1, "EX", SIGNED_IN_S)


def _link(secret: str) -> str:
    return keys.SIGN_IN_LINK(partition_of(secret), id_of_secret("link", secret))
