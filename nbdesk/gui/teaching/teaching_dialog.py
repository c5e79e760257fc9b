"""One message at a time, beside how far the teaching has come."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from nbdesk.gui.lanes import Lane
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.teaching.answer_bar import AnswerBar
from nbdesk.gui.teaching.mailbox_panel import MailboxPanel
from nbdesk.gui.teaching.questions import Questions
from nbdesk.gui.why.message_page import NO_PAGE
from nbdesk.gui.why.tinted_text import TintedText
from nbdesk.gui.widgets.controls import Empty, button, show_share
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, Pages, column, frame, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.task import Task
from nbdesk.workspace.browse.spot_checks import FIRST_ROUND, Reviewed
from nbdesk.workspace.quality.advice import Advice, advise
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.sorting import plan

LARGEST_SIZE = QSize(1040, 720)
ROOM_AROUND = QSize(80, 60)  # of the window, so that it is seen to lie behind
SIDE_WIDTH = 290
LABELS_BETWEEN_ADVICE = 5  # Each advice trains six models.


@dataclass(frozen=True)
class NextSteps:
    sort: Callable[[], object]
    export: Callable[[], object]


@dataclass(frozen=True)
class _Stage:
    """The advice is renewed whenever this changes."""

    step: int
    is_past_first_round: bool
    has_run_out: bool


def _can_sort_in_place(snapshot: Snapshot) -> bool:
    if not (snapshot.state.ledger.in_inbox & snapshot.state.visible).any():
        return False
    found = plan.for_inboxes(snapshot)
    return bool(found.moves) or not found.read_only


class TeachingDialog(QDialog):
    """It shows no verdict and no tint, which would sway the answer to a spot check."""

    def __init__(self, parent: QWidget, session: Session, next_steps: NextSteps, spot_checks: int = 0) -> None:
        """With a number of `spot_checks`, it asks for so many of them and for nothing else."""
        super().__init__(parent)
        self._session, self._next_steps, self._spot_checks = session, next_steps, spot_checks
        self._nouns = nouns_of(session.snapshot.catalog)
        self._reviewed_before = Reviewed.of(session.snapshot.state).count
        self._advised_at: _Stage | None = None
        self._is_advising, self._may_stop, self._can_sort = False, False, False
        self.questions = Questions(session, self, are_spot_checks=spot_checks > 0)
        self.text, self._empty = TintedText(self._nouns.item.title()), Empty("Looking…")
        self.count, self.advice, self._stop = Text(role="heading"), Text(role="soft"), Text(role="heading")
        self._bar = styled(QProgressBar(textVisible=False), name="Progress")
        self._go_on = button("", self._lead_on, "primary")
        self.setWindowTitle("Spot check" if spot_checks else "Teaching")
        self._lay_out()
        self.resize(LARGEST_SIZE.boundedTo(parent.window().size() - ROOM_AROUND))

        self.questions.changed.connect(self._show_question)
        session.changed.connect(self._ask_for_advice)
        self.finished.connect(self._let_go)
        self.questions.fetch()
        self._show_question()

    def _lay_out(self) -> None:
        self._pages = Pages(self._empty, self.text)
        question = Text(self._nouns.reworded("What kind of message is this?"), "title")
        left = column(question, self._pages, AnswerBar(self._session, self.questions), spacing=10, grows=self._pages)
        side = frame(
            column(
                column(self.count, self._bar),
                MailboxPanel(self._session),
                column(self._stop, self.advice),
                STRETCH,
                row(STRETCH, button("Close", self.reject), self._go_on, spacing=8),
                margins=(0, 8, 0, 0),
                spacing=22,
            ),
            "",
        )
        side.setFixedWidth(SIDE_WIDTH)
        self.setLayout(row(left, side, margins=18, spacing=24, grows=left))
        self._go_on.hide()
        self._stop.hide()

    def _show_question(self) -> None:
        questions = self.questions
        if self._spot_checks and questions.answered >= self._spot_checks:
            self.accept()
            return
        self.text.show_page(questions.current.page if questions.current else NO_PAGE)
        self._empty.say("Nothing is left to ask" if questions.has_run_out else "Looking…")
        self._pages.turn_to(self.text if questions.current else self._empty)
        if questions.current:
            self.text.setFocus()
        self._show_count()
        self._ask_for_advice()

    def _show_count(self) -> None:
        done, goal = self.questions.answered, self._spot_checks
        if not self._spot_checks:
            reviewed = Reviewed.of(self._session.snapshot.state)
            done += self._reviewed_before
            goal = reviewed.count + reviewed.left_in_first_round if reviewed.left_in_first_round else FIRST_ROUND
        self.count.setText(f"{done:,} of {goal} labelled" if done <= goal else f"{done:,} labelled")
        show_share(self._bar, min(done / goal, 1))
        self._bar.setVisible(done <= goal or self._may_stop)

    def _ask_for_advice(self) -> None:
        snapshot, questions = self._session.snapshot, self.questions
        if self._spot_checks:
            self.advice.setText("These are drawn at random, so answer each if you can, the easy ones too.")
            return
        stage = _Stage(
            step=(self._reviewed_before + questions.answered) // LABELS_BETWEEN_ADVICE,
            is_past_first_round=not Reviewed.of(snapshot.state).left_in_first_round,
            has_run_out=questions.has_run_out and questions.current is None,
        )
        has_caught_up = snapshot.is_up_to_date and not self._session.lanes.is_busy(Lane.EDITS)
        if self._is_advising or stage == self._advised_at or not has_caught_up:
            return

        def work(task: Task) -> tuple[Advice, bool]:
            advice = advise(snapshot, task)
            return advice, _leads_on(advice) and _can_sort_in_place(snapshot)

        self._advised_at, self._is_advising = stage, True
        self._session.lanes.submit(Lane.EVALUATING, work, self._show_advice, key=self)

    def _show_advice(self, found: tuple[Advice, bool]) -> None:
        advice, self._can_sort = found
        self._is_advising, self._may_stop = False, advice.may_stop
        self._stop.show_if_any("You can stop here" if advice.may_stop else "How good its predictions are")
        self.advice.setText(advice.sentence())
        self.advice.setToolTip(advice.estimate.basis())
        self._go_on.setText("Sort the inbox…" if self._can_sort else "Export…")
        self._go_on.setVisible(_leads_on(advice))
        self._go_on.setDefault(advice.may_stop)
        self._show_count()
        self._ask_for_advice()

    def _lead_on(self) -> None:
        next_step = self._next_steps.sort if self._can_sort else self._next_steps.export
        self.accept()
        next_step()

    def _let_go(self) -> None:
        self.questions.stop()
        self._session.changed.disconnect(self._ask_for_advice)
        self._session.lanes.drop(self)


def _leads_on(advice: Advice) -> bool:
    """With a figure before them, the person may also decide that it is good enough."""
    return advice.may_stop or advice.estimate.accuracy is not None
