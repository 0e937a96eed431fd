"""Serving the assets."""

from fastapi import Response

from routing.errors import not_found
from workers.gateway.console.assets import ASSETS, VERSION
from workers.gateway.console.guard import OpenRoute, console_router

router = console_router("/static", OpenRoute)


@router.get("/{name}")
async def asset(name: str, v: str = "") -> Response:
    if name not in ASSETS:
        raise not_found("file")
    content, media_type = ASSETS[name]
    # During an upgrade, a gateway may be asked for another's version.
    caching = "max-age=31536000, immutable" if v == VERSION else "no-store"
    return Response(content, media_type=media_type, headers={"Cache-Control": caching})
