"""Breaks a fleet under load, then compares what clients were told with what machines saw.

`senders` and `machines` write the `ledger` while `faults` strike; `audit` adds what the fleet
holds afterwards; `checks` judges it. `sabotage` shows that the checks can fail.
"""
