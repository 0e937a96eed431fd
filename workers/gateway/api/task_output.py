"""What a task put out: its events and its artifacts."""

import re
from collections.abc import AsyncGenerator
from typing import Annotated
from urllib.parse import quote

from fastapi import Header, Query, Request, Response
from fastapi.responses import StreamingResponse

from outrider.api.common import Page
from outrider.api.events import Event
from routing.tasks.events import read_events, watch_events
from routing.tasks.reading import open_artifact
from workers.gateway import sse
from workers.gateway.state import StoreDep
from workers.gateway.v1 import CallerDep, api_router, task_token_may

router = api_router("/tasks/{task_id}", "tasks")

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(; ?charset=[\w-]+)?", re.ASCII)
_HIGHEST_ID = 10**12


@router.get(
    "/events",
    response_model=Page[Event],
    responses={**sse.SSE_RESPONSES, 204: {"description": "SSE: the task's last event was sent."}},
    openapi_extra=task_token_may("read"),
)
async def list_task_events(
    request: Request,
    store: StoreDep,
    caller: CallerDep,
    task_id: str,
    after: Annotated[int, Query(ge=0, le=_HIGHEST_ID, description="An event's id.")] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 1000,
    last_event_id: Annotated[int | None, Header(ge=0, le=_HIGHEST_ID)] = None,
) -> Response:
    """Oldest first. As SSE, the stream ends after `task.ended`."""
    first = await read_events(store, caller, task_id, last_event_id or after, limit)
    if not sse.wants_sse(request):
        next_ = f',"next":"{first.cursor}"' if first.more else ""
        body = f'{{"items":[{",".join(first.lines.values())}]{next_}}}'
        return Response(body, media_type="application/json")
    if first.ended and not first.lines:
        return Response(status_code=204)  # tells a browser not to reconnect

    async def frames() -> AsyncGenerator[str, None]:
        page = first
        with watch_events(store, caller, task_id) as news:
            while True:
                chunk = "".join(sse.frame(line, id_) for id_, line in page.lines.items())
                yield chunk or sse.KEEP_ALIVE
                if page.ended:
                    return
                if not page.more and page is not first:
                    await news.wait(sse.QUIET_S)
                page = await read_events(store, caller, task_id, page.cursor, limit)

    return sse.sse_response(request, caller, frames())


@router.get(
    "/artifacts/{n}",
    response_class=StreamingResponse,
    responses={200: {"content": {"*/*": {}}}},
    openapi_extra=task_token_may("read"),
)
async def download_artifact(store: StoreDep, caller: CallerDep, task_id: str, n: int) -> Response:
    """Always as an attachment: what a device wrote must not run on this origin."""
    artifact, content = await open_artifact(store, caller, task_id, n)
    known = _MEDIA_TYPE.fullmatch(artifact.content_type)
    headers = {
        "Content-Type": artifact.content_type if known else "application/octet-stream",
        "Content-Length": str(artifact.size),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(artifact.name, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(content, headers=headers)
