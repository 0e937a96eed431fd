"""The dispatcher role: matches tasks to devices, and keeps every deadline."""

from routing.devices import store as devices
from routing.devices.keys import DEVICE_DEADLINES
from routing.dispatch.keys import DISPATCH, PASSES
from routing.dispatch.passes import dispatch, run_pass
from routing.store.timers import Chore
from routing.store.work import Drain
from routing.tasks import deadlines
from routing.tasks.keys import TASK_DEADLINES

JOBS = [
    Drain(DISPATCH, dispatch),
    Chore(PASSES, run_pass),
    Chore(TASK_DEADLINES, deadlines.meet_deadline),
    Chore(DEVICE_DEADLINES, devices.meet_deadline),
]
