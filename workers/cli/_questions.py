"""An agent's questions at the terminal: how each reads, and what typed words mean as its answer."""

from outrider import felan
from outrider.api.sessions import Session
from workers.cli.arguments import pairs
from workers.cli.failures import CommandError

_TRUTHS = {"y": True, "yes": True, "true": True, "n": False, "no": False, "false": False}
_STOCK_OPTIONS = {True: "allow-once", False: "reject-once"}


def describe(question: felan.PendingInteraction) -> tuple[str, str]:
    """What is asked, and what an answer looks like."""
    request = question.request
    match request:
        case felan.SelectRequest():
            return request.title, _one_of(request.choices) + ("..." if request.multiple else "")
        case felan.ToolApprovalRequest():
            return f"May {request.tool_name} run? {request.summary}", _one_of(request.options)
        case felan.ConfirmRequest():
            return f"{request.title} {request.message}", "yes|no"
        case felan.DependencyRequest():
            return f"{request.dependency}: {request.message}", "yes|no"
        case felan.FormRequest(form=form):
            return form.title, " ".join(
                f"{field.id}=<{field.takes}>" for field in form.input.fields
            )
        case _:
            return request.title, "TEXT"


def open_question(session: Session, named: str | None) -> felan.PendingInteraction:
    questions = [each for each in session.interactions if named in (None, each.id)]
    if not questions:
        raise CommandError(
            "that question is not open" if named else "the session has no open question"
        )
    if len(questions) > 1:
        listed = "; ".join(f"{each.id} ({describe(each)[0]})" for each in questions)
        raise CommandError(f"several questions are open; pick one with --interaction: {listed}")
    return questions[0]


def answer_to(
    question: felan.PendingInteraction, words: list[str], action: str | None
) -> felan.Answer:
    if not words and question.request.kind != "form":
        raise CommandError("{} Answer with: {}".format(*describe(question)))
    try:
        answer: felan.Answer = felan.convert(felan.Answer, _fields(question.request, words, action))
        felan.validate_answer(question.request, answer)
    except felan.ProtocolViolation as misfit:
        raise CommandError(f"the answer does not fit: {misfit}") from None
    return answer


def _fields(
    request: felan.InteractionRequest, words: list[str], action: str | None
) -> dict[str, object]:
    text, kind = " ".join(words), {"kind": request.kind}
    match request:
        case felan.SelectRequest():
            return {**kind, "choices": [word.strip() for word in words]}
        case felan.ToolApprovalRequest():
            option, truth = text.strip(), _TRUTHS.get(text.strip().lower())
            if truth is not None and all(offered.id != option for offered in request.options):
                option = _STOCK_OPTIONS[truth]
            return {**kind, "optionId": option}
        case felan.ConfirmRequest():
            return {**kind, "confirmed": _truth(text)}
        case felan.DependencyRequest():
            return {**kind, "approved": _truth(text)}
        case felan.FormRequest():
            return {**kind, **_form_fields(request.form, words, action)}
        case _:
            return {**kind, "text": text}


def _form_fields(form: felan.Form, words: list[str], named: str | None) -> dict[str, object]:
    actions = [a for a in form.actions if a.id == named or (not named and a.outcome == "submit")]
    if len(actions) != 1:
        raise CommandError(f"pick an --action of {', '.join(a.id for a in form.actions)}")
    values: dict[str, object] = {}
    if actions[0].outcome == "submit":
        values |= form.input.defaults or {}
    kinds = {field.id: field.kind for field in form.input.fields}
    for name, text in (pairs(words, "a form") or {}).items():
        values[name] = _value(kinds.get(name), text)
    return {"actionId": actions[0].id, "outcome": actions[0].outcome, "values": values}


def _value(kind: str | None, text: str) -> object:
    """Text that is not of its field's kind stays text, and is then refused by the field's name."""
    if kind == "boolean":
        return _TRUTHS.get(text.lower(), text)
    if kind == "multi_select":
        return [option.strip() for option in text.split(",") if option.strip()]
    if kind == "number":
        try:
            return felan.load(text)
        except felan.ProtocolViolation:
            return text
    return text


def _truth(text: str) -> bool:
    if (truth := _TRUTHS.get(text.strip().lower())) is None:
        raise CommandError("the question takes yes or no")
    return truth


def _one_of(choices: list[felan.Choice]) -> str:
    return "|".join(choice.id for choice in choices)
