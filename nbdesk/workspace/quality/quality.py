"""An evaluation of a workspace's models, with its classes named."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from nbdesk.arrays import Indices
from nbdesk.bayes.evaluation.evaluation import Evaluation, evaluate
from nbdesk.errors import NbdeskError
from nbdesk.files import replacing
from nbdesk.task import Task
from nbdesk.workspace.export.overwriting import holds_mail
from nbdesk.workspace.quality import charts, report
from nbdesk.workspace.sanitise import one_line
from nbdesk.workspace.state import State

Split = Literal["auto", "folds", "time"]


@dataclass(frozen=True)
class Quality:
    evaluation: Evaluation
    names: list[str]  # of the classes, by column
    spam_column: int | None
    stamp: str  # of the state that was evaluated

    @staticmethod
    def of(state: State, split: Split, task: Task) -> "Quality":
        catalog = state.catalog
        evaluation = evaluate(state.examples, catalog.settings.options, catalog.models, task, split)
        classes = [catalog.classes[number] for number in evaluation.classes.tolist()]
        spam_column = next((column for column, found in enumerate(classes) if found.is_spam), None)
        return Quality(evaluation, [found.name for found in classes], spam_column, state.stamp)

    def figures(self) -> tuple[list[str], list[list[str]]]:
        return report.figures(self.evaluation)

    def curves(self) -> list[charts.Chart]:
        return charts.curves(self.evaluation, self.spam_column)

    def messages_in(self, result: int, label: int, predicted: int) -> Indices:
        """The ids behind one cell of a result's confusion matrix."""
        found = self.evaluation
        return found.ids.compress((found.truth == label) & (found.results[result].predicted == predicted))

    def as_json(self) -> dict[str, Any]:
        return report.as_json(self.evaluation, self.names)

    def save_report(self, path: Path) -> None:
        if path.is_file() and holds_mail(path):
            raise NbdeskError(f"{path} holds mail, which would be lost. Choose another name.")
        page = report.html_report(
            self.evaluation, list(map(one_line, self.names)), self.spam_column, "How well it sorts"
        )
        with replacing(path) as file:
            file.write(page.encode())
