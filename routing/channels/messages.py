"""What passes between a provider and a conversation, in terms that belong to no provider."""

from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field

__all__ = ["REMEMBERED_S", "Choice", "Incoming", "Place", "Post", "Reply"]

REMEMBERED_S = 4 * 24 * 3600
"""How long a message's id is kept. GitHub, the slowest, can redeliver for three days."""

Place = dict[str, str]
"""Whatever a provider needs in order to post in a thread. Only that provider reads it."""


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Incoming(_Value):
    """A person's message, or their click on a button."""

    id: str
    """The same for every delivery of this message, and for its twins."""
    thread: str
    place: Place
    rooms: list[str] = []
    """The names that a route may give this repository or room."""
    sender: str
    """The provider's stable id for the person."""
    text: str
    """Without the mention of the bot. For a click, the `command` of the choice."""
    addressed: bool = True
    """False for talk in a thread that does not name the bot."""
    clicked: bool = False
    context: str = ""
    """Where it was said, for an agent that would not otherwise know."""


class Choice(_Value):
    label: str
    command: str
    """What a person could type instead of clicking. At most 64 ASCII characters."""


class Post(_Value):
    """One message from the bot. None of its text may be taken as markup."""

    id: str = Field(default_factory=lambda: uuid4().hex)
    """The same on every try at delivering this post."""
    key: str
    """A later post with the same key replaces this one in the thread."""
    headline: str = ""
    """One line from Outrider, of at most 300 characters."""
    quote: str = ""
    """What an agent or a machine said."""
    choices: list[Choice] = []


class Reply(_Value):
    """A post that a thread is owed. Its quote may be too long for one message."""

    post: Post
    place: Place
    user: str | None = None
    """Whose work it tells of."""
    last: bool = True
    """False while a later reply may replace it."""
    passing: bool = False
    """Progress, which is not worth keeping if it cannot be delivered."""
