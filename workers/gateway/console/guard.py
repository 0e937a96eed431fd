"""What every console route does first and last: sign-in, CSRF checks, errors and headers."""

import hmac
from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from outrider.api.common import Problem
from routing.errors import Forbidden
from workers.gateway import sse
from workers.gateway.console.forms import read_form
from workers.gateway.console.rendering import html, render
from workers.gateway.console.visit import visit_of
from workers.gateway.routes import GuardedRoute
from workers.gateway.state import gateway_of, public_url

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class OpenRoute(GuardedRoute):
    """Needs no sign-in."""

    async def admit(self, request: Request) -> None:
        if request.method != "GET" and not _is_same_origin(request):
            raise Forbidden("cross_origin", "This form was sent from another site.")

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def for_a_browser(request: Request) -> Response:
            response = await handle(request)
            if response.media_type == "application/problem+json":
                response = _refusal(request, response)
            elif response.status_code == 303 and _is_from_script(request):
                response.status_code = 204  # fetch() would follow it, and drop the page it got
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return for_a_browser


class SignedInRoute(OpenRoute):
    max_body = 4 * 1024**2

    async def admit(self, request: Request) -> None:
        await super().admit(request)
        request.state.visit = visit = await visit_of(request)
        gateway_of(request).rates.admit(visit.caller.key)
        if request.method != "GET":
            token = (await read_form(request)).raw("csrf")
            if not hmac.compare_digest(token.encode(), visit.sign_in.id.encode()):
                raise Forbidden("stale_form", "This page is from another sign-in. Reload it.")


def console_router(prefix: str = "", route: type[OpenRoute] = SignedInRoute) -> APIRouter:
    return APIRouter(prefix=prefix, route_class=route, include_in_schema=False)


def go(url: str) -> Response:
    return RedirectResponse(url, 303)


def _is_same_origin(request: Request) -> bool:
    """Browsers send `Sec-Fetch-Site` only to https and loopback, and `Origin` with every POST."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin")
    ours = (request.url.netloc, urlsplit(public_url(request)).netloc)
    return origin is None or origin.partition("://")[2] in ours


def _is_from_script(request: Request) -> bool:
    return request.headers.get("x-requested-with") == "console"


def _refusal(request: Request, response: Response) -> Response:
    problem = Problem.model_validate_json(bytes(response.body))
    if _is_from_script(request):
        return response
    if sse.wants_sse(request):
        if problem.status >= 429:
            return response
        # An EventSource cannot read a status. Reloading shows the person what is wrong.
        return Response(sse.frame('{"reload":true}'), media_type="text/event-stream")
    if problem.status == 401 and request.url.path != "/sign-in":
        here = f"{request.url.path}?{request.url.query}".removesuffix("?")
        comes_back = request.method == "GET" and here != "/"
        return go(f"/sign-in?{urlencode({'next': here})}" if comes_back else "/sign-in")
    return html(render(request, "problem.html", {"problem": problem}), problem.status)
