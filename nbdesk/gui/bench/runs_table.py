"""The runs side by side: a row for each, and a column for each model."""

from nbdesk.bayes.options import Options
from nbdesk.gui.bench.confusion_matrix import fit_height
from nbdesk.gui.widgets.lazy_table import TAKES_THE_REST, Cell, Column, Table
from nbdesk.workspace.bench.runs import Run, described

FEWEST_ROWS_IN_VIEW, MOST_ROWS_IN_VIEW = 3, 7


class RunsTable(Table):
    def __init__(self) -> None:
        super().__init__("Runs", self._cell)
        self.runs: list[Run] = []
        self.stamp = ""  # of today's labels
        self.in_use = Options()
        self.is_arriving = False  # true while a run is being selected, and not by the person
        self._models: list[str] = []
        fit_height(self, FEWEST_ROWS_IN_VIEW)

    @property
    def chosen(self) -> Run | None:
        index = self.currentIndex().row()
        return self.runs[index] if 0 <= index < len(self.runs) else None

    def number_of(self, run: Run) -> int:
        return next(number for number, other in enumerate(self.runs, 1) if other is run)

    def first_like(self, run: Run) -> Run:
        """The first run on the same labels, which the others are measured against."""
        return next(other for other in self.runs if other.stamp == run.stamp)

    def show_run(self, run: Run) -> None:
        """Add it if it is new, and select it."""
        self.set_count(0)
        if list(run.outcomes) != self._models:
            self._models, self.runs = list(run.outcomes), []
        if not any(other is run for other in self.runs):
            self.runs.append(run)
        self.stamp = run.stamp
        self.set_columns(
            [
                Column("Run", 3.5, is_number=True),
                Column("Settings", TAKES_THE_REST),
                *(Column(name.title(), 12) for name in self._models),
                Column("Terms", 7, is_number=True),
            ]
        )
        self.set_count(len(self.runs))
        fit_height(self, min(max(self.count, FEWEST_ROWS_IN_VIEW), MOST_ROWS_IN_VIEW))
        self.is_arriving = True
        self.go_to(self.number_of(run) - 1)
        self.is_arriving = False

    def keep_only_chosen(self) -> None:
        if run := self.chosen:
            self.set_count(0)
            self.runs = []
            stamp = self.stamp
            self.show_run(run)
            self.stamp = stamp

    def as_text(self) -> str:
        """With tabs, as a spreadsheet takes it."""
        lines = [[column.title for column in self.columns]]
        lines += [[self._cell(index, at).text for at in range(len(self.columns))] for index in range(self.count)]
        return "\n".join(map("\t".join, lines))

    def _cell(self, index: int, column_index: int) -> Cell:
        run = self.runs[index]
        cells = [
            Cell(str(index + 1), "soft"),
            self._settings_cell(run),
            *(self._accuracy_cell(run, name) for name in self._models),
            Cell("–" if run.vocabulary is None else f"{run.vocabulary:,}", "soft"),
        ]
        return cells[column_index]

    def _settings_cell(self, run: Run) -> Cell:
        settings = described(run.options)
        if run.stamp != self.stamp:
            return Cell(f"On earlier labels: {settings}", "soft")
        return Cell(settings, aside="in use" if run.options == self.in_use else "")

    def _accuracy_cell(self, run: Run, model: str) -> Cell:
        first, accuracy = self.first_like(run), run.outcomes[model].accuracy
        points = 100 * (accuracy - first.outcomes[model].accuracy)
        text = f"{accuracy:.2%}"
        change = "" if run is first else f"{points:+z.2f}".replace("-", "−")
        if run.stamp != self.stamp:
            return Cell(text, "soft")
        return Cell(text, aside=change, tip=run.outcomes[model].summary())
