"""The line at the foot of the window: how things stand, what just happened, and long work with its progress."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from nbdesk.bayes.model import NO_LABEL
from nbdesk.gui.lanes import Job
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import button, show_share
from nbdesk.gui.widgets.inert_text import Line
from nbdesk.gui.widgets.layout import STRETCH, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.wording import counted

MILLISECONDS_BEFORE_PROGRESS = 200  # Quick work should not flash a bar.


class StatusLine(QFrame):
    def __init__(self, session: Session, sorting: QWidget) -> None:
        super().__init__()
        self._session = session
        self._follow_up: Callable[[], object] | None = None
        self.state, self.notice, self.doing = Line(role="soft"), Line(), Line(role="soft")
        self.more, self.cancel = button("", self._go_on, "link"), button("Cancel", self._cancel, "link")
        self.bar = styled(QProgressBar(textVisible=False), name="Progress")
        self.bar.setFixedWidth(140)
        styled(self, "foot").setLayout(
            row(
                self.state,
                self.notice,
                self.more,
                STRETCH,
                sorting,
                self.doing,
                self.bar,
                self.cancel,
                margins=(14, 1, 8, 1),
                spacing=10,
            )
        )
        self.setMinimumHeight(self.cancel.sizeHint().height() + 4)
        self._delay = QTimer(self, singleShot=True, interval=MILLISECONDS_BEFORE_PROGRESS)
        self._delay.timeout.connect(self._show_progress)
        session.changed.connect(self._show_state)
        session.noticed.connect(self.tell)
        session.offered.connect(self.tell)
        session.lanes.activity.connect(self._on_activity)
        self.tell("")
        self._show_state()
        self._show_progress()

    def tell(self, text: str, link: str = "", follow_up: Callable[[], object] | None = None) -> None:
        self.notice.setText(text)
        self.more.setText(link)
        self.more.setVisible(bool(link))
        self._follow_up = follow_up

    @property
    def offers_link(self) -> bool:
        return self._follow_up is not None

    def _show_state(self) -> None:
        snapshot = self._session.snapshot
        count = len(snapshot.state.ids)
        parts = [counted(count, nouns_of(snapshot.catalog).item)]
        if not self._session.is_scored_only:
            parts.append(f"{count - snapshot.label_sizes.get(NO_LABEL, 0):,} labelled")
            parts.append(self._state_of_learning())
        self.state.setText(" · ".join(parts) if snapshot.catalog.sources else "")

    def _state_of_learning(self) -> str:
        snapshot = self._session.snapshot
        model = snapshot.catalog.model()
        if self._session.is_importing:
            return "learning starts when the import ends"
        if snapshot.needs():
            return "two classes need labels"
        if not snapshot.is_trained(model):
            return f"refitting {model}…"
        return "models up to date" if snapshot.is_up_to_date else "updating verdicts…"

    def _shown_job(self) -> Job | None:
        return next((job for job in reversed(self._session.lanes.jobs) if job.title and not job.is_superseded), None)

    def _on_activity(self) -> None:
        if self.bar.isVisible():
            self._show_progress()
        elif not self._delay.isActive():
            self._delay.start()

    def _show_progress(self) -> None:
        job = self._shown_job()
        for part in (self.doing, self.bar, self.cancel):
            part.setVisible(job is not None)
        if job:
            self.doing.setText(self._in_words(job))
            show_share(self.bar, job.progress.share if job.progress else None)

    def _in_words(self, job: Job) -> str:
        doing = job.progress.doing if job.progress else job.title
        if doing.endswith(" messages"):  # as the models report their work. Other reports may name a file.
            return nouns_of(self._session.snapshot.catalog).reworded(doing)
        return doing

    def _cancel(self) -> None:
        if job := self._shown_job():
            job.task.cancel()

    def _go_on(self) -> None:
        if self._follow_up:
            self._follow_up()
