import pytest

from workers.demo.stage import DemoError, Stage


def test_a_claim_that_does_not_hold_ends_the_demo(capsys):
    with pytest.raises(DemoError, match="the task completed"):
        Stage("", None, None).expect(False, "the task completed")
    assert "✓" not in capsys.readouterr().out
