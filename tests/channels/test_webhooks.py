import pytest
from standardwebhooks import Webhook

from outrider.errors import ConflictError
from routing.failures.backoff import EVENTS, REPLIES
from tests.channels.doubles import Endpoint
from tests.support import eventually


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint


async def test_wanted_events_arrive_signed_and_in_order_for_each_task(office, endpoint):
    await office.device()
    webhook = await office.api.webhooks.create(f"{endpoint.url}/hook?a=1", types=["task.*"])
    assert (await office.api.webhooks.get(webhook.id)).secret is None
    await office.api.users.create("Unwanted")
    tasks = [
        await office.api.tasks.submit("secret plan", policy={"mode": "auto"}) for _ in range(3)
    ]
    await eventually(lambda: sum(c.json["type"] == "task.completed" for c in endpoint.calls) == 3)

    events = [Webhook(webhook.secret).verify(call.body, call.headers) for call in endpoint.calls]
    feed = (await office.team.http.get("/v1/events", params={"type": "task"})).json()["items"]
    assert len(events) == len(feed)
    for task in tasks:
        assert [e["data"]["event"] for e in events if e["data"]["task"] == task.id] == [
            e["id"] for e in feed if e["data"]["task"] == task.id
        ]
    assert {call.path for call in endpoint.calls} == {"/hook?a=1"}
    assert "secret plan" not in str(events)


async def test_a_failure_is_retried_under_one_id_and_holds_up_no_other_event(office, endpoint):
    await office.api.webhooks.create(endpoint.url, types=["user.created"])
    endpoint.script.append((302, {}, {"Location": f"{endpoint.url}/elsewhere"}))
    first = await office.api.users.create("First")
    await eventually(lambda: endpoint.calls)
    second = await office.api.users.create("Second")
    await eventually(lambda: len(endpoint.calls) == 3)

    tries = [call for call in endpoint.calls if call.json["data"]["user"] == first.id]
    assert len({call.headers["webhook-id"] for call in tries}) == 1
    assert len(tries) == 2
    assert second.id in {call.json["data"]["user"] for call in endpoint.calls}
    assert {call.path for call in endpoint.calls} == {"/"}


async def test_410_disables_a_webhook_and_its_event_is_kept_for_a_retry(office, endpoint):
    webhook = await office.api.webhooks.create(endpoint.url, types=["user.created"])
    endpoint.script.append((410, {}))
    await office.api.users.create("First")
    (failure,) = await eventually(office.failures)
    assert (failure.kind, failure.summary, failure.error) == ("webhook", "user.created", "HTTP 410")
    assert not (await office.api.webhooks.get(webhook.id)).enabled
    with pytest.raises(ConflictError, match="Enable"):
        await office.api.failed_deliveries.retry(failure.id)

    await office.api.webhooks.update(webhook.id, enabled=True)
    await office.api.failed_deliveries.retry(failure.id)
    await eventually(lambda: len(endpoint.calls) == 2)
    assert endpoint.calls[0].body == endpoint.calls[1].body


@pytest.mark.parametrize(("backoff", "hours"), [(REPLIES, 0.5), (EVENTS, 51.5)])
def test_retries_end_after_the_time_that_the_manual_gives(backoff, hours):
    waits = []
    while wait := backoff.after(len(waits) + 1, 1, "HTTP 500", False, None).retry_ms:
        waits.append(wait)
    assert sum(waits) / 3_600_000 == pytest.approx(hours, rel=0.21)
