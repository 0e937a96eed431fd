"""Deletes uploads that no task took up, and finishes deletions that were cut short."""

from routing.blobs.keys import BLOB_EXPIRY
from routing.blobs.store import expire_blob
from routing.store.timers import Chore

JOBS = [Chore(BLOB_EXPIRY, expire_blob)]
