"""Real servers, real processes and real sockets for tests, chaos runs and benchmarks."""

from tests.support.fleet import Fleet, Team
from tests.support.programs import require_program
from tests.support.proxy import Proxy
from tests.support.topologies import TOPOLOGIES
from tests.support.waiting import eventually, wait_until

__all__ = ["TOPOLOGIES", "Fleet", "Proxy", "Team", "eventually", "require_program", "wait_until"]
