"""How much phishing gets a warning, and how much good mail.

    python -m tests.benchmarks.warnings CORPORA [--half 0|1] [--show SET]

No corpus here marks its phishing, so it is picked from the spam of `recent` by the words of its subject and sender's
name, such as “verify” and “parcel”. That choice is model-labelled. Limits were chosen on half 0, the messages at even
places, and confirmed on half 1. Each message is judged in a workspace that holds its whole corpus with its labels,
so that the checks for imitation have contacts to go by.
"""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nbdesk import Labelling, Workspace
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.message import Message
from nbdesk.workspace.explain.deceit.checks import warnings_about
from nbdesk.workspace.explain.deceit.warning import DeceitWarning
from nbdesk.workspace.explain.sender_history import history_of
from tests.benchmarks.corpora import load

CORPORA = ("recent", "spamassassin", "trec06")
ASKS_FOR_AN_ACCOUNT_OR_MONEY = re.compile(
    r"account|password|verif|suspend|blocked|locked|payment|billing|invoice|refund|subscription|renew|storage"
    r"|security (?:alert|notice)|unread message|parcel|package|deliver|wallet|bank",
    re.IGNORECASE,
)
PADDED = 10_000  # characters of hidden text; one campaign, which pads so, is most of the spam in `recent`


def sets_of(corpus: str, label: str | None, message: Message) -> list[str]:
    if label == "ham":
        is_newsletter = corpus == "spamassassin" and "table" in message.markup and "unsubscribe" in message.text.lower()
        return [f"good: {corpus}", "good: newsletters"] if is_newsletter else [f"good: {corpus}"]
    if not ASKS_FOR_AN_ACCOUNT_OR_MONEY.search(f"{message.sender_name} {message.subject}".replace("_", " ")):
        return [f"other spam: {corpus}"]
    if corpus == "recent" and len(message.hidden_text) < PADDED:
        return ["phishing: recent", "phishing: recent, unpadded"]
    return [f"phishing: {corpus}"]


def judged(folder: Path, corpus: str, half: int) -> Iterator[tuple[list[str], Message, list[DeceitWarning]]]:
    labelled = load(folder, corpus)
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch, "workspace")) as workspace:
        mail = Path(scratch, "mail")
        mail.mkdir()
        for name in ("ham", "spam"):
            entries = (mbox_entry(raw) for label, raw in labelled if label == name)
            (mail / f"{name}.mbox").write_bytes(b"".join(entries))
        workspace.import_mail(mail, Labelling("folders"))
        snapshot = workspace.snapshot()
        for row in snapshot.rows(snapshot.state.ids[half::2]):
            history = history_of(snapshot.state, row.message, row.id)
            warnings = warnings_about(row.message, history, snapshot.state)
            yield sets_of(corpus, row.label, row.message), row.message, warnings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--show", default="", help="print the messages of the sets whose names match this pattern")
    options = parser.parse_args()
    sizes, warned, kinds = Counter(), Counter(), {}
    for corpus in CORPORA:
        for names, message, warnings in judged(options.corpora, corpus, options.half):
            for name in names:
                sizes[name] += 1
                warned[name] += bool(warnings)
                kinds.setdefault(name, Counter()).update({warning.kind for warning in warnings})
                if options.show and re.search(options.show, name) and (warnings or not name.startswith("good")):
                    print(ascii((name, message.sender_name, message.sender_address, message.subject[:60], warnings)))
    for name in sorted(sizes):
        by_kind = ", ".join(f"{kind} {count}" for kind, count in kinds[name].most_common())
        print(f"{name:28} {warned[name]:5} of {sizes[name]:5}  {warned[name] / sizes[name]:6.1%}  {by_kind}")


if __name__ == "__main__":
    main()
