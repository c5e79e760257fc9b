"""A Maildir in daily use, and what a person does to it in their mail program."""

import time
from contextlib import contextmanager
from itertools import count
from unittest import mock

from nbdesk import Labelling
from nbdesk.errors import Cancelled
from nbdesk.task import Task
from tests.workspace.invented import ham, spam

FOLDERS = ("INBOX", "Archive", "Junk", "Trash", "Work")
NANOSECONDS_A_DAY = 24 * 60 * 60 * 10**9

_numbers = count(1_700_000_000)


def content_of(subject, headers=""):
    kind, number = subject.split()
    return (ham if kind == "Meeting" else spam)(int(number), headers)


@contextmanager
def clock_ahead(days):
    """`days` is a function that tells by how much."""
    real = time.time_ns

    def nanoseconds():
        return real() + int(days() * NANOSECONDS_A_DAY)

    def seconds():
        return nanoseconds() / 1e9

    with mock.patch("time.time_ns", nanoseconds), mock.patch("time.time", seconds):
        yield


class StoppingTask(Task):
    """Is cancelled after so many reports of progress."""

    def __init__(self, reports):
        super().__init__()
        self.reports_left = reports

    def report(self, *_):
        self.reports_left -= 1
        if self.reports_left < 0:
            raise Cancelled("Stopped.")


class Mailbox:
    """A message is named by its subject: "Meeting 3" is good mail, and "Prize 3" spam."""

    def __init__(self, root, workspace):
        self.root, self.workspace = root, workspace
        for folder in FOLDERS:
            self.create(folder)

    def create(self, folder):
        for part in ("cur", "new", "tmp"):
            (self.root / folder / part).mkdir(parents=True, exist_ok=True)
        (self.root / folder / "dovecot-keywords").write_text("0 $Junk\n1 $NotJunk\n2 Junk\n3 NonJunk\n")

    def start(self, labelling=None):
        """Meetings 0 to 4 lie read in the inbox, 5 to 14 in Archive and 15 to 19 in Work; prizes 0 to 19 in Junk."""
        for number in range(20):
            self.deliver(f"Meeting {number}", "INBOX" if number < 5 else "Archive" if number < 15 else "Work", "S")
            self.deliver(f"Prize {number}", "Junk")
        self.workspace.import_mail(self.root, labelling or Labelling("junk"))
        return self

    def deliver(self, subject, folder="INBOX", flags="", headers=""):
        path = self.root / folder / "cur" / f"{next(_numbers)}.example!2,{flags}"
        path.write_bytes(content_of(subject, headers))
        return path

    def files(self, subject):
        wanted = f"Subject: {subject}\n".encode()
        paths = [path for part in ("cur", "new") for path in self.root.glob(f"**/{part}/*")]
        return [path for path in paths if wanted in path.read_bytes()]

    def folders_of(self, subject):
        return sorted(path.parent.parent.relative_to(self.root).as_posix() for path in self.files(subject))

    def flag(self, subject, flags):
        (path,) = self.files(subject)
        path.rename(path.with_name(f"{path.name.partition('!')[0]}!2,{flags}"))

    def move(self, subject, folder):
        (path,) = self.files(subject)
        path.rename(self.root / folder / "cur" / f"{next(_numbers)}.example!{path.name.partition('!')[2]}")

    def delete(self, subject, folder=None):
        for path in self.files(subject):
            if folder in (None, path.parent.parent.name):
                path.unlink()

    def row(self, subject):
        """After a look at the mailbox."""
        assert not self.workspace.update().problems
        snapshot = self.workspace.snapshot()
        (row,) = [row for row in snapshot.rows(snapshot.state.ids) if row.message.subject == subject]
        return row

    def label(self, subject):
        row = self.row(subject)
        return row.label and (row.label, row.origin)

    def teach(self, subject, class_name):
        self.workspace.label(self.row(subject).id, class_name)
