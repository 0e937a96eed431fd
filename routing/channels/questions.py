"""A task's approval or a session's interaction, as a prompt that a chat can show and answer."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from outrider import felan
from routing.channels.intents import Decide
from routing.channels.messages import Choice, Place
from routing.channels.threads import digest
from routing.errors import Invalid

__all__ = ["Option", "Prompt", "Question", "approval_prompt", "interaction_prompt"]

_MOST_BUTTONS = 20
_LONGEST_LABEL = 60
_APPROVAL = "The agent needs approval."

Verb = Literal["approve", "reject", "answer"]


class Option(BaseModel):
    label: str
    verb: Verb = "answer"
    answer: dict[str, Any]
    """In the wire's spelling."""

    @property
    def short_label(self) -> str:
        return " ".join(self.label.split())[:_LONGEST_LABEL] or "(blank)"

    def outcome(self, name: str) -> str:
        if self.label == self.verb.capitalize():
            return f"{'Approved' if self.verb == 'approve' else 'Rejected'} by {name}."
        return f"{name} answered: {self.short_label}"


class Prompt(BaseModel):
    id: str
    """Tells it from the other prompts of its task or session."""
    headline: str = "The agent has a question."
    quote: str
    options: list[Option]
    typed: Literal["input", "editor", "several"] | None = None
    """What may be typed, besides the number of an option."""


class Question(BaseModel):
    """A prompt that has been put to a thread."""

    kind: Literal["task", "host"]
    subject: str
    prompt: Prompt
    user: str
    place: Place
    outcome: str | None = None
    """Set once it is settled."""
    command: str | None = None
    """Carries the answer to the host, which may yet refuse it."""

    @property
    def ref(self) -> str:
        # It starts with a digit, so that "reject decade" is a sentence and not a command.
        code = digest(self.subject, self.prompt.id)
        return f"{int(code[0], 16) % 10}{code[1:6]}"

    def choices(self) -> list[Choice]:
        return [
            Choice(
                label=option.short_label,
                command=f"{option.verb} {self.ref}" + (f" {n}" if option.verb == "answer" else ""),
            )
            for n, option in enumerate(self.prompt.options[:_MOST_BUTTONS], 1)
        ]

    def how_to_type(self, prefix: str) -> str:
        wanted = {"input": "YOUR TEXT", "editor": "YOUR TEXT", "several": "1, 2"}
        example = wanted.get(self.prompt.typed or "", "NUMBER")
        if not self.prompt.typed and len(self.prompt.options) <= _MOST_BUTTONS:
            return ""
        return f"{prefix}answer {self.ref} {example}"

    def chosen(self, said: Decide) -> Option:
        """Raises `Invalid` if what was said is no answer to this prompt."""
        options, typed = self.prompt.options, self.prompt.typed
        if said.verb != "answer":
            picked = [option for option in options if option.verb == said.verb][:1]
        elif typed in ("input", "editor") and said.text:
            return Option(label=said.text, answer={"kind": typed, "text": said.text})
        else:
            numbered = {str(n): option for n, option in enumerate(options, 1)}
            numbers = dict.fromkeys(re.split(r"[\s,]+", said.text.strip(" .,")))
            picked = [numbered[n] for n in numbers] if numbers.keys() <= numbered.keys() else []
        if len(picked) == 1:
            return picked[0]
        if picked and typed == "several":
            choices = [option.answer["choices"][0] for option in picked]
            label = ", ".join(option.label for option in picked)
            return Option(label=label, answer={"kind": "select", "choices": choices})
        raise Invalid("invalid_answer", "That is not one of the answers on offer.")


def approval_prompt(id: str, summary: str, approval_id: str | None) -> Prompt:
    options = _yes_or_no("approved", approval_id=approval_id)
    return Prompt(id=id, headline=_APPROVAL, quote=summary, options=options)


def interaction_prompt(id: str, request: felan.InteractionRequest) -> Prompt:
    match request:
        case felan.ToolApprovalRequest():
            options = [_tool_option(choice) for choice in request.options]
            quote = f"{request.tool_name}: {request.summary}"
            return Prompt(id=id, headline=_APPROVAL, quote=quote, options=options)
        case felan.DependencyRequest():
            options = _yes_or_no("approved", kind=request.kind)
            quote = _lines(request.dependency, request.message)
            return Prompt(id=id, headline=_APPROVAL, quote=quote, options=options)
        case felan.ConfirmRequest():
            options = _yes_or_no("confirmed", kind=request.kind)
            return Prompt(id=id, quote=_lines(request.title, request.message), options=options)
        case felan.SelectRequest():
            options = [
                Option(label=choice.title, answer={"kind": "select", "choices": [choice.id]})
                for choice in request.choices
            ]
            quote = _lines(request.title, _numbered(request.choices))
            typed: Literal["several"] | None = "several" if request.multiple else None
            return Prompt(id=id, quote=quote, options=options, typed=typed)
        case felan.InputRequest() | felan.EditorRequest():
            skip = Option(label="Skip", verb="reject", answer={"cancelled": True, "reason": "user"})
            quote = _lines(request.title, request.initial_value)
            return Prompt(id=id, quote=quote, options=[skip], typed=request.kind)
        case felan.FormRequest():
            return _form_prompt(id, request.form)


def _yes_or_no(field: str, **rest: object) -> list[Option]:
    return [
        Option(label="Approve", verb="approve", answer={**rest, field: True}),
        Option(label="Reject", verb="reject", answer={**rest, field: False}),
    ]


def _tool_option(choice: felan.Choice) -> Option:
    verbs: dict[str, Verb] = {"allow-once": "approve", "reject-once": "reject"}
    answer = {"kind": "tool_approval", "optionId": choice.id}
    return Option(label=choice.title, verb=verbs.get(choice.id, "answer"), answer=answer)


def _form_prompt(id: str, form: felan.Form) -> Prompt:
    """A chat has no fields, so it offers the actions that the form's defaults are enough for."""
    defaults, options = form.input.defaults or {}, []
    for action in form.actions:
        values = defaults if action.outcome == "submit" else {}
        answer = felan.FormAnswer(action_id=action.id, outcome=action.outcome, values=values)
        if not answer.misfit(form):
            options.append(Option(label=action.label, answer=answer.model_dump()))
    fields = [f"{field.label}: {defaults.get(field.id, '')}" for field in form.input.fields]
    prompt = Prompt(id=id, quote=_lines(form.title, form.fallback, *fields), options=options)
    if fields:
        prompt.headline = "The agent has a form. To fill it in, open the session in the console."
    return prompt


def _numbered(choices: Sequence[felan.Choice]) -> str:
    return "\n".join(
        f"{n}. {choice.title}" + (f": {choice.description}" if choice.description else "")
        for n, choice in enumerate(choices, 1)
    )


def _lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))
