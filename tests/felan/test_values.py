import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider import felan
from outrider.felan import ProtocolViolation, convert, parse
from outrider.felan.realtime import Frame

SESSION = "11111111-2222-4333-8444-555555555555"
REQUEST = "01900000-0000-7000-8000-0000000000ab"
ROW = {
    "schemaVersion": 1,
    "session": SESSION,
    "directory": "app",
    "shared": True,
    "title": "",
    "state": "open",
    "runState": "idle",
}


def nested(depth):
    return json.loads("[" * depth + "0" + "]" * depth)


def event(change, **changes):
    return {
        "schemaVersion": 1,
        "session": SESSION,
        "seq": 1,
        "rev": 1,
        "occurredAt": 0,
        "change": change,
        **changes,
    }


IDLE = {"type": "run.updated", "run": {"state": "idle"}}


@pytest.mark.parametrize(
    ("seq", "valid"),
    [(1, True), (2.0, True), (2**53 - 1, True), (2**53, False), (1.5, False)]
    + [(bad, False) for bad in (0, True, "1", None, 1e300)],
)
def test_a_whole_number_is_judged_as_javascript_judges_it(seq, valid):
    if valid:
        assert convert(felan.PublishedEvent, event(IDLE, seq=seq)).seq == seq
    else:
        with pytest.raises(ProtocolViolation, match="seq"):
            convert(felan.PublishedEvent, event(IDLE, seq=seq))


def test_limits_count_utf8_bytes():
    assert convert(felan.Model, {"provider": "🌍" * 32, "id": "m"})
    with pytest.raises(ProtocolViolation, match="provider: must be at most 128 bytes"):
        convert(felan.Model, {"provider": "🌍" * 32 + "x", "id": "m"})


def test_an_optional_key_may_be_absent_but_not_null():
    assert felan.encode(parse(felan.CancelParams, "{}")) == b"{}"
    with pytest.raises(ProtocolViolation, match="runId"):
        parse(felan.CancelParams, '{"runId": null}')


def test_free_form_json_keeps_its_nulls():
    call = {"type": "tool_call", "id": "t", "name": "n", "arguments": None}
    result = {
        "type": "tool_result",
        "id": "t",
        "text": "",
        "isError": False,
        "details": {"a": None},
    }
    for part in call, result:
        assert json.loads(felan.encode(convert(felan.Part, part))) == part


def test_python_names_are_unknown_keys_on_the_wire():
    assert parse(felan.CancelParams, '{"run_id": "r"}').run_id is None


@pytest.mark.parametrize(
    "text",
    [
        '{"text": "a", "x": NaN}',
        '{"text": "a", "x": 1e999}',
        '{"text": "a", "x": [{"__proto__": 1}]}',
        '{"text": "a", "x": "\\ud800"}',
        '{"text": "\ud800"}',
        b'{"text": "\xff"}',
        '\ufeff{"text": "a"}',
        "[" * 100_000,
    ],
)
def test_rules_for_all_json_hold_even_in_a_key_that_is_dropped(text):
    with pytest.raises(ProtocolViolation):
        parse(felan.Prompt, text)


def test_depth_is_counted_from_each_event_of_a_batch():
    def batch(depth):
        return {"p_session": ROW, "p_events": [event(IDLE, extra=nested(depth))]}

    assert convert(felan.PublishedEvent, event(IDLE, extra=nested(31)))
    assert convert(felan.Publication, batch(31))
    with pytest.raises(ProtocolViolation, match="nested"):
        convert(felan.PublishedEvent, event(IDLE, extra=nested(32)))
    with pytest.raises(ProtocolViolation, match="nested"):
        convert(felan.Publication, batch(32))


def test_a_pattern_does_not_let_a_trailing_newline_through():
    with pytest.raises(ProtocolViolation, match="session"):
        convert(felan.PublishedSession, ROW | {"session": SESSION + "\n"})


def test_a_host_may_advertise_operations_newer_than_ours():
    offered = {"operations": ["prompt", "set_model"], "interactionKinds": []}
    assert "set_model" in convert(felan.Capabilities, offered).operations


@pytest.mark.parametrize(
    ("columns", "origin"),
    [
        ({"requester_user_id": SESSION}, {"kind": "web", "user": SESSION, "command": REQUEST}),
        ({"channel_provider": "chat"}, {"kind": "channel", "provider": "chat", "command": REQUEST}),
        (
            {"channel_provider": "chat", "automation_source": "cron"},
            {"kind": "automation", "source": "cron"},
        ),
        ({}, None),
    ],
)
def test_a_row_has_the_first_origin_that_matches(columns, origin):
    row = {"id": REQUEST, "host_id": SESSION, "op": "cancel", "params": {}, "session_id": SESSION}
    row |= {"state": "claimed", "created_at": 5, "expires_at": "1970-01-01T01:00:01+01:00"}
    parsed = convert(felan.ClaimedRow, row | columns).parsed()
    assert json.loads(felan.encode(parsed.origin)) == origin
    assert parsed.expires_at == 1000


def request(**changes):
    base = {"v": 1, "id": REQUEST, "op": "prompt", "session": "s", "params": {"text": "hi"}}
    return convert(felan.ClientEnvelope, base | changes)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"v": 2, "op": 7}, "protocol_mismatch"),
        ({"op": "teleport"}, "unsupported_operation"),
        ({"op": "sessions.list"}, "invalid_request"),
        ({"id": "plain"}, "invalid_request"),
        ({"params": {}}, "invalid_request"),
    ],
)
def test_a_bad_request_carries_the_code_to_answer_with(changes, code):
    with pytest.raises(ProtocolViolation) as raised:
        request(**changes)
    assert raised.value.code == code


def test_a_retry_is_the_same_request_whatever_its_spelling():
    retry = request(id=REQUEST.upper(), params={"extra": 1, "text": "hi"})
    assert felan.compare_requests(request(), retry) == "same"
    assert felan.compare_requests(request(), request(params={"text": "ho"})) == "conflict"
    assert felan.compare_requests(None, retry) == "unavailable"


def test_the_canonical_payload_sorts_by_utf16_and_writes_numbers_as_javascript():
    envelope = request(op="ui.action", params={"\uff5e": 1.0, "🌍": 1e-7})
    expected = '{"op":"ui.action","params":{"🌍":1e-7,"\uff5e":1},"session":"s"}'
    assert felan.canonical_payload(envelope) == expected


def test_a_request_is_kept_a_week_past_the_later_of_its_two_times():
    made, week = 0x019000000000, 7 * 24 * 3600 * 1000
    assert felan.retain_until(REQUEST, 0) == made + week
    assert felan.retain_until(REQUEST, made + 9) == made + 9 + week


def test_revisions_are_next_duplicate_or_gap():
    verdicts = [felan.classify_revision(4, incoming) for incoming in (3, 4, 5, 6)]
    assert verdicts == ["duplicate", "duplicate", "next", "gap"]


@pytest.mark.parametrize(
    ("stream", "offset", "text", "verdict"),
    [
        ("a", 3, "!", "append"),
        ("a", 1, "🌍b", "duplicate"),
        ("a", 1, "🌍b!", "gap"),
        ("a", 0, "x", "gap"),
        ("a", 4, "", "gap"),
        ("b", 0, "x", "start"),
        ("b", 3, "x", "gap"),
    ],
)
def test_text_offsets_count_code_points(stream, offset, text, verdict):
    held = felan.ActiveStream(message="m", id="a", kind="assistant", text="a🌍b", offset=3)
    at = felan.StreamPosition(message="m", id=stream, kind="assistant", offset=offset)
    delta = felan.TextDelta(v=1, session="s", stream=at, text=text)
    assert felan.classify_text_delta(held, delta) == verdict
    assert felan.classify_text_delta(held, delta, "completed") == "ignore"


@given(st.lists(st.dictionaries(st.text("aé\n🌍"), st.text())), st.integers(1, 9))
def test_frames_survive_being_cut_anywhere(values, size):
    stream = b"".join(map(felan.encode_frame, values))
    decoder = felan.JsonLineDecoder()
    chunks = (stream[at : at + size] for at in range(0, len(stream), size))
    assert [frame for chunk in chunks for frame in decoder.push(chunk)] == values
    decoder.finish()


@pytest.mark.parametrize("line", [b"\n", b"[]\n", b"\xef\xbb\xbf{}\n", b'{"a":"' + b"x" * 64])
def test_one_bad_line_closes_the_decoder(line):
    decoder = felan.JsonLineDecoder(max_frame_bytes=64)
    with pytest.raises(ProtocolViolation):
        decoder.push(line)
    with pytest.raises(ProtocolViolation, match="closed"):
        decoder.push(b"{}\n")


def test_a_binary_broadcast_reads_as_its_text_twin():
    frame = Frame.broadcast("realtime:session:s", "text", {"a": "é"})._replace(join_ref="1")
    assert frame.to_binary().startswith(b"\x03\x01\x00\x12\x04\x00\x011realtime:session:stext{")
    assert Frame.decode(frame.to_binary()) == Frame.decode(frame.to_text()) == frame


@given(st.binary(max_size=20).map(lambda tail: b"\x03\x01\x00\x02\x00\x00\x01" + tail) | st.text())
def test_a_broken_realtime_frame_is_a_violation_and_nothing_else(data):
    try:
        frame = Frame.decode(data)
    except ProtocolViolation:
        return
    assert isinstance(frame.topic, str)
