"""What people call a table's columns, and which row holds those names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from nbdesk.mail.tables import cells

_NAMES = {
    "text": "text|body|message|content|contents|email|e mail|mail|sms|msg|raw|v2|tweet|review|comment|sentence|document"
    "|nachricht|inhalt|texte|corps|contenu|texto|mensaje|mensagem|cuerpo|corpo|testo|messaggio|tekst|bericht|treść"
    "|текст|сообщение|内容|正文|文本|本文|본문",
    "subject": "subject|subj|title|headline|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|temat|тема|主题|件名",
    "sender": "from|sender|from address|from email|sender address|sender email|author|von|absender|von adresse"
    "|de|expéditeur|de adresse|remitente|afzender|mittente|发件人|差出人",
    "sender name": "from name|sender name|von name|de nom",
    "recipients": "to|to address|recipient|recipients|receiver|an adresse",
    "date": "date|datetime|date time|timestamp|time|sent|received|date sent|date received|sent at|received at"
    "|created|created at|datum|fecha|data|дата|日期",
    "label": "label|labels|class|category|categories|target|spam|is spam|spam ham|ham spam|spam or ham|spam or not"
    "|cls|lbl|species|prediction|outcome|classification|sentiment|kategorie|kategorien|klasse|catégorie|catégories"
    "|classe|étiquette|categoría|categoria|clase|etiqueta|categorie|kategoria|класс|метка|标签|类别|ラベル",
    "kind": "type|kind|result|folder|tag|topic|group|variety|diagnosis|verdict|intent|status|v1|y",
    "id": "|id|no|nr|#|index|idx|key|row|uid|uuid|file|filename|file name|path|unnamed 0|s no",
    "other": "cc|bcc|importance|sensitivity|split|fold|mileage|billing information",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split("|")}
_WORD = re.compile(r"#|[^\W_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MAX_PREAMBLE_ROWS = 20
_COMPARED_ROWS = 200  # that a likely header is held against
_LONGEST_NAME, _MOST_SPACES_IN_NAME = 60, 5
_FIRST_UNSPACED = "\u0e00"  # Thai; the other scripts that are written without spaces come later in Unicode


@lru_cache(maxsize=64)
def role(name: str) -> str | None:
    """What a column's name says that it holds: a key of `_NAMES`. "Email Text" holds text, "Email No." an id."""
    words = _words(name)
    if exact := _ROLES.get(" ".join(words)):
        return exact
    first, last = _ROLES.get(words[0]), _ROLES.get(words[-1])
    if words[0] in ("from", "to", "cc", "bcc"):
        return "other"
    if words[0] in ("label", "class", "target", "category") or (first == "text" and last == "kind"):
        return "label"
    if len(words) == 2 and (first == "text" or words[1] in ("text", "body", "label", "class", "category", "id")):
        return None if words[1] == "de" else last  # text_de is in German
    return first if first in ("text", "subject") and words[1:] in (["line"], ["plain"]) else None


def is_exact(name: str) -> bool:
    return " ".join(_words(name)) in _ROLES


def is_prose(cell: str) -> bool:
    """Whether a cell reads as several words, in a script with spaces or without."""
    return cell.count(" ", 0, 200) >= 2 or (len(cell) > 5 and max(cell[:50]) >= _FIRST_UNSPACED)


def find_header(rows: Sequence[list[str]]) -> tuple[int, bool]:
    """Where the table starts, below any title or notes, and whether that row is a header."""
    filled = list(map(_filled_cells, rows))
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    start = next(index for index, count in enumerate(filled) if count >= min(usual, max(2, usual // 2 + 1)))
    named = {}
    for index in range(min(start + _MAX_PREAMBLE_ROWS, len(rows))):
        is_full_or_first = filled[index] >= usual or not any(filled[:index])
        score = _known_names(rows[index], rows[:_COMPARED_ROWS]) if is_full_or_first else 0
        if score:
            named[index] = score
    if named:
        return max(named, key=named.__getitem__), True
    # A header of unknown names may stand under an empty row that ends the notes.
    for index in range(start, min(start + _MAX_PREAMBLE_ROWS, len(filled) - 2)):
        if not filled[index] and filled[index + 1] >= usual and _stands_out(rows[index + 1], rows[index + 2 :]):
            return index + 1, True
    return start, _stands_out(rows[start], rows[start + 1 :])


def column_names(header: Sequence[str], width: int) -> tuple[str, ...]:
    """A distinct name for each column."""
    names: dict[str, str] = {}
    for index in range(width):
        name = " ".join(header[index].split()) if index < len(header) else ""
        if not name or name in names:
            name = f"{name} ({index + 1})" if name else f"Column {index + 1}"
        names[name if name not in names else f"{name} ({index + 1})"] = ""
    return tuple(names)


def _filled_cells(row: list[str]) -> int:
    return len(row) - sum(row.count(cell) for cell in set(row) if not cell.strip())


def _words(name: str) -> list[str]:
    return _WORD.findall(_CAMEL.sub(" ", unicodedata.normalize("NFKC", name[:80])).lower()) or [""]


def _is_name(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and cell.count(" ") <= _MOST_SPACES_IN_NAME and not _is_number(cell)


def _is_number(cell: str) -> bool:
    try:
        return cells.number(cell, "," in cell) is not None
    except ValueError:
        return False


def _below(index: int, rows: Sequence[list[str]]) -> list[str]:
    return [row[index].strip().lower() for row in rows if index < len(row) and row[index].strip()]


def _known_names(row: list[str], rows: Sequence[list[str]]) -> int:
    """How surely a row is a header by its words. Data may read "spam, Review" too, but then "spam" comes again."""
    if not all(map(_is_name, row)):
        return 0
    roles = list(filter(None, map(role, filter(str.strip, row))))
    if len(roles) < 2 and not {"text", "subject"}.intersection(roles):
        return 0
    others = [other for other in rows if other != row]
    columns = map(set, zip_longest(*others, fillvalue=""))
    recurring = sum(_is_among(cell, column) for cell, column in zip(row, columns, strict=False))
    may_recur = 1 if len(roles) > 1 and row is rows[0] else 0
    return len(roles) if recurring <= may_recur else 0


def _is_among(cell: str, column: set[str]) -> bool:
    return bool(cell.strip()) and cell.strip().lower() in {other.strip().lower() for other in column}


def _stands_out(row: list[str], rows: Sequence[list[str]]) -> bool:
    """Whether a row is unlike those below it: a word above numbers, sentences, or a few values that recur."""
    if _is_numbered_as_by_pandas(row):
        return True
    if not all(map(_is_name, row)):
        return False
    for index, cell in enumerate(row):
        below = _below(index, rows[:_COMPARED_ROWS])
        if cell.strip() and below and sum(map(_is_number, below)) > len(below) / 2:
            return True
    if any(map(is_prose, row)) or {"spam", "ham"}.intersection(cell.strip().lower() for cell in row):
        return False
    columns = [_below(index, rows) for index in range(len(row))]
    if len(row) < 2 or any(cell.strip().lower() in below for cell, below in zip(row, columns, strict=True)):
        return False
    if not rows:
        return len(row) > 2
    return any(below and (len(below) >= 2 * len(set(below)) or all(map(is_prose, below))) for below in columns)


def _is_numbered_as_by_pandas(row: list[str]) -> bool:
    """pandas numbers nameless columns from 0, and leaves the cell above its index empty."""
    if len(row) < 2:
        return False
    names = row if row[0] else row[1:]
    return names == [str(index) for index in range(len(names))]
