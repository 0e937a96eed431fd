"""From a posted form to the answer that an agent's question takes.

An agent chooses the ids of its fields and options, so the page names them by position instead.
"""

from collections.abc import Sequence
from typing import TypeVar

from outrider import felan
from outrider.felan import forms
from routing.errors import Invalid
from workers.gateway.console.forms import Form

T = TypeVar("T")


def answer_to(request: felan.InteractionRequest, form: Form) -> dict[str, object]:
    """In the wire's spelling."""
    if "dismiss" in form:
        return {"cancelled": True, "reason": "user"}
    return {"kind": request.kind, **_fields(request, form)}


def _fields(request: felan.InteractionRequest, form: Form) -> dict[str, object]:
    match request:
        case felan.SelectRequest():
            chosen = [choice.id for choice in _some(request.choices, form)]
            return {"choices": chosen if request.multiple else chosen[:1]}
        case felan.ToolApprovalRequest():
            return {"optionId": _one(request.options, form).id}
        case felan.ConfirmRequest():
            return {"confirmed": _one([False, True], form)}
        case felan.DependencyRequest():
            return {"approved": _one([False, True], form)}
        case felan.InputRequest() | felan.EditorRequest():
            return {"text": form.raw("text")}
        case felan.FormRequest():
            action = _one(request.form.actions, form)
            values = _values(request.form.input, form) if action.outcome == "submit" else {}
            return {"actionId": action.id, "outcome": action.outcome, "values": values}


def _values(wanted: forms.FormInput, form: Form) -> dict[str, forms.FormValue]:
    values = {}
    for n, field in enumerate(wanted.fields):
        value = _value(field, form, f"field{n}")
        # Left out, a blank would read as "no opinion", though the person cleared a default.
        is_blank = value in (None, "", []) and field.id not in (wanted.defaults or {})
        if not field.required and (is_blank or value is None):
            continue
        if value is None or not field.fits(value):
            raise Invalid("invalid_request", f"“{field.label}” takes {field.takes}.")
        values[field.id] = value
    return values


def _value(field: forms.FormField, form: Form, name: str) -> forms.FormValue | None:
    match field:
        case forms.StringField():
            return form.raw(name)
        case forms.BooleanField():
            return name in form
        case forms.NumberField():
            return _number(text) if (text := form.text(name)) else None
        case forms.EnumField():
            return next(iter(_picked(field.offered, form, name)), None)
        case forms.MultiSelectField():
            return _picked(field.offered, form, name)


def _number(text: str) -> int | float | str:
    """What is not a number stays text, which then does not fit its field."""
    try:
        number = float(text)
    except ValueError:
        return text
    if not abs(number) < 2**53:
        return text
    return int(number) if number.is_integer() else number


def _picked(offered: Sequence[T], form: Form, name: str) -> list[T]:
    positions = set(form.all(name))
    return [item for n, item in enumerate(offered) if str(n) in positions]


def _some(offered: Sequence[T], form: Form) -> list[T]:
    if not (picked := _picked(offered, form, "choice")):
        raise Invalid("invalid_request", "Choose an option.")
    return picked


def _one(offered: Sequence[T], form: Form) -> T:
    return _some(offered, form)[0]
