"""Reading a posted form into the API's own request models."""

import re
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qs

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from routing.errors import Invalid, TooLarge
from routing.store.once import Once, once

Model = TypeVar("Model", bound=BaseModel)

_MOST_FIELDS = 5000


class Form:
    def __init__(self, fields: dict[str, list[str]]) -> None:
        self._fields = fields

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def all(self, name: str) -> list[str]:
        return self._fields.get(name, [])

    def raw(self, name: str) -> str:
        """As it was typed. A browser sends each line break as CRLF."""
        return self._fields.get(name, [""])[-1].replace("\r\n", "\n")

    def text(self, name: str) -> str | None:
        return self.raw(name).strip() or None

    def texts(self, *names: str) -> dict[str, Any]:
        """Blank fields are left out, so they take the API's defaults."""
        return {name: text for name in names if (text := self.text(name))}

    def items(self, name: str) -> list[str]:
        """Separated by commas or lines."""
        return [item for part in re.split(r"[,\n]", self.raw(name)) if (item := part.strip())]

    def pairs(self, name: str, separator: str, example: str) -> list[tuple[str, str]]:
        """One to a line, since a value may hold a comma."""
        lines = [line.partition(separator) for line in self.raw(name).split("\n") if line.strip()]
        if not all(found for _, found, _ in lines):
            raise Invalid("invalid_request", f"Write one to a line, like {example}.", name)
        return [(left.strip(), right.strip()) for left, _, right in lines]

    def labels(self) -> dict[str, str]:
        return dict(self.pairs("labels", "=", "os=linux"))

    def json(self, name: str) -> Any:
        try:
            return from_json(self.text(name) or "{}", allow_inf_nan=False)
        except ValueError as error:
            raise Invalid("invalid_json", f"Not valid JSON: {error}.", name) from None

    def task_options(self) -> dict[str, Any]:
        options = self.texts("runtime", "device", "placement", "priority", "max_runs")
        policy = self.texts("mode")
        return {**options, "labels": self.labels(), **({"policy": policy} if policy else {})}

    def target(self) -> dict[str, Any]:
        if self.text("target") == "host":
            return {"host": self.texts("project", "host")}
        return {"task": self.task_options()}


def build(model: type[Model], **fields: Any) -> Model:
    """Forms send only text, so numbers are converted here where the API would refuse them."""
    try:
        return model.model_validate(fields, strict=False)
    except ValidationError as error:
        found = [{**item, "loc": ("form", *item["loc"])} for item in error.errors()]
        raise RequestValidationError(found) from None


async def read_form(request: Request) -> Form:
    body = (await request.body()).decode(errors="replace")
    try:
        return Form(parse_qs(body, keep_blank_values=True, max_num_fields=_MOST_FIELDS))
    except ValueError:
        raise TooLarge("too_large", f"A form may have at most {_MOST_FIELDS:,} fields.") from None


async def _once(request: Request) -> Once | None:
    """The page's script repeats its key until it has an answer, so a retry starts nothing new."""
    if key := request.headers.get("idempotency-key"):
        caller = request.state.visit.caller
        return once(caller.key, request.url.path, key, body=await request.body())
    return None


FormDep = Annotated[Form, Depends(read_form)]
FormOnceDep = Annotated[Once | None, Depends(_once)]
