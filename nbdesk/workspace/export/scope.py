"""Which of the messages that were asked for an export writes."""

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.errors import NbdeskError
from nbdesk.workspace.state import State


def left_out(state: State, asked_for: Indices, is_selection: bool) -> Indices:
    """By default, that is mail which the person has deleted at its source, unless they select nothing else."""
    is_deleted = state.ledger.deleted[asked_for]
    if is_selection and is_deleted.all():
        return np.empty(0, np.intp)
    return asked_for[is_deleted]


def to_export(state: State, asked_for: Indices, is_selection: bool, include_deleted: bool) -> Indices:
    if not len(asked_for):
        raise NbdeskError("There are no messages to export.")
    if include_deleted:
        return asked_for
    wanted = asked_for[~np.isin(asked_for, left_out(state, asked_for, is_selection))]
    if not len(wanted):
        raise NbdeskError("There is nothing to export but mail that you have deleted. Ask for that to be included.")
    return wanted
