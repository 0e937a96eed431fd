"""The redelivery role: replays what a device missed, and erases what is no longer kept."""

from routing.access.departures import clear_departure
from routing.access.keys import DEPARTURES
from routing.delivery.keys import REPLAY
from routing.delivery.replay import replay
from routing.store.timers import Chore
from routing.store.work import Drain
from routing.tasks.erasing import erase_task
from routing.tasks.keys import TASK_RETENTION

JOBS = [
    Drain(REPLAY, replay),
    Chore(TASK_RETENTION, erase_task),
    Chore(DEPARTURES, clear_departure),
]
