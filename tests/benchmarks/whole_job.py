"""Learning half of the mail and scoring the other half, beside bogofilter. Whole processes, by the clock, in turns."""

import random
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import mailboxes
from tests.benchmarks.measuring import PYTHON, options, timed
from tests.benchmarks.splits import GOOD, SPAM, shuffled

MAILBOXES = [("spamassassin", "enron-raw", "recent"), ("trec06",)]  # the corpora in each
PAIRS = 5
BOGOFILTER_VERDICTS = (0, 1, 2)  # its exit statuses, other than for an error


def nbdesk(folder: str, taught: Path, scored: Path) -> float:
    program = [PYTHON, "-m", "nbdesk", "--workspace", folder]
    learning, _ = timed(*program, "import", taught, "--labels-from", "folders")
    scoring, _ = timed(*program, "classify", scored, "--json")
    return learning + scoring


def bogofilter(folder: str, taught: Path, scored: Path) -> float:
    program = ["bogofilter", "-C", "-M", "-d", folder]
    steps = [("-n", taught / f"{GOOD}.mbox"), ("-s", taught / f"{SPAM}.mbox"), ("-TT", scored)]
    return sum(
        timed(*program, action, "-I", mailbox, good_statuses=BOGOFILTER_VERDICTS)[0] for action, mailbox in steps
    )


def race(corpora: Path, names: tuple[str, ...], scratch: Path) -> None:
    items = [item for name in names for item in shuffled(corpora, name)]
    random.Random(0).shuffle(items)
    shutil.rmtree(mail := scratch / "whole-job", ignore_errors=True)
    taught = mailboxes.write_classes(mail / "taught", ((item.label, item.content) for item in items[::2]))
    scored = mailboxes.write_classes(mail / "scored", (("all", item.content) for item in items[1::2])) / "all.mbox"
    print(f"{', '.join(names)}: {len(items):,} messages, {sum(len(item.content) for item in items) / 1e6:.0f} MB")
    for _ in range(PAIRS):
        with TemporaryDirectory(dir=mail) as workspace, TemporaryDirectory(dir=mail) as word_list:
            ours, theirs = nbdesk(workspace, taught, scored), bogofilter(word_list, taught, scored)
        print(f"nbdesk {ours:.1f} s, bogofilter {theirs:.1f} s, {theirs / ours:.2f}×", flush=True)


if __name__ == "__main__":
    chosen = options(__doc__, [])
    for names in MAILBOXES:
        race(chosen.corpora, names, chosen.scratch)
