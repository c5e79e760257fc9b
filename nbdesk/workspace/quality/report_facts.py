"""What a saved report was made from, so that it can be told from another and made again."""

from datetime import datetime

from msgspec import structs

from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.sanitise import one_line
from nbdesk.workspace.wording import counted


def facts_of(catalog: Catalog, message_count: int, label_count: int, made: datetime) -> dict[str, str]:
    """By heading. Settings go by their names in `nbdesk settings`."""
    options = structs.asdict(catalog.settings.options)
    ignored = options.pop("ignored")  # They are words of the mail, so only their number is told.
    settings = [f"{name} = {_as_text(value)}" for name, value in options.items()]
    facts = {
        "Made": f"{made:%Y-%m-%d %H:%M}",
        "Sources": ", ".join(one_line(source.name) for source in catalog.sources),
        f"{catalog.item_noun.title()}s": f"{message_count:,}, of which {label_count:,} are labelled",
        "Chosen model": catalog.model(),
        "Settings": "; ".join([*settings, counted(len(ignored), "ignored word")]),
    }
    if catalog.rules or catalog.leans:
        facts["Not tested"] = f"{counted(len(catalog.rules), 'rule')} and {counted(len(catalog.leans), 'lean')}"
    if catalog.spam_numbers:
        facts["Spam threshold"] = f"{100 * catalog.settings.spam_threshold:g}%"
    return facts


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)
