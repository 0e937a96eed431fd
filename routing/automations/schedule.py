"""When an automation is due.

Daylight saving follows Debian's cron. A job at a fixed time of day runs once that day: as soon as
the clocks have jumped if its time was skipped, and on the first pass if its time comes twice. A job
whose minute or hour starts with `*` follows the clock through both.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

__all__ = ["GRACE", "Schedule", "check_timezone"]

GRACE = timedelta(hours=1)
"""A tick that could not run within this long of its time is dropped."""

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_timezones = cache(available_timezones)


def check_timezone(name: str) -> None:
    if name not in _timezones():
        raise ValueError(f"{name!r} is not an IANA time zone, such as Europe/Sofia or UTC")


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str

    def check(self, now: datetime) -> None:
        """Raise a `ValueError` that says what is wrong with the expression, if anything is."""
        try:
            upcoming = self.after(now)
        except CronSimError as error:
            raise ValueError(f"{error}: expected 'minute hour day month weekday'") from None
        if upcoming is None:
            raise ValueError("that date never comes")

    def after(self, moment: datetime) -> datetime | None:
        expression = _NICKNAMES.get(self.cron.lower(), self.cron)
        local = CronSim(expression, moment.astimezone(ZoneInfo(self.timezone)))
        # In the second pass of a repeated hour, the first answer can be a time in the first pass.
        return next((tick for at in local if (tick := at.astimezone(UTC)) > moment), None)

    def latest(self, due: datetime, now: datetime) -> datetime | None:
        """The one tick to run for all those from `due` until now; None if all are too old."""
        oldest = now - GRACE
        tick, found = due if due >= oldest else self.after(oldest), None
        while tick is not None and tick <= now:
            tick, found = self.after(tick), tick
        return found
