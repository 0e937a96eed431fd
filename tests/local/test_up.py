import os
import signal
import socket
import stat
import subprocess

import httpx
import psutil
import pytest
import redis

from tests.support import wait_until
from tests.support.fleet import clean_environment
from workers.local.roles import OUTRIDER, http_status


def test_the_key_in_the_data_dir_is_the_operators(running):
    assert running.get("/v1/me").json()["role"] == "operator"


def test_secrets_are_readable_by_their_owner_alone(running):
    secrets = ["admin.key", "secret.key", "redis.password", "flower.login", "redis/server.conf"]
    assert {stat.S_IMODE((running.data / name).stat().st_mode) for name in secrets} == {0o600}
    commands = " ".join(part for process in running.family() for part in process.cmdline())
    assert not [name for name in secrets if (running.data / name).read_text().strip() in commands]


def test_everything_listens_on_loopback(running):
    listening = [
        connection.laddr
        for process in running.family()
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert len(listening) == 6  # Redis, the gateway, three workers and Flower
    assert {address.ip for address in listening} == {"127.0.0.1"}


def test_the_embedded_server_wants_its_password(running):
    with pytest.raises(redis.AuthenticationError):
        redis.from_url(f"redis://127.0.0.1:{running.ready['redis_port']}").ping()


def test_other_commands_find_it_and_see_nothing_unsafe(running):
    env = {**clean_environment(), "OUTRIDER_DATA_DIR": str(running.data)}
    done = subprocess.run([*OUTRIDER, "status", "--check"], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_flower_takes_the_login_in_the_data_dir(running):
    login = tuple((running.data / "flower.login").read_text().strip().split(":"))
    assert httpx.get(running.ready["flower_url"]).status_code == 401
    assert httpx.get(running.ready["flower_url"], auth=login).status_code == 200


def test_a_setting_in_dot_env_wins_over_the_default(running):
    gateway = psutil.Process(running.ready["pids"]["gateway"])
    assert gateway.environ()["OUTRIDER_PUBLIC_URL"] == "https://fleet.example"


def test_a_second_up_on_the_same_data_is_refused(running):
    second = running.run()
    assert second.returncode == 1
    assert "another `outrider up` is using" in second.stderr
    assert running.get("/v1/me").status_code == 200


def test_dead_children_are_restarted(running):
    for name in ("redis", "gateway", "dispatcher"):
        os.kill(running.ready["pids"][name], signal.SIGKILL)
    wait_until(running.stderr.read_text, lambda said: said.count("will be restarted") >= 3)
    dispatcher_port = httpx.URL(running.ready["worker_urls"]["dispatcher"]).port
    wait_until(lambda: http_status(dispatcher_port, "/healthz") == 200)
    wait_until(lambda: http_status(running.port, "/readyz") == 200)
    assert running.get("/v1/me").status_code == 200


def test_ctrl_c_leaves_nothing_running(running):
    assert running.end(signal.SIGINT) == 0
    assert "Traceback" not in running.stderr.read_text()


def test_a_taken_port_is_named(up):
    with socket.create_server(("127.0.0.1", up.port)):
        done = up.run()
    assert done.returncode == 1
    assert f"port {up.port} is in use" in done.stderr


def test_a_bad_setting_is_named_before_anything_starts(up):
    (up.cwd / ".env").write_text("OUTRIDER_LEASE_S=soon\n")
    done = up.run()
    assert done.returncode == 1
    assert "OUTRIDER_LEASE_S" in done.stderr
    assert not (up.data / "logs").exists()


def test_it_leaves_the_operator_key_of_another_fleets_store_alone(up, start_fleet):
    fleet = start_fleet(workers=0)
    up.start("--redis-url", fleet.settings["redis_url"])
    assert "redis" not in up.ready["pids"]
    assert "Put the operator's key in" in up.stderr.read_text()
    (up.data / "admin.key").write_text(fleet.operator_key)
    assert up.get("/v1/me").json()["role"] == "operator"
    up.end(signal.SIGKILL)  # even so, its children go with it
