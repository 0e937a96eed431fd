import asyncio
import json

import pytest

from outrider import felan
from tests.hosts.scripted import asked
from tests.support import eventually
from workers.cli._questions import answer_to
from workers.cli.failures import CommandError


@pytest.fixture
def cli(fleet, team):
    def run(*arguments, **options):
        return asyncio.create_task(
            asyncio.to_thread(fleet.cli, *arguments, key=team.key, **options)
        )

    return run


async def test_a_session_is_started_answered_prompted_and_watched(cli, cast, admin):
    await cast.simulated_host()
    starting = cli("sessions", "new", "shop", "deploy it")

    async def waiting():
        return [session.id async for session in admin.sessions.list(run_state="waiting")]

    [session] = await eventually(waiting)
    assert (await cli("sessions", "answer", session, "yes")).returncode == 0
    started = await starting
    assert (started.returncode, started.stdout) == (0, "Simulated deploy: done.\n")
    assert f"outrider sessions answer {session} allow-once|reject-once" in started.stderr
    assert await waiting() == []

    prompted = await cli("sessions", "prompt", session, "-", input="\ufeffré\x1b]0;x\x07\r\n")
    assert prompted.stdout == "Simulated answer to: ré\\x1b]0;x\\x07\n"
    failed = await cli("sessions", "prompt", session, "please fail", "--json")
    assert (failed.returncode, json.loads(failed.stdout)["run"]["error"]) == (
        1,
        "simulated failure",
    )
    watched = await cli("sessions", "watch", session)
    assert (watched.returncode, watched.stdout) == (0, started.stdout + prompted.stdout)
    assert "answer with" not in watched.stderr


async def test_a_code_is_approved_from_the_terminal(cli, cast):
    owner, host = await cast.member(), await cast.wire()
    pairing = await host.start_pairing()
    approved = await cli("hosts", "approve", pairing.user_code, "--user", owner.id, "--json")
    assert json.loads(approved.stdout)["id"] == (await host.finish_pairing(pairing)).id


OPTIONS = [{"id": "a", "label": "A"}, {"id": "b", "label": "B"}]
FIELDS = [
    {"id": "tag", "kind": "string", "maxLength": 9},
    {"id": "n", "kind": "number"},
    {"id": "sure", "kind": "boolean"},
    {"id": "some", "kind": "multi_select", "options": OPTIONS, "maxSelections": 2},
]
FORM = {
    "title": "Ship",
    "fallback": "Ship",
    "input": {
        "fields": [f | {"label": "L", "required": True} for f in FIELDS],
        "defaults": {"tag": "v1"},
    },
    "actions": [{"id": "ok", "label": "OK", "target": "element", "outcome": "submit"}],
}
SELECT = {"kind": "select", "title": "?", "multiple": True, "choices": [{"id": "a", "title": "A"}]}


def typed(request, *words):
    question = felan.convert(felan.Interaction, asked("s", request=request)["interaction"])
    return answer_to(question, list(words), None).model_dump(exclude={"kind"})


def test_typed_words_become_an_answer_of_the_questions_kind():
    assert typed({"kind": "confirm", "title": "?", "message": ""}, " No ") == {"confirmed": False}
    assert typed({"kind": "dependency", "dependency": "d", "message": ""}, "y") == {
        "approved": True
    }
    assert typed({"kind": "input", "title": "?"}, "two", "words") == {"text": "two words"}
    assert typed(SELECT, "a") == {"choices": ["a"]}
    values = typed({"kind": "form", "form": FORM}, "n=2.5", "sure=yes", "some=a, b")["values"]
    assert values == {"tag": "v1", "n": 2.5, "sure": True, "some": ["a", "b"]}


def test_words_that_do_not_fit_say_what_would():
    with pytest.raises(CommandError, match="choose from a"):
        typed(SELECT, "z")
    with pytest.raises(CommandError, match="'n' takes a number"):
        typed({"kind": "form", "form": FORM}, "n=two", "sure=no", "some=a")
