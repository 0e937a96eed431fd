import pytest

from outrider import felan
from outrider.felan import ProtocolViolation, convert

OPTIONS = [{"id": "a", "label": "A"}, {"id": "b", "label": "B"}]
FIELDS = {
    "name": {"kind": "string", "maxLength": 4, "required": True},
    "sure": {"kind": "boolean"},
    "copies": {"kind": "number", "minimum": 0, "maximum": 2.5},
    "one": {"kind": "enum", "options": OPTIONS},
    "some": {"kind": "multi_select", "options": OPTIONS, "maxSelections": 1},
}
FORM = {
    "title": "Ship",
    "fallback": "Ship it",
    "input": {"fields": [{"id": k, "label": k, "required": False} | v for k, v in FIELDS.items()]},
    "actions": [
        {"id": "ok", "label": "OK", "target": "element", "outcome": "submit"},
        {"id": "quit", "label": "Quit", "target": "element", "outcome": "cancel"},
    ],
}


def answer(values, action="ok", outcome="submit"):
    given = {"kind": "form", "actionId": action, "outcome": outcome, "values": values}
    request = convert(felan.InteractionRequest, {"kind": "form", "form": FORM})
    felan.validate_answer(request, convert(felan.Answer, given))


@pytest.mark.parametrize(
    ("field", "fits", "misfits"),
    [
        ("name", ["", "éé"], ["ééé", 1]),
        ("sure", [False], [0, "yes"]),
        ("copies", [0, 2.5], [-1, 3, True, "1"]),
        ("one", ["b"], ["c", ["a"]]),
        ("some", [[], ["a"]], [["a", "b"], ["c"], "a"]),
        ("undeclared", [], [1]),
    ],
)
def test_a_value_must_fit_its_field(field, fits, misfits):
    for value in fits:
        answer({"name": "x", field: value})
    for value in misfits:
        with pytest.raises(ProtocolViolation, match=field):
            answer({"name": "x", field: value})


def test_submit_needs_required_fields_and_cancel_takes_none():
    answer({}, "quit", "cancel")
    with pytest.raises(ProtocolViolation, match="'name' is required"):
        answer({})
    with pytest.raises(ProtocolViolation, match="takes no values"):
        answer({"name": "x"}, "quit", "cancel")
    with pytest.raises(ProtocolViolation, match="no submit action 'quit'"):
        answer({"name": "x"}, "quit", "submit")


@pytest.mark.parametrize(
    "changes",
    [
        {"colour": "red"},
        {"markdown": "a <b>bold</b> claim"},
        {"markdown": "[run](javascript:go)"},
        {"markdown": "[run][1]\n\n[1]: /relative"},
        {"actions": FORM["actions"] * 2},
        {"input": FORM["input"] | {"defaults": {"copies": 9}}},
        {"hint": {"id": "h", "version": "1", "data": "x" * 128 * 1024}},
    ],
)
def test_a_malformed_form_is_refused(changes):
    with pytest.raises(ProtocolViolation):
        convert(felan.Form, FORM | changes)


@pytest.mark.parametrize(
    "markdown", ["[docs](https://example.test) and 1 < 2", r"\[not]: a link", "<a ](" * 50_000]
)
def test_plain_markdown_passes(markdown):
    assert convert(felan.Form, FORM | {"markdown": markdown}).markdown == markdown


def test_a_choice_that_was_not_offered_is_named_with_those_that_were():
    request = felan.SelectRequest(
        title="?", choices=[felan.Choice(id="eu", title="EU")], multiple=True
    )
    with pytest.raises(ProtocolViolation, match="'us' is not offered; choose from eu"):
        felan.validate_answer(request, felan.SelectAnswer(choices=["eu", "us"]))


@pytest.mark.parametrize(
    "refusal", [{"cancelled": 1, "reason": "user"}, {"cancelled": True, "reason": "drain"}]
)
def test_only_a_user_may_cancel_remotely(refusal):
    with pytest.raises(ProtocolViolation):
        convert(felan.AnswerParams, {"interactionId": "i", "answer": refusal})
