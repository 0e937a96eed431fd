"""The rules of a conversation, with no store."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider import felan
from routing.channels.conversation import Conversation, Sighting, Turn
from routing.channels.intents import Ask, Decide, Link, Stop, intent_of
from routing.channels.questions import Question, interaction_prompt
from workers.channels.text import split, utf16_length

CHOICES = [{"id": "a", "title": "A"}, {"id": "allow-once", "title": "Allow"}]
FORM = {
    "title": "Release",
    "fallback": "Release it?",
    "actions": [
        {"id": "go", "label": "Go", "target": "element", "outcome": "submit"},
        {"id": "no", "label": "Not now", "target": "element", "outcome": "cancel"},
    ],
}
NOTIFY = {"id": "notify", "label": "Notify", "kind": "boolean", "required": True}


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        (" STOP!\r\n", Stop()),
        ("/stop", Stop()),
        ("stop the flaky test from failing", Ask("stop the flaky test from failing")),
        ("`/approve 1A2B3C`", Decide("approve", "1a2b3c")),
        ("reject 1a2b3c not on\r\nFridays", Decide("reject", "1a2b3c", "not on\nFridays")),
        ("reject decade old cookies", Ask("reject decade old cookies")),
        ('link "bcdf-ghjk-lmnp".', Link("BCDF-GHJK-LMNP")),
        ("link the docs", Ask("link the docs")),
    ],
)
def test_only_an_exact_command_is_kept_from_the_agent(text, intent):
    assert intent_of(text) == intent


@given(st.text(alphabet="ab \n😀"), st.integers(2, 12))
def test_splitting_loses_nothing_and_keeps_to_the_limit(text, limit):
    parts = split(text, limit)
    assert "".join(parts) == text
    assert all(0 < utf16_length(part) <= limit for part in parts)


@pytest.mark.parametrize(
    ("request_", "labels"),
    [
        ({"kind": "confirm", "title": "Sure?", "message": ""}, ["Approve", "Reject"]),
        ({"kind": "dependency", "dependency": "uv", "message": "Install?"}, ["Approve", "Reject"]),
        ({"kind": "select", "title": "?", "choices": CHOICES, "multiple": False}, ["A", "Allow"]),
        (
            {"kind": "tool_approval", "toolCallId": "1", "toolName": "sh", "summary": "ls"}
            | {"options": CHOICES},
            ["A", "Allow"],
        ),
        ({"kind": "form", "form": FORM | {"input": {"fields": [NOTIFY]}}}, ["Not now"]),
        (
            {
                "kind": "form",
                "form": FORM | {"input": {"fields": [NOTIFY], "defaults": {"notify": True}}},
            },
            ["Go", "Not now"],
        ),
    ],
)
def test_every_button_gives_an_answer_that_the_host_accepts(request_, labels):
    request = felan.convert(felan.InteractionRequest, request_)
    prompt = interaction_prompt("i", request)
    question = Question(kind="host", subject="s", prompt=prompt, user="u", place={})
    assert [choice.label for choice in question.choices()] == labels
    for choice in question.choices():
        option = question.chosen(intent_of(choice.command))
        assert option.label == choice.label
        felan.validate_answer(request, felan.convert(felan.Answer, option.answer))


def test_progress_is_shown_no_more_often_than_the_provider_allows_but_a_new_phase_at_once():
    turn = Turn(id="t", user="u", place={}, kind="task")
    talk = Conversation(turns=[turn])
    for now, phase, text in [(0, "waiting", "a"), (1, "working", "b"), (2, "working", "c")]:
        talk.report(turn, Sighting(phase, text), now, interval_ms=3000)
    assert [reply.post.quote for reply in talk.replies] == ["a", "b"]
    assert talk.next_check(2) == 3001


def test_an_answer_that_is_seen_early_waits_for_the_one_before_it():
    first, second = (Turn(id=id, user="u", place={}, kind="host", placed=True) for id in "12")
    talk = Conversation(turns=[first, second])
    for turn in (second, first, second):
        talk.report(turn, Sighting("completed", turn.id), 0, 0)
    assert [reply.post.quote for reply in talk.replies] == ["1", "2"]


def test_an_answer_too_long_for_any_thread_says_that_it_was_cut():
    turn = Turn(id="t", user="u", place={}, kind="task")
    talk = Conversation(turns=[turn])
    talk.report(turn, Sighting("completed", "x" * 100_000), 0, 0)
    (reply,) = talk.replies
    assert len(reply.post.quote) < 61_000
    assert "Cut here" in reply.post.quote
