"""Invented mail, and ways to write it and to look at a workspace."""

import csv
import os
import random
import sys
from itertools import count

from nbdesk.mail.compose import mbox_entry

HAM_WORDS = ["project", "review", "meeting", "notes", "budget", "schedule", "agenda", "draft", "lunch", "report"]
SPAM_WORDS = ["win", "cash", "prize", "free", "lottery", "bonus", "casino", "offer", "claim", "jackpot"]
WORKED_EXAMPLE = [
    ("spam", "win cash prize today"),
    ("spam", "free lottery cash bonus"),
    ("ham", "project review meeting notes"),
    ("ham", "quarterly budget schedule meeting"),
]

_seconds = count(1_700_000_000)


def message(subject, body, sender="ana@example.com", headers="", day=1):
    return f"{headers}From: {sender}\nDate: {day} Mar 2026 12:00:00 +0000\nSubject: {subject}\n\n{body}\n".encode()


def _about(words, number, length):
    return " ".join(random.Random(number).choices(words, k=length))


def ham(number, headers="", length=12):
    body = _about(HAM_WORDS, number, length)
    return message(f"Meeting {number}", body, "Ana <ana@example.com>", headers, number % 28 + 1)


def spam(number, headers="", length=12):
    body = _about(SPAM_WORDS, number, length)
    return message(f"Prize {number}", body, "Desk <desk@mail.example.net>", headers, number % 28 + 1)


def write_mbox(path, messages, mode="wb"):
    """Each writing gets a later time, however coarse the file system's clock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.writelines(map(mbox_entry, messages))
    os.utime(path, (now := next(_seconds), now))
    return path


def deliver(folder, name, raw):
    for part in ("cur", "new", "tmp"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    (path := folder / name).write_bytes(raw)
    return path


def write_table(path, rows, header=("label", "text")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def labels(workspace):
    """By subject, or by the text of a row."""
    snapshot = workspace.snapshot()
    return {row.message.subject or row.message.text: row.label for row in snapshot.rows(snapshot.state.ids)}


def id_of(workspace, subject):
    (id_,) = workspace.find(f'subject:"{subject}"')
    return int(id_)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def command(folder, *arguments):
    """The command line of a real process."""
    return [sys.executable, "-m", "nbdesk", "--workspace", str(folder), *map(str, arguments)]


def noisy_rows(count=150):
    """Labelled texts whose classes share most of their words, so that every model makes some mistakes."""
    chance, rows = random.Random(0), []
    for number in range(count):
        label, first = ("spam", 0) if number % 3 == 0 else ("ham", 25)
        words = [f"word{chance.randrange(first, first + 90)}{chance.choice(['', '', '!'])}" for _ in range(6)]
        rows.append((label, " ".join(["you", *words])))
    return rows
