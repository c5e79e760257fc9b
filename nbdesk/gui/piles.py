"""Which messages a list shows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.task import Task
from nbdesk.workspace.browse import query, review
from nbdesk.workspace.snapshot import Snapshot

Kind = Literal["all", "review", "unsure", "doubtful", "class", "source", "given"]
KINDS_WITHOUT_LABELS = ("all", "unsure")  # the piles that files have when they are only being scored


@dataclass(frozen=True)
class Pile:
    kind: Kind = "all"
    number: int = 0  # of the class or the source
    title: str = ""  # this and the rest are for given messages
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
        if self.kind == "source":
            return next((source.name for source in snapshot.catalog.sources if source.number == self.number), None)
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
        among = None if self.ids is None else np.asarray(self.ids[self.ids < len(snapshot.state.visible)])
        return query.find(snapshot, f"{self._query(snapshot)} {text}", task, among)

    def _query(self, snapshot: Snapshot) -> str:
        if self.kind == "unsure":
            return "class:unsure"
        if self.kind == "class":
            return query.term("class", self.name(snapshot))
        if self.kind == "source":
            return f"source:{self.number}"
        return ""


def visible_among(snapshot: Snapshot, ids: Indices) -> Indices:
    """Without the messages that came after the snapshot, or that had gone by then."""
    known = ids[ids < len(snapshot.state.visible)]
    return known[snapshot.state.visible[known]]


TITLES: dict[Kind, str] = {"all": "All", "review": "To review", "unsure": "Unsure", "doubtful": "Doubtful"}
ABOUT = {
    "all": "Every message in this workspace.",
    "review": "The messages whose labels would teach most. Press a class’s number to label one and move on.",
    "unsure": "Unlabelled messages that nbdesk cannot place.",
    "doubtful": "Labels that may be wrong. Press a class’s number to correct or confirm one.",
}
EMPTY = {
    "review": ("Nothing to review", "Every message has a label. New mail will appear here."),
    "unsure": ("Nothing is unsure", "Every message has a label or a verdict."),
    "doubtful": ("No label looks wrong", "The models agree with your labels, even when they have not seen them."),
    "class": ("Nothing in this class yet", "Drag messages onto it, or select them and press its number."),
}
