"""The settings that models are trained with."""

from msgspec import Struct

SMALLEST_ALPHA = 1e-6


class Options(Struct, frozen=True):
    """The defaults give the textbook models. `tuned` heeds only `ignored`."""

    alpha: float = 1.0
    stopwords: bool = True
    languages: tuple[str, ...] = ("english",)  # of the stopwords
    stemming: str | None = None  # a Snowball language
    presence: bool = False
    tfidf: bool = False
    pairs: bool = False
    min_frequency: int = 1  # in labelled messages
    uniform_priors: bool = False
    ignored: tuple[str, ...] = ()  # words, in any field
