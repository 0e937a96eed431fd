"""The host's own client library, `@supabase/supabase-js`, against two gateways."""

import asyncio
import os
import shutil
import subprocess
from contextlib import aclosing
from pathlib import Path

import pytest

from tests.hosts.scripted import until
from tests.support import require_program

PACKAGES = ["@supabase/supabase-js@2.97.0", "ws@8"]  # Node before 22 has no WebSocket of its own
SCRIPT = Path(__file__).with_name("supabase_host.mjs")


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    directory = tmp_path_factory.mktemp("node")
    options = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]
    command = [require_program("npm"), "install", "--prefix", directory, *options, *PACKAGES]
    installed = subprocess.run(command, capture_output=True, text=True, timeout=150)
    assert installed.returncode == 0, installed.stderr
    return shutil.copy(SCRIPT, directory)


async def test_it_registers_is_woken_claims_completes_publishes_and_streams(script, fleet, cast):
    member, key = await cast.member(), await cast.admin.host_keys.create()
    env = {
        **os.environ,
        "API_URL": fleet.urls[0],
        "REALTIME_URL": fleet.urls[1],
        "HOST_KEY": key.key,
    }
    node = await asyncio.create_subprocess_exec(
        require_program("node"), script, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    try:
        assert await asyncio.wait_for(node.stdout.readline(), 60) == b"listening\n"
        command = await member.client.sessions.create("shop", "héllo")
        session = (await member.client.commands.wait(command.id, 30)).session
        async with aclosing(member.client.sessions.events(session)) as events:
            seen = await until(events, lambda event: event.data.get("text") == "héllo")
            node.stdin.write(b"go on\n")
            seen += await until(events, lambda event: event.id == 3)
        assert await asyncio.wait_for(node.wait(), 30) == 0
    finally:
        if node.returncode is None:
            node.kill()
            await node.wait()

    assert [event.id for event in seen] == [1, None, None, 2, 3]
    assert [event.data["stream"]["offset"] for event in seen[1:3]] == [0, 11]
    ended = await member.client.commands.wait(command.id, 30, until="run_end")
    assert (ended.succeeded, ended.run.text) == (True, "You said 🌍 héllo")
