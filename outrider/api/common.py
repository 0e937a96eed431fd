"""What every part of the API shares: base models, pages and problems."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

T = TypeVar("T")

_PRINTABLE = r"^[^\x00-\x1f\x7f-\x9f]*$"

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,128}$")]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=_PRINTABLE)
]
Reason = Annotated[str, StringConstraints(max_length=4096)]


class Body(BaseModel):
    """A request. Nothing is coerced, and an unknown field is refused by name."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Reply(BaseModel):
    """A reply. Absent fields are left out, and a client ignores fields newer than itself."""


class Page(Reply, Generic[T]):
    items: list[T]
    next: str | None = Field(default=None, description="Pass as `after` to get the next page.")


class FieldError(Reply):
    field: str
    message: str


class Problem(Reply):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs to act on.")
    detail: str
    errors: list[FieldError] | None = None
