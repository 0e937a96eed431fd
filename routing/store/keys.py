"""The plumbing's own keys."""

from routing.store.layout import Key

FORMAT = Key("format", "hash: the store's format version and partition count", "never")
FENCE = Key("fence", "(1|2) never written; see scripts.py")
BARRIER = Key("barrier", "string: written before each WAIT, so that the WAIT covers reads too")

WORK = Key("work", "(stream name) stream of items, and the channel that wakes its drain", "never")
BELL = Key("bell", "(stream name) string: `rung`, or the token of the worker draining it")
DEAD_LETTERS = Key("dead_letters", "stream: the last items whose handler raised")
DUE = Key("due", "(timer name) sorted set: members by the time they come due", "it is empty")
LAST_TICK = Key("last_tick", "(role) string: when a worker of the role last looked", "never")
CALM = Key("calm", "string: the time until which no machine is blamed for silence")

ONCE = Key("once", "(scope) hash: the fingerprint and result of an idempotent request")
THROTTLE = Key("throttle", "(name) string: attempts in the current window")
