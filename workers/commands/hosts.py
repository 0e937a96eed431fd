"""Commands for Felan hosts, and the upkeep of hosts and their sessions."""

from routing.commands.keys import COMMAND_DUE, ROUTING, RUNS
from routing.commands.routing import come_due, route_commands
from routing.commands.runs import follow_runs
from routing.hosts.keys import HOST_SILENCE
from routing.hosts.presence import check_silence
from routing.sessions.keys import SESSION_RETENTION
from routing.sessions.reading import expire_session
from routing.store.timers import Chore
from routing.store.work import Drain

JOBS = [
    Drain(ROUTING, route_commands),
    Drain(RUNS, follow_runs),
    Chore(COMMAND_DUE, come_due),
    Chore(HOST_SILENCE, check_silence),
    Chore(SESSION_RETENTION, expire_session),
]
