"""Stopwords and stems."""

from collections.abc import Callable, Sequence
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


def stopwords(languages: Sequence[str], added: Sequence[str] = (), removed: Sequence[str] = ()) -> list[str]:
    """NLTK's lists for these languages, with the user's changes: folded, and sorted."""
    lists = [(RESOURCES / "stopwords" / language).read_text("utf-8") for language in languages]
    return sorted(set(folded([*" ".join(lists).split(), *added])) - set(folded(removed)))


@cache
def stopword_keys(languages: tuple[str, ...], added: tuple[str, ...] = (), removed: tuple[str, ...] = ()) -> Keys:
    """The sorted keys of the same."""
    return np.unique(hashes(stopwords(languages, added, removed)))


@cache
def stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    return lru_cache(maxsize=1 << 19)(SnowballStemmer(language).stem)
