"""A trained model in one file, to score with elsewhere. It holds no messages and no pickle."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, ValidationError, convert, structs

from nbdesk.argument_checks import checks_arguments
from nbdesk.bayes import training
from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.guards import Guards
from nbdesk.bayes.model_kinds import KINDS, arrays_of
from nbdesk.bayes.redaction import FEWEST_MESSAGES
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.tables.columns import Columns
from nbdesk.store import array_file
from nbdesk.task import Task
from nbdesk.text.tokenizer import VERSION
from nbdesk.workspace.catalog import Catalog, Content, Entry, Settings, Source
from nbdesk.workspace.importing.records import PathName, Paths, as_paths
from nbdesk.workspace.models import classify_files
from nbdesk.workspace.models.classifier import Classifier, Prediction, Trained
from nbdesk.workspace.state import State

FORMAT = 3  # Raise it when an older nbdesk would misread the file. Every earlier format must still load.
CAUTION = (
    "It holds no messages, no word order, and no word or address with a digit in it. It does hold words and addresses "
    f"that {FEWEST_MESSAGES} or more of your messages use, with their counts, as hashes that anyone can check a guess "
    "against. Your classes, rules, leans, stopwords and ignored words are in it as plain text. Share it with care."
)


class _Versions(Struct, kw_only=True):
    format: int = 1  # the first format had no number
    tokens: int


class _Note(_Versions, kw_only=True):
    model: str
    content: Content
    calibration: Calibration
    guards: Guards = Guards()
    entries: list[Entry]


def save(state: State, name: str, path: Path) -> None:
    """The workspace's own model knows too much, so another is trained, on only what may be shared."""
    catalog = state.catalog
    options = training.shared_options(catalog.settings.options, is_text=catalog.content == "text")
    shared = training.train_to_share(name, state.examples, options, Task())
    entries: list[Entry] = [entry for entry in catalog.entries.values() if not isinstance(entry, Source | Settings)]
    entries.append(structs.replace(catalog.settings, options=options))
    note = _Note(
        format=FORMAT,
        tokens=VERSION,
        model=name,
        content=catalog.content,
        calibration=shared.calibration,
        guards=shared.guards,
        entries=entries,
    )
    array_file.save(path, note, arrays_of(shared.model), in_workspace=False)


def load(path: Path) -> Classifier:
    """A file of older tokens still serves: keys are hashes, so the words that are cut as before keep their weights."""
    try:
        fields, arrays = array_file.load(path, dict)
        versions = convert(fields, _Versions)
        if versions.format > FORMAT or versions.tokens > VERSION:
            raise NbdeskError(f"{path} was saved by a newer version of nbdesk. Update nbdesk to use it.")
        note = convert(fields, _Note)
        stand_in = Source(0, "", Labelling(), Columns(), note.content)  # tells text from numbers
        catalog = Catalog({entry.key: entry for entry in [*note.entries, stand_in]})
        model = KINDS[note.model].from_arrays(arrays, catalog.settings.options)
    except OSError as error:
        raise NbdeskError(f"Cannot read {path}: {str(error.strerror).lower()}.") from error
    except (array_file.DamagedError, ValidationError, KeyError, TypeError) as error:
        raise NbdeskError(f"{path} is not a model that nbdesk saved, or it is damaged.") from error
    return Classifier(catalog, Trained(note.model, "", model, note.calibration, True, note.guards))


@checks_arguments
class SavedModel:
    """Scores mail with a model file, and no workspace."""

    def __init__(self, path: PathName) -> None:
        self.classifier = load(Path(path))

    def classify(self, paths: Paths, columns: Columns | None = None) -> Iterator[Prediction]:
        found = classify_files.classify(
            as_paths(paths), columns, lambda: self.classifier, self.classifier.catalog, Task()
        )
        return (prediction for _, prediction in found)
