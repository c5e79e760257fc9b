"""Which messages teach and which are tested. Duplicates always stay on one side."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, Mask
from nbdesk.bayes.model import Examples, Labels
from nbdesk.bayes.sampling import labelled_bodies, scrambled
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.text.keys import Keys

FOLDS = 5
OLDER_SHARE = 0.7
LEAST_SHARE_ON_A_SIDE = 0.05  # of a class, for it to count as being there
LEAST_SHARE_ON_BOTH_SIDES = 0.9  # of the messages must be of such classes, for time to be the default


@dataclass(frozen=True)
class Split:
    kind: Literal["folds", "time"]
    tests: list[Indices]  # each is scored by models that learned from all the other messages
    method: str


def split_of(examples: Examples, kind: Literal["auto", "folds", "time"], seed: int) -> Split:
    """Every one of the examples has a label."""
    hashes = labelled_bodies(examples, Task())
    if sum(len(np.unique(hashes[examples.labels == c])) > 1 for c in examples.classes) < 2:
        raise too_few_labels()
    newer = _is_newer(examples.dates, hashes)
    if kind == "time" or (kind == "auto" and _suits_time(examples, newer)):
        return _by_time(examples, newer)
    folds = folds_of(examples.labels, hashes, seed)
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    method = (
        f"{len(folds):,} labelled messages were dealt into {len(tests)} folds with like shares of each class and "
        "duplicates together, and each fold was scored by models trained on the others."
    )
    return Split("folds", tests, method)


def too_few_labels() -> NbdeskError:
    return NbdeskError("There are too few labels to evaluate: label at least two different messages in two classes.")


def folds_of(labels: Labels, hashes: Keys, seed: int) -> Indices:
    """Each message's fold. Groups of duplicates are dealt out like cards, class by class, the largest first."""
    distinct, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    classes = np.zeros(len(distinct), labels.dtype)
    np.maximum.at(classes, groups, labels)
    return np.argsort(np.lexsort((scrambled(distinct, seed), -sizes, classes)))[groups] % FOLDS


def _is_newer(dates: NDArray[np.int64], hashes: Keys) -> Mask:
    """A message is as old as its oldest duplicate, and one with no date counts as old."""
    if not dates.any():
        return np.zeros(len(dates), bool)
    distinct, groups = np.unique(hashes, return_inverse=True)
    first_seen = np.full(len(distinct), np.iinfo(np.int64).max)
    np.minimum.at(first_seen, groups, np.where(dates == 0, np.iinfo(np.int64).min, dates))
    return np.asarray(first_seen[groups] > np.quantile(dates[dates != 0], OLDER_SHARE, method="lower"))


def _suits_time(examples: Examples, newer: Mask) -> bool:
    sizes = np.bincount(examples.labels)
    tested = np.bincount(examples.labels[newer], minlength=len(sizes))
    on_both_sides = np.minimum(tested, sizes - tested) > LEAST_SHARE_ON_A_SIDE * sizes
    return bool(
        np.mean(examples.dates != 0) > 0.5
        and on_both_sides[examples.classes[examples.is_spam]].all()  # or the spam threshold could not be judged
        and on_both_sides.sum() >= 2
        and on_both_sides[examples.labels].mean() >= LEAST_SHARE_ON_BOTH_SIDES
    )


def _by_time(examples: Examples, newer: Mask) -> Split:
    if not newer.any():
        raise NbdeskError("A split by time needs labelled messages with different dates: evaluate on folds instead.")
    if len(np.unique(examples.labels[~newer])) < 2:
        raise NbdeskError("The older messages all have the same label, so nothing can be learned: evaluate on folds.")
    first_day = np.datetime64(int(examples.dates[newer].min()), "s").astype("datetime64[D]")
    older = "older" if examples.dates.all() else "older or undated"
    method = (
        f"The models were trained on {np.sum(~newer):,} {older} messages, their later duplicates included, "
        f"and tested on the {newer.sum():,} newer ones, from {first_day} on."
    )
    return Split("time", [np.flatnonzero(newer)], method)
