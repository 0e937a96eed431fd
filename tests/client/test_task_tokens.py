"""What a browser can do with a token for one task."""

from httpx_sse import aconnect_sse

from tests.client.stage import Stage
from tests.support import eventually

APP = "https://app.example.com"


async def test_a_token_follows_and_approves_its_task_in_its_makers_name(stage):
    ann, as_ann = await stage.member("Ann")
    await stage.device()
    task = await as_ann.tasks.submit("ask first")
    token = {"token": (await as_ann.tasks.token(task.id, ["read", "approve"])).token}

    route = f"/v1/tasks/{task.id}"
    async with aconnect_sse(stage.anyone, "GET", f"{route}/events", params=token) as source:
        async for frame in source.aiter_sse():
            if frame.data and frame.json()["type"] == "task.await_approval":
                assert (await stage.anyone.post(f"{route}/approve", params=token)).is_success
            last_id = frame.id

    assert (await stage.anyone.get(route, params=token)).json()["state"] == "completed"
    # Only a 204 stops a browser from reconnecting for ever.
    resume = {"Accept": "text/event-stream", "Last-Event-ID": last_id}
    again = await stage.anyone.get(f"{route}/events", params=token, headers=resume)
    assert again.status_code == 204
    assert "task.approved" in [event.type async for event in stage.api.events.list(actor=ann.id)]


async def test_a_token_reaches_no_other_action_task_or_route(stage):
    task, other = [await stage.api.tasks.submit(text) for text in "ab"]
    token = {"token": (await stage.api.tasks.token(task.id)).token}
    for method, route in [
        ("POST", f"tasks/{task.id}/cancel"),
        ("POST", f"tasks/{task.id}/tokens"),
        ("DELETE", f"tasks/{task.id}"),
        ("GET", f"tasks/{other.id}"),
        ("GET", "tasks"),
        ("GET", "events"),
    ]:
        reply = await stage.anyone.request(method, f"/v1/{route}", params=token)
        assert reply.status_code == 403, route
    assert (
        await stage.anyone.get("/v1/tasks", params={"token": stage.team.key})
    ).status_code == 401


async def test_a_token_ends_with_its_time_or_its_key(stage):
    key = await stage.api.api_keys.create()
    task = await stage.api.tasks.submit("x")
    brief = await stage.api.tasks.token(task.id, ttl_s=1)
    lasting = await stage.client(key.key).tasks.token(task.id)

    async def status(token):
        reply = await stage.anyone.get(f"/v1/tasks/{task.id}", params={"token": token.token})
        return reply.status_code

    await eventually(lambda: status(brief), lambda code: code == 401)
    assert await status(lasting) == 200
    await stage.api.api_keys.delete(key.id)
    assert await status(lasting) == 401


async def test_only_listed_origins_may_call_the_api(stage, start_fleet):
    async def allowed(stage, origin):
        asking = {
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "content-type,idempotency-key,last-event-id",
        }
        headers = {"Origin": origin}
        preflight = await stage.anyone.options("/v1/tasks/t/approve", headers=headers | asking)
        refusal = await stage.anyone.get("/v1/tasks/t", headers=headers)  # a page must read these
        return [
            reply.headers.get("Access-Control-Allow-Origin") for reply in (preflight, refusal)
        ], preflight.is_success

    assert await allowed(stage, APP) == ([None, None], False)
    async with Stage(start_fleet(workers=0, cors_origins=APP).new_team()) as open_to_app:
        assert await allowed(open_to_app, APP) == ([APP, APP], True)
        assert await allowed(open_to_app, "https://other.example") == ([None, None], False)
