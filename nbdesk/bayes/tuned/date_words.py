"""Words that tell when a message was written.

A junk folder often holds only the last month, while good mail goes back years. These words would then seem to tell spam
from good mail, and next month they would be wrong.
"""

from functools import cache

import numpy as np

from nbdesk.text.keys import Keys, hashes
from nbdesk.text.spelling import folded

YEARS = range(1990, 2050)
MONTHS = {
    "english": "january february march april may june july august september october november december",
    "english, short": "jan feb mar apr jun jul aug sep sept oct nov dec",
    "german": "januar februar märz mai juni juli oktober dezember",
    "dutch": "januari februari maart mei augustus",
    "french": "janvier février mars avril juin juillet août septembre octobre novembre décembre",
    "spanish": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "italian": "gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre",
    "portuguese": "janeiro fevereiro março maio junho julho setembro outubro novembro dezembro",
}


@cache
def date_keys() -> Keys:
    """Ascending."""
    return np.unique(hashes(folded([*map(str, YEARS), *" ".join(MONTHS.values()).split()])))
