"""classify."""

from argparse import Namespace
from collections.abc import Iterator

from nbdesk.cli.output import fitted, progress, report, room_after, show, show_json
from nbdesk.cli.sources import columns_of
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.workspace import model_file, scoring
from nbdesk.workspace.classifier import Prediction
from nbdesk.workspace.phrases import verdict_phrase
from nbdesk.workspace.workspace import Workspace


def classify(options: Namespace) -> None:
    columns = columns_of(options)
    if options.model_file:
        if options.output or options.model:
            raise NbdeskError("--model-file goes with neither --output nor --model.")
        saved = model_file.load(options.model_file)
        _show(scoring.classify(options.paths, columns, lambda: saved, saved.catalog, Task()), options.json)
        return
    with Workspace(options.workspace) as workspace:
        model = workspace.catalog.model(options.model)
        if options.output:
            with progress() as task, workspace.score_only(options.paths, model, columns, task) as scored:
                exported = scored.export(options.output, "csv", overwrite=options.force, task=task)
            report(options.json, exported, exported.summary())
        else:
            found = scoring.classify(
                options.paths, columns, lambda: workspace.classifier(model), workspace.catalog, Task()
            )
            _show(found, options.json)


def _show(found: Iterator[tuple[str, Prediction]], as_json: bool) -> None:
    if as_json:
        show_json(prediction for _, prediction in found)
        return
    width = room_after(31)
    for number, (subject, prediction) in enumerate(found, 1):
        verdict = verdict_phrase(prediction.verdict, prediction.confidence, bool(prediction.decided_by))
        show(f"{number:7}  {fitted(verdict, 20)}  {fitted(subject, width)}".rstrip())
