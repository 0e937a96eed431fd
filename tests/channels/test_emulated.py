"""GitHub and Slack as the `emulate` package plays them: a second reading of their APIs."""

import json
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from tests.channels.doubles import Slack, app_key, pem
from tests.channels.office import ANN, ASKING, Room
from tests.support import eventually, require_program
from workers.local.ports import free_port

EMULATE = "emulate@0.12.2"  # 1.0.2 is an unrelated project
SERVE = """
import { createEmulator } from "emulate";
await createEmulator({ ...JSON.parse(process.argv[1]), hostname: "127.0.0.1" });
console.log("ready");
process.stdin.on("end", () => process.exit()).resume();
"""


@pytest.fixture(scope="session")
def emulate(pytestconfig):
    node, npm, folder = (
        require_program("node"),
        require_program("npm"),
        pytestconfig.cache.mkdir("emulate"),
    )
    if not (folder / "node_modules" / "emulate").exists():
        quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
        subprocess.run([npm, "install", "--prefix", folder, *quietly, EMULATE], check=True)

    @contextmanager
    def serve(service, port, seed):
        options = json.dumps({"service": service, "port": port, "seed": seed})
        command = [node, "--input-type=module", "--eval", SERVE, options]
        with subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            assert process.stdout.readline() == b"ready\n"
            yield

    return serve


async def person_at(office, port):
    headers = {"Authorization": "Bearer ann"}
    http = httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False)
    return await office.enter_async_context(http)


async def test_a_github_comment_is_run_approved_and_answered(office, emulate):
    await office.device()
    port, key = free_port(), pem(app_key())
    config = {"app_id": 7, "app_slug": "outrider", "private_key": key, "webhook_secret": "hook"}
    channel = await office.api.channels.create(
        "github", config={**config, "api_url": f"http://127.0.0.1:{port}"}, target=ASKING
    )
    app = {
        **config,
        "slug": "outrider",
        "name": "Outrider",
        "permissions": {"issues": "write", "pull_requests": "write"},
        "events": ["issue_comment", "pull_request_review_comment"],
        "webhook_url": channel.url,
        "installations": [{"installation_id": 9, "account": "ann", "repository_selection": "all"}],
    }
    seed = {
        "tokens": {"ann": {"login": "ann", "scopes": ["repo", "user"]}},
        "github": {
            "users": [{"login": "ann"}],
            "repos": [{"owner": "ann", "name": "shop"}],
            "apps": [app],
        },
    }
    office.enter_context(emulate("github", port, seed))
    ann, comments = await person_at(office, port), "/repos/ann/shop/issues/1/comments"
    account = {"provider": "github", "id": str((await ann.get("/users/ann")).json()["id"])}
    await office.api.users.delete(office.users[ANN])
    for user in set(office.users.values()) - {office.users[ANN]}:
        await office.api.users.update(user, identities=[])
    await office.api.users.create("Ann", identities=[account])
    assert (await office.api.channels.connect(channel.id)).account == "outrider"

    async def shown(text):
        async def bodies():
            return [c["body"] for c in (await ann.get(comments)).json() if text in c["body"]]

        return (await eventually(bodies))[0]

    await ann.post("/repos/ann/shop/issues", json={"title": "Flaky"})
    await ann.post(comments, json={"body": "@outrider fix the flaky test"})
    command = (await shown("/approve")).split("- Approve: `")[1].split("`")[0]
    await ann.post(comments, json={"body": command})
    await shown("Approved by Ann")
    await shown("Simulated: fix the flaky test")
    assert len(await office.tasks()) == 1  # the bot's comments were echoed, and started nothing


async def test_slack_replies_are_posted_in_the_thread_and_edited(office, emulate):
    """It sends no mentions or clicks, so the double builds those."""
    await office.device()
    port = free_port()
    seed = {
        "tokens": {"ann": {"login": "ann"}, "xoxb-s3cret": {"login": "bot"}},
        "slack": {"users": [{"name": "ann"}, {"name": "bot"}], "channels": [{"name": "dev"}]},
    }
    office.enter_context(emulate("slack", port, seed))
    chat, ann = office.enter_context(Slack()), await person_at(office, port)
    config = {**chat.config, "api_url": f"http://127.0.0.1:{port}/api/"}
    room = Room(chat, await office.api.channels.create("slack", config=config, target=ASKING))
    root = (await ann.post("/api/chat.postMessage", json={"channel": "dev", "text": "hi"})).json()
    where = {"channel": root["channel"], "thread_ts": root["ts"]}

    async def shown(text):
        async def messages():
            query = {"channel": root["channel"], "ts": root["ts"]}
            thread = (await ann.post("/api/conversations.replies", json=query)).json()
            return [message for message in thread["messages"] if text in message["text"]]

        return (await eventually(messages))[0]

    await room.deliver(chat.say(ANN, "fix a < b", **where))
    prompt = await shown("needs approval")
    await room.deliver(chat.say(ANN, prompt["blocks"][-1]["elements"][0]["value"], **where))
    assert (await shown("Approved by Ann"))["ts"] == prompt["ts"]
    await shown("Simulated: fix a &lt; b")
