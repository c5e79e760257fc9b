"""Work that is easily slow: exports, the search index, many classes, files or filters, one change, and none.

Each part can be run alone, as `python -m tests.benchmarks.corners CORPORA SCRATCH --only filters`.
"""

import argparse
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import psutil

from nbdesk import Labelling, Workspace
from tests.benchmarks import mailboxes
from tests.benchmarks.measuring import PYTHON, Run, nbdesk

MANY_CLASSES, MESSAGES_IN_CLASSES = 300, 6000
FILTERS = 20
ONE_FILE_SOURCES = 2000
ROWS_IN_VIEW = 40
SECONDS_IDLE = 30
SECONDS_TO_SETTLE = 6  # The first looks come a second apart.
BUSY_SHARE = 0.03  # of a core

Figures = dict[str, float]


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def processor_seconds(work: Callable[[], object]) -> float:
    """Of the processes that it starts and waits for. Windows does not count them."""
    before = os.times()
    work()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measured(workspace: Path, *arguments: object) -> tuple[Run, float]:
    """A command's run, and its processor seconds."""
    runs = []
    seconds = processor_seconds(lambda: runs.append(nbdesk(workspace, *arguments)))
    return runs[0], seconds


def exported(workspace: Path) -> tuple[Run, float]:
    table = workspace.with_suffix(".csv")
    table.unlink(missing_ok=True)
    return measured(workspace, "export", table)


def compared(name: str, one: tuple[Run, float], other: tuple[Run, float]) -> Figures:
    return {f"{name}, clock": one[0].seconds / other[0].seconds, f"{name}, processor": one[1] / other[1]}


def started(workspace: Path, *arguments: object, **options) -> psutil.Popen:
    command = [PYTHON, "-m", "nbdesk", "--workspace", workspace, *arguments]
    return psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)


@contextmanager
def running(workspace: Path, *arguments: object, **options) -> Iterator[psutil.Popen]:
    with started(workspace, *arguments, stderr=subprocess.DEVNULL, **options) as child:
        try:
            yield child
        finally:
            child.kill()


def export_and_index(corpora: Path, scratch: Path, size: int) -> Figures:
    workspace, mail = emptied(scratch / "corner"), mailboxes.sized(corpora, scratch, size)
    importing = measured(workspace, "import", mail, "--labels-from", "folders")
    nbdesk(workspace, "list", "verdict:spam label:ham")
    exporting = exported(workspace)
    indexing = measured(workspace, "list", "subject:zebra")
    return compared("CSV export ÷ import", exporting, importing) | compared(
        "search index ÷ import", indexing, importing
    )


def many_classes(corpora: Path, scratch: Path, _: int) -> Figures:
    """The same messages under their own two labels, and dealt into many classes that a word of the subject tells."""
    two = list(mailboxes.varied(corpora, MESSAGES_IN_CLASSES))
    many = (
        (f"class{number % MANY_CLASSES}", raw.replace(b"\nSubject:", b"\nSubject: topic%d" % (number % MANY_CLASSES)))
        for number, (_, raw) in enumerate(two)
    )
    exports = {}
    for name, labelled in (("two-classes", iter(two)), ("many-classes", many)):
        workspace = emptied(scratch / "corner")
        nbdesk(workspace, "import", mailboxes.write_classes(scratch / name, labelled), "--labels-from", "folders")
        training = measured(workspace, "list", "id:1")
        exports[name] = exported(workspace)
    figures = compared("export, many classes ÷ two", exports["many-classes"], exports["two-classes"])
    figures["export, many classes ÷ two, memory"] = (
        exports["many-classes"][0].gigabytes / exports["two-classes"][0].gigabytes
    )
    for split in ("time", "folds"):
        figures |= compared(
            f"evaluate by {split} ÷ training", measured(workspace, "evaluate", "--split", split), training
        )
    return figures


def filters(corpora: Path, scratch: Path, size: int) -> Figures:
    """The import is suspended part of the way, so that it outlasts the filters."""
    workspace, mail = emptied(scratch / "corner"), mailboxes.sized(corpora, scratch, size)
    message, stored_model = scratch / "one.eml", workspace / "cache" / "tuned"
    message.write_bytes(next(mailboxes.varied(corpora, 1))[1])
    models = set()  # the time at which each was stored

    def at_once() -> None:
        with ExitStack() as stack:
            inputs = [stack.enter_context(message.open("rb")) for _ in range(FILTERS)]
            children = [stack.enter_context(started(workspace, "filter", stdin=given)) for given in inputs]
            while any(child.poll() is None for child in children):
                time.sleep(0.01)
                if stored_model.exists():
                    models.add(stored_model.stat().st_mtime_ns)

    nbdesk(workspace, "import", mailboxes.sized(corpora, scratch, size // 4), "--labels-from", "folders")
    at_once()
    first_models, at_rest = len(models), processor_seconds(at_once)
    with Workspace(workspace) as opened:
        labels_before = len(opened.state().examples.ids)
        with running(workspace, "import", mail, "--labels-from", "folders") as importing:
            while len(opened.state().examples.ids) == labels_before:
                time.sleep(0.02)
            importing.suspend()
            during_import = processor_seconds(at_once)
    return {
        f"{FILTERS} filters with no model, trainings": first_models,
        f"{FILTERS} filters during an import, trainings": len(models) - first_models,
        f"{FILTERS} filters during an import ÷ at rest, processor": during_import / at_rest,
    }


def imported_maildir(corpora: Path, scratch: Path, size: int) -> tuple[Path, Path]:
    """The Maildir's inbox, and a workspace that has every verdict and the index. Both are used again."""
    mail, workspace = scratch / f"maildir-{size}", scratch / f"maildir-{size}-workspace"
    if not workspace.exists():
        folders = {"ham": mail / "INBOX", "spam": mail / "Junk"}
        for folder in folders.values():
            for directory in ("cur", "new", "tmp"):
                (folder / directory).mkdir(parents=True, exist_ok=True)
        for number, (label, raw) in enumerate(mailboxes.varied(corpora, size)):
            (folders[label] / "cur" / f"{number}.host:2,S").write_bytes(raw)
        nbdesk(workspace, "import", mail, "--labels-from", "junk")
    nbdesk(workspace, "list", "subject:zebra")
    return mail / "INBOX", workspace


def one_change(corpora: Path, scratch: Path, size: int) -> Figures:
    """In a workspace that is open, as the window's is. Each figure is the median of five."""
    inbox, folder = imported_maildir(corpora, scratch, size)
    with Workspace(folder) as workspace:

        def new_message(raw: bytes) -> None:
            name = b"%d" % time.time_ns()
            (inbox / "new" / name.decode()).write_bytes(b"Message-ID: <%s@example.com>\n%s" % (name, raw))
            assert workspace.update().read == 1
            workspace.rescore()

        def new_label(id_: int) -> None:
            state = workspace.state()
            workspace.label(id_, "ham" if state.catalog.name_of(state.labels[id_]) == "spam" else "spam")
            workspace.recount()
            list(workspace.train().rows(state.ids[:ROWS_IN_VIEW]))

        arrivals = [timed(new_message, raw) for _, raw in mailboxes.varied(corpora, 5)]
        labels = [timed(new_label, id_) for id_ in range(1, 6)]
    return {
        f"{name}, {kind} s": median(each[place] for each in times)
        for name, times in (("a new message to its verdict", arrivals), ("a label to the rows in view", labels))
        for place, kind in enumerate(("clock", "processor"))
    }


def timed(work: Callable, argument: object) -> tuple[float, float]:
    """Seconds by the clock, and of this process."""
    clock, processor = time.perf_counter(), time.process_time()
    work(argument)
    return time.perf_counter() - clock, time.process_time() - processor


def loose_messages(corpora: Path, scratch: Path) -> Path:
    loose = emptied(scratch / "loose")
    loose.mkdir()
    for number, (_, raw) in enumerate(mailboxes.varied(corpora, ONE_FILE_SOURCES)):
        (loose / f"{number}.eml").write_bytes(raw)
    return loose


def many_files(corpora: Path, scratch: Path, _: int) -> Figures:
    """As `import *.eml` names them, beside their folder. Each is the quickest of three."""
    loose = loose_messages(corpora, scratch)

    def importing(*paths: Path) -> tuple[Run, float]:
        runs = [measured(emptied(scratch / "corner"), "import", *paths) for _ in range(3)]
        return min(runs, key=lambda run: run[0].seconds)

    return compared(f"{ONE_FILE_SOURCES:,} files ÷ their folder", importing(*loose.iterdir()), importing(loose))


def unchanged_look(corpora: Path, scratch: Path, size: int) -> Figures:
    with Workspace(imported_maildir(corpora, scratch, size)[1]) as workspace:
        seconds = [timed(workspace.update, None)[1] for _ in range(9)]
    return {"a look at an unchanged Maildir, processor s": median(seconds)}


def idle(corpora: Path, scratch: Path, size: int) -> Figures:
    _, of_maildir = imported_maildir(corpora, scratch, size)
    of_files, loose = emptied(scratch / "corner"), loose_messages(corpora, scratch)
    with Workspace(of_files) as workspace:
        workspace.import_mail(sorted(loose.iterdir()), Labelling("none"))
    home = str(scratch / "home")  # for what the window remembers
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_DATA_HOME": home, "XDG_CONFIG_HOME": home}
    with ExitStack() as stack:
        children = {
            f"idle {front}, {mail}, % of a core": stack.enter_context(running(folder, *command, env=environment))
            for mail, folder in (("Maildir", of_maildir), (f"{ONE_FILE_SOURCES:,} sources", of_files))
            for front, command in (("watch", ["watch"]), ("window", []))
        }
        is_busy = True
        while is_busy:
            is_busy = max(shares_of_a_core(children, SECONDS_TO_SETTLE).values()) > BUSY_SHARE
        return {name: 100 * share for name, share in shares_of_a_core(children, SECONDS_IDLE).items()}


def shares_of_a_core(children: dict[str, psutil.Popen], seconds: float) -> Figures:
    def used() -> Figures:
        assert all(child.poll() is None for child in children.values())
        return {name: child.cpu_times().user + child.cpu_times().system for name, child in children.items()}

    before = used()
    time.sleep(seconds)
    return {name: (after - before[name]) / seconds for name, after in used().items()}


PARTS = {
    "export": export_and_index,
    "classes": many_classes,
    "files": many_files,
    "filters": filters,
    "change": one_change,
    "idle": idle,
    "look": unchanged_look,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scratch", type=Path, help="a folder for mailboxes and workspaces")
    parser.add_argument("--size", type=int, default=20_000)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    chosen = parser.parse_args()
    for part in chosen.only:
        for name, figure in PARTS[part](chosen.corpora, chosen.scratch, chosen.size).items():
            print(f"{name:56}{figure:8.3f}", flush=True)
