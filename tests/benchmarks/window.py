"""The window at several sizes: how long each thing takes, and the longest gap between frames while it goes on.

Needs a display; Xvfb will do. Each size runs in a process of its own, and again in another for the launch.
"""

import json
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from nbdesk import process

FRAME_MILLISECONDS = 16


class Driver:
    def __init__(self, workspace: Path) -> None:
        process.tune()  # as the `nbdesk` command does
        from PySide6.QtCore import Qt, QTimer
        from PySide6.QtWidgets import QApplication

        from nbdesk.gui.app import prepare
        from nbdesk.gui.window import Window
        from nbdesk.gui.window_state import WindowState
        from nbdesk.workspace import paths

        paths.data_folder = lambda: workspace.parent
        self.app, memory = QApplication([]), WindowState()
        prepare(self.app, memory)
        self.window = Window(memory)
        self.window.start(workspace)
        self.window.resize(1280, 720)
        self.window.show()
        self.view, self.session = self.window.view, self.window.view.session
        self.table, self.why = self.view.browser.messages, self.view.messages.why
        self.frames: list[float] = []
        self.figures: dict[str, float] = {}
        self.timer = QTimer(interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.frames.append(time.perf_counter()))
        self.timer.start()

    def until(self, condition) -> None:
        from PySide6.QtCore import QEventLoop

        while not condition():
            self.app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def is_idle(self) -> bool:
        return not self.session.lanes.jobs

    def timed(self, name: str, act, is_done=None) -> float:
        """Seconds until it is done. Gaps are watched until all its background work has ended too."""
        self.frames = [start := time.perf_counter()]
        act()
        self.until(is_done or self.is_idle)
        seconds = time.perf_counter() - start
        self.until(self.is_idle)
        count = len(self.frames)
        self.until(lambda: len(self.frames) > count + 2)
        gap = max(later - earlier for earlier, later in zip(self.frames, self.frames[1:], strict=False))
        self.figures[f"gap: {name}, ms"] = max(gap * 1000, self.figures.get(f"gap: {name}, ms", 0))
        return seconds

    def note(self, name: str, act, is_done=None) -> None:
        self.figures[f"{name}, s"] = self.timed(name, act, is_done)

    def select(self, row: int) -> float:
        shown = self.why.explanation
        return self.timed("select", lambda: self.table.go_to(row), lambda: self.why.explanation is not shown)

    def relabel(self, row: int, model: str | None) -> float:
        """Until the explanation in view knows the label, and both count models or, with no model, all verdicts."""
        self.select(row)
        before = self.session.snapshot.state
        other = "ham" if before.catalog.name_of(before.labels[self.table.current_id]) == "spam" else "spam"

        def is_done() -> bool:
            now = self.session.snapshot
            if now.state is before or self.why.explanation.classifier.trained.stamp != now.state.stamp:
                return False
            return now.is_recounted if model else now.is_up_to_date

        return self.timed("relabel", lambda: self.view.messages.labeller.label(other), is_done)


def work_through(mail: Path, workspace: Path) -> dict[str, float]:
    driver = Driver(workspace)
    from nbdesk import Labelling
    from nbdesk.gui.piles import Pile

    view, session, table = driver.view, driver.session, driver.table
    driver.until(driver.is_idle)
    rested = time.perf_counter() + 1
    driver.timed("idle", lambda: None, lambda: time.perf_counter() > rested)
    marks, start = {}, time.perf_counter()

    def is_ready() -> bool:
        for name, is_so in (("import", not session.is_importing), ("all verdicts", session.snapshot.is_up_to_date)):
            if is_so and not session.is_importing:
                marks.setdefault(f"{name}, s from the start", time.perf_counter() - start)
        return driver.is_idle()

    def importing() -> None:
        session.import_(lambda opened, task: opened.import_mail(mail, Labelling("folders"), task=task), lambda _: None)

    marks["search index, s from the start"] = driver.timed("import, training, indexing", importing, is_ready)
    driver.figures |= marks
    driver.figures["select to explanation, s"] = median(driver.select(row) for row in range(5, 905, 60))
    driver.figures["relabel to tuned and every verdict, s"] = median(driver.relabel(row, None) for row in (1, 2, 3))
    driver.timed("relabel", lambda: session.edit(lambda opened: opened.configure(model="multinomial")))
    driver.figures["relabel to both count models, s"] = median(driver.relabel(row, "multinomial") for row in (4, 5, 6))
    driver.timed("relabel", lambda: session.edit(lambda opened: opened.configure(model="tuned")))
    driver.note("sort by subject", lambda: table.sort_by_column(3))
    driver.note("search", lambda: view.browser.search("meeting tomorrow"))
    driver.timed("search", lambda: view.browser.search(""))
    driver.note("select all", table.selectAll)
    driver.timed("select all", lambda: table.go_to(0))
    driver.note("group by sender", view.browser.next_grouping)
    driver.note("doubtful", lambda: view.show_pile(Pile("doubtful")))
    driver.note("words", lambda: view.show_tab(1))
    driver.note("evaluate", lambda: view.show_tab(2))
    driver.window.close()
    return driver.figures


def launch(workspace: Path, started: float) -> dict[str, float]:
    driver = Driver(workspace)
    model = driver.table.model()
    driver.until(lambda: driver.table.count and model.index(0, 1).data())
    figures = {"launch to a list with verdicts, s": time.time() - started}
    driver.until(lambda: driver.why.explanation)
    figures["launch to the first explanation, s"] = time.time() - started
    driver.window.close()
    return figures


def refit_from_text(mail: Path) -> float:
    """What scikit-learn takes to learn a changed label."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    from nbdesk.mail.mime.parse import parse
    from nbdesk.mail.sources.file_reader import FileReader
    from nbdesk.mail.sources.walk import files

    found = [(record.folder, parse(record.content)) for file in files(mail) for record in FileReader(file)]
    start = time.perf_counter()
    counts = CountVectorizer(stop_words="english").fit_transform(f"{m.subject}\n{m.text}" for _, m in found)
    MultinomialNB().fit(counts, [label for label, _ in found])
    return time.perf_counter() - start


def main() -> None:
    from tests.benchmarks import mailboxes
    from tests.benchmarks.measuring import options, run, show_by_size

    chosen, results = options(__doc__, [6_000, 60_000]), {}
    for size in chosen.sizes:
        mail, workspace = mailboxes.sized(chosen.corpora, chosen.scratch, size), chosen.scratch / f"window-{size}"
        shutil.rmtree(workspace, ignore_errors=True)
        out = chosen.scratch / "figures.json"
        memory = run("-m", __spec__.name, "--work", out, mail, workspace).gigabytes
        figures, launches = json.loads(out.read_text()) | {"peak memory, GB": memory}, []
        for _ in range(3):
            run("-m", __spec__.name, "--launch", out, workspace, time.time())
            launches.append(json.loads(out.read_text()))
        figures |= {name: median(each[name] for each in launches) for name in launches[0]}
        figures["scikit-learn's refit from text, s"] = refit_from_text(mail) if size <= 100_000 else float("nan")
        results[size] = dict(sorted(figures.items(), key=lambda pair: pair[0].startswith("gap")))
    show_by_size(results)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--work", out, mail, workspace]:
            Path(out).write_text(json.dumps(work_through(Path(mail), Path(workspace))))
        case ["--launch", out, workspace, started]:
            Path(out).write_text(json.dumps(launch(Path(workspace), float(started))))
        case _:
            main()
