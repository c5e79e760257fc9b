"""The settings that models are trained with."""

from msgspec import Struct

from nbdesk.errors import NbdeskError
from nbdesk.text.language import STEMMER_LANGUAGES, stopword_languages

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


def check(options: Options) -> None:
    """Refuse settings that no model can be trained with."""
    if not SMALLEST_ALPHA <= options.alpha <= 1 / SMALLEST_ALPHA:
        raise NbdeskError(f"α lies between {SMALLEST_ALPHA:f} and {1 / SMALLEST_ALPHA:,.0f}.")
    if options.min_frequency < 1:
        raise NbdeskError("The minimum frequency is at least 1.")
    if isinstance(options.languages, str):
        raise NbdeskError(f"languages must be a tuple, such as ({options.languages!r},).")
    if unknown := set(options.languages) - set(stopword_languages()):
        raise NbdeskError(f"There are no stopwords for {min(unknown)}. Choose from {', '.join(stopword_languages())}.")
    if options.stemming not in (None, *STEMMER_LANGUAGES):
        raise NbdeskError(f"There is no stemmer for {options.stemming}. Choose from {', '.join(STEMMER_LANGUAGES)}.")
