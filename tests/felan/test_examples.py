"""The model-labelled examples kept beside the repository."""

import json
from pathlib import Path

import pytest

from outrider import felan

EXAMPLES = Path(__file__).parents[3] / "shared" / "wire" / "felan-examples.jsonl"


def judge(schema, value):
    if schema == "AnswerCheck":
        request = felan.convert(felan.InteractionRequest, value["request"])
        felan.validate_answer(request, felan.convert(felan.Answer, value["answer"]))
    elif schema == "OperationResult":
        felan.convert(felan.RESULTS[value["op"]], value["result"])
    elif schema == "Frame":
        decoder = felan.JsonLineDecoder()
        decoder.push(value.encode())
        decoder.finish()
    else:
        parsed = felan.parse(getattr(felan, schema), json.dumps(value))
        assert felan.parse(getattr(felan, schema), felan.encode(parsed)) == parsed


def verdict(example):
    try:
        judge(example["schema"], example["value"])
    except felan.ProtocolViolation:
        return "invalid"
    return "ok"


@pytest.mark.skipif(not EXAMPLES.exists(), reason=f"no {EXAMPLES.name} beside the repository")
def test_every_example_gets_its_labelled_verdict():
    examples = [json.loads(line) for line in EXAMPLES.read_text("utf-8").splitlines()]
    assert examples
    assert {e["name"]: verdict(e) for e in examples} == {e["name"]: e["verdict"] for e in examples}
