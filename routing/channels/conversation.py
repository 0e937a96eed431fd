"""What a thread remembers, and what it says as its work moves on. Nothing here does I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from routing.channels.messages import Choice, Place, Post, Reply
from routing.channels.questions import Prompt, Question

__all__ = ["MOST_TURNS", "Conversation", "Line", "Sighting", "Turn"]

MOST_TURNS = 20
LONGEST_PROGRESS = 500

_MOST_LINES = 16
_LONGEST_QUOTE = 60_000
_IN_ORDER_MS = 10_000
_CHECK_WAITING_MS = 5_000  # the reason for a wait changes without notice
_CHECK_WORKING_MS = 60_000  # and so does the deletion of work

Kind = Literal["task", "host"]
Phase = Literal["held", "waiting", "working", "asking", "completed", "failed", "stopped"]

_HEADLINES: dict[Phase, str] = {
    "held": "Queued behind the earlier request in this thread.",
    "waiting": "Waiting to start.",
    "working": "Working on it.",
    "asking": "Waiting for an answer.",
    "completed": "Done.",
    "failed": "Failed.",
    "stopped": "Stopped.",
}


class Line(BaseModel):
    """What a later message continues: a device's last task, or a host's session."""

    kind: Kind
    subject: str
    machine: str
    owner: str | None
    """Set for a personal machine, which nobody else's message may reach."""
    resumable: bool = True


class Turn(BaseModel):
    """One request for the agent."""

    id: str
    user: str
    place: Place
    kind: Kind
    rooms: list[str] = []
    text: str = ""
    context: str = ""
    fresh: bool = False

    work: str | None = None
    """The task or command, once there is one."""
    subject: str | None = None
    """The task, or the command's session."""
    placed: bool = False
    """It has reached a machine, and left a line."""
    stopped_by: str | None = None
    stop_sent: bool = False

    cursor: int = 0
    progress: str = ""
    asked_in: int = 0
    """The event in which its task last asked for approval."""
    shown: tuple[Phase, str] | None = None
    shown_at: int = 0
    tell_by: int | None = None

    @property
    def holds_up_the_next(self) -> bool:
        """A host queues follow-ups itself, once there is a session. A device does not."""
        return self.kind == "task" or not self.placed


@dataclass(frozen=True)
class Sighting:
    """How a turn's work stands."""

    phase: Phase
    text: str = ""  # the reason for waiting, the progress, the answer or the error
    prompts: Sequence[Prompt] = ()

    @property
    def ended(self) -> bool:
        return self.phase in ("completed", "failed", "stopped")


class Conversation(BaseModel):
    turns: list[Turn] = []
    questions: list[Question] = []
    lines: list[Line] = []
    starting_afresh: list[str] = []
    """Users whose next request is not to continue anything."""

    replies: list[Reply] = Field(default=[], exclude=True)
    due_at: int | None = Field(default=None, exclude=True)

    @property
    def is_empty(self) -> bool:
        return not (self.turns or self.questions or self.lines)

    def line_for(self, user: str, kind: Kind) -> Line | None:
        usable = (line for line in self.lines if line.kind == kind and line.owner in (None, user))
        return next(usable, None)

    def includes(self, user: str, kind: Kind) -> bool:
        """Whether what this user says here is for the agent even when it does not name the bot."""
        return bool(self.line_for(user, kind)) or any(turn.user == user for turn in self.turns)

    def leave(self, line: Line) -> None:
        others = [other for other in self.lines if other.owner != line.owner]
        self.lines = [line, *others][:_MOST_LINES]

    def drop_lines(self, user: str) -> None:
        self.lines = [line for line in self.lines if line.owner not in (None, user)]

    def say(self, key: str, place: Place, headline: str, quote: str = "") -> None:
        post = Post(key=key, headline=headline, quote=_within_limit(quote))
        self.replies.append(Reply(post=post, place=place))

    def report(self, turn: Turn, seen: Sighting, now: int, interval_ms: int) -> None:
        """Keeps one status message up to date. The result gets a message of its own, since an edit
        notifies nobody."""
        if seen.ended:
            return self._end(turn, seen, now)
        status = (seen.phase, _tail(seen.text))
        self._check_by(now + (_CHECK_WAITING_MS if seen.phase == "waiting" else _CHECK_WORKING_MS))
        if status == turn.shown:
            return None
        if turn.shown and turn.shown[0] == seen.phase and now < turn.shown_at + interval_ms:
            return self._check_by(turn.shown_at + interval_ms)
        turn.shown, turn.shown_at = status, now
        return self._tell(turn, "status", _HEADLINES[seen.phase], status[1], passing=True)

    def _end(self, turn: Turn, seen: Sighting, now: int) -> None:
        # Turns are looked at one by one, so a later one can be seen to end first. It waits for
        # those before it, though not for long: they may be in another session.
        if turn.placed and turn is not self.turns[0] and seen.phase != "stopped":
            turn.tell_by = turn.tell_by or now + _IN_ORDER_MS
            if now < turn.tell_by:
                return self._check_by(turn.tell_by)
        self.turns.remove(turn)
        headline, text = _HEADLINES[seen.phase], _within_limit(seen.text)
        if not text or seen.phase == "stopped":
            return self._tell(turn, "status", headline, _tail(text))
        if turn.shown:
            self._tell(turn, "status", headline)
        return self._tell(turn, "result", "It failed:" if seen.phase == "failed" else "", text)

    def _tell(
        self, turn: Turn, topic: str, headline: str, quote: str = "", passing: bool = False
    ) -> None:
        post = Post(key=f"{topic}-{turn.id}", headline=headline, quote=quote)
        self.replies.append(
            Reply(post=post, place=turn.place, user=turn.user, last=not passing, passing=passing)
        )

    def ask(self, turn: Turn, subject: str, prompts: Sequence[Prompt], prefix: str) -> None:
        """Puts the prompts that the thread has not seen."""
        known = {question.prompt.id for question in self.questions if question.subject == subject}
        for prompt in prompts:
            if prompt.id not in known:
                prompt.quote = _within_limit(prompt.quote)
                question = Question(
                    kind=turn.kind, subject=subject, prompt=prompt, user=turn.user, place=turn.place
                )
                self.questions.append(question)
                self.open(question, prefix)

    def open(self, question: Question, prefix: str) -> None:
        question.outcome = question.command = None
        headline = question.prompt.headline
        if typed := question.how_to_type(prefix):
            headline += f" To answer, write: {typed}"
        self._show(question, headline, question.choices())

    def settle(self, question: Question, outcome: str) -> None:
        question.outcome = outcome
        self._show(question, outcome, [])

    def close(self, question: Question) -> None:
        """Its machine no longer asks it."""
        self.questions.remove(question)
        if question.outcome is None:
            self.settle(question, "No longer open: it was answered elsewhere, or the run moved on.")

    def _show(self, question: Question, headline: str, choices: list[Choice]) -> None:
        key = f"question-{question.ref}"
        post = Post(key=key, headline=headline, quote=question.prompt.quote, choices=choices)
        last = bool(question.outcome) and not question.command
        self.replies.append(Reply(post=post, place=question.place, user=question.user, last=last))

    def next_check(self, now: int) -> int | None:
        return self.due_at or (now + _CHECK_WORKING_MS if self.questions else None)

    def _check_by(self, at: int) -> None:
        self.due_at = min(at, self.due_at or at)


def _tail(text: str) -> str:
    text = text.strip()
    return text if len(text) <= LONGEST_PROGRESS else "…" + text[1 - LONGEST_PROGRESS :]


def _within_limit(text: str) -> str:
    text = text.strip()
    if len(text) <= _LONGEST_QUOTE:
        return text
    return f"{text[:_LONGEST_QUOTE]}\n[Cut here. The whole text is in the console.]"
