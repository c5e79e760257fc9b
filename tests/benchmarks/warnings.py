"""How much phishing gets a warning, and how much good mail.

    python -m tests.benchmarks.warnings CORPORA [--show SETS]

No corpus here marks its phishing, so it is picked from the spam of `recent` by the words of its subject and sender's
name, such as “verify” and “parcel”. That choice is model-labelled. Rules are chosen on the first half, every second
message, which is all that `--show` prints, and confirmed on the other. Each message is judged in a workspace that
holds its whole corpus with its labels, so that the checks for imitation have contacts to go by.
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from nbdesk import Labelling, Workspace
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.message import Message
from nbdesk.workspace.explain.deceit.checks import warnings_about
from nbdesk.workspace.explain.deceit.warning import DeceitWarning
from nbdesk.workspace.explain.sender_history import history_of
from nbdesk.workspace.snapshot import Row
from tests.benchmarks.corpora import load

CORPORA = ("recent", "spamassassin", "trec06")
ASKS_FOR_AN_ACCOUNT_OR_MONEY = re.compile(
    r"account|password|verif|suspend|blocked|locked|payment|billing|invoice|refund|subscription|renew|storage"
    r"|security (?:alert|notice)|unread message|parcel|package|deliver|wallet|bank",
    re.IGNORECASE,
)
# Most of the older spam that the pattern above takes in only sells something. This one narrows it by its text.
SPEAKS_OF_THE_READERS_ACCOUNT = re.compile(r"\byour (?:\w+ ){0,2}(?:account|password)\b", re.IGNORECASE)
PADDED = 10_000  # characters of hidden text; one campaign, which pads so, is most of the spam in `recent`


def sets_of(corpus: str, label: str | None, message: Message) -> list[str]:
    if label == "ham":
        is_newsletter = corpus == "spamassassin" and "table" in message.markup and "unsubscribe" in message.text.lower()
        return [f"good: {corpus}", "good: newsletters"] if is_newsletter else [f"good: {corpus}"]
    if not ASKS_FOR_AN_ACCOUNT_OR_MONEY.search(f"{message.sender_name} {message.subject}".replace("_", " ")):
        return [f"other spam: {corpus}"]
    if corpus == "recent" and len(message.hidden_text) < PADDED:
        return ["phishing: recent", "phishing: recent, unpadded"]
    if corpus != "recent" and SPEAKS_OF_THE_READERS_ACCOUNT.search(message.text):
        return [f"phishing: {corpus}", "phishing: older, “your account”"]
    return [f"phishing: {corpus}"]


def judged(folder: Path, corpus: str) -> Iterator[tuple[Row, list[DeceitWarning]]]:
    labelled = load(folder, corpus)
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch, "workspace")) as workspace:
        mail = Path(scratch, "mail")
        mail.mkdir()
        for name in ("ham", "spam"):
            entries = (mbox_entry(raw) for label, raw in labelled if label == name)
            (mail / f"{name}.mbox").write_bytes(b"".join(entries))
        workspace.import_mail(mail, Labelling("folders"))
        snapshot = workspace.snapshot()
        for row in snapshot.rows(snapshot.state.ids):
            history = history_of(snapshot.state, row.message, row.id)
            yield row, warnings_about(row.message, history, snapshot.state)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--show", help="print the mistakes in the sets whose names match this pattern")
    options = parser.parse_args()
    sizes, warned, kinds = Counter(), Counter(), defaultdict(Counter)
    for corpus in CORPORA:
        for row, warnings in judged(options.corpora, corpus):
            half = "chosen on" if row.id % 2 else "confirmed on"
            for name in sets_of(corpus, row.label, row.message):
                sizes[half, name] += 1
                warned[half, name] += bool(warnings)
                kinds[half, name].update({warning.kind for warning in warnings})
                is_mistake = bool(warnings) == name.startswith("good")
                if half == "chosen on" and is_mistake and options.show and re.search(options.show, name):
                    print(ascii((name, row.message.sender_address, row.message.subject, warnings)))
    for key, size in sorted(sizes.items()):
        by_kind = ", ".join(f"{kind} {count}" for kind, count in kinds[key].most_common())
        print(f"{key[0]:13} {key[1]:32} {warned[key]:5} of {size:5}  {warned[key] / size:6.1%}  {by_kind}")


if __name__ == "__main__":
    main()
