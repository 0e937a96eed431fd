import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.fleet import clean_environment
from workers.demo.stage import DemoError, Stage

ROOT = Path(__file__).parents[2]


def test_the_demo_passes_from_a_built_wheel_whatever_the_users_settings(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (tmp_path / ".env").write_text("OUTRIDER_REDIS_URL=not a url\n")
    (tmp_path / "tmp").mkdir()
    env = {
        **clean_environment(),
        "PYTHONPATH": str(tmp_path / "site"),
        "TMPDIR": str(tmp_path / "tmp"),
        "OUTRIDER_LEASE_S": "not a number",
    }

    done = subprocess.run(
        [sys.executable, "-m", "workers", "demo"],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert "simulated" in done.stdout
    assert "Everything held." in done.stdout
    assert list((tmp_path / "tmp").iterdir()) == []


def test_a_claim_that_does_not_hold_ends_the_demo(capsys):
    with pytest.raises(DemoError, match="the task completed"):
        Stage("", None, None).expect(False, "the task completed")
    assert "✓" not in capsys.readouterr().out
