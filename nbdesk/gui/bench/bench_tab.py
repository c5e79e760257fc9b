"""The Bench tab: the textbook models' settings beside their results. Each change is tested at once."""

from functools import partial

from msgspec.structs import asdict, replace
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFrame

from nbdesk.errors import NbdeskError
from nbdesk.gui.bench.alpha_card import AlphaCard
from nbdesk.gui.bench.confusion_matrix import HINT, Matrix
from nbdesk.gui.bench.runs_table import RunsTable
from nbdesk.gui.dialogs.options_form import OptionsForm
from nbdesk.gui.lanes import Lane
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice, button
from nbdesk.gui.widgets.focus import give_keys, lead_keys
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, column, frame, row, scrolling
from nbdesk.task import Task
from nbdesk.workspace.bench.alpha_search import AlphaSearch
from nbdesk.workspace.bench.bench import Bench, smoothed_models, textbook_models
from nbdesk.workspace.bench.runs import Difference, Run
from nbdesk.workspace.bench.trial_plan import labels_stamp
from nbdesk.workspace.state import State

MILLISECONDS_AFTER_A_CHANGE = 350  # so that stepping through a list makes one run
FORM_WIDTH = 290
INVITATION = "Change a setting, and a run is added. Its figures are accuracies, with the change from the first run."


class BenchTab(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tested: State | None = None
        self.form, self.table, self.alpha, self.matrix = OptionsForm(), RunsTable(), AlphaCard(), Matrix(session)
        self.find_alpha, self.use = button("Find the best α", self._search), button("", self._use, "primary")
        self.model = Choice("Model to look at", chosen=self._show_chosen)
        self.state, self.summary, self.difference = Text(role="soft"), Text(), Text()
        self._title, self._method = Text(role="heading", wraps=False), Text(role="soft")
        self._pause = QTimer(self, singleShot=True, interval=MILLISECONDS_AFTER_A_CHANGE)
        self._lay_out()
        self.form.show_options(self.table.in_use)
        self.form.suit(session.snapshot.catalog.content)
        self._pause.timeout.connect(self._run)
        self.form.changed.connect(self._pause.start)
        self.table.selection_changed.connect(self._choose_run)
        self.alpha.wants_run.connect(self._run_alpha)
        session.changed.connect(self._refresh)

    def _lay_out(self) -> None:
        actions = row(self.find_alpha, STRETCH, button("Defaults", self.form.reset, "link"))
        settings = scrolling(frame(column(self.form, actions, STRETCH, margins=14, spacing=16)))
        settings.setFixedWidth(FORM_WIDTH)
        head = row(
            Text("Runs", "heading", wraps=False),
            STRETCH,
            button("Copy", self._copy, "link"),
            button("Clear the others", self.table.keep_only_chosen, "link"),
        )
        runs = frame(column(head, self.state, self.table, margins=(14, 10, 14, 2), spacing=4), "card")
        details = column(
            row(self._title, self.model, STRETCH, self.use, spacing=10),
            self.summary,
            self.difference,
            self.matrix,
            Text(HINT, "soft"),
            self._method,
            margins=(14, 10, 14, 12),
        )
        self._details = frame(details, "card")
        self._results = scrolling(frame(column(runs, self._details, self.alpha, STRETCH, margins=12, spacing=10), ""))
        self.setLayout(row(settings, self._results, spacing=0, grows=self._results))
        lead_keys(self, self.form)
        self.table.hide()
        self._details.hide()
        self.alpha.hide()

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        snapshot = self._session.snapshot
        self.form.suit(snapshot.catalog.content)
        if not self.isVisible() or self._session.is_importing or snapshot.state is self._tested:
            return
        self._tested, catalog = snapshot.state, snapshot.catalog
        if catalog.settings.options != self.table.in_use:
            self.table.in_use = catalog.settings.options
            self.form.show_options(catalog.settings.options)
        self.find_alpha.setVisible(bool(smoothed_models(catalog)))
        self.find_alpha.setEnabled(snapshot.state.can_train)
        models = [(name.title(), name) for name in textbook_models(catalog)]
        self.model.offer(models, self.model.value or catalog.model())
        self._run()

    def _run(self) -> None:
        """Settings that have been tested on these labels are only looked up."""
        self._pause.stop()
        snapshot, options, earlier = self._session.snapshot, self.form.options, list(self.table.runs)
        if needs := snapshot.needs():
            self._refuse(NbdeskError(needs))
            return

        def work(task: Task) -> Run:
            stamp = labels_stamp(snapshot)
            for run in earlier:
                if (run.options, run.stamp) == (options, stamp):
                    return run
            return Bench(snapshot, task).run(task, **asdict(options))

        self.state.setText("Testing these settings…")
        self._session.lanes.submit(Lane.BENCH, work, self._show_run, key=self, title="Testing", failed=self._refuse)

    def _show_run(self, run: Run) -> None:
        self.state.setText(INVITATION)
        self.table.show_run(run)
        self.table.show()
        if self.alpha.search and self.alpha.search.stamp != run.stamp:
            self.alpha.hide()

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, NbdeskError):
            self.state.setText(str(error))
        else:
            self._session.lanes.failed.emit(error)

    def _choose_run(self) -> None:
        """A run that the person picks brings its settings back. One that arrives leaves alone what they are typing."""
        if self.table.chosen and not self.table.is_arriving:
            self._pause.stop()
            self.form.show_options(self.table.chosen.options)
        self._show_chosen()

    def _show_chosen(self) -> None:
        run, model = self.table.chosen, self.model.value
        if not run or model not in run.outcomes:
            return
        outcome, first, catalog = run.outcomes[model], self.table.first_like(run), self._session.snapshot.catalog
        self._title.setText(f"Run {self.table.number_of(run)}")
        self.summary.setText(outcome.summary())
        change = Difference.between(first.outcomes[model], outcome).sentence()
        self.difference.show_if_any("" if run is first else f"Against run {self.table.number_of(first)}: {change}")
        self.matrix.show_outcome(outcome, leads_to_messages=run.stamp == self.table.stamp)
        self._method.setText(nouns_of(catalog).reworded(run.method))
        is_in_use = (run.options, model) == (catalog.settings.options, catalog.model())
        if is_in_use and self.use.hasFocus():
            give_keys(self.table)
        self.use.setText("In use" if is_in_use else "Use this model and settings")
        self.use.setDisabled(is_in_use)
        self._details.show()

    def _use(self) -> None:
        if run := self.table.chosen:
            model = self.model.value
            notice = f"Verdicts and explanations now come from {model}, as in run {self.table.number_of(run)}."
            self._session.edit(
                lambda workspace: workspace.configure(model=model, **asdict(run.options)),
                lambda _: self._session.noticed.emit(notice),
            )

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.table.as_text())
        self._session.noticed.emit("The runs are copied, ready to paste into a spreadsheet.")

    def _search(self) -> None:
        snapshot, options = self._session.snapshot, self.form.options

        def work(task: Task) -> AlphaSearch:
            return Bench(snapshot, task).best_alpha(task, **asdict(options))

        self._session.lanes.submit(
            Lane.ALPHA_SEARCH, work, self._show_search, key=self.alpha, title="Finding the best α"
        )

    def _show_search(self, search: AlphaSearch) -> None:
        self.alpha.show_search(search)
        QTimer.singleShot(0, self, partial(self._results.ensureWidgetVisible, self.alpha))  # once it is laid out

    def _run_alpha(self, model: str, alpha: float) -> None:
        assert self.alpha.search
        self.model.choose(model)
        self.form.show_options(replace(self.alpha.search.options, alpha=alpha))
        self._run()
        give_keys(self.table)
        self._results.verticalScrollBar().setValue(0)
