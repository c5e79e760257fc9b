"""The classify command."""

from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator

from nbdesk.cli.output import fitted, progress, report, room_after, say, say_aligned, show, show_json, table_lines
from nbdesk.cli.sources import columns_of
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.workspace.bench.scorecard import Scorecard, Scorekeeper, has_labels
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.models import classify_files, model_file
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.wording import verdict_phrase
from nbdesk.workspace.workspace import Workspace

NUMBER_WIDTH, VERDICT_WIDTH = 7, 20
GAP = "  "
MOST_CLASSES_IN_A_MATRIX = 12
LONGEST_CLASS_NAME = 20


def classify(options: Namespace) -> None:
    if options.accuracy and options.output:
        raise NbdeskError("--accuracy does not go with --output, which tells the accuracy anyway.")
    if options.model_file:
        if options.output or options.model:
            raise NbdeskError("--model-file goes with neither --output nor --model.")
        saved = model_file.load(options.model_file)
        _score(options, lambda: saved, saved.catalog)
        return
    with Workspace(options.workspace) as workspace:
        model = workspace.catalog.model(options.model)
        if not options.output:
            _score(options, lambda: workspace.classifier(model), workspace.catalog)
            return
        check_file_target(workspace.snapshot(), options.output, options.force)
        with progress() as task, workspace.score_only(options.paths, model, columns_of(options), task) as scored:
            exported = scored.export(options.output, "csv", overwrite=options.force, task=task)
        is_labelled = has_labels(options.paths, columns_of(options))
        card = workspace.scorecard(options.paths, model, columns_of(options)) if is_labelled else None
    report(options.json, exported, exported.summary())
    if card:
        say_aligned(*_lines_of(card))


def _score(options: Namespace, classifier_of: Callable[[], Classifier], catalog: Catalog) -> None:
    receipt, keeper, columns = Receipt(), Scorekeeper(), columns_of(options)
    found = classify_files.classify(options.paths, columns, classifier_of, catalog, Task(), receipt, keeper.note)
    if options.accuracy:
        deque(found, maxlen=0)  # scores every row, and keeps none
    else:
        _show(found, options.json)
    for line in receipt.details():
        say(line)
    card = keeper.scorecard()
    if options.accuracy:
        if not card:
            raise NbdeskError("An accuracy needs a trained model, and a table with labels. Try --label-column.")
        report(options.json, card.as_json(), *_lines_of(card))
    elif card:
        say_aligned(*_lines_of(card))


def _lines_of(card: Scorecard) -> list[str]:
    outcome = card.outcome
    if not outcome:
        return card.notes()
    names = [fitted(name, LONGEST_CLASS_NAME).rstrip() for name in outcome.names]
    if len(names) <= MOST_CLASSES_IN_A_MATRIX:
        rows = [[name, *counts] for name, counts in zip(names, outcome.confusion.tolist(), strict=True)]
        matrix = table_lines(["Label \\ predicted", *names], rows)
    else:
        matrix = ["The confusion matrix is too wide to print here. --accuracy --json gives it."]
    return [outcome.summary(), *matrix, *card.notes()]


def _show(found: Iterator[tuple[str, Prediction]], as_json: bool) -> None:
    if as_json:
        show_json(prediction for _, prediction in found)
        return
    width = room_after(NUMBER_WIDTH + VERDICT_WIDTH + 2 * len(GAP))
    for number, (subject, prediction) in enumerate(found, 1):
        verdict = verdict_phrase(prediction.verdict, prediction.confidence, bool(prediction.decided_by))
        cells = [f"{number:{NUMBER_WIDTH}}", fitted(verdict, VERDICT_WIDTH), fitted(subject, width)]
        show(GAP.join(cells).rstrip())
