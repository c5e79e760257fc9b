"""What the window calls things. A table has rows and columns, where mail has messages, subjects and words."""

from dataclasses import dataclass

from nbdesk.workspace import wording
from nbdesk.workspace.catalog import Catalog


@dataclass(frozen=True)
class Nouns:
    item: str
    list_tab: str
    title_column: str
    words_tab: str

    def reworded(self, sentence: str) -> str:
        """For the window's own sentences, and never for one that holds a name or some mail."""
        return wording.reworded(sentence, self.item)


OF_MAIL = Nouns("message", "Messages", "Subject", "Words")
OF_TEXTS = Nouns("row", "Rows", "Text", "Words")
OF_NUMBERS = Nouns("row", "Rows", "Values", "Columns")


def nouns_of(catalog: Catalog) -> Nouns:
    if catalog.content != "text":
        return OF_NUMBERS
    return OF_TEXTS if catalog.item_noun == OF_TEXTS.item else OF_MAIL
