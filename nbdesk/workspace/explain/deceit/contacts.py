"""The senders from whom a workspace holds good mail: mail that is labelled, and not as spam."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.store import messages
from nbdesk.store.store import Store
from nbdesk.text.disguises import skeleton
from nbdesk.workspace.explain.deceit import parties
from nbdesk.workspace.explain.deceit.firms import telling_words
from nbdesk.workspace.state import State

# These bound the work, however large the workspace.
MOST_MESSAGES = 50_000  # the good ones that were added last
MOST_CONTACTS = 1000  # those who sent most of them
FEWEST_MESSAGES = 2  # One may be a slip in labelling.


@dataclass(frozen=True)
class Contact:
    name: str
    address: str
    domain: str
    name_words: list[str]  # the telling ones, as skeletons
    brand_skeleton: str

    @property
    def is_firm(self) -> bool:
        """Whether it goes by the name of its domain."""
        return "".join(self.name_words) == self.brand_skeleton


@dataclass(frozen=True)
class _Remembered:
    revision: int
    by_id: dict[int, Contact]  # of the contact's first good message


_remembered: WeakKeyDictionary[Store, _Remembered] = WeakKeyDictionary()


def contacts_of(state: State) -> list[Contact]:
    """The ledger holds only hashes, so one message of each contact is read, once."""
    known = _remembered.get(state.store) or _Remembered(-1, {})
    if known.revision != state.ledger.revision:
        ids = _first_messages(state).tolist()
        by_id = known.by_id | _read(state.store, [id_ for id_ in ids if id_ not in known.by_id])
        known = _Remembered(state.ledger.revision, {id_: by_id[id_] for id_ in ids if id_ in by_id})
        _remembered[state.store] = known
    return list(known.by_id.values())


def _first_messages(state: State) -> Indices:
    """One of each contact, the most frequent contact first."""
    is_good = (state.labels != NO_LABEL) & ~state.ledger.may_be_forged
    for number in state.catalog.spam_numbers:
        is_good &= state.labels != number
    ids = np.flatnonzero(is_good)[-MOST_MESSAGES:]
    senders, firsts, counts = np.unique(state.ledger.sender[ids], return_index=True, return_counts=True)
    frequent = np.flatnonzero((counts >= FEWEST_MESSAGES) & (senders != 0))
    return ids[firsts[frequent[np.argsort(-counts[frequent], kind="stable")][:MOST_CONTACTS]]]


def _read(store: Store, ids: list[int]) -> dict[int, Contact]:
    with store.database.reading() as db:
        found = messages.read(db, ids)
    contacts = {}
    for id_, message in found.items():
        if domain := parties.sender_domain(message):
            name, address = message.sender_name, message.sender_address
            contacts[id_] = Contact(name, address, domain, telling_words(name), skeleton(parties.brand(domain)))
    return contacts
