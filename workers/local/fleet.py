"""Starts and stops the fleet of `outrider up`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from workers.local.data_dir import DataDir, write_private
from workers.local.ports import LOOPBACK, require_free
from workers.local.process import Process, stop_all
from workers.local.roles import WORKER_ROLES, Launcher, Service, http_status
from workers.local.server import Server
from workers.local.server_binary import find_server

__all__ = ["LocalFleet", "run_fleet"]

_GRACE_S = 8


@dataclass
class LocalFleet:
    gateway: Service
    workers: list[Service]
    flower: Service | None
    server: Server | None
    admin_key: str = field(repr=False)

    @property
    def processes(self) -> list[Process]:
        return [each for each in (self.server, self.gateway, *self.workers, self.flower) if each]


@contextmanager
def run_fleet(
    data: DataDir,
    port: int,
    env: Mapping[str, str],
    *,
    announce: Callable[[str], None],
    cwd: Path | None = None,
    with_flower: bool = True,
) -> Iterator[LocalFleet]:
    """A fleet that is ready inside the block and gone after it. Settings in `env` win over ours."""
    with data.locked() as lock, ExitStack() as running:
        require_free(port)
        url = f"http://{LOOPBACK}:{port}"
        defaults = {
            "OUTRIDER_SECRET_KEY": data.secret_key(),
            "OUTRIDER_PUBLIC_URL": url,
            "OUTRIDER_BLOB_URL": data.blobs.as_uri(),
            "OUTRIDER_LOG_FORMAT": "text",
        }
        server = None
        if "OUTRIDER_REDIS_URL" not in env:
            server = _embedded_server(data, lock, announce)
            running.callback(stop_all, [server], _GRACE_S)
            server.start()
            server.wait_ready()
            defaults["OUTRIDER_REDIS_URL"] = server.url

        launcher = Launcher({**defaults, **env}, data.logs, cwd, holds=[lock])
        gateway = launcher.gateway(port)
        workers = [launcher.worker(role) for role in WORKER_ROLES]
        login = env.get("OUTRIDER_FLOWER_LOGIN") or data.flower_login()
        flower = launcher.flower(login) if with_flower else None
        services = [each for each in (gateway, *workers, flower) if each]
        running.callback(stop_all, services, _GRACE_S)
        for service in services:
            service.start()

        key = data.admin_key() or _issue_key(data, launcher)
        for service in services:
            service.wait_ready()
        if http_status(port, "/v1/teams", {"Authorization": f"Bearer {key}"}) == 401:
            announce(f"The store does not know the key in {data.admin_key_file}: replacing it")
            key = _issue_key(data, launcher)
        write_private(data.url_file, url)
        yield LocalFleet(gateway, workers, flower, server, key)


def _embedded_server(data: DataDir, lock: int, announce: Callable[[str], None]) -> Server:
    return Server(
        find_server(announce),
        data.redis,
        data.redis_password(),
        log_file=data.logs / "redis.log",
        holds=[lock],
    )


def _issue_key(data: DataDir, launcher: Launcher) -> str:
    key = launcher.new_operator_key()
    write_private(data.admin_key_file, key)
    return key
