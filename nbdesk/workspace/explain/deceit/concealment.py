"""What a message hides: letters in disguise, text that cannot be seen, and programs among its attachments."""

import re
import unicodedata

from nbdesk.mail.message import Message
from nbdesk.text.disguises import INVISIBLE, is_disguised, ordinary, undisguised
from nbdesk.workspace.explain.deceit.firms import firm_spelt_with_digits
from nbdesk.workspace.explain.deceit.warning import ending, excerpt
from nbdesk.workspace.wording import counted, quoted

CHARACTERS_SEARCHED = 20_000
FEWEST_DISGUISED_IN_TEXT = 3  # words; one or two may be a slip of the keyboard, or pasted
FEWEST_LETTERS = 3
MOST_WORDS_OF_PREVIEW = 60  # A newsletter hides a line or two, which the inbox shows beside the subject.

_WORD = re.compile(rf"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f{INVISIBLE}])*+")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_MATHEMATICAL_WORD = re.compile("[\U0001d400-\U0001d7cb]{3,}")  # bold, italic and the like, as letters of their own
# A zero for "O" or a small "l" for "I", between capitals, and a capital "I" for "l" between small letters.
_SWAPPED_IN_ASCII = re.compile(r"\b(?:[A-Z]++[0l][A-Z]{2,}+(?:[0l][A-Z]++)*+)\b")

_PROGRAMS = frozenset(
    ["apk", "appx", "bat", "chm", "cmd", "com", "cpl", "exe", "hta", "jar", "js", "jse", "lnk", "msi", "msix", "pif",
     "ps1", "reg", "scr", "vbe", "vbs", "wsf", "xll"]
)  # fmt: skip
_WITH_MACROS = frozenset(["docm", "dotm", "pptm", "xlam", "xlsm"])
_DISK_IMAGES = frozenset(["img", "iso", "vhd", "vhdx"])
_WEB_PAGES = frozenset(["htm", "html", "shtml", "svg", "xhtml"])
_ARCHIVES = frozenset(["7z", "ace", "arj", "cab", "rar", "zip"])
_DOCUMENTS = frozenset(["doc", "docx", "gif", "jpeg", "jpg", "mp3", "mp4", "pdf", "png", "txt", "wav", "xls", "xlsx"])
_RIGHT_TO_LEFT_OVERRIDE = "\u202e"
_COPY_OF_THE_TEXT = re.compile(r"att\d+\.html?|attachment(?:-\d+)?\.html?")  # as Exchange and Mailman name one


def disguised_letters(message: Message) -> str | None:
    places = {
        "The sender’s name": message.sender_name,
        "The sender’s address": message.sender_address,
        "The subject": message.subject,
    }
    for place, text in places.items():
        if words := _disguised_words(text):
            return _disguise_in(place, words[0])
    if styled := _MATHEMATICAL_WORD.search(f"{message.sender_name} {message.subject}"):
        return f"It spells {quoted(excerpt(ordinary(styled[0])))} in mathematical symbols that only look like letters."
    if swapped := _SWAPPED_IN_ASCII.search(message.sender_name):
        return f"The sender’s name spells {quoted(excerpt(swapped[0]))} with look-alike characters."
    text = message.text[:CHARACTERS_SEARCHED]
    if misspelt := firm_spelt_with_digits(f"{message.sender_name} {message.subject} {text}"):
        word, firm = misspelt
        return f"It spells {firm} as {quoted(word)}, with digits for letters, as spam does to get past filters."
    words = _disguised_words(text)
    return _disguise_in("The text", words[0]) if len(words) >= FEWEST_DISGUISED_IN_TEXT else None


def _disguised_words(text: str) -> list[str]:
    if text.isascii():
        return []
    return [word for word in dict.fromkeys(_WORD.findall(text)) if len(word) >= FEWEST_LETTERS and is_disguised(word)]


def _disguise_in(place: str, word: str) -> str:
    meant = quoted(excerpt(undisguised(word)))
    if _INVISIBLE.search(word):
        return f"{place} has invisible characters inside {meant}, as spam does to get past filters."
    return f"{place} spells {meant} with look-alike letters from another alphabet."


def much_hidden_text(message: Message) -> str | None:
    """A page made for both phones and desktops hides a second copy of its text, so only other words count."""
    if not message.hidden_text:
        return None
    hidden = _WORD.findall(message.hidden_text[:CHARACTERS_SEARCHED].lower())
    visible = set(_WORD.findall(message.text[:CHARACTERS_SEARCHED].lower()))
    unseen = {word for word in hidden if word not in visible}
    if len(unseen) <= MOST_WORDS_OF_PREVIEW:
        return None
    amount = counted(len(message.hidden_text.split()), "word")
    return f"It hides {amount} from you that a filter still reads. Spam does that to pass for good mail."


def dangerous_attachment(message: Message) -> str | None:
    for name in message.attachments:
        if danger := _danger_of(name):
            return f"The attachment {quoted(ending(name))} {danger}."
    return None


def _danger_of(name: str) -> str | None:
    plain = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).lower().rstrip(". ")
    _, *extensions = (part.strip(" _") for part in plain.split("."))
    if not extensions:
        return None
    last = extensions[-1]
    if _RIGHT_TO_LEFT_OVERRIDE in name:
        return f"has part of its name written backwards, to hide that it is a .{last} file"
    has_false_extension = len(extensions) > 1 and extensions[-2] in _DOCUMENTS
    if has_false_extension and last in _PROGRAMS | _WITH_MACROS | _DISK_IMAGES | _WEB_PAGES | _ARCHIVES:
        return f"looks like a .{extensions[-2]} file, but is a .{last} file"
    if last in _PROGRAMS:
        return "is a program, which runs if you open it"
    if last in _WITH_MACROS:
        return "holds macros, which can run as a program does"
    if last in _DISK_IMAGES:
        return "is a disk image, a common way to smuggle in a program"
    if last in _WEB_PAGES and not _COPY_OF_THE_TEXT.fullmatch(plain):
        return "opens as a web page, which can run scripts or ask for a password"
    return None
