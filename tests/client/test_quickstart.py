"""Runs docs/quickstart.md as it is written, on a port and in folders of its own."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support import wait_until
from tests.support.fleet import clean_environment
from workers.local.ports import free_port

PAGE = Path(__file__).parents[2] / "docs" / "quickstart.md"


@contextmanager
def terminal(command, log, **options):
    """A command left running, and ended with Ctrl-C."""
    with (
        log.open("w") as screen,
        subprocess.Popen(
            ["sh", "-c", command], stdout=screen, stderr=screen, start_new_session=True, **options
        ) as shell,
    ):
        try:
            yield
        finally:
            os.killpg(shell.pid, signal.SIGINT)


def test_the_quickstart_runs_a_task_on_this_machine(tmp_path):
    blocks = re.findall(r"```\w+\n(.*?)```", PAGE.read_text(), re.DOTALL)
    _install, up, device, make_key, program, run_program, printed, look_around = blocks
    assert len(program.splitlines()) <= 10
    (tmp_path / "hello.py").write_text(program)
    port = free_port()
    env = clean_environment() | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "OUTRIDER_PORT": str(port),
        "OUTRIDER_URL": f"http://127.0.0.1:{port}",
        "OUTRIDER_DATA_DIR": str(tmp_path / "fleet"),
        "OUTRIDER_DEVICE_DIR": str(tmp_path / "device"),
    }
    here = {"env": env, "cwd": tmp_path}

    first, second = tmp_path / "first.log", tmp_path / "second.log"
    with terminal(up, first, **here):
        wait_until(first.read_text, lambda shown: "Outrider is ready" in shown, timeout=120)
        with terminal(device, second, **here):
            wait_until(second.read_text, lambda shown: "Paired" in shown)
            script = ["sh", "-ec", make_key + run_program + look_around]
            third = subprocess.run(script, capture_output=True, text=True, timeout=90, **here)

    assert third.returncode == 0, third.stderr
    assert third.stdout.startswith(printed)
    assert re.search(r"online.*\n.*\n.*completed", third.stdout)
