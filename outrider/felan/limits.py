"""The protocol's versions and bounds. Sizes are in UTF-8 bytes."""

from typing import NamedTuple

PROTOCOL_VERSION = 1
ROW_SCHEMA_VERSION = 1

_KIB = 1024
_MIB = 1024 * _KIB


class Limits(NamedTuple):
    depth: int = 32
    id_bytes: int = 128
    path_bytes: int = 4096
    diagnostic_bytes: int = 4096
    instructions_bytes: int = 16 * _KIB
    ui_hint_bytes: int = 128 * _KIB
    active_streams: int = 8
    active_stream_bytes: int = _MIB
    active_streams_bytes: int = 4 * _MIB
    inflight_requests: int = 64
    page_entries: int = 256
    page_bytes: int = 12 * _MIB
    unsent_bytes: int = 32 * _MIB
    events_per_batch: int = 500
    batch_bytes: int = 4 * _MIB
    change_bytes: int = _MIB
    text_chunk_bytes: int = 32 * _KIB
    tool_output_characters: int = 4096
    token_life_s: int = 900
    request_retention_ms: int = 7 * 24 * 3600 * 1000
    deferred_interaction_ttl_ms: int = 30 * 60 * 1000


LIMITS = Limits()
