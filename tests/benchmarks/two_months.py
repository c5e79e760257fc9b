"""Two months of a Maildir in daily use: do the labels say what was done, and does the model stay as good?

Usage: python -m tests.benchmarks.two_months CORPORA [--corpus NAME] [--daily N] [--seed N]
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nbdesk import Labelling, Workspace
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.identity import examine
from nbdesk.mail.record import Record
from nbdesk.workspace.labels.provenance import origin_name
from tests.benchmarks.corpora import load
from tests.workspace.living import clock_ahead

DAYS, WEEK = 60, 7
IMPORTED, TESTED = 300, 2000
CAUGHT_BY_SERVER = {"spam": 0.6, "ham": 0.03}
OPENED = {"spam": 0.4, "ham": 0.95}
MOST_DAYS_UNTIL_HANDLED = 4
# What becomes of mail, by its class and the folder in which it arrived.
FATES = {
    ("ham", "INBOX"): {"kept": 0.4, "answered": 0.15, "answered and deleted": 0.05, "archived": 0.15, "deleted": 0.25},
    ("spam", "INBOX"): {"junked": 0.5, "deleted": 0.5},
    ("ham", "Junk"): {"rescued": 1.0},
    ("spam", "Junk"): {"left": 0.5, "deleted": 0.5},
}
DESTINATIONS = {
    "archived": "Archive",
    "junked": "Junk",
    "rescued": "INBOX",
    "deleted": "Trash",
    "answered and deleted": "Trash",
}


@dataclass
class Mail:
    truth: str
    raw: bytes
    path: Path
    arrived_in: str
    fate: str = "imported"
    handled_on: int = 0

    def file_as(self, folder: str, flags: str) -> None:
        name = self.path.name.partition("!")[0]
        self.path = self.path.rename(self.path.parents[2] / folder / "cur" / f"{name}!2,{flags}")

    def handle(self) -> None:
        if self.fate in DESTINATIONS:
            self.file_as(DESTINATIONS[self.fate], self.path.name.partition(",")[2])

    def allowed_labels(self) -> set[str | None]:
        if self.fate in ("kept", "answered"):  # unless it is unread or recent, or a verdict called it spam
            return {"ham", None}
        if self.arrived_in == "INBOX" and DESTINATIONS.get(self.fate) == "Trash":
            return {None}
        return {self.truth}


def fingerprint(raw: bytes) -> int:
    return int.from_bytes(examine(Record(raw, "")).digest[:8], "little")


def deliver(root: Path, number: int, truth: str, raw: bytes, folder: str) -> Mail:
    path = root / folder / "new" / f"{1_700_000_000 + number}.example"
    path.write_bytes(raw)
    return Mail(truth, raw, path, folder)


def live_a_day(workspace: Workspace, mail: list[Mail], new: list[Mail], day: int, chance: random.Random) -> None:
    """nbdesk looks after the deliveries, after the reading, and after the tidying up."""
    workspace.update()
    workspace.rescore()
    for one in new:
        fates = FATES[one.truth, one.arrived_in]
        (one.fate,) = chance.choices(list(fates), list(fates.values()))
        one.handled_on = day + chance.randint(0, MOST_DAYS_UNTIL_HANDLED)
        if one.fate.startswith("answered"):
            one.file_as(one.arrived_in, "RS")
        elif chance.random() < OPENED[one.truth]:
            one.file_as(one.arrived_in, "S")
    workspace.update()
    for one in mail:
        if one.handled_on == day:
            one.handle()
    if day % WEEK == 0:
        for one in mail:
            if one.path.parents[1].name == "Trash":
                one.path.unlink(missing_ok=True)
    workspace.update()


def errors_on(workspace: Workspace, later: Path, truths: list[str], when: str) -> int:
    pairs = list(zip(truths, workspace.classify(later), strict=True))
    errors = sum(truth != found.predicted for truth, found in pairs)
    verdicts = Counter((truth, found.verdict) for truth, found in pairs)
    print(
        f"{when}: {np.count_nonzero(workspace.state().labels >= 0):,} labels, {errors} wrong predictions of"
        f" {len(pairs):,}; {verdicts['spam', 'spam']:,} of {truths.count('spam'):,} spam caught,"
        f" {verdicts['ham', 'spam']} of {truths.count('ham'):,} good messages called spam"
    )
    return errors


def contradictions(workspace: Workspace, mail: list[Mail]) -> int:
    snapshot = workspace.snapshot()
    state = snapshot.state
    labels = {int(state.ledger.fingerprint[row.id]): row.label for row in snapshot.rows(state.ids)}
    count = sum(labels[fingerprint(one.raw)] not in one.allowed_labels() for one in mail)
    print("Fates:", dict(Counter(one.fate for one in mail)))
    print("Origins:", dict(Counter(origin_name(state, id_) for id_ in state.ids)))
    print(f"Labels that contradict what was done: {count}, among {len(mail):,} messages")
    return count


def simulate(top: Path, corpus: list[tuple[str, bytes]], daily: int, chance: random.Random) -> bool:
    root, later = top / "Mail", top / "later.mbox"
    for folder in ("INBOX", "Archive", "Junk", "Trash"):
        for part in ("cur", "new", "tmp"):
            (root / folder / part).mkdir(parents=True)
    tested = corpus[IMPORTED + DAYS * daily :][:TESTED]
    later.write_bytes(b"".join(mbox_entry(raw) for _, raw in tested))
    truths = [truth for truth, _ in tested]
    mail = [
        deliver(root, number, truth, raw, "Junk" if truth == "spam" else "Archive")
        for number, (truth, raw) in enumerate(corpus[:IMPORTED])
    ]
    day = 0
    with clock_ahead(lambda: day), Workspace(top / "workspace") as workspace:
        workspace.import_mail(root, Labelling("junk"))
        for day in range(1, DAYS + 1):
            first = len(mail)
            for truth, raw in corpus[first : first + daily]:
                folder = "Junk" if chance.random() < CAUGHT_BY_SERVER[truth] else "INBOX"
                mail.append(deliver(root, len(mail), truth, raw, folder))
            live_a_day(workspace, mail, mail[first:], day, chance)
            if day == WEEK:
                errors_at_first = errors_on(workspace, later, truths, "After a week")
        for one in mail:
            if one.handled_on > DAYS:
                one.handle()
        workspace.update()
        errors_at_last = errors_on(workspace, later, truths, "After two months")
        return not contradictions(workspace, mail) and errors_at_last <= errors_at_first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="trec06", help="one of spam and ham, in the order of arrival")
    parser.add_argument("--daily", type=int, default=40, help="messages a day")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    distinct = {fingerprint(raw): (truth, raw) for truth, raw in load(options.corpora, options.corpus)}
    with tempfile.TemporaryDirectory() as top:
        has_passed = simulate(Path(top), list(distinct.values()), options.daily, random.Random(options.seed))
    sys.exit(0 if has_passed else 1)


if __name__ == "__main__":
    main()
