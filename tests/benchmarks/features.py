"""Seconds for each feature through the API, in the order of use, at several sizes.

The mail is trec06 in a Maildir: half of it lies filed, and the other half waits in the inbox.
"""

import shutil
import time
from collections.abc import Callable
from pathlib import Path

from nbdesk import Labelling, Workspace
from tests.benchmarks import mailboxes
from tests.benchmarks.measuring import options, show_by_size

FOLDERS = {"ham": "Archive", "spam": "Junk"}


def write_maildir(corpora: Path, root: Path, size: int) -> Path:
    for folder in ("INBOX", *FOLDERS.values()):
        for directory in ("cur", "new", "tmp"):
            (root / folder / directory).mkdir(parents=True)
    for number, (label, raw) in enumerate(mailboxes.varied(corpora, size, ("trec06",))):
        place = f"{FOLDERS[label]}/cur/{number}.host:2,S" if number % 2 else f"INBOX/new/{number}.host"
        (root / place).write_bytes(raw)
    return root


def features(workspace: Workspace, mail: Path, scratch: Path) -> dict[str, Callable[[], object]]:
    def restore() -> None:
        with Workspace(scratch / "restored") as restored:
            restored.restore(workspace.folder)

    def rename_folder() -> None:
        (mail / "Archive").rename(mail / "Kept")
        workspace.update()

    def then_rescore(edit: Callable[..., object], *arguments: object) -> Callable[[], object]:
        return lambda: (edit(*arguments), workspace.rescore())

    return {
        "import": lambda: workspace.import_mail(mail, Labelling("junk")),
        "train, and every verdict": workspace.rescore,
        "folders": workspace.folders,
        "to review": workspace.to_review,
        "advice": workspace.advice,
        "doubtful": workspace.doubtful,
        "good mail in junk": workspace.good_looking_junk,
        "the count models, and explain": lambda: workspace.explain(1).as_text(),
        "what would change it": lambda: workspace.what_would_change(workspace.explain(2)),
        "similar mail": lambda: workspace.similar(workspace.explain(2)),
        "one word": lambda: workspace.word("money"),
        "a rule, and every verdict": then_rescore(workspace.set_rule, "domain", "yahoo.com", "spam"),
        "a lean, and every verdict": then_rescore(workspace.lean, "lego", "ham"),
        "plan a sort": workspace.plan_sort,
        "sort": workspace.sort,
        "the look after it": workspace.update,
        "activity": workspace.activity,
        "undo the sort": workspace.undo,
        "follow a renamed folder": rename_folder,
        "accept every verdict": lambda: workspace.accept(workspace.state().ids),
        "undo that": workspace.undo,
        "change what a folder means": lambda: workspace.map_folder("Kept", "archive"),
        "a run of the bench": lambda: workspace.bench().run(),
        "another tokenizer on the bench": lambda: workspace.bench().run(tokenizer="treebank"),
        "the best α": lambda: workspace.bench().best_alpha(),
        "evaluate, and save the report": lambda: workspace.evaluate().save_report(scratch / "report.html"),
        "save a model file": lambda: workspace.save_model(scratch / "model"),
        "export as Maildirs": lambda: workspace.export(scratch / "out", "maildir"),
        "restore a backup": restore,
        "remove the source": lambda: workspace.remove_source(mail),
    }


def measure(corpora: Path, scratch: Path, size: int) -> dict[str, float]:
    shutil.rmtree(scratch, ignore_errors=True)
    mail, figures = write_maildir(corpora, scratch / "mail", size), {}
    with Workspace(scratch / "workspace") as workspace:
        for name, work in features(workspace, mail, scratch).items():
            start = time.perf_counter()
            work()
            figures[f"{name}, s"] = time.perf_counter() - start
    return figures


if __name__ == "__main__":
    chosen = options(__doc__, [10_000, 100_000])
    show_by_size({size: measure(chosen.corpora, chosen.scratch / "features", size) for size in chosen.sizes})
