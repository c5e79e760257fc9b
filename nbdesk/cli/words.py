"""words and word."""

from argparse import Namespace

from nbdesk.cli.output import report, show_json, show_table
from nbdesk.text.keys import Field
from nbdesk.workspace.wording import counted, quoted
from nbdesk.workspace.workspace import Workspace

MOST_IDS_SHOWN = 30
WORD_LENGTH = 40


def words(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        vocabulary = workspace.vocabulary()
        places = vocabulary.sort(vocabulary.find(options.text, options.favouring), "strength", descending=True)
        found = vocabulary.words(places[: options.most or None])
    if options.json:
        show_json(found)
    else:
        rows = [
            (word.word[:WORD_LENGTH], word.field, word.messages, word.favours, f"{word.strength:.3f}") for word in found
        ]
        show_table(("Word", "Field", "Messages", "Favours", "Strength"), rows)


def word(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        detail = workspace.word(options.word, Field[options.field.upper()], options.model)
    ids = detail.taught_by.tolist()
    lines = [f"{quoted(detail.title)} in the {detail.field.name.lower()}, under {detail.model}"]
    for found in detail.classes:
        lines.append(f"  {found.name}: {found.figures}")
        if found.arithmetic:
            lines.append(f"    {found.arithmetic}")
    if ids:
        shown = " ".join(map(str, ids[:MOST_IDS_SHOWN]))
        if len(ids) > MOST_IDS_SHOWN:
            shown += " …"
        lines.append(f"Taught by {counted(len(ids), 'message')}: {shown}")
    report(
        options.json, {"word": detail.word, "model": detail.model, "classes": detail.classes, "taught_by": ids}, *lines
    )
