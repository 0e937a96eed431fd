"""A real S3-compatible server: SeaweedFS, if `weed` is on PATH."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack

import httpx
import pytest
from obstore.exceptions import BaseError
from obstore.store import S3Store

PORT_FLAGS = [
    f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
]


def free_ports(count):
    with ExitStack() as held:
        listeners = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory):
    """The `AWS_*` variables that reach a server with an empty bucket called `blobs`."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS (`weed`) is not on PATH")
    folder = tmp_path_factory.mktemp("s3")
    ports = dict(zip(PORT_FLAGS, free_ports(len(PORT_FLAGS)), strict=True))
    credentials = [{"accessKey": "outrider", "secretKey": "test-secret"}]
    identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = [
        *("weed", "server", "-s3", f"-dir={folder}", f"-s3.config={folder}/s3.json"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
        *("-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0"),
        "-master.electionTimeout=200ms",
        "-master.heartbeatInterval=50ms",
        *(f"{flag}={port}" for flag, port in ports.items()),
    ]
    environment = {
        "AWS_ENDPOINT": f"http://127.0.0.1:{ports['-s3.port']}",
        "AWS_ACCESS_KEY_ID": "outrider",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_ALLOW_HTTP": "true",
    }
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            make_bucket(f"http://127.0.0.1:{ports['-filer.port']}", environment, folder / "log")
            yield environment
        finally:
            server.kill()


def make_bucket(filer, environment, log):
    deadline = time.monotonic() + 90
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        bucket = S3Store("blobs", retry_config={"max_retries": 0})
    while True:
        try:
            httpx.post(f"{filer}/buckets/blobs/")
            bucket.put("ready", b"ready" * 1000)
            return bucket.delete("ready")
        except (httpx.TransportError, BaseError, OSError):
            assert time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.2)
