"""Where a label came from, and how a message came to be shown for labelling."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Origin(IntEnum):
    """These numbers are stored."""

    NOBODY = 0
    USER = 1  # given in nbdesk
    FOLDER = 2  # from its folder, in an import that the person confirmed
    COLUMN = 3  # from its table's label column
    MOVED = 4  # the person moved it in their mail program
    MARKED = 5  # they marked it there as junk, or as not junk
    ARRIVED = 6  # a server's filter or their own rules delivered it to a folder
    ANSWERED = 7  # they answered or flagged it in the inbox
    KEPT = 8  # they kept it, read, in the inbox for a week
    FOLLOWED = 9  # nbdesk 0.1 gave it while following a source, perhaps only because the message was opened


BY_PERSON = (Origin.USER, Origin.MOVED, Origin.MARKED)  # decided for this very message
INFERRED = (Origin.ARRIVED, Origin.ANSWERED, Origin.KEPT, Origin.FOLLOWED)


class Offer(IntEnum):
    """Why To review put a message forward, or that nobody looked at it. These numbers are stored."""

    NONE = 0
    HARD = 1  # the model was in doubt about it, so its label does not stand for the mailbox
    SPOT_CHECK = 2  # it was drawn at random
    TYPICAL = 3  # there was no model yet, and it was like many others
    ACCEPTED = 4  # its verdict was accepted along with others, so its label is the model's own guess


def is_by_person(origins: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return np.isin(origins, BY_PERSON, kind="table")
