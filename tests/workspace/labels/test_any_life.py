"""Whatever a person does to a Maildir, in whatever order, the labels are those of the table in docs/labels.md.

The table is written down here a second time, in terms of what the person did and not of what nbdesk saw.
"""

import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from nbdesk import Labelling, Workspace
from nbdesk.workspace.snapshot import Snapshot
from tests.workspace.invented import ham, write_mbox
from tests.workspace.living import StoppingTask, clock_ahead

CLASSES = {"INBOX": "ham", "Archive": "ham", "Work": "Work", "Junk": "spam", "Trash": None}
KEYWORDS = {"a": "$Junk", "b": "$NotJunk"}

folders = st.sampled_from(list(CLASSES))
picks = st.integers(0, 5)


@dataclass
class Mail:
    number: int
    folders: set
    flags: str = ""
    label: str | None = None
    given: str | None = None  # by "import", by "person" or by "inference"
    read_in_inbox_since: float | None = None
    names: dict = field(default_factory=dict)  # of its files, by folder


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.top = Path(tempfile.mkdtemp())
        self.root, self.workspace = self.top / "Mail", Workspace(self.top / "workspace")
        self.mail, self.day, self.names = [], 0, count(1_700_000_000)
        self.undoable = []
        self.stop_after = None
        self.patches = ExitStack()
        patches = [
            clock_ahead(lambda: self.day),
            mock.patch("nbdesk.workspace.parsing.parallel.MOST_ROWS", 3),  # so that a stopped look has stored some
            # The table's exception for mail that a verdict called spam has tests of its own.
            mock.patch.object(Workspace, "train", lambda workspace, **_: workspace.snapshot()),
            mock.patch.object(Snapshot, "verdicts_for", lambda _, ids: [-1] * len(ids)),
        ]
        for patch in patches:
            self.patches.enter_context(patch)

    def teardown(self):
        self.patches.close()
        self.workspace.close()
        shutil.rmtree(self.top)

    @initialize(is_maildir=st.booleans())
    def first_import(self, is_maildir):
        self.is_maildir = is_maildir
        self.mail = [
            Mail(0, {"INBOX"}, "S", "ham", "import"),
            Mail(1, {"Junk"}, "", "spam", "import"),
            Mail(2, {"Work"}, "S", "Work", "import"),
            Mail(3, {"INBOX"}),
        ]
        self.write(CLASSES)
        self.workspace.import_mail(self.root, Labelling("each"))

    def write(self, changed):
        for folder in changed:
            if self.is_maildir:
                self.write_maildir(folder)
            else:
                held = [mail for mail in self.mail if folder in mail.folders]
                write_mbox(self.root / folder, [ham(mail.number, status_headers(mail.flags)) for mail in held])

    def write_maildir(self, folder):
        top = self.root / folder
        for part in ("cur", "new", "tmp"):
            (top / part).mkdir(parents=True, exist_ok=True)
        (top / "dovecot-keywords").write_text("0 $Junk\n1 $NotJunk\n")
        for mail in self.mail:
            old = mail.names.pop(folder, None)
            if old:
                (top / old).unlink()
            if folder in mail.folders:
                mail.names[folder] = f"cur/{mail.number}!2,{mail.flags}" if mail.flags else f"new/{mail.number}"
                (top / mail.names[folder]).write_bytes(ham(mail.number))
        for part in ("cur", "new"):
            os.utime(top / part, (now := next(self.names), now))

    def look(self, *changed):
        self.write(changed)
        if self.stop_after is not None:
            self.workspace.update(StoppingTask(self.stop_after))
            self.stop_after = None
        assert not self.workspace.update().problems

    @contextmanager
    def apart_from_any_move(self):
        """A copy and a deletion within two days of each other are a move."""
        self.days_pass(3)
        yield
        self.days_pass(3)

    def pick(self, index):
        return self.mail[index % len(self.mail)]

    def decide(self, mail, label):
        if (mail.label, mail.given) != (label, "person"):
            self.undoable.append((mail, (mail.label, mail.given), (label, "person")))
        mail.label, mail.given = label, "person"

    def follow_the_inbox(self, mail):
        """The rows for mail that is answered, kept or deleted."""
        if "INBOX" not in mail.folders or "S" not in mail.flags:
            mail.read_in_inbox_since = None
        elif mail.read_in_inbox_since is None:
            mail.read_in_inbox_since = self.day
        is_kept = mail.read_in_inbox_since is not None and self.day - mail.read_in_inbox_since >= 7
        if mail.given is None and "INBOX" in mail.folders and (is_kept or "R" in mail.flags):
            mail.label, mail.given = "ham", "inference"
        if mail.folders <= {"Trash"} and mail.given == "inference" and mail.label != "spam":
            mail.label, mail.given = None, None

    @rule(reports=st.integers(0, 8))
    def the_next_look_is_cancelled(self, reports):
        self.stop_after = reports

    @rule(folder=folders, flags=st.sampled_from(["", "S"]))
    def deliver(self, folder, flags):
        mail = Mail(len(self.mail), {folder}, flags)
        self.mail.append(mail)
        if folder not in ("INBOX", "Trash"):
            mail.label, mail.given = CLASSES[folder], "inference"
        self.follow_the_inbox(mail)
        self.look(folder)

    @rule(index=picks, flag=st.sampled_from("SR"))
    def read_or_answer(self, index, flag):
        mail = self.pick(index)
        mail.flags = "".join(sorted({*mail.flags, flag}))
        self.follow_the_inbox(mail)
        self.look(*mail.folders)

    @rule(index=picks)
    def mark(self, index):
        """As junk, or, if it is marked so, as not junk."""
        mail = self.pick(index)
        if len(mail.folders) != 1:
            return
        (folder,) = mail.folders
        is_junk = "a" not in mail.flags
        mail.flags = mail.flags.rstrip("ab") + ("a" if is_junk else "b")
        if mail.label is None or (mail.label == "spam") != is_junk:
            self.decide(mail, "spam" if is_junk else "Work" if folder == "Work" else "ham")
        elif mail.given == "inference":
            self.decide(mail, mail.label)
        self.look(folder)

    @rule(index=picks, to=folders, first=st.sampled_from(["both", "copy", "delete"]))
    def move(self, index, to, first):
        mail = self.pick(index)
        if not mail.folders or to in mail.folders:
            return
        left = min(mail.folders)
        if first == "copy":
            mail.folders.add(to)
            self.look(to)
        mail.folders.remove(left)
        if first == "delete":
            self.follow_the_inbox(mail)
            self.look(left)
        mail.folders.add(to)
        is_finer = mail.given == "person" and mail.label not in (None, "spam") and CLASSES[left] == CLASSES[to]
        is_confirmed = mail.given in ("person", "import") and mail.label == CLASSES[to]
        if to != "Trash" and not is_finer and not is_confirmed:
            self.decide(mail, CLASSES[to])
        self.follow_the_inbox(mail)
        self.look(left, to)

    @rule(index=picks, to=st.sampled_from(["Archive", "Work", "Junk"]))
    def copy_and_keep_both(self, index, to):
        mail = self.pick(index)
        if mail.folders - {"Trash"}:
            with self.apart_from_any_move():
                mail.folders.add(to)
                self.look(to)

    @rule(index=picks)
    def delete(self, index):
        mail = self.pick(index)
        if mail.folders:
            with self.apart_from_any_move():
                left = max(mail.folders)
                mail.folders.remove(left)
                self.follow_the_inbox(mail)
                self.look(left)

    @rule()
    def compact(self):
        self.look(*CLASSES)

    @rule()
    def import_again(self):
        self.workspace.import_mail(self.root)

    @rule(days=st.sampled_from([1, 3, 8]))
    def days_pass(self, days):
        self.day += days
        for mail in self.mail:
            self.follow_the_inbox(mail)
        self.look()

    @rule(index=picks, label=st.sampled_from(["ham", "spam", "Work", None]))
    def label(self, index, label):
        mail = self.pick(index)
        if mail.given != "person" or mail.label != label:
            self.workspace.label(self.rows()[mail.number].id, label)
            self.decide(mail, label)

    @precondition(lambda self: self.undoable)
    @rule(is_redone=st.booleans())
    def undo(self, is_redone):
        mail, before, _ = self.undoable[-1]
        self.workspace.undo()
        row = self.rows()[mail.number]
        assert row.label == before[0]
        if is_redone or before[1] in (None, "inference"):  # What is inferred after an undo is left open.
            self.workspace.redo()
        else:
            mail.label, mail.given = before
            self.undoable.pop()
            self.look()

    def rows(self):
        snapshot = self.workspace.snapshot()
        return {int(row.message.subject.split()[1]): row for row in snapshot.rows(snapshot.state.ids)}

    @invariant()
    def labels_follow_the_table(self):
        assert {number: row.label for number, row in self.rows().items()} == {m.number: m.label for m in self.mail}


def status_headers(flags):
    headers = "Status: RO\n" if "S" in flags else "Status: O\n"
    if "R" in flags:
        headers += "X-Status: A\n"
    return headers + "".join(f"X-Keywords: {KEYWORDS[flag]}\n" for flag in flags if flag in KEYWORDS)


TestLife = Life.TestCase
TestLife.settings = settings(
    max_examples=int(os.environ.get("LIVES", "12")),
    stateful_step_count=30,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # Shrinking a life takes minutes.
    suppress_health_check=list(HealthCheck),
)
