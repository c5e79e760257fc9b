"""What the sidebar lists: piles, classes and sources, as a tree of entries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.piles import ABOUT, KINDS_LISTED_ONLY_WITH_MAIL, KINDS_WITHOUT_LABELS, TITLES, Kind, Pile
from nbdesk.gui.session import Session
from nbdesk.mail.labelling import GOOD
from nbdesk.workspace.catalog import MailClass

MOST_CLASSES_UNFOLDED = 12
CLASSES_BEFORE_FOLD = 9


@dataclass(frozen=True)
class Entry:
    text: str
    icon: str = ""  # a name, or a class's colour; headings have none
    pile: Pile | None = None
    count: str = ""
    key: str = ""
    about: str = ""
    children: tuple["Entry", ...] = ()
    branch: str = ""  # names an entry that has children, so that it stays open or folded
    starts_open: bool = True
    depth: int = 0  # the sidebar fills in this and the next
    is_open: bool = False

    @property
    def is_heading(self) -> bool:
        return not self.icon


ADD_CLASS = Entry("Add class…", "add")
MORE = "more"  # as an icon: the entry has only its arrow, and its children are not indented


def entries_of(session: Session, pile_sizes: Mapping[Kind, int], sources: Sequence[Entry]) -> list[Entry]:
    entries = _pile_entries(session, pile_sizes)
    entries.append(Entry("Classes"))
    entries += _class_entries(session)
    if not session.is_scored_only:
        entries.append(ADD_CLASS)
    if sources:
        entries += [Entry("Sources"), *sources]
    return entries


def _pile_entries(session: Session, sizes: Mapping[Kind, int]) -> list[Entry]:
    entries, nouns = [], nouns_of(session.snapshot.catalog)
    for kind, title in TITLES.items():
        if session.is_scored_only and kind not in KINDS_WITHOUT_LABELS:
            continue
        if kind in KINDS_LISTED_ONLY_WITH_MAIL and kind not in sizes:
            continue
        count = f"{sizes[kind]:,}" if kind in sizes else ""
        entries.append(Entry(title, icon=kind, pile=Pile(kind), count=count, about=nouns.reworded(ABOUT[kind])))
    return entries


def _class_entries(session: Session) -> list[Entry]:
    """Dozens of classes would push the sources out of sight, so most of them are folded away."""
    entries = [_class_entry(session, mail_class) for mail_class in session.snapshot.catalog.classes_by_digit]
    if len(entries) <= MOST_CLASSES_UNFOLDED:
        return entries
    rest = sorted(entries[CLASSES_BEFORE_FOLD:], key=lambda entry: entry.text.casefold())
    more = Entry(f"{len(rest):,} more classes", MORE, children=tuple(rest), branch="classes", starts_open=False)
    return [*entries[:CLASSES_BEFORE_FOLD], more]


def _class_entry(session: Session, mail_class: MailClass) -> Entry:
    size = session.snapshot.class_sizes.get(mail_class.number, 0)
    labelled = session.snapshot.label_sizes.get(mail_class.number, 0)
    about = f"{mail_class.name}: {labelled:,} labelled, {size - labelled:,} by verdict."
    if mail_class.is_spam:
        about += " Treated as spam."
    if mail_class.name == GOOD:
        about += " “Ham” is good mail: whatever is not spam."
    key = str(mail_class.digit) if mail_class.digit and not session.is_scored_only else ""
    return Entry(mail_class.name, mail_class.colour, Pile("class", mail_class.number), f"{size:,}", key, about)
