import json
import logging

import pytest
from pydantic import TypeAdapter

from workers.observability.logs import LineFormatter, RepeatFilter


def line(message, error=None, as_json=True, **extra):
    fields = {"msg": message, "levelname": "ERROR", **extra}
    record = logging.makeLogRecord({**fields, "exc_info": error and (type(error), error, None)})
    return LineFormatter("gateway", as_json).format(record)


@pytest.mark.parametrize("as_json", [True, False])
def test_someones_text_cannot_forge_a_line_or_drive_a_terminal(as_json):
    assert line("a\nb\x1b[2J", as_json=as_json, device="c\r\nd\x9b").isprintable()


@pytest.mark.parametrize("as_json", [True, False])
def test_a_password_in_a_url_is_hidden(as_json):
    assert "hunter2" not in line("cannot reach redis://:hunter2@redis:6379/0", as_json=as_json)


def test_an_error_that_quotes_its_input_is_logged_by_type_and_place_alone():
    try:
        try:
            TypeAdapter(int).validate_python("the prompt")
        except ValueError as cause:
            raise KeyError("the prompt") from cause
    except KeyError as error:
        logged = line("failed", error)
    assert "the prompt" not in logged
    assert json.loads(logged)["error"] == "KeyError"
    assert "ValidationError" in logged
    assert __file__ in logged


def test_a_network_error_keeps_its_message():
    assert "refused" in json.loads(line("failed", ConnectionError("refused")))["error"]


def test_repeats_of_one_warning_are_left_out_and_counted_a_minute_later():
    repeats = RepeatFilter()

    def record(at, lineno=1, level=logging.WARNING):
        return logging.makeLogRecord({"created": at, "lineno": lineno, "levelno": level})

    assert sum(repeats.filter(record(at=1)) for _ in range(25)) == 10
    assert repeats.filter(record(at=2, lineno=2))
    assert repeats.filter(record(at=2, level=logging.INFO))
    assert repeats.filter(later := record(at=61))
    assert later.repeats_left_out == 15
