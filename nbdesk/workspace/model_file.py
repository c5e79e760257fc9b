"""A trained model in one file, to score with elsewhere. It holds no messages and no pickle."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.counts import Counts
from nbdesk.bayes.model import Model
from nbdesk.bayes.textbook import COUNT_MODELS, CountModel
from nbdesk.bayes.tuned import Tuned
from nbdesk.errors import NbdeskError
from nbdesk.mail.columns import Columns
from nbdesk.mail.labelling import Labelling
from nbdesk.store import packing
from nbdesk.task import Task
from nbdesk.text.tokenizer import VERSION
from nbdesk.workspace import scoring
from nbdesk.workspace.catalog import Catalog, Content, Entry, Source
from nbdesk.workspace.classifier import Classifier, Prediction, Trained
from nbdesk.workspace.reading import PathName, Paths, as_paths
from nbdesk.workspace.trainer import FITTED_MODELS, arrays_of

FEWEST_MESSAGES = 3
CAUTION = (
    f"It holds no messages, and no token seen in fewer than {FEWEST_MESSAGES} of them. It still holds words and "
    "addresses from your mail, as hashes that anyone can check a guess against, and your rules. Share it with care."
)


class _Note(Struct):
    model: str
    tokens: int
    content: Content
    calibration: Calibration
    entries: list[Entry]


def save(classifier: Classifier, trained: Trained, path: Path) -> None:
    model, catalog = trained.model, classifier.catalog
    held: object = model.without_rare(FEWEST_MESSAGES) if isinstance(model, Tuned) else model
    if isinstance(model, CountModel):
        held = model.counts.frequent(FEWEST_MESSAGES)
    entries: list[Entry] = [entry for entry in catalog.entries.values() if not isinstance(entry, Source)]
    packing.save(path, _Note(trained.name, VERSION, catalog.content, classifier.calibration, entries), arrays_of(held))


def load(path: Path) -> Classifier:
    try:
        note, arrays = packing.load(path, _Note)
        if note.tokens != VERSION:
            raise NbdeskError(f"{path} was saved by another version of nbdesk. Save it again with this one.")
        stand_in = Source(0, "", Labelling(), Columns(), note.content)  # tells text from numbers
        catalog = Catalog({entry.key: entry for entry in [*note.entries, stand_in]})
        model: Model
        if note.model in COUNT_MODELS:
            model = COUNT_MODELS[note.model](Counts(**arrays), catalog.settings.options)
        else:
            model = FITTED_MODELS[note.model](**arrays)
    except OSError as error:
        raise NbdeskError(f"Cannot read {path}: {str(error.strerror).lower()}.") from error
    except (packing.DamagedError, KeyError, TypeError) as error:
        raise NbdeskError(f"{path} is not a model that nbdesk saved, or it is damaged.") from error
    return Classifier(catalog, Trained(note.model, "", model, note.calibration, True))


class SavedModel:
    """Scores mail with a model file, and no workspace."""

    def __init__(self, path: PathName) -> None:
        self.classifier = load(Path(path))

    def classify(self, paths: Paths, columns: Columns | None = None) -> Iterator[Prediction]:
        found = scoring.classify(as_paths(paths), columns, lambda: self.classifier, self.classifier.catalog, Task())
        return (prediction for _, prediction in found)
