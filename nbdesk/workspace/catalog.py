"""What the user has set up in a workspace: classes, rules, leans, sources and settings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct, json

from nbdesk.bayes.calibration import SPAM_THRESHOLD
from nbdesk.bayes.options import Options
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.account import Account
from nbdesk.mail.tables.columns import Columns

UNSURE = "unsure"
NO_DIGIT = 0  # of a class that came when all nine were taken

# What a workspace holds: text, or numbers that are sparse counts, never negative, or of any kind.
Content = Literal["text", "counts", "amounts", "numbers"]
RuleKind = Literal["sender", "domain", "list"]

# The models that suit each content, the default first.
MODELS: dict[Content, tuple[str, ...]] = {
    "text": ("tuned", "multinomial", "bernoulli", "complement"),
    "counts": ("multinomial", "bernoulli", "complement", "gaussian"),
    "amounts": ("gaussian", "multinomial", "bernoulli", "complement"),
    "numbers": ("gaussian",),
}


def plain(name: str) -> str:
    """Variants of one class name are equal in this form."""
    return " ".join(name.split()).casefold()


class MailClass(Struct, frozen=True, tag="class"):
    number: int
    name: str
    colour: str
    is_spam: bool = False
    former_names: tuple[str, ...] = ()  # so that a folder still finds its class after a rename or a merge
    digit: int = NO_DIGIT  # that labels it in the window
    folder: str | None = None  # where the person said that its mail belongs; empty if it stays in the inbox

    @property
    def key(self) -> str:
        return f"class/{self.number}"


class Rule(Struct, frozen=True, tag="rule"):
    """Decides the verdict, whatever the model says."""

    kind: RuleKind
    value: str
    class_number: int

    @property
    def key(self) -> str:
        return f"rule/{self.kind}/{self.value}"

    def __str__(self) -> str:
        return f"your rule for the {'mailing list' if self.kind == 'list' else self.kind} {self.value}"


class Lean(Struct, frozen=True, tag="lean"):
    """Adds to one class's score wherever a word stands."""

    word: str
    class_number: int

    @property
    def key(self) -> str:
        return f"lean/{self.word}"


class Source(Struct, frozen=True, tag="source"):
    number: int
    path: str
    labelling: Labelling
    columns: Columns
    content: Content = "text"
    followed: bool = True
    headers: dict[str, tuple[str, ...]] = {}  # of its tables, by part
    account: Account | None = None  # where it is one; `path` is then its URL

    @property
    def key(self) -> str:
        return f"source/{self.number}"

    @property
    def name(self) -> str:
        return self.account.address if self.account else Path(self.path).name or self.path


class Settings(Struct, frozen=True, tag="settings"):
    options: Options = Options()
    model: str | None = None  # None for the default
    spam_threshold: float = SPAM_THRESHOLD
    keeps_sorting: bool = False  # whether the window sorts new mail as it arrives

    @property
    def key(self) -> str:
        return "settings"


Entry = MailClass | Rule | Lean | Source | Settings
_decode = json.Decoder(Entry).decode


@dataclass(frozen=True)
class Catalog:
    entries: Mapping[str, Entry] = field(default_factory=dict)

    @staticmethod
    def decode(stored: Mapping[str, bytes]) -> "Catalog":
        return Catalog({key: _decode(value) for key, value in stored.items()})

    @cached_property
    def classes(self) -> dict[int, MailClass]:
        """By number, which is the order that they were added in."""
        return dict(sorted((entry.number, entry) for entry in self.entries.values() if isinstance(entry, MailClass)))

    @cached_property
    def classes_by_digit(self) -> list[MailClass]:
        """As the window lists them: those without a digit come last."""
        return sorted(self.classes.values(), key=lambda found: (found.digit == NO_DIGIT, found.digit))

    @cached_property
    def rules(self) -> list[Rule]:
        return [e for e in self.entries.values() if isinstance(e, Rule) and e.class_number in self.classes]

    @cached_property
    def leans(self) -> list[Lean]:
        return [e for e in self.entries.values() if isinstance(e, Lean) and e.class_number in self.classes]

    @cached_property
    def sources(self) -> list[Source]:
        return sorted((e for e in self.entries.values() if isinstance(e, Source)), key=lambda source: source.number)

    @cached_property
    def settings(self) -> Settings:
        stored = self.entries.get("settings")
        return stored if isinstance(stored, Settings) else Settings()

    @property
    def tokenizer(self) -> str:
        return self.settings.options.tokenizer

    @property
    def followed_sources(self) -> list[Source]:
        return [source for source in self.sources if source.followed]

    @cached_property
    def item_noun(self) -> str:
        """What a sentence calls one of the things that are classified."""
        has_only_tables = bool(self.sources) and all(source.headers for source in self.sources)
        return "row" if has_only_tables else "message"

    @cached_property
    def spam_numbers(self) -> list[int]:
        return [number for number, found in self.classes.items() if found.is_spam]

    @cached_property
    def content(self) -> Content:
        return max((source.content for source in self.sources), key=list(MODELS).index, default="text")

    @property
    def models(self) -> tuple[str, ...]:
        return MODELS[self.content]

    @property
    def shown_models(self) -> list[str]:
        """The chosen model, and those that always stand beside it."""
        return list(dict.fromkeys([self.model(), *(m for m in ("multinomial", "bernoulli") if m in self.models)]))

    def model(self, name: str | None = None) -> str:
        """The name of the model asked for, else of the chosen one."""
        if name is None:
            return self.settings.model if self.settings.model in self.models else self.models[0]
        if name not in self.models:
            raise NbdeskError(f"The model {name} does not suit this workspace. Choose from {', '.join(self.models)}.")
        return name

    def instructions(self) -> list[tuple[str, str, str | None]]:
        """The rules, leans and ignored words: the kind of each, its value and its class."""
        return [
            *((rule.kind, rule.value, self.name_of(rule.class_number)) for rule in self.rules),
            *(("lean", lean.word, self.name_of(lean.class_number)) for lean in self.leans),
            *(("ignore", word, None) for word in self.settings.options.ignored),
        ]

    def name_of(self, number: int) -> str | None:
        return found.name if (found := self.classes.get(number)) else None

    def colour_of(self, name: str | None) -> str:
        return found.colour if name and (found := self.find_class(name)) else ""

    def find_class(self, name: str, or_former: bool = False) -> MailClass | None:
        return self._by_name.get(plain(name)) or (self._by_former_name.get(plain(name)) if or_former else None)

    def class_named(self, name: str) -> MailClass:
        if found := self.find_class(name):
            return found
        names = ", ".join(found.name for found in self.classes.values())
        raise NbdeskError(
            f"There is no class {name}. " + (f"The classes are: {names}." if names else "There are none yet.")
        )

    def source_numbered(self, number: int) -> Source:
        found = self.entries.get(f"source/{number}")
        if not isinstance(found, Source):
            raise NbdeskError(f"The source {number} has been removed.")
        return found

    def source_named(self, name: str | int | Path) -> Source:
        """By number, path or file name."""
        numbered = self.entries.get(f"source/{name}")
        if isinstance(numbered, Source):
            return numbered
        path = os.path.realpath(str(name))
        for source in self.sources:
            if os.path.realpath(source.path) == path:
                return source
        named = [source for source in self.sources if plain(source.name) == plain(str(name))]
        if len(named) != 1:
            raise NbdeskError(
                f"{'Several sources are' if named else 'No source is'} called {name}. See `nbdesk sources`."
            )
        return named[0]

    @cached_property
    def _by_name(self) -> dict[str, MailClass]:
        return {plain(found.name): found for found in self.classes.values()}

    @cached_property
    def _by_former_name(self) -> dict[str, MailClass]:
        return {name: found for found in self.classes.values() for name in found.former_names}
