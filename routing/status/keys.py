from routing.store.layout import Key

ROLL = Key("roll", "(role) sorted set: live processes by when they lapse; in partition 0 only")
