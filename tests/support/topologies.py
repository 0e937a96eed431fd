"""The ways Redis is deployed, each built from real servers with passwords."""

import functools
import os
import secrets
from pathlib import Path

import redis
import trustme
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.waiting import wait_until
from workers.local.ports import LOOPBACK, free_port
from workers.local.server import Server
from workers.local.server_binary import find_server


@functools.cache
def server_binary():
    chosen = os.environ.get("TEST_REDIS_SERVER")
    return Path(chosen) if chosen else find_server()


def connect(server):
    """A plain redis-py client, for looking behind the store's back."""
    return redis.Redis(
        LOOPBACK,
        server.port,
        password=server.password,
        decode_responses=True,
        protocol=2,
        retry=Retry(NoBackoff(), 0),
    )


def _is_primary(server):
    with connect(server) as client:
        return client.role()[0] == "master"


class Single:
    """`servers` is every process, `data_servers` those with data, `settings` is for Outrider."""

    def __init__(self, directory, options=None):
        self.directory = Path(directory)
        self.options = options or {}
        self.password = secrets.token_hex(16)
        self.servers = []
        self.data_servers = []
        self.settings = {}

    def start(self):
        self.settings = {"redis_url": self._data_server("redis").url}

    def stop(self):
        for server in self.servers:
            server.kill()

    def primaries(self):
        """Those that answer: not the dead, the frozen, or those still loading."""
        return [server for server in self.data_servers if server.is_ready() and _is_primary(server)]

    def _data_server(self, name, options=None):
        server = self._server(name, {**(options or {}), **self.options})
        self.data_servers.append(server)
        return server

    def _server(self, name, options=None, arguments=()):
        server = Server(
            server_binary(), self.directory / name, self.password, name=name, options=options
        )
        server.command = [*server.command, *arguments]
        self.servers.append(server)
        server.start()
        server.wait_ready()
        return server

    def _url(self, scheme, servers, path=""):
        hosts = ",".join(f"{LOOPBACK}:{server.port}" for server in servers)
        return f"{scheme}://:{self.password}@{hosts}{path}"


class Tls(Single):
    """Outrider is given only the TLS port. The plain one is for the test's own use."""

    def start(self):
        self.directory.mkdir(parents=True, exist_ok=True)
        authority, ca, pem = trustme.CA(), self.directory / "ca.pem", self.directory / "server.pem"
        authority.cert_pem.write_to_path(ca)
        authority.issue_cert(LOOPBACK).private_key_and_cert_chain_pem.write_to_path(pem)
        port = free_port()
        files = {"tls-cert-file": f'"{pem}"', "tls-key-file": f'"{pem}"'}
        self._data_server("redis", {"tls-port": port, "tls-auth-clients": "no", **files})
        url = f"rediss://:{self.password}@{LOOPBACK}:{port}/0?ssl_ca_certs={ca}"
        self.settings = {"redis_url": url}


class Sentinel(Single):
    """A primary, two replicas of which each write waits for one, and three sentinels."""

    SERVICE = "outrider"

    def start(self):
        shared = {"masterauth": self.password, "repl-diskless-sync-delay": 0}
        primary = self._data_server("redis-1", shared)
        for name in ("redis-2", "redis-3"):
            self._data_server(name, {**shared, "replicaof": f"{LOOPBACK} {primary.port}"})
        with connect(primary) as client:
            wait_until(lambda: client.info("replication"), _two_replicas_online)
        watch = {
            "appendonly": "no",
            "sentinel monitor": f"{self.SERVICE} {LOOPBACK} {primary.port} 2",
            "sentinel auth-pass": f"{self.SERVICE} {self.password}",
            "sentinel down-after-milliseconds": f"{self.SERVICE} 2000",
            "sentinel failover-timeout": f"{self.SERVICE} 5000",
        }
        self.sentinels = [self._server(f"sentinel-{n}", watch, ["--sentinel"]) for n in (1, 2, 3)]
        url = self._url("redis+sentinel", self.sentinels, f"/{self.SERVICE}")
        self.settings = {"redis_url": url, "redis_replicas": 1}

    def wait_until_able_to_fail_over(self):
        for sentinel in self.sentinels:
            with connect(sentinel) as client:
                wait_until(
                    functools.partial(client.info, "sentinel"),
                    lambda info: (
                        (info["master0"]["slaves"], info["master0"]["sentinels"]) == (2, 3)
                    ),
                )


def _two_replicas_online(info):
    return all(info.get(f"slave{n}", {}).get("state") == "online" for n in (0, 1))


class Cluster(Single):
    """Three primaries, and a separate server for Celery, which cannot use a Cluster."""

    def start(self):
        bus_ports = [free_port() for _ in range(3)]
        nodes = [
            self._data_server(f"redis-{n}", {"cluster-enabled": "yes", "cluster-port": port})
            for n, port in enumerate(bus_ports, 1)
        ]
        for n, node in enumerate(nodes):
            with connect(node) as client:
                slots = (n * 16384 // 3, (n + 1) * 16384 // 3 - 1)
                client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
                client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", n + 1)
                client.execute_command("CLUSTER", "MEET", LOOPBACK, nodes[0].port, bus_ports[0])
        broker = self._server("broker")
        for node in nodes:
            with connect(node) as client:
                state = functools.partial(client.execute_command, "CLUSTER", "INFO")
                wait_until(state, lambda info: "cluster_state:ok" in info)
        self.settings = {"redis_url": self._url("redis+cluster", nodes), "broker_url": broker.url}


TOPOLOGIES = {"single": Single, "tls": Tls, "sentinel": Sentinel, "cluster": Cluster}
