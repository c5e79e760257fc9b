"""Reading an IMAP account, from Dovecot on loopback. Needs dovecot-imapd, isync and bogofilter.

    python -m tests.benchmarks.imap CORPORA SCRATCH [--sizes 10000 200000]

At the first size: connecting until every message has a verdict, beside mbsync followed by bogofilter. Whole processes,
in turns, the median of three. At the last size: a look that finds nothing new, against the first.

Half of the mail is unread in the inbox. The rest is filed in Junk and Archive, and both programs learn from that.
"""

import imaplib
import os
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from nbdesk import Workspace
from tests.benchmarks.mailboxes import varied
from tests.benchmarks.measuring import PYTHON, options, timed
from tests.dovecot import Dovecot

ROUNDS = 3
# By default mbsync waits for the disk after each message, which would make it many times slower.
MBSYNC = """\
FSync no

IMAPAccount server
Host localhost
Port {server.tls_port}
User {server.user}
Pass {server.password}
SSLType IMAPS
CertificateFile {server.certificate}

IMAPStore far
Account server

MaildirStore near
Path {mail}/
Inbox {mail}/INBOX

Channel all
Far :far:
Near :near:
Patterns *
Create Near
Sync Pull
SyncState *
"""


@contextmanager
def filled_account(corpora: Path, scratch: Path, count: int) -> Iterator[Dovecot]:
    with TemporaryDirectory(dir=scratch) as folder, Dovecot(folder) as server:
        for number, (label, raw) in enumerate(varied(corpora, count)):
            if number % 2:
                server.deliver(raw)
            else:
                server.deliver(raw, "Junk" if label == "spam" else "Archive", flags="S")
        index(server)
        yield server


def index(server: Dovecot) -> None:
    """A server in use has done this on delivery. Otherwise whoever came first would pay for it."""
    with imaplib.IMAP4_SSL(server.host, server.tls_port, ssl_context=server.ssl_context()) as imap:
        imap.login(server.user, server.password)
        for folder in ("INBOX", "Junk", "Archive"):
            imap.select(folder, readonly=True)
            imap.uid("FETCH", "1:*", "(RFC822.SIZE)")


def nbdesk(folder: Path, *arguments: object) -> tuple[float, bytes]:
    return timed(PYTHON, "-m", "nbdesk", "--workspace", folder / "workspace", *arguments)


def connect(server: Dovecot, folder: Path) -> float:
    where = ["--host", server.host, "--port", server.tls_port, "--ca-file", server.certificate]
    return nbdesk(folder, "connect", server.user, *where, "--password-command", f"echo {server.password}")[0]


def nbdesk_to_verdicts(server: Dovecot, folder: Path, count: int) -> dict[str, float]:
    """A search by verdict needs the verdict of every message."""
    seconds = {"connect": connect(server, folder)}
    seconds["verdicts"], spam = nbdesk(folder, "list", "--json", "verdict:spam", "is:inbox")
    assert spam
    assert nbdesk(folder, "list", "--json")[1].count(b"\n") == count
    return seconds


def peers_to_verdicts(server: Dovecot, folder: Path, count: int) -> dict[str, float]:
    mail = folder / "mail"
    mail.mkdir()
    (folder / "mbsyncrc").write_text(MBSYNC.format(server=server, mail=mail))
    fetching, _ = timed("mbsync", "--quiet", "--config", folder / "mbsyncrc", "all")
    bogofilter = ["bogofilter", "-C", "-d", folder]
    learning_spam, _ = timed(*bogofilter, "-s", "-B", mail / "Junk")
    learning_ham, _ = timed(*bogofilter, "-n", "-B", mail / "Archive")
    # Only the inbox is scored, which favours bogofilter. Its status is its last verdict.
    scoring, verdicts = timed(*bogofilter, "-T", "-B", mail / "INBOX", good_statuses=(0, 1, 2))
    assert verdicts.count(b"\n") == count // 2
    return {"mbsync": fetching, "bogofilter": learning_spam + learning_ham + scoring}


def race(server: Dovecot, scratch: Path, count: int) -> None:
    ratios = []
    for _ in range(ROUNDS):
        with TemporaryDirectory(dir=scratch) as folder:
            ours = nbdesk_to_verdicts(server, Path(folder), count)
            theirs = peers_to_verdicts(server, Path(folder), count)
        print(", ".join(f"{name} {seconds:.2f} s" for name, seconds in (ours | theirs).items()))
        ratios.append(sum(theirs.values()) / sum(ours.values()))
    print(f"{count:,} messages: {median(ratios):.2f} × the speed of mbsync and bogofilter")


def idle_look(server: Dovecot, scratch: Path, count: int) -> None:
    with TemporaryDirectory(dir=scratch) as folder:
        first = connect(server, Path(folder))
        command = median(nbdesk(Path(folder), "update")[0] for _ in range(ROUNDS))
        with Workspace(Path(folder, "workspace")) as workspace:
            running = median(timeit.repeat(workspace.update, number=1, repeat=ROUNDS))
    print(f"{count:,} messages: first look {first:.1f} s")
    for where, idle in (("as a command, with start-up and login", command), ("in a running program", running)):
        print(f"an idle look {where}: {idle:.3f} s, 1/{first / idle:.0f}")


def main() -> None:
    given = options(__doc__, [10_000, 200_000])
    scratch = given.scratch.absolute()
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as config:
        os.environ["XDG_CONFIG_HOME"] = config  # where the password command is kept
        with filled_account(given.corpora, scratch, given.sizes[0]) as server:
            race(server, scratch, given.sizes[0])
        with filled_account(given.corpora, scratch, given.sizes[-1]) as server:
            idle_look(server, scratch, given.sizes[-1])


if __name__ == "__main__":
    main()
