"""list, groups, review and doubtful."""

from argparse import Namespace
from collections.abc import Iterable, Mapping
from typing import Any

from nbdesk.cli.output import fitted, room_after, say, show, show_json, show_table
from nbdesk.workspace.browse.query import term
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.snapshot import Row
from nbdesk.workspace.wording import byte_size, moment, sender_of, title_of, verdict_phrase
from nbdesk.workspace.workspace import Workspace

TO_REVIEW = 20


def query_of(words: list[str], catalog: Catalog) -> str:
    """The shell has taken the quotes off `subject:"two words"`. An argument that stands alone is a whole query,
    unless all that follows its colon names a class.
    """

    def requoted(word: str) -> str:
        key, colon, value = word.partition(":")
        if not colon or " " in key or " " not in value:
            return word
        is_one_term = ":" not in value and '"' not in value
        if len(words) == 1:
            is_one_term = catalog.find_class(value) is not None
        return term(key, value) if is_one_term else word

    return " ".join(map(requoted, words))


def row_as_json(row: Row, with_text: bool = False) -> dict[str, Any]:
    message = row.message
    found = {
        "id": row.id,
        "subject": message.subject,
        "from": sender_of(message),
        "date": None if message.date is None else moment(message.date).isoformat(),
        "folder": row.folder,
        "tags": row.tags,
        "label": row.label,
        "origin": row.origin,
        "labelled": None if row.labelled_at is None else moment(row.labelled_at).isoformat(),
        "predicted": row.predicted,
        "verdict": row.verdict,
        "probability": row.confidence if row.predicted else None,
    }
    if row.decided_by:
        found["decided_by"] = row.decided_by
    if with_text:
        found["text"] = message.text
    return found


def show_rows(
    rows: Iterable[Row], as_json: bool, with_text: bool = False, notes: Mapping[int, str] | None = None
) -> None:
    if as_json:
        show_json(row_as_json(row, with_text) | ({"note": notes[row.id]} if notes else {}) for row in rows)
        return
    widths, count = (12, 17, 10, 22, room_after(79)), 0
    for count, row in enumerate(rows, 1):
        if count == 1:
            show(
                f"{'Id':>7}  "
                + "  ".join(map(fitted, ("Label", "Verdict", "Date", "From", "Subject"), widths)).rstrip()
            )
        message = row.message
        date = "" if message.date is None else f"{moment(message.date):%Y-%m-%d}"
        verdict = verdict_phrase(row.verdict, row.confidence, bool(row.decided_by))
        cells = row.label or "", verdict, date, message.sender_name or message.sender_address, title_of(message)
        show(f"{row.id:7}  " + "  ".join(map(fitted, cells, widths)).rstrip())
        if notes:
            show(f"{'':9}{notes[row.id]}")
        if with_text:
            show("", message.text, "")
    if not count:
        say("No messages.")


def list_(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        rows = workspace.messages(query_of(options.query, workspace.catalog), options.sort, options.reverse)
        show_rows(rows, options.json, options.text)


def groups(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        found = workspace.groups(options.by, query_of(options.query, workspace.catalog))
        if options.json:
            show_json(found)
            return
        rows = [(g.count, byte_size(g.size), (g.address or g.name)[:50], g.mix, g.unsubscribe[:200]) for g in found]
    show_table(("Messages", "Size", options.by.title(), "Verdicts", "Unsubscribe"), rows)


def review(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        ids = workspace.spot_checks(TO_REVIEW) if options.spot_check else workspace.to_review(TO_REVIEW)
        show_rows(workspace.rescore().rows(ids), options.json)
        if not options.json:
            say(workspace.advice().sentence())


def doubtful(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        found = workspace.doubtful()
        show_rows(workspace.rescore().rows(found.ids), options.json, notes=found.reasons)
