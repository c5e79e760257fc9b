"""The classify command."""

from argparse import Namespace
from collections.abc import Callable, Iterator

from nbdesk.cli.output import fitted, progress, report, room_after, say, show, show_json
from nbdesk.cli.sources import columns_of
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.models import classify_files, model_file
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.wording import verdict_phrase
from nbdesk.workspace.workspace import Workspace

NUMBER_WIDTH, VERDICT_WIDTH = 7, 20
GAP = "  "


def classify(options: Namespace) -> None:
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
    report(options.json, exported, exported.summary())


def _score(options: Namespace, classifier_of: Callable[[], Classifier], catalog: Catalog) -> None:
    receipt = Receipt()
    found = classify_files.classify(options.paths, columns_of(options), classifier_of, catalog, Task(), receipt)
    _show(found, options.json)
    for line in receipt.details():
        say(line)


def _show(found: Iterator[tuple[str, Prediction]], as_json: bool) -> None:
    if as_json:
        show_json(prediction for _, prediction in found)
        return
    width = room_after(NUMBER_WIDTH + VERDICT_WIDTH + 2 * len(GAP))
    for number, (subject, prediction) in enumerate(found, 1):
        verdict = verdict_phrase(prediction.verdict, prediction.confidence, bool(prediction.decided_by))
        cells = [f"{number:{NUMBER_WIDTH}}", fitted(verdict, VERDICT_WIDTH), fitted(subject, width)]
        show(GAP.join(cells).rstrip())
