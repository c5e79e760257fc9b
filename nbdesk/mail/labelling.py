"""Which class each folder, Gmail label or value of a label column stands for."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nbdesk.mail.folder_names import Use, is_spam_name, use_of

GOOD, SPAM = "ham", "spam"  # the classes that the proposed mappings give

# Of a message's Gmail labels, the one that gives its class. None stands for the user's own.
_TAG_RANKS: tuple[Use | None, ...] = ("spam", "trash", "aside", None, "state", "inbox", "archive", "all")


class Labelling(Struct, frozen=True):
    """The kinds:

    - `columns`: tables bring their own labels, and mail gets none. `none`: nothing is labelled.
    - `one`: everything gets the class `name`.
    - `junk`: junk folders are spam, and the rest is ham, but for sent mail, drafts and the trash.
    - `each`: the same, except that each of the user's own folders is a class.
    - `folders`: the last part of a folder's name is its class. `gmail`: Spam, or the user's own Gmail label.
    - `mapping`: only what `folders`, `tags` and `values` name is labelled.

    Those three hold exceptions to any other kind. An empty name there means no label.
    """

    kind: Literal["columns", "none", "one", "junk", "each", "folders", "gmail", "mapping"] = "columns"
    name: str = ""
    folders: dict[str, str] = {}  # the class by folder path
    tags: dict[str, str] = {}  # by Gmail label
    values: dict[str, str] = {}  # by label cell
    read_only: frozenset[str] = frozenset()  # folders and tags whose unread mail is left to be sorted

    @property
    def labels_mail(self) -> bool:
        return self.kind not in ("columns", "none") or any(self.folders.values()) or any(self.tags.values())

    def with_class(self, name: str, class_name: str | None, is_tag: bool = False) -> "Labelling":
        """The same but for one folder, or one Gmail label."""
        if is_tag:
            return replace(self, tags=self.tags | {name: class_name or ""})
        return replace(self, folders=self.folders | {name: class_name or ""})

    def class_of_row(self, value: str | None) -> str | None:
        if value in self.values:
            return self.values[value] or None
        if self.kind == "one":
            return self.name
        return None if self.kind in ("none", "mapping") else value

    def class_of_folder(self, folder: str, use: Use | None, is_new: bool = False) -> str | None:
        """`is_new`: it has appeared since the import."""
        if folder in self.folders:
            return self.folders[folder] or None
        if is_new and self.must_ask_about(folder, use):
            return None
        if is_new and use == "spam" and self.kind == "one" and not is_spam_name(self.name):
            return SPAM  # "All of this is good mail" was not said of a junk folder.
        if self.kind == "folders":
            return folder.rpartition("/")[2] or None
        return self._class_by_use(folder, use)

    def must_ask_about(self, new_folder: str, use: Use | None) -> bool:
        """Whether only the person can say what a folder means that has appeared since the import."""
        if new_folder in self.folders or use in ("trash", "aside", "state"):
            return False
        return self.kind == "mapping" or (self.kind == "junk" and use is None)

    def class_of_tags(self, tags: Sequence[str]) -> tuple[str | None, str | None]:
        """The class of a message with these Gmail labels, and the label that gives it."""
        if self.kind == "gmail" and not self.tags:
            tag = _spam_or_own(tags)
            return tag, tag
        for rank in _TAG_RANKS:
            ranked = [tag for tag in tags if use_of(tag) == rank]
            for tag in ranked:
                if name := self.class_of_tag(tag):
                    return name, tag
            # Spam that has no class must not become ham through another of its tags, and no more may sent mail.
            if ranked and rank in ("spam", "trash", "aside"):
                return None, ranked[0]
        return None, None

    def class_of_tag(self, tag: str) -> str | None:
        if tag in self.tags:
            return self.tags[tag] or None
        if self.kind == "gmail":
            return _spam_or_own([tag])
        return self._class_by_use(tag, use_of(tag))

    @property
    def goes_by_tags(self) -> bool:
        """Whether mail that has Gmail labels is classed by them, and not by its folder."""
        return self.kind in ("junk", "each", "gmail", "mapping") or bool(self.tags)

    def spares_unread(self, folder_or_tag: str, use: Use | None) -> bool:
        """Whether unread mail there gets no label from an import, since nobody has judged it."""
        return folder_or_tag in self.read_only or (self.kind in ("junk", "each") and use in ("inbox", "all"))

    def _class_by_use(self, name: str, use: Use | None) -> str | None:
        if self.kind == "one":
            return self.name
        if self.kind not in ("junk", "each") or use in ("trash", "aside", "state"):
            return None
        if use == "spam":
            return SPAM
        return name if use is None and self.kind == "each" else GOOD


def _spam_or_own(tags: Sequence[str]) -> str | None:
    spam = [tag for tag in tags if is_spam_name(tag)]
    own = [tag for tag in tags if use_of(tag) is None or tag.lower() == GOOD]
    return next(iter(spam + own), None)
