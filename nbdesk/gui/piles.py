"""Which messages a list shows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.mail.marks import Mark
from nbdesk.task import Task
from nbdesk.workspace.browse import folder_tree, query, review
from nbdesk.workspace.browse.spot_checks import Reviewed
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.state import State

Kind = Literal["all", "inbox", "review", "unsure", "doubtful", "inferred", "class", "source", "folder", "given"]
KINDS_WITHOUT_LABELS = ("all", "unsure")  # the piles that files have when they are only being scored
KINDS_LISTED_ONLY_WITH_MAIL = ("inbox", "inferred")


@dataclass(frozen=True)
class Pile:
    kind: Kind = "all"
    number: int = 0  # of the class or the source
    title: str = ""  # of given messages, or the path of a folder
    ids: Indices | None = field(default=None, compare=False)
    note: Callable[[int], str] | None = field(default=None, compare=False)

    @property
    def is_queue(self) -> bool:
        """Worked through from the top: a label moves on to the next message."""
        return self.kind in ("review", "unsure", "doubtful")

    @property
    def is_chosen(self) -> bool:
        """Its messages were picked, and come in an order of their own."""
        return self.kind in ("review", "doubtful", "given")

    def name(self, snapshot: Snapshot) -> str | None:
        """None where its class or source has gone."""
        if self.kind == "class":
            return snapshot.catalog.name_of(self.number)
        if self.kind in ("source", "folder"):
            source = next((source for source in snapshot.catalog.sources if source.number == self.number), None)
            return (self.title or source.name) if source else None
        return self.title or TITLES[self.kind]

    def gathered(self, snapshot: Snapshot, task: Task) -> "Pile":
        """With its messages, where they are chosen and not just matched."""
        if self.kind == "review":
            return Pile("review", ids=review.to_review(snapshot, task))
        if self.kind == "doubtful" and self.ids is None:
            found = review.doubtful(snapshot, task)
            return Pile("doubtful", ids=found.ids, note=lambda id_: found.reasons.get(id_, ""))
        return self

    def find(self, snapshot: Snapshot, text: str, task: Task) -> Indices:
        return query.find(snapshot, f"{self._query(snapshot)} {text}", task, self._among(snapshot.state))

    def _among(self, state: State) -> Indices | None:
        """None for all messages."""
        if self.kind == "inbox":
            return new_mail(state)
        if self.kind == "inferred":
            return inferred_mail(state)
        ids = folder_tree.messages_of(state, self.number, self.title) if self.kind == "folder" else self.ids
        return None if ids is None else np.asarray(ids[ids < len(state.visible)])

    def _query(self, snapshot: Snapshot) -> str:
        if self.kind == "unsure":
            return "class:unsure"
        if self.kind == "class":
            return query.term("class", self.name(snapshot))
        if self.kind == "source":
            return f"source:{self.number}"
        return ""


def new_mail(state: State) -> Indices:
    """What lies in an inbox and is unread, or has no label. Mail that is read and kept gets one, and so leaves."""
    ids = np.flatnonzero(state.ledger.in_inbox & state.visible)
    is_unread = state.ledger.marks[ids] & (Mark.READ | Mark.UNREAD) == Mark.UNREAD
    return np.asarray(ids[is_unread | (state.labels[ids] == NO_LABEL)])


def inferred_mail(state: State) -> Indices:
    return np.flatnonzero(state.is_inferred & (state.labels != NO_LABEL))


def sizes_of_piles(snapshot: Snapshot) -> dict[Kind, int]:
    """Without the doubtful labels, which take long to find, and without piles that this mail has no use for."""
    state = snapshot.state
    sizes: dict[Kind, int] = {
        "all": len(state.ids),
        "unsure": snapshot.class_sizes.get(NO_LABEL, 0),
    }
    left, unlabelled = Reviewed.of(state).left_in_first_round, snapshot.label_sizes.get(NO_LABEL, 0)
    if left:  # After the first round the pile has no end, and so no count.
        sizes["review"] = min(left, unlabelled)
    if (state.ledger.in_inbox & state.visible).any():
        sizes["inbox"] = len(new_mail(state))
    if inferred_count := len(inferred_mail(state)):
        sizes["inferred"] = inferred_count
    return sizes


def visible_among(snapshot: Snapshot, ids: Indices) -> Indices:
    """Without the messages that came after the snapshot, or that had gone by then."""
    known = ids[ids < len(snapshot.state.visible)]
    return known[snapshot.state.visible[known]]


TITLES: dict[Kind, str] = {
    "all": "All",
    "inbox": "Inbox",
    "review": "To review",
    "unsure": "Unsure",
    "doubtful": "Doubtful",
    "inferred": "Inferred",
}
ABOUT = {
    "all": "Every message in this workspace.",
    "inbox": "What is new in your inboxes: mail that is unread, or has no label yet.",
    "inferred": "Labels that nbdesk inferred, and that you did not decide. The list draws them dashed.",
    "review": "The messages that would teach most, and some spot checks. Press a class’s number to label one.",
    "unsure": "Unlabelled messages that nbdesk cannot place.",
    "doubtful": "Labels that may be wrong. Press a class’s number to correct or confirm one.",
}
EMPTY = {
    "inbox": ("Nothing is new", "Mail that arrives in an inbox appears here, with its verdict."),
    "inferred": ("No label is inferred", "You decided each one, by hand or by an import."),
    "folder": ("Nothing in this folder", ""),
    "review": ("Nothing to review", "Every message has a label. New mail will appear here."),
    "unsure": ("Nothing is unsure", "Every message has a label or a verdict."),
    "doubtful": ("No label looks wrong", "The models agree with your labels, even when they have not seen them."),
    "class": ("Nothing in this class yet", "Drag messages onto it, or select them and press its number."),
}
