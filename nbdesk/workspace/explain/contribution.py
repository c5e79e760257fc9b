"""One row of an explanation, and the group that it belongs to."""

from enum import StrEnum

from msgspec import Struct

from nbdesk.text.block import Shape
from nbdesk.text.keys import Field
from nbdesk.workspace.wording import quoted

PRIOR, ABSENT, LEAN = "prior", "absent", "lean"  # the fields of rows that are no token's


class Topic(StrEnum):
    """What a group of rows is about. These are the values of `group` in JSON."""

    WORDING = "wording"
    SENDER = "sender"
    RECIPIENTS = "recipients"
    LINKS = "links"
    HIDDEN = "hidden"
    FORMATTING = "formatting"
    VALUES = "values"
    ABSENT = "absent"
    LEANS = "leans"
    START = "start"


_TOPICS = {
    Field.BODY: Topic.WORDING,
    Field.SUBJECT: Topic.WORDING,
    Field.HIDDEN: Topic.HIDDEN,
    Field.SENDER: Topic.SENDER,
    Field.ADDRESS: Topic.SENDER,
    Field.RECIPIENT: Topic.RECIPIENTS,
    Field.LINK: Topic.LINKS,
    Field.COLUMN: Topic.VALUES,
}


def topic_of(field: Field, shape: int) -> Topic:
    """A web address that is written out in the text is a link too."""
    if field == Field.BODY and shape == Shape.LINK:
        return Topic.LINKS
    return _TOPICS.get(field, Topic.FORMATTING)


class Contribution(Struct, frozen=True, omit_defaults=True):
    token: str
    field: str
    count: int
    by_class: dict[str, float]
    group: Topic
    value: float | None = None  # of a column of numbers
    use: str = "counted"  # else why it adds nothing: "unknown", "stopword", "ignored" or "unused"

    def pull(self, toward: str | None, against: str | None) -> float:
        return self.by_class.get(toward or "", 0.0) - self.by_class.get(against or "", 0.0)

    @property
    def is_token(self) -> bool:
        return self.field not in (PRIOR, ABSENT, LEAN)

    @property
    def is_described(self) -> bool:
        """Whether `token` describes a fact, such as "sent to ana@example.com", and is no word of the message."""
        return self.group in (Topic.FORMATTING, Topic.RECIPIENTS) or self.field == "address"

    @property
    def wording(self) -> str:
        """How a sentence names it."""
        if self.field == PRIOR:
            return "the starting point"
        if self.field == ABSENT:
            return "the words that it lacks"
        if self.field == LEAN:
            return f"your lean on {quoted(self.token)}"
        if self.group == Topic.LINKS:
            return f"a link to {self.token}"
        if self.is_described:
            return self.token
        return quoted(self.token)
