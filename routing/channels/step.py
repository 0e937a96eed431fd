"""One step of a conversation: act on new messages, look at the work, and owe the thread the news.

Steps run in line on one work stream and never wait for a provider. What a step did is committed at
its end, in one script; a step that was cut short is simply taken again.
"""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prometheus_client import Counter
from pydantic import TypeAdapter

from outrider.api.access import Identity
from outrider.api.channels import Target
from routing.access.principal import Principal
from routing.access.users import get_user, principal_of_identity
from routing.channels.conversation import MOST_TURNS, Conversation, Kind, Sighting, Turn
from routing.channels.intents import Ask, Decide, Help, Link, New, Stop, intent_of
from routing.channels.linking import is_first_contact, use_link_code
from routing.channels.messages import Incoming
from routing.channels.questions import Question
from routing.channels.runners import Devices, Hosts, Runner
from routing.channels.targets import route
from routing.channels.threads import ThreadId, digest, read_thread, save_thread
from routing.errors import Conflict, Forbidden, NotFound, RoutingError, TooMany, Unavailable
from routing.store.client import Store
from routing.store.records import Record

__all__ = ["advance"]

log = logging.getLogger(__name__)

MESSAGES = Counter(
    "outrider_channel_messages",
    "Chat messages acted on, by what they asked.",
    ["provider", "intent"],
)

_ROUTES = TypeAdapter(dict[str, Target])
_HELP = """\
{0}stop    cancel your requests in this thread
{0}new     make your next request start afresh
{0}link CODE    link this account, with a code from `outrider link`"""
_STRANGER = (
    "I don't know this account, so I have started nothing. To link it, get a code with the "
    "command 'outrider link' or from your team's admin, and send me:"
)


async def advance(store: Store, thread: ThreadId) -> None:
    stored = await read_thread(store, thread)
    if stored.channel is None:
        return await save_thread(store, thread, stored, None, [], None)
    talk = Conversation.model_validate_json(stored.thread["state"] if stored.thread else "{}")
    step = _Step(store, thread, stored.channel, talk, stored.now)
    for message in stored.inbox:
        await step.hear(Incoming.model_validate_json(message))
    await step.follow_turns()
    await step.follow_questions()
    state = None if talk.is_empty else talk.model_dump_json(exclude_defaults=True)
    return await save_thread(
        store, thread, stored, state, talk.replies, talk.next_check(stored.now)
    )


class _Step:
    def __init__(
        self, store: Store, thread: ThreadId, channel: Record, talk: Conversation, now: int
    ) -> None:
        self.store, self.thread, self.channel, self.talk, self.now = (
            store,
            thread,
            channel,
            talk,
            now,
        )
        self.provider = channel["provider"]
        self.prefix = channel.get("command_prefix", "")
        self.hosts = Hosts(store, thread, self.provider)
        self.runners: dict[Kind, Runner] = {
            "task": Devices(store, thread, self.provider),
            "host": self.hosts,
        }
        self.open_prompts: dict[str, set[str]] = {}

    def target(self, rooms: list[str]) -> Target:
        default = Target.model_validate_json(self.channel["target"])
        return route(default, _ROUTES.validate_json(self.channel["routes"]), rooms)

    def reply(self, message: Incoming, headline: str, quote: str = "") -> None:
        self.talk.say(f"notice-{digest(message.id)}", message.place, headline, quote)

    async def hear(self, message: Incoming) -> None:
        async with _refusals() as refused:
            await self._hear(message)
        if refused:
            self.reply(message, "I can't do that:", refused[0])

    async def _hear(self, message: Incoming) -> None:
        intent = intent_of(message.text)
        identity = Identity(provider=self.provider, id=message.sender)
        if message.clicked and not isinstance(intent, Decide):
            return None  # no button of ours
        if isinstance(intent, Link):
            return await self._link(message, identity, intent.code)

        team, via = self.thread.team, self.thread.channel
        sender = await principal_of_identity(self.store, team, identity, via)
        name = type(intent).__name__.lower() if sender else "stranger"
        MESSAGES.labels(self.provider, name).inc()
        if sender is None or sender.user is None:
            return await self._turn_away(message)
        kind: Kind = "task" if self.target(message.rooms).task else "host"
        meant = message.addressed or self.talk.includes(sender.user, kind)
        if isinstance(intent, Decide) and not intent.ref and not self.talk.questions:
            intent = Ask(intent.verb)  # the agent asked in its own words
        match intent:
            case Decide(ref=ref) if ref or meant:
                await self._decide(message, sender, sender.user, intent)
            case Stop() if meant:
                self._stop(message, sender)
            case Ask(text) if meant:
                self._ask(message, sender.user, kind, text)
            case New() if meant:
                self.talk.starting_afresh = list({*self.talk.starting_afresh, sender.user})
                self.reply(message, "Your next request here will start afresh.")
            case Help() if message.addressed:
                self.reply(message, "Tell me what to do, or say:", _HELP.format(self.prefix))
        return None

    async def _turn_away(self, message: Incoming) -> None:
        if message.addressed and await is_first_contact(
            self.store, self.thread, message.sender, digest(message.id)
        ):
            self.reply(message, _STRANGER, f"{self.prefix}link CODE")

    async def _link(self, message: Incoming, identity: Identity, code: str) -> None:
        MESSAGES.labels(self.provider, "link").inc()
        cause = digest(self.thread.channel, message.id)
        try:
            user = await use_link_code(self.store, self.thread, identity, code, cause)
        except TooMany:
            return  # or someone who guesses could make the bot talk without end
        self.reply(message, f"This account is now linked to {user.name}.")

    def _ask(self, message: Incoming, user: str, kind: Kind, text: str) -> None:
        if len(self.talk.turns) >= MOST_TURNS:
            raise TooMany("thread_full", f"{MOST_TURNS} requests are waiting in this thread.")
        if fresh := user in self.talk.starting_afresh:
            self.talk.starting_afresh.remove(user)
        said = message.model_dump(include={"place", "rooms", "context"})
        self.talk.turns.append(
            Turn(id=digest(message.id), user=user, kind=kind, text=text, fresh=fresh, **said)
        )

    def _stop(self, message: Incoming, sender: Principal) -> None:
        turns = [turn for turn in self.talk.turns if sender.owns(sender.team, turn.user)]
        if not turns:
            raise NotFound("nothing_to_stop", "Nothing of yours is running in this thread.")
        for turn in turns:
            turn.stopped_by = sender.user

    async def _decide(self, message: Incoming, sender: Principal, user: str, said: Decide) -> None:
        unsettled = [question for question in self.talk.questions if not question.outcome]
        question = next((question for question in unsettled if question.ref == said.ref), None)
        if question is None and not said.ref and unsettled:
            ways = [f"{self.prefix}{said.verb} {question.ref}" for question in unsettled]
            return self.reply(message, "Say which prompt you mean:", "\n".join(ways))
        if question is None:
            raise Conflict("settled", "That prompt is no longer open.")
        if not sender.owns(sender.team, question.user):
            raise Forbidden("forbidden", "Only the person who asked, or an admin, may answer.")
        option = question.chosen(said)
        name = (await get_user(self.store, sender, user)).name
        question.command = await self.runners[question.kind].answer(
            question, option, user, said.text, digest(message.id)
        )
        return self.talk.settle(question, option.outcome(name))

    async def follow_turns(self) -> None:
        for turn in list(self.talk.turns):
            async with _refusals() as refused:
                seen = await self._follow(turn)
            if refused:
                seen = Sighting("failed", refused[0])
            if seen.phase == "failed" and turn.kind == "host" and not turn.placed:
                self.talk.drop_lines(
                    turn.user
                )  # the session takes no more; start another next time
            self.talk.report(turn, seen, self.now, int(self.channel["progress_interval_ms"]))
            if turn.subject:
                self.talk.ask(turn, turn.subject, seen.prompts, self.prefix)
                self.open_prompts.setdefault(turn.subject, set()).update(p.id for p in seen.prompts)

    async def _follow(self, turn: Turn) -> Sighting:
        runner = self.runners[turn.kind]
        earlier = self.talk.turns[: self.talk.turns.index(turn)]
        if turn.work is None:
            if turn.stopped_by:
                return Sighting("stopped")
            if any(other.holds_up_the_next for other in earlier):
                return Sighting("held")
            turn.work = await self._start(turn)
        if turn.stopped_by and not turn.stop_sent:
            first = all(other.subject != turn.subject for other in earlier)
            turn.stop_sent = await runner.stop(turn, turn.work, first)
        seen, line = await runner.look(turn, turn.work)
        if line:
            turn.placed = True
            self.talk.leave(line)
        return seen

    async def _start(self, turn: Turn) -> str:
        target = self.target(turn.rooms)  # as it is now, which may not be as it was
        turn.kind = "task" if target.task else "host"
        if turn.fresh:
            self.talk.drop_lines(turn.user)
        line = self.talk.line_for(turn.user, turn.kind)
        try:
            work = await self.runners[turn.kind].start(turn, target, line)
        except RoutingError as error:
            if not isinstance(error, TooMany):
                self.talk.drop_lines(turn.user)  # its machine may be gone for good
            raise
        turn.text = turn.context = ""
        return work

    async def follow_questions(self) -> None:
        for question in list(self.talk.questions):
            if question.kind == "task":
                is_open = question.prompt.id in self.open_prompts.get(question.subject, ())
            else:  # a deferred interaction outlives its run
                prompts = await self.hosts.prompts(question.subject)
                is_open = any(prompt.id == question.prompt.id for prompt in prompts)
            if question.command and not await self._is_confirmed(question, question.command):
                continue
            if not is_open:
                self.talk.close(question)

    async def _is_confirmed(self, question: Question, command_id: str) -> bool:
        """Whether the host has dealt with an answer. If it refused, the prompt is put again."""
        try:
            command = await self.hosts.command(command_id)
        except NotFound:
            return True
        if not command.ended:
            return False
        question.command = None
        if not command.accepted:
            self.talk.open(question, self.prefix)
            reason = command.reason or command.state
            self.talk.say(f"notice-{command.id}", question.place, "The answer failed:", reason)
            return True
        self.talk.settle(question, question.outcome or "Answered.")  # now for good
        if command.run:  # the answer to a deferred interaction starts a turn of its own
            user, place = question.user, question.place
            turn = Turn(id=command.id, user=user, place=place, kind="host", work=command.id)
            self.talk.turns.insert(0, turn)
            self.talk.due_at = self.now
        return True


@asynccontextmanager
async def _refusals() -> AsyncIterator[list[str]]:
    """Turns a refusal into words for the thread. A bug must not jam the thread for good either."""
    refused: list[str] = []
    try:
        yield refused
    except Unavailable:
        raise
    except RoutingError as error:
        refused.append(error.message)
    except Exception:
        log.exception("a conversation failed")
        refused.append("Something went wrong on our side.")
