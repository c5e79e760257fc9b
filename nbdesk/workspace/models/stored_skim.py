"""The tuned model's skim of a large mailbox, cached so that a new label has only its own message skimmed."""

from contextlib import suppress

import numpy as np
from msgspec import Struct, json

from nbdesk.bayes.model_kinds import arrays_of
from nbdesk.bayes.tuned.skim import Skim
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.bayes.tuned.working_set import skimmed
from nbdesk.store.array_file import Arrays
from nbdesk.task import Task
from nbdesk.text.tokenizer import VERSION
from nbdesk.workspace.state import State

CACHE_NAME = "skim"


class _Note(Struct):
    recipe: str
    stamp: str


def up_to_date(state: State, task: Task) -> Skim | None:
    """None where the labels are too few to need one."""
    options = state.catalog.settings.options
    recipe = json.encode([VERSION, state.purges, options.tokenizer, options.ignored]).decode()
    last = _recall(state, recipe)
    skim = skimmed(state.examples, options, task, last)
    if skim and not (last and last.stamp == skim.stamp and np.array_equal(last.labels, skim.labels)):
        arrays: Arrays = {"labels": skim.labels, "leads": skim.leads, **arrays_of(skim.trial)}
        state.store.remember(CACHE_NAME, _Note(recipe, skim.stamp), arrays)
    return skim


def _recall(state: State, recipe: str) -> Skim | None:
    found = state.store.recall(CACHE_NAME, _Note)
    if found and found[0].recipe == recipe:
        note, arrays = found
        with suppress(TypeError, KeyError):  # another version's arrays
            labels, leads = arrays.pop("labels"), arrays.pop("leads")
            return Skim(note.stamp, Tuned(**arrays), labels, leads)
    return None
