"""The settings that models are trained with."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, ValidationError, convert, to_builtins

from nbdesk.errors import NbdeskError
from nbdesk.text.language import STEMMER_LANGUAGES, stopword_languages, stopwords
from nbdesk.text.nltk_tokenizers import STANDARD, TOKENIZERS

SMALLEST_ALPHA = 1e-6


class Options(Struct, frozen=True):
    """The defaults give the textbook models. `tuned` heeds only `ignored` and `tokenizer`."""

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
    tokenizer: str = STANDARD
    added_stopwords: tuple[str, ...] = ()
    removed_stopwords: tuple[str, ...] = ()  # They count, though a list has them.


def stopwords_of(options: Options) -> list[str]:
    if not options.stopwords:
        return []
    return stopwords(options.languages, options.added_stopwords, options.removed_stopwords)


def with_values(options: Options, values: Mapping[str, Any]) -> Options:
    """With other values for some of its fields, which are checked."""
    if unknown := values.keys() - Options.__struct_fields__:
        raise NbdeskError(f"There is no setting {min(unknown)}.")
    try:
        new = convert(to_builtins(options) | dict(values), Options)
    except ValidationError as error:
        raise NbdeskError(f"That setting is not valid: {error}.") from None
    check(new)
    return new


def check(options: Options) -> None:
    """Refuse settings that no model can be trained with."""
    if not SMALLEST_ALPHA <= options.alpha <= 1 / SMALLEST_ALPHA:
        raise NbdeskError(f"α lies between {SMALLEST_ALPHA:f} and {1 / SMALLEST_ALPHA:,.0f}.")
    if options.min_frequency < 1:
        raise NbdeskError("The minimum frequency is at least 1.")
    for name in ("languages", "added_stopwords", "removed_stopwords"):
        value = getattr(options, name)
        if not isinstance(value, tuple):
            raise NbdeskError(f"{name} must be a tuple, such as ({value!r},).")
    for word in (*options.added_stopwords, *options.removed_stopwords):
        if word.split() != [word]:
            raise NbdeskError(f"A stopword is one word, which “{word}” is not.")
    if options.tokenizer not in TOKENIZERS:
        raise NbdeskError(f"There is no tokenizer {options.tokenizer}. Choose from {', '.join(TOKENIZERS)}.")
    if unknown := set(options.languages) - set(stopword_languages()):
        raise NbdeskError(f"There are no stopwords for {min(unknown)}. Choose from {', '.join(stopword_languages())}.")
    if options.stemming not in (None, *STEMMER_LANGUAGES):
        raise NbdeskError(f"There is no stemmer for {options.stemming}. Choose from {', '.join(STEMMER_LANGUAGES)}.")
