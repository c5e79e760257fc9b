"""Sorting unasked: how often it is right, and how soon. The second part needs dovecot-imapd.

    python -m tests.benchmarks.sorting CORPORA

The older half of a folder corpus lies filed in a Maildir. The rest comes to the inbox in ten lots, in order of arrival.
What sorting would move of each lot is compared with where its owner filed it; then the lot is filed so, which teaches.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from imapclient import IMAPClient

from nbdesk import Labelling, Workspace
from tests.benchmarks.corpora import load
from tests.benchmarks.measuring import PYTHON
from tests.dovecot import Dovecot
from tests.workspace.invented import deliver

FOLDER_CORPORA = ("folders-farmer-d", "folders-beck-s")
LOTS = 10
ARRIVALS = 9


def right_and_moved(corpora: Path, name: str, root: Path) -> tuple[int, int, int]:
    """How many moves would be right, how many would be made, and how many messages arrived."""
    mail = [(f"Filed/{label.replace('/', ' ')} mail", raw) for label, raw in load(corpora, name)]
    half, right, moved = len(mail) // 2, 0, 0
    for number, (folder, raw) in enumerate(mail[:half]):
        deliver(root / "Mail" / folder, f"cur/{10**9 + number}.a!2,S", raw)
    with Workspace(root / "workspace") as workspace:
        workspace.import_mail(root / "Mail", Labelling("each"))
        for lot in np.array_split(np.arange(half, len(mail)), LOTS):
            truth, paths = {}, []
            for number in lot.tolist():  # one by one, to learn each message's id
                folder, raw = mail[number]
                paths.append((deliver(root / "Mail" / "INBOX", f"cur/{10**9 + number}.a!2,", raw), folder, raw))
                if workspace.update().read:
                    truth[int(workspace.state().ids[-1])] = folder
            moves = [move for move in workspace.plan_sort().moves if move.id in truth]
            right += sum(move.to_folder == truth[move.id] for move in moves)
            moved += len(moves)
            for path, folder, raw in paths:
                deliver(root / "Mail" / folder, f"cur/{path.name}S", raw)
                path.unlink()
            workspace.update()
    return right, moved, len(mail) - half


def seconds_from_notice_to_move(corpora: Path, root: Path) -> list[float]:
    """Another client waits by IDLE: first for the server's notice of new spam, then for its leaving the inbox."""
    mail = load(corpora, "spamassassin")
    spam = [raw for label, raw in mail if label == "spam"]
    environment = os.environ | {"XDG_CONFIG_HOME": str(root)}
    nbdesk = [PYTHON, "-m", "nbdesk", "--workspace", str(root / "workspace")]
    with Dovecot(root / "server") as server, IMAPClient(server.host, server.starttls_port, ssl=False) as other:
        for label, raw in mail:
            server.deliver(raw, "Junk" if label == "spam" else "Archive", "S")
        where = "--host", server.host, "--port", str(server.tls_port), "--ca-file", str(server.certificate)
        login = "--password-command", f"echo {server.password}"
        subprocess.run([*nbdesk, "connect", server.user, *where, *login], env=environment, check=True)
        other.login(server.user, server.password)
        other.select_folder("INBOX", readonly=True)
        other.idle()

        def wait_for(kind: bytes) -> float:
            deadline = time.monotonic() + 60
            while not any(kind in response for response in other.idle_check(1)):
                if time.monotonic() > deadline:
                    sys.exit(f"The server sent no {kind.decode()} within a minute.")
            return time.perf_counter()

        seconds = []
        with subprocess.Popen([*nbdesk, "watch", "--apply"], env=environment, stdout=subprocess.DEVNULL) as watch:
            try:
                time.sleep(15)  # for its training and its search index
                for number in range(ARRIVALS):
                    server.deliver(b"X-Copy: %d\n" % number + spam[-1 - number])
                    notice = wait_for(b"EXISTS")
                    seconds.append(wait_for(b"EXPUNGE") - notice)
                    time.sleep(1)
            finally:
                watch.terminate()
                other.idle_done()
    return seconds


def main() -> None:
    corpora = Path(sys.argv[1])
    for name in FOLDER_CORPORA:
        with TemporaryDirectory() as folder:
            right, moved, arrived = right_and_moved(corpora, name, Path(folder))
        print(f"{name}: {moved} of {arrived} would move ({moved / arrived:.1%}), {right / max(moved, 1):.1%} rightly")
    with TemporaryDirectory() as folder:
        seconds = seconds_from_notice_to_move(corpora, Path(folder))
    print(f"from the server's notice to moved: median {median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
