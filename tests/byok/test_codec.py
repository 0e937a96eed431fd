import calendar
import json
import sys

import pytest
from pydantic import BaseModel, ValidationError

from outrider import byok

BLOB = {"blobId": "b", "contentHash": "sha256:" + "0a" * 32, "size": 1, "contentType": "a/b"}
OFFER = {"instruction": "go", "policy": {"mode": "auto"}}


def line(type="task.steer", payload=None, **fields):
    envelope = {"v": 1, "id": "3f2b8c1e-5a4d-4e6f-9b7a-1c2d3e4f5a6b", "ts": "2031-05-06T07:08:09Z"}
    envelope |= {"type": type, "task_id": "t", "seq": 1}
    return json.dumps(envelope | {"payload": {"text": ""} if payload is None else payload} | fields)


def progress(*events):
    return line("task.progress", {"seq": 1, "events": events})


def again(text):
    return json.loads(byok.encode_envelope(byok.decode_envelope(text)).encode())


def is_valid(text):
    try:
        byok.decode_envelope(text)
    except byok.EnvelopeValidationError:
        return False
    return True


@pytest.mark.parametrize(
    "text",
    [
        line(task_id="\ud83d", payload={"text": "half \ud83d, whole \U0001f600, NUL \0"}),
        line("task.offer", OFFER | {"instruction": {"blobRef": BLOB}}),
        line("task.artifact", {"name": "", "contentType": "", "inline": "é" * 32768}),
        progress({"type": "tool_use", "tool": "t", "input": None}),
        progress({"type": "tool_use", "tool": "t", "input": {"\udc00": [None, 1.5]}}),
        progress({"type": "tool_result", "tool": "t"}),
        progress({"type": "novel", "gone": None, "snake_case": {"camelCase": []}}),
        progress({"type": "tool_result", "tool": "t", "toolCallId": "c", "isError": False}),
        line("task.complete", {"summary": "", "sessionRef": "", "document": {"a": None}}),
    ],
    ids=range(9),
)
def test_a_valid_line_comes_back_the_same(text):
    assert again(text) == json.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        line(seq=True),
        line(seq="1"),
        line(seq=1.5),
        line(seq=2**53),
        line(seq=10**500),
        line(task_id=""),
        line(session_ref=None),
        line("task.cancel", {"reason": None}),
        line("task.fail", {"reason": "", "retryable": 0}),
        line("task.claim", {"device_id": "d"}),
        line("task.offer", OFFER | {"policy": {"mode": "auto", "allow_tools": []}}),
        line("task.offer", OFFER | {"instruction": {"blobRef": BLOB, "more": 1}}),
        line("task.offer", OFFER | {"limits": {"maxTokens": 0}}),
        line("task.artifact", {"name": "", "contentType": "", "inline": "é" * 32769}),
        progress({"type": "novel"}, {"type": "progress"}),
        progress({"text": "an event has a type"}),
    ],
    ids=range(16),
)
def test_a_known_type_that_breaks_its_schema_is_invalid(text):
    assert not is_valid(text)


@pytest.mark.parametrize("text", ["", "{", "NaN", "\ufeff" + line(), line() + line(), b"\xff"])
def test_what_is_not_json_is_a_parse_error(text):
    with pytest.raises(byok.EnvelopeParseError):
        byok.decode_envelope(text)


@pytest.mark.parametrize("text", ["1", "[]", "{}", line("task.nap"), line(["task.steer"])])
def test_json_without_a_known_type_can_be_told_apart(text):
    with pytest.raises(byok.UnknownMessageTypeError):
        byok.decode_envelope(text)


def test_bytes_are_read_as_a_browser_reads_them():
    sent = b"\xef\xbb\xbf" + line(payload={"text": "a?"}).encode().replace(b"?", b"\xff") + b"\r\n"
    assert byok.decode_envelope(sent).payload.text == "a\ufffd"


def test_a_whole_number_may_be_written_as_any_double():
    assert repr(byok.decode_envelope(line(seq=1e3)).seq) == "1000"


def test_dates_follow_the_calendar():
    for year in (1900, 2000, 2023, 2024, 2100, 2400):
        for month in range(1, 13):
            days = [d for d in range(33) if is_valid(line(ts=f"{year}-{month:02}-{d:02}T00:00Z"))]
            assert days == list(range(1, calendar.monthrange(year, month)[1] + 1))


def test_unknown_keys_and_malformed_later_fields_are_dropped():
    sent = {"type": "tool_result", "tool": "t", "isError": "yes", "tool_call_id": "c", "x": None}
    assert again(progress(sent))["payload"]["events"] == [{"type": "tool_result", "tool": "t"}]


@pytest.mark.parametrize("depth", [201, 600, sys.getrecursionlimit() - 50, 100_000])
@pytest.mark.parametrize("type", ["tool_use", "novel"])
def test_extreme_nesting_is_a_protocol_error(type, depth):
    nested = "[" * depth + "1" + "]" * depth
    text = progress({"type": type, "tool": "t", "input": "?"}).replace('"?"', nested)
    with pytest.raises(byok.ProtocolError, match="nested"):
        byok.decode_envelope(text)


def test_the_deepest_value_that_is_read_can_be_written():
    text = progress({"type": "tool_use", "tool": "t", "input": "?"})
    text = text.replace('"?"', "[" * 200 + "1" + "]" * 200)
    assert again(text) == json.loads(text)


def test_an_error_names_the_field_and_quotes_no_content():
    with pytest.raises(byok.EnvelopeValidationError, match=r"payload\.text") as caught:
        byok.decode_envelope(line(payload={"text": ["a secret"]}))
    assert "secret" not in str(caught.value) + str(caught.value.issues)


def test_events_are_partitioned_in_order():
    sent = progress({"type": "b"}, {"type": "turn_end"}, {"type": "a"}, {"type": "usage"})
    known, unknown = byok.partition_agent_events(byok.decode_envelope(sent).payload.events)
    assert known == [byok.TurnEndEvent(), byok.UsageEvent()]
    assert [event.type for event in unknown] == ["b", "a"]


def test_python_builds_by_attribute_name_and_none_means_absent():
    policy = byok.Policy(mode="plan", deny_tools=["Bash"], network=None)
    offer = byok.TaskOfferPayload(instruction="go", policy=policy)
    envelope = byok.create_envelope("task.offer", offer, task_id="t", seq=4)
    assert envelope.payload.model_dump(mode="json") == {
        "instruction": "go",
        "policy": {"mode": "plan", "denyTools": ["Bash"]},
    }
    assert byok.decode_envelope(byok.encode_envelope(envelope)) == envelope


@pytest.mark.parametrize("routing", [{"task_id": "t"}, {"seq": 1}])
def test_a_server_envelope_cannot_be_made_without_its_routing(routing):
    with pytest.raises(byok.EnvelopeValidationError):
        byok.create_envelope("task.cancel", {}, **routing)


def test_a_wire_model_keeps_its_rules_inside_another_model():
    class Request(BaseModel):
        policy: byok.Policy

    body = {"policy": {"mode": "auto", "allowTools": ["Read"]}}
    assert Request.model_validate(body).model_dump() == body
    with pytest.raises(ValidationError, match="allow_tools"):
        Request.model_validate({"policy": {"mode": "auto", "allow_tools": ["Read"]}})
    network = Request.model_json_schema()["$defs"]["Policy"]["properties"]["network"]
    assert network == {"title": "Network", "type": "boolean"}
