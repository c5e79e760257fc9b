"""Attachments that run, or that pass for something else."""

import re
import unicodedata

from nbdesk.mail.message import Message
from nbdesk.text.disguises import INVISIBLE
from nbdesk.workspace.explain.deceit.warning import ending
from nbdesk.workspace.wording import quoted

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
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
