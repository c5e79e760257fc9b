"""Stopwords and stems."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from nbdesk.data_files import RESOURCES
from nbdesk.text.keys import Keys, hashes
from nbdesk.text.spelling import folded

STEMMER_LANGUAGES = (
    "arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian", "italian",
    "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish",
)  # fmt: skip


def stopword_languages() -> list[str]:
    return sorted(file.name for file in (RESOURCES / "stopwords").iterdir() if "." not in file.name)


@cache
def stopword_keys(languages: tuple[str, ...]) -> Keys:
    """The sorted keys of these languages' stopwords."""
    lists = [(RESOURCES / "stopwords" / language).read_text("utf-8") for language in languages]
    return np.unique(hashes(folded(" ".join(lists).split())))


@cache
def stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    return lru_cache(maxsize=1 << 19)(SnowballStemmer(language).stem)
