from datetime import UTC, datetime, timedelta

import pytest

from routing.automations.schedule import Schedule, check_timezone


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def ticks(cron, start, count):
    schedule, at = Schedule(cron, "America/New_York"), utc(start)
    return [f"{(at := schedule.after(at)):%d %H:%M}" for _ in range(count)]


def test_a_time_that_the_clocks_skip_runs_as_soon_as_they_have_jumped():
    assert ticks("30 2 * * *", "2026-03-07T00:00", 3) == ["07 07:30", "08 07:00", "09 06:30"]


def test_a_time_that_comes_twice_runs_once():
    assert ticks("30 1 * * *", "2026-11-01T00:00", 2) == ["01 05:30", "02 06:30"]
    assert ticks("30 1 * * *", "2026-11-01T06:10", 1) == ["02 06:30"]


def test_an_hourly_job_follows_the_clock_through_a_repeated_hour():
    assert ticks("@hourly", "2026-11-01T04:30", 3) == ["01 05:00", "01 06:00", "01 07:00"]


def test_after_an_outage_only_the_latest_tick_of_the_last_hour_runs():
    due = utc("2026-05-01T09:00")
    often, daily = Schedule("*/10 * * * *", "UTC"), Schedule("0 9 * * *", "UTC")
    assert often.latest(due, due) == due
    assert often.latest(due, utc("2026-06-01T12:25")) == utc("2026-06-01T12:20")
    assert daily.latest(due, due + timedelta(minutes=59)) == due
    assert daily.latest(due, due + timedelta(minutes=61)) is None


@pytest.mark.parametrize(
    "cron", ["", "daily", "61 * * * *", "* * * *", "0 0 30 2 *", "*/0 * * * *"]
)
def test_a_bad_expression_is_explained(cron):
    with pytest.raises(ValueError, match="minute hour day month weekday"):
        Schedule(cron, "UTC").check(utc("2026-01-01T00:00"))


@pytest.mark.parametrize("name", ["Mars/Olympus", "../passwd", "Europe", "+02:00"])
def test_an_unknown_time_zone_is_explained(name):
    with pytest.raises(ValueError, match="IANA"):
        check_timezone(name)
