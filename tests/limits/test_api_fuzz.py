"""Schemathesis calls every route in the OpenAPI document, with good and bad values.

`FUZZ_EXAMPLES=200 pytest tests/limits/test_api_fuzz.py --timeout 0` looks further.
"""

import asyncio
import json
import os
from collections import Counter

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.access.routes import table, things_of
from tests.hosts.scripted import ScriptedHost

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "6"))


def on_loopback(value, url):
    """A made-up address is never looked up or called."""
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("url"), str):
        value = {**value, "url": url}
    if isinstance(value.get("config"), dict):
        value = {**value, "config": {**value["config"], "api_url": url}}
    return value


def fuzz(operation, fleet, things, statuses):
    either = operation.as_strategy(GenerationMode.POSITIVE) | operation.as_strategy(
        GenerationMode.NEGATIVE
    )

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=either, on_nothing=st.booleans())
    def call(case, on_nothing):
        case.body = on_loopback(case.body, f"{fleet.url}/nowhere")
        if isinstance(case.query, dict) and "wait" in case.query:
            case.query["wait"] = 0
        for name in case.path_parameters or ():
            if name.endswith("_id") and not on_nothing:
                case.path_parameters[name] = things[operation.path.split("/")[2]]
        response = case.call(headers={"Authorization": f"Bearer {things['key']}"})
        case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])
        statuses[response.status_code] += 1

    call()


async def test_no_request_is_a_server_error_and_every_reply_fits_its_schema(start_fleet, new_app):
    fleet, statuses = start_fleet(), Counter()
    app = new_app(fleet)
    async with ScriptedHost(fleet.url) as host:
        things = {**await things_of(app, await app.user(), host, fleet), "key": app.key}
    schema = schemathesis.openapi.from_url(f"{fleet.url}/openapi.json")
    operations = [found.ok() for found in schema.get_all_operations()]

    for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
        await asyncio.to_thread(fuzz, operation, fleet, things, statuses)

    assert len(operations) >= len(table(fleet))
    assert statuses[200] + statuses[201] > statuses.total() / 5, "little got past validation"
    assert not [line for line in fleet.logs().splitlines() if json.loads(line)["level"] == "error"]
