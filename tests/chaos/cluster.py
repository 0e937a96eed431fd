"""A Cluster that can fail over, and moving a slot as `redis-cli --cluster reshard` does."""

import functools

from tests.support import wait_until
from tests.support.topologies import Cluster, connect
from workers.local.ports import LOOPBACK, free_port


def ask(server, *command):
    with connect(server) as client:
        return client.execute_command(*command)


def info(server, section):
    with connect(server) as client:
        return client.info(section)


class ReplicatedCluster(Cluster):
    """Three primaries with a replica each, which every write waits for."""

    def start(self):
        self.options = {
            "masterauth": self.password,
            "repl-diskless-sync-delay": 0,
            "cluster-node-timeout": 2000,
            "cluster-require-full-coverage": "no",
            "cluster-allow-replica-migration": "no",
            **self.options,
        }
        super().start()
        for n, primary in enumerate(list(self.data_servers), 4):
            bus_port, primary_id = free_port(), ask(primary, "CLUSTER", "MYID")
            options = {"cluster-enabled": "yes", "cluster-port": bus_port}
            replica = self._data_server(f"redis-{n}", options)
            ask(primary, "CLUSTER", "MEET", LOOPBACK, replica.port, bus_port)
            nodes = functools.partial(ask, replica, "CLUSTER", "NODES")
            wait_until(nodes, lambda known, id=primary_id: id in known)
            ask(replica, "CLUSTER", "REPLICATE", primary_id)
        wait_until(lambda: cluster_is_whole(self))
        self.settings["redis_replicas"] = 1


def cluster_is_whole(cluster):
    """Every node knows every other to be well, and each primary has its replica."""
    for server in cluster.data_servers:
        if not server.is_ready():
            return False
        nodes = ask(server, "CLUSTER", "NODES")
        if nodes.count("slave") != 3 or nodes.count("master") != 3 or "fail" in nodes:
            return False
        if info(server, "replication").get("master_link_status") == "down":
            return False
    return True


def owner_of(cluster, slot):
    ranges = ask(cluster.primaries()[0], "CLUSTER", "SLOTS")
    port = next(node[1] for first, last, node, *_ in ranges if first <= slot <= last)
    return next(server for server in cluster.data_servers if server.port == port)


def move_slot(cluster, slot):
    source = owner_of(cluster, slot)
    target, bystander = (server for server in cluster.primaries() if server is not source)
    source_id, target_id = (ask(server, "CLUSTER", "MYID") for server in (source, target))
    ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
    ask(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
    while names := ask(source, "CLUSTER", "GETKEYSINSLOT", slot, 500):
        where = (LOOPBACK, target.port, "", 0, 30_000, "AUTH", cluster.password)
        ask(source, "MIGRATE", *where, "KEYS", *names)
    for server in (target, source, bystander):
        ask(server, "CLUSTER", "SETSLOT", slot, "NODE", target_id)
