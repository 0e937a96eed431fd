"""The other programs of a deployment, on loopback, with the configuration that ships."""

import math
from contextlib import contextmanager
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support import require_program
from tests.support.fleet import clean_environment
from workers.local.ports import LOOPBACK, free_port
from workers.local.process import stop_all
from workers.local.roles import Service, http_status

ROOT = Path(__file__).parents[2]

http = httpx.Client(trust_env=False, verify=False, timeout=30)


@contextmanager
def running(name, command, directory, port, probe, env=None, grace_s=0):
    service = Service(
        name,
        [str(part) for part in command],
        directory / f"{name}.log",
        lambda: http_status(port, probe) == 200,
        env={**clean_environment(), **(env or {})},
        cwd=directory,
        port=port,
    )
    service.start()
    try:
        service.wait_ready()
        yield service
    finally:
        stop_all([service], grace_s)


def caddy(directory, gateway_ports):
    port = free_port()
    env = {
        "PROXY_BIND": LOOPBACK,
        "PROXY_SITE": f"http://{LOOPBACK}:{port}",
        "PROXY_GATEWAYS": " ".join(f"{LOOPBACK}:{each}" for each in gateway_ports),
        "XDG_CONFIG_HOME": str(directory),
        "XDG_DATA_HOME": str(directory),
    }
    command = [require_program("caddy"), "run", "--config", ROOT / "deploy/Caddyfile"]
    return running("caddy", command, directory, port, "/readyz", env)


def prometheus(directory, ports):
    config = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s"}
    config["rule_files"] = [str(ROOT / "deploy/prometheus" / name) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"{LOOPBACK}:{port}" for port in ports]}]
    (directory / "prometheus.yml").write_text(yaml.safe_dump(config))
    port = free_port()
    command = [
        require_program("prometheus"),
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=tsdb",
        f"--web.listen-address={LOOPBACK}:{port}",
    ]
    return running("prometheus", command, directory, port, "/-/ready")


def query(prometheus, expression):
    """The numbers that it returns. An error fails the test."""
    reply = http.get(f"{prometheus.url}/api/v1/query", params={"query": expression})
    assert reply.status_code == 200, (expression, reply.text)
    values = [float(series["value"][1]) for series in reply.json()["data"]["result"]]
    return [value for value in values if not math.isnan(value)]


def samples(port):
    text = http.get(f"http://{LOOPBACK}:{port}/metrics").raise_for_status().text
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def total(port, name, **labels):
    found = (each for each in samples(port) if each.name == name)
    return sum(each.value for each in found if labels.items() <= each.labels.items())
