"""Matching tasks to devices.

Nothing is scanned that cannot matter. Both sides are filed in *buckets*, named by a pool (`shared`,
or the user who owns the device) and a trait (a device id, a label, a runtime, or `any`):

    bucket ─┬─ free devices, by load
            └─ classes (tasks with the same needs) ── lines, by turn ── tasks, by age

A *line* holds one requester's tasks of one class and priority. A device is in a bucket for each of
its traits; a line is in one, for its rarest, in each pool it may use. Between passes no free device
fits any line, so a pass need only look at what has changed: new lines and newly free devices.
"""
