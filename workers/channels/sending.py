"""Sending what is owed: a thread's replies, and a webhook's events.

These run on timers, beside everything else, so nothing waits for them.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

from prometheus_client import Counter

from routing.channels.messages import Post
from routing.channels.outbox import LEASE_S, Taken, part_failed, part_sent, take_reply
from routing.channels.threads import ThreadId
from routing.errors import RoutingError
from routing.failures.backoff import EVENTS, REPLIES, Backoff, Setback
from routing.store.client import Store
from routing.store.records import Record
from routing.vault import unseal
from routing.webhooks.rounds import Delivery, Round, begin_round, end_round
from workers.channels.errors import DeliveryError
from workers.channels.links import outbound_of, provider_of

log = logging.getLogger(__name__)

T = TypeVar("T")

_TURN_S = 2  # then the timer takes over, so that a worker can stop in good time
_PATIENCE_S = 3
_GONE = 410

_under_way: set[asyncio.Task[None]] = set()

CHANNEL_DELIVERIES = Counter(
    "outrider_channel_deliveries", "Attempts to post or edit a message.", ["provider", "outcome"]
)
WEBHOOK_DELIVERIES = Counter(
    "outrider_webhook_deliveries", "Attempts to deliver an event to a webhook.", ["outcome"]
)


async def send_replies(store: Store, partition: int, thread: str) -> None:
    if taken := await take_reply(store, ThreadId.parse(thread)):
        await _wait_a_little(_send_parts(store, taken))


async def _send_parts(store: Store, taken: Taken | None) -> None:
    until = time.monotonic() + _TURN_S
    while taken:
        provider, sent = taken.channel["provider"], await _attempt(_send_part(store, taken))
        if isinstance(sent, DeliveryError):
            setback = _setback(store, REPLIES, taken.attempts, sent)
            CHANNEL_DELIVERIES.labels(provider, setback.outcome).inc()
            ids = {"channel": taken.channel["id"], "status": sent.status}
            log.info("reply %s", setback.outcome, extra=ids)
            return await part_failed(store, taken, setback)
        CHANNEL_DELIVERIES.labels(provider, "delivered").inc()
        await part_sent(store, taken, *sent)
        taken = await take_reply(store, taken.thread) if time.monotonic() < until else None
    return None


async def _send_part(store: Store, taken: Taken) -> tuple[str, bool]:
    """Returns the message's id, and whether more parts follow."""
    provider, whole = await provider_of(store, taken.channel), taken.reply.post
    quotes = [quote for quote in provider.split(whole.quote) if quote.strip()] or [""]
    more = taken.part + 1 < len(quotes)
    post = Post(
        id=f"{whole.id}-{taken.part}",
        key=f"{whole.key}-{taken.part}",
        headline="" if taken.part else whole.headline,
        quote=quotes[taken.part],
        choices=[] if more else whole.choices,
    )
    if taken.message is None:
        return await provider.send(taken.reply.place, post), more
    await provider.edit(taken.reply.place, taken.message, post)
    return taken.message, more


async def send_events(store: Store, partition: int, webhook_id: str) -> None:
    if batch := await begin_round(store, webhook_id):
        await _wait_a_little(_send_rounds(store, batch))


async def _send_rounds(store: Store, batch: Round | None) -> None:
    until = time.monotonic() + _TURN_S
    while batch:
        errors = await asyncio.gather(
            *(_attempt(_send_event(store, batch.webhook, each)) for each in batch.deliveries)
        )
        failed = [
            (delivery, _setback(store, EVENTS, delivery.attempts, error))
            for delivery, error in zip(batch.deliveries, errors, strict=True)
            if error
        ]
        WEBHOOK_DELIVERIES.labels("delivered").inc(len(errors) - len(failed))
        for _, setback in failed:
            WEBHOOK_DELIVERIES.labels(setback.outcome).inc()
        gone = any(error and error.status == _GONE for error in errors)
        again = await end_round(store, batch, failed, gone) and time.monotonic() < until
        batch = await begin_round(store, batch.webhook["id"]) if again else None


async def _send_event(store: Store, webhook: Record, delivery: Delivery) -> None:
    event, secret = delivery.event, unseal(store.settings, webhook["sealed"])
    data = {**event.data, "event": event.id, "actor": event.actor, "team": webhook["team"]}
    body = {"type": event.type, "timestamp": event.at, "data": data}
    try:
        id = f"{webhook['id']}_{event.id}"
        await outbound_of(store).post_signed(webhook["url"], secret, id, body)
    except DeliveryError as error:
        if error.status:  # in Standard Webhooks, every answer but 2xx and 410 is worth a retry
            error.final = error.status == _GONE
        raise


async def _wait_a_little(sending: Coroutine[Any, Any, None]) -> None:
    """A timer has room for only so many chores, and endpoints that hang must not fill it. So a slow
    send carries on by itself, under the lease that it took."""
    _under_way.add(task := asyncio.create_task(sending))
    task.add_done_callback(_ended)
    await asyncio.wait([task], timeout=_PATIENCE_S)


def _ended(task: asyncio.Task[None]) -> None:
    _under_way.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log.warning("sending resumes when its lease ends: %s", type(error).__name__)


async def _attempt(request: Awaitable[T]) -> T | DeliveryError:
    """Whatever goes wrong counts as an attempt, or it would be tried for ever."""
    try:
        return await asyncio.wait_for(request, LEASE_S - 5)
    except DeliveryError as error:
        return error
    except RoutingError as error:
        return DeliveryError(error.message)
    except TimeoutError:
        return DeliveryError("No answer came in time.")
    except Exception as error:  # its text may quote a request, so only its type is kept
        log.error("a provider raised %s", type(error).__name__)
        return DeliveryError(f"The answer could not be understood ({type(error).__name__}).")


def _setback(store: Store, backoff: Backoff, failed_before: int, error: DeliveryError) -> Setback:
    unit_s = store.settings.backoff_s
    return backoff.after(failed_before + 1, unit_s, str(error), error.final, error.wait_s)
