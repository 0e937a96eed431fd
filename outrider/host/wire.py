"""The HTTP calls that a host makes, one method each."""

import asyncio
import json
import time
import uuid
from collections.abc import Iterable, Sequence
from typing import Any, Self, get_args

import httpx

from outrider import felan
from outrider.errors import ApiError

DAEMON_VERSION = "outrider-host-kit"

EVERYTHING = felan.Capabilities(
    operations=list(get_args(felan.RemoteOperation)),
    interaction_kinds=list(get_args(felan.InteractionKind)),
    features=[felan.INSTRUCTIONS_FEATURE, felan.SESSION_ID_FEATURE],
)


class HostRefusedError(ApiError):
    """The platform said no. `code` is its machine word, and `problem` holds the details."""


class LoginRequiredError(HostRefusedError):
    """The credential is unknown or revoked, or the host's version is not served. Do not retry."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class HostWire:
    """`credential` is a host key. Without one, call `start_pairing` and `finish_pairing`.

    Keep `install_id` across restarts: it is what makes this the same host.
    """

    def __init__(
        self,
        url: str,
        credential: str | None = None,
        *,
        name: str = "host",
        install_id: str | None = None,
    ) -> None:
        self.url = url.rstrip("/")
        self.credential = credential
        self.hello = felan.HostTokenRequest(
            install_id=install_id or str(uuid.uuid4()),
            name=name,
            daemon_version=DAEMON_VERSION,
            protocol=felan.PROTOCOL_VERSION,
            row_schema_version=felan.ROW_SCHEMA_VERSION,
        )
        self._http = httpx.AsyncClient(timeout=15, headers={"Content-Type": "application/json"})
        self._grant: felan.HostTokenResponse | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def start_pairing(self) -> felan.HostPairingStartResponse:
        reply = await self._post(f"{self.url}/api/v1/hosts/pairings", self.hello)
        return felan.parse(felan.HostPairingStartResponse, reply)

    async def finish_pairing(self, pairing: felan.HostPairingStartResponse) -> felan.HostIdentity:
        """Wait until someone approves `pairing.user_code`, and keep the credential."""
        poll = felan.HostPairingPollRequest(device_code=pairing.device_code)
        interval = pairing.interval
        while True:
            try:
                reply = await self._post(f"{self.url}/api/v1/hosts/pairings/poll", poll)
            except HostRefusedError as error:
                if error.code == "slow_down":
                    interval += 5
                elif error.code != "authorization_pending" and error.status < 429:
                    raise
                await asyncio.sleep(interval)
            else:
                granted = felan.parse(felan.HostPairingPollResponse, reply)
                self.credential, self._grant = granted.credential, None
                return granted.host

    async def grant(self) -> felan.HostTokenResponse:
        """The current token, exchanged anew when it is due."""
        if self._grant is None or self._grant.refresh_at <= now_ms():
            bearer = {"Authorization": f"Bearer {self.credential}"}
            reply = await self._post(f"{self.url}/api/v1/hosts/token", self.hello, bearer)
            self._grant = felan.parse(felan.HostTokenResponse, reply)
        return self._grant

    @property
    def token(self) -> str | None:
        return self._grant.token if self._grant else None

    async def register(
        self, projects: Iterable[str | felan.Project], capabilities: felan.Capabilities = EVERYTHING
    ) -> None:
        """A project given as a bare id is named after it, and lies at `/ID`."""
        registration = felan.HostRegistration(
            name=self.hello.name,
            daemon_version=self.hello.daemon_version,
            row_schema_version=self.hello.row_schema_version,
            capabilities=capabilities,
            projects=[
                felan.Project(id=each, name=each, path=f"/{each}")
                if isinstance(each, str)
                else each
                for each in projects
            ],
        )
        await self.rpc("host_register", p_registration=registration)

    async def heartbeat(self) -> None:
        await self.rpc("host_heartbeat")

    async def claim(self) -> list[felan.RemoteCommandRow]:
        """Every command not yet completed, in the order to run them."""
        rows = await self.rpc("claim_session_commands")
        parsed = (felan.convert(felan.ClaimedRow, row).parsed() for row in rows)
        return sorted(parsed, key=lambda row: row.id)

    async def complete(self, outcome: felan.Response) -> None:
        await self.rpc("complete_session_command", p_id=outcome.re, p_outcome=outcome)

    async def publish(
        self, session: felan.PublishedSession, events: Sequence[felan.PublishedEvent] = ()
    ) -> int:
        """Returns the last `seq` stored."""
        return int(await self.rpc("publish_session_events", p_session=session, p_events=events))

    async def rpc(self, name: str, **arguments: object) -> Any:
        grant = await self.grant()
        headers = {
            "Authorization": f"Bearer {grant.token}",
            "apikey": grant.supabase.publishable_key,
        }
        try:
            reply = await self._post(f"{grant.supabase.url}/rest/v1/rpc/{name}", arguments, headers)
        except HostRefusedError as error:
            if error.status in (401, 403) and error.code != "forbidden":
                self._grant = None
            raise
        return json.loads(reply) if reply else None

    async def _post(self, url: str, body: object, headers: dict[str, str] | None = None) -> bytes:
        response = await self._http.post(url, content=felan.encode(body), headers=headers)
        if not response.is_success:
            raise _refusal(response)
        return response.content


def _refusal(response: httpx.Response) -> HostRefusedError:
    status = response.status_code
    try:
        body = response.json()
        code, message = body["code"], body["message"]
    except (ValueError, KeyError, TypeError):
        return HostRefusedError(f"HTTP {status}", status, "unknown")
    if "details" not in body:  # from a credential route, not an RPC
        kind = LoginRequiredError if status in (401, 403, 426) else HostRefusedError
        return kind(message, status, code)
    details = json.loads(body["details"] or "{}")
    return HostRefusedError(body.get("hint") or message, status, message, details)
