"""What other mail a workspace holds from a message's sender."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.mail.message import Message
from nbdesk.text.domains import domain
from nbdesk.workspace.parsing.batch import facts_of
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import counted, listing, quoted

MOST_CLASSES_NAMED = 2


@dataclass(frozen=True)
class Tally:
    messages: int = 0
    labels: tuple[tuple[str, int], ...] = ()  # each class with its count, the largest first
    good: int = 0  # labelled with a class that is not spam

    @property
    def is_mixed(self) -> bool:
        """Whether no class has most of the labels."""
        counts = [count for _, count in self.labels]
        return bool(counts) and 2 * counts[0] <= sum(counts)

    def labels_in_words(self) -> str:
        if not self.labels:
            return "not labelled"
        name, count = self.labels[0]
        if count == self.messages:
            every = {1: "labelled", 2: "both labelled"}.get(count, "all labelled")
            return f"{every} {quoted(name)}"
        parts = [f"{count:,} of them labelled {quoted(name)}"]
        parts += [f"{count:,} {quoted(name)}" for name, count in self.labels[1:MOST_CLASSES_NAMED]]
        if rest := sum(count for _, count in self.labels[MOST_CLASSES_NAMED:]):
            parts.append(f"{rest:,} labelled otherwise")
        if unlabelled := self.messages - sum(count for _, count in self.labels):
            parts.append(f"{unlabelled:,} not labelled")
        return listing(parts)


@dataclass(frozen=True)
class SenderHistory:
    from_sender: Tally = Tally()
    from_domain: Tally = Tally()
    sentence: str = ""  # empty for a message that names no sender


def history_of(state: State, message: Message, id_: int | None) -> SenderHistory:
    """`id_` is the message's own, if it is stored: it is no part of its history."""
    facts = facts_of([message])
    if not facts["sender"][0]:
        return SenderHistory()

    def others(column: NDArray[np.uint64], value: np.uint64) -> Tally:
        ids = np.flatnonzero(column == value) if value else np.empty(0, np.intp)
        return _tally(state, ids[state.visible[ids] & (ids != id_)])

    from_sender = others(state.ledger.sender, facts["sender"][0])
    from_domain = others(state.ledger.domain, facts["domain"][0])
    return SenderHistory(from_sender, from_domain, _sentence(message, from_sender, from_domain, id_ is not None))


def _tally(state: State, ids: Indices) -> Tally:
    labels = state.labels[ids]
    counts = np.bincount(labels[labels != NO_LABEL])
    numbers = sorted(np.flatnonzero(counts).tolist(), key=lambda number: -counts[number])
    classes = [(state.catalog.classes[number], int(counts[number])) for number in numbers]
    good = sum(count for found, count in classes if not found.is_spam)
    return Tally(len(ids), tuple((found.name, count) for found, count in classes), good)


def _sentence(message: Message, from_sender: Tally, from_domain: Tally, is_stored: bool) -> str:
    noun, no_mail = ("other message", "no other mail") if is_stored else ("message", "no mail")
    _, at, host = message.sender_address.rpartition("@")
    if from_sender.messages:
        known = f"You have {counted(from_sender.messages, noun)} from this sender, {from_sender.labels_in_words()}"
        return f"{known}, but this one may be forged." if message.may_be_forged else f"{known}."
    if from_domain.is_mixed:  # A domain that sends mail of every kind tells nothing.
        return f"You have {no_mail} from this sender."
    if from_domain.messages:
        return (
            f"You have {no_mail} from this sender, but {counted(from_domain.messages, 'message')} from "
            f"{domain(host)}, {from_domain.labels_in_words()}."
        )
    if at and host:
        return f"You have {no_mail} from anyone at {domain(host)}."
    return f"You have {no_mail} from this sender."
