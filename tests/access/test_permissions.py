"""Who may call each route. A route that is missing from the table fails the first test."""

import base64
import re

from tests.hosts.scripted import ScriptedHost
from tests.support import eventually

# The least caller that a route serves. OWNER is a member, on what is their own.
OPERATOR, ADMIN, OWNER, MEMBER = "operator", "admin", "owner", "member"

TARGET = {"task": {"policy": {"mode": "auto"}, "labels": {"no": "one"}}}
SECRET = "whsec_" + base64.b64encode(bytes(24)).decode()
CHANNEL = {"provider": "webhook", "config": {"secret": SECRET}, "target": TARGET}
AUTOMATION = {"name": "nightly", "instruction": "work", "target": TARGET}
COMMAND = {"op": "sessions.create", "params": {"project": "elsewhere"}}
NAME = {"name": "a name"}


def collection(path, id, *, create, read, body=None, change=None, remove=None, listing=None):
    routes = {
        f"GET {path}": (listing or (MEMBER if read == OWNER else read), None),
        f"GET {path}/{{{id}}}": (read, None),
        f"DELETE {path}/{{{id}}}": (remove or read, None),
    }
    if create:
        routes[f"POST {path}"] = (create, body or {})
    if change:
        routes[f"PATCH {path}/{{{id}}}"] = (change, {})
    return routes


def table(fleet):
    """Each route's least caller, and a body that it takes."""
    webhook = {"url": f"{fleet.url}/nowhere", "types": ["team.created"]}
    return {
        "GET /me": (MEMBER, None),
        "GET /events": (MEMBER, None),
        "GET /usage": (MEMBER, None),
        "GET /status": (OPERATOR, None),
        "POST /reseal": (OPERATOR, None),
        "POST /sign-in-links": (MEMBER, None),
        "POST /link-codes": (MEMBER, {}),
        **collection("/teams", "team_id", create=OPERATOR, read=OPERATOR, body=NAME),
        "GET /teams/{team_id}": (MEMBER, None),
        **collection(
            "/users", "user_id", create=ADMIN, read=OWNER, body=NAME, change=ADMIN, remove=ADMIN
        ),
        **collection("/api-keys", "key_id", create=MEMBER, read=OWNER),
        **collection("/pairing-codes", "code_id", create=MEMBER, read=OWNER),
        **collection("/devices", "device_id", create=None, read=OWNER, change=OWNER),
        **collection("/tasks", "task_id", create=MEMBER, read=OWNER, body={"instruction": "work"}),
        "GET /tasks/{task_id}/events": (OWNER, None),
        "GET /tasks/{task_id}/artifacts/{n}": (OWNER, None),
        "POST /tasks/{task_id}/tokens": (OWNER, {"actions": ["read"]}),
        "POST /tasks/{task_id}/steer": (OWNER, {"text": "left"}),
        **{
            f"POST /tasks/{{task_id}}/{act}": (OWNER, {}) for act in ("approve", "reject", "cancel")
        },
        **collection("/host-keys", "key_id", create=ADMIN, read=ADMIN),
        **collection("/hosts", "host_id", create=None, read=OWNER, change=OWNER),
        "GET /host-pairings/{user_code}": (MEMBER, None),
        "POST /host-pairings/{user_code}/approve": (MEMBER, {}),
        "POST /host-pairings/{user_code}/deny": (MEMBER, {}),
        **collection("/commands", "command_id", create=MEMBER, read=OWNER, body=COMMAND),
        "POST /commands/{command_id}/cancel": (OWNER, None),
        **collection("/sessions", "session_id", create=None, read=OWNER),
        "GET /sessions/{session_id}/events": (OWNER, None),
        **collection(
            "/channels", "channel_id", create=ADMIN, read=ADMIN, body=CHANNEL, change=ADMIN
        ),
        "POST /channels/{channel_id}/connect": (ADMIN, None),
        **collection(
            "/webhooks", "webhook_id", create=ADMIN, read=ADMIN, body=webhook, change=ADMIN
        ),
        **collection("/failed-deliveries", "delivery_id", create=None, read=ADMIN),
        "POST /failed-deliveries/{delivery_id}/retry": (ADMIN, None),
        **collection(
            "/automations",
            "automation_id",
            create=MEMBER,
            read=OWNER,
            body=AUTOMATION,
            change=OWNER,
        ),
        "POST /automations/{automation_id}/trigger": (OWNER, {}),
    }


async def test_the_table_has_every_route(app, fleet):
    paths = (await app.http.get("/openapi.json")).json()["paths"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}

    assert routes - {"GET /healthz", "GET /readyz"} == {
        route.replace(" ", " /v1") for route in table(fleet)
    }


async def things_of(app, owner, host, fleet):
    """One object in each collection; the member's own wherever a member can own one."""
    machine = await owner.machine("pi")
    task, attempt = await owner.running(machine)
    await machine.say(attempt, "artifact", name="a", contentType="text/plain", inline="YQ==")
    await eventually(lambda: owner.task(task), lambda found: found["artifacts"])

    pairing = await host.start_pairing()
    await owner.post(f"/host-pairings/{pairing.user_code}/approve", 200)
    await host.finish_pairing(pairing)
    await host.start()

    made = {
        "teams": app.id,
        "users": owner.id,
        "devices": machine.id,
        "tasks": task,
        "hosts": host.id,
        "sessions": await host.new_session(),
        "failed-deliveries": "none",
    }
    for name in (
        "api-keys",
        "pairing-codes",
        "commands",
        "automations",
        "host-keys",
        "channels",
        "webhooks",
    ):
        least, body = table(fleet)[f"POST /{name}"]
        made[name] = (await (app if least == ADMIN else owner).post(f"/{name}", **body))["id"]
    return made


async def test_each_route_serves_its_least_caller_and_refuses_all_below(app, fleet, new_app):
    owner, neighbour, stranger = await app.user(), await app.user(), new_app(fleet)
    async with ScriptedHost(fleet.url) as host, fleet.http() as operator, fleet.http("x") as nobody:
        things = await things_of(app, owner, host, fleet)
        token = (await owner.post(f"/tasks/{await owner.submit()}/tokens", actions=["cancel"]))[
            "token"
        ]
        served_by = {OPERATOR: operator, ADMIN: app.http, OWNER: owner.http, MEMBER: neighbour.http}

        async def status(http, route, body, **options):
            method, path = route.split()
            name = path.split("/")[1]
            if name == "host-pairings":
                things[name] = (await host.start_pairing()).user_code
            path = re.sub(r"\{\w+\}", things.get(name, ""), path.replace("{n}", "0"))
            return (await http.request(method, f"/v1{path}", json=body, **options)).status_code

        # What deletes comes last, and among those, what takes other things with it.
        last = ["DELETE /hosts/{host_id}", "DELETE /users/{user_id}", "DELETE /teams/{team_id}"]
        routes = table(fleet)
        for route in sorted(
            routes, key=lambda r: (r.startswith("DELETE"), r in last and last.index(r) + 1)
        ):
            least, body = routes[route]
            refused = {"no key": (nobody, {401})}
            if least in (OPERATOR, ADMIN):
                refused["a member"] = (owner.http, {403})
            if least == OPERATOR:
                refused["an admin"] = (app.http, {403})
            if least == OWNER:
                refused["another member"] = (neighbour.http, {403, 404})
            if least != OPERATOR and "{" in route and "pairings" not in route:
                refused["another team"] = (stranger.http, {404})
            for who, (http, expected) in refused.items():
                assert await status(http, route, body) in expected, f"{route} for {who}"
            as_browser = {"headers": {"Authorization": f"Bearer {token}"}}
            assert await status(nobody, route, body, **as_browser) == 403, (
                f"{route} for a task token"
            )

            served = {404} if "{delivery_id}" in route else {200, 201, 204, 409}
            assert await status(served_by[least], route, body) in served, f"{route} for {least}"
