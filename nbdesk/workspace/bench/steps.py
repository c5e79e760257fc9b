"""How a text becomes counts, step by step, by the functions that the textbook models use."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Mask
from nbdesk.bayes import terms
from nbdesk.bayes.model import Use
from nbdesk.bayes.options import Options
from nbdesk.text.block import Block
from nbdesk.text.keys import Field
from nbdesk.text.language import stemmer
from nbdesk.text.nltk_tokenizers import TOKENIZERS
from nbdesk.text.spelling import folded


@dataclass(frozen=True)
class Step:
    title: str
    note: str
    items: list[str]


def steps_of(block: Block, options: Options) -> list[Step]:
    """For the body of one message."""
    length = int(block.lengths[Field.BODY, 0])
    tokens, uses = block.tokens[:length], terms.uses(block, options)[:length]
    known_as = folded(block.words.written)
    counted_as = list(map(stemmer(options.stemming), known_as)) if options.stemming else known_as
    is_link = block.fields[:length] == Field.LINK  # A web address counts as its domain, which has no stem.
    names = [
        known_as[token] if link else counted_as[token]
        for token, link in zip(tokens.tolist(), is_link.tolist(), strict=True)
    ]

    def words(is_wanted: Mask) -> list[str]:
        return [known_as[token] for token in tokens[is_wanted].tolist()]

    is_counted = uses == Use.COUNTED
    written = [block.words.written[token] for token in tokens.tolist()]
    steps = [
        Step("Tokens", f"NLTK's {TOKENIZERS[options.tokenizer].nltk_class}", written),
        Step("Words", "lower case, no symbols", words(uses != Use.UNUSED)),
        Step("Stopwords", "left out" if options.stopwords else "switched off", words(uses == Use.STOPWORD)),
    ]
    if (uses == Use.IGNORED).any():
        steps.append(Step("Ignored", "left out, as you asked", words(uses == Use.IGNORED)))
    if options.stemming:
        stems = [names[place] for place in np.flatnonzero(is_counted).tolist()]
        steps.append(Step("Stems", f"Snowball, {options.stemming.title()}", stems))
    else:
        steps.append(Step("Stems", "switched off", []))
    return [*steps, _counts(block, options, names)]


def _counts(block: Block, options: Options, names: list[str]) -> Step:
    found = terms.terms(block, options)
    counts = Counter(
        names[first] if first == last else f"{names[first]} {names[last]}"
        for first, last in zip(found.left.tolist(), found.right.tolist(), strict=True)
        if last < len(names)
    )
    if options.presence:
        return Step("Counts", "each once", [f"{term} × 1" for term in counts])
    note = "before TF-IDF" if options.tfidf else "Bernoulli takes each once"
    return Step("Counts", note, [f"{term} × {count}" for term, count in counts.most_common()])
