"""Builds small sources, and reads them back."""

import io
import struct
import tarfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.message import Message
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.walk import files
from nbdesk.mail.tables.columns import Columns

SOURCES = Path(__file__).parent / "files" / "sources"
SECTOR, END, FREE = 512, 0xFFFFFFFE, 0xFFFFFFFF


def mail(subject, body="Hello.\n", headers=""):
    return f"{headers}From: mara@example.com\nSubject: {subject}\n\n{body}".encode()


def mailbox(*subjects, headers=""):
    return b"".join(mbox_entry(mail(subject, headers=headers)) for subject in subjects)


def write(root, contents):
    for name, content in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def zipped(contents):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def tarred(contents):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def workbook(**sheets):
    """Each sheet maps cells such as "B2" to text or a number."""
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="{name}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="{n}" Type="{relations}/worksheet" Target="worksheets/{n}.xml"/>' for n in sheets
    )
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="w" Type="{relations}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{relations}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for name, cells in sheets.items():
        body = "".join(
            f'<row><c r="{at}" t="inlineStr"><is><t>{escape(value)}</t></is></c></row>'
            if isinstance(value, str)
            else f'<row><c r="{at}"><v>{value}</v></c></row>'
            for at, value in cells.items()
        )
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
    return zipped(parts)


def read(path, **columns):
    return [found for file in files(path) for found in FileReader(file, Columns(**columns))]


def records(path, **columns):
    return [found for found in read(path, **columns) if isinstance(found, Record)]


def reasons(path):
    return [found.reason for found in read(path) if isinstance(found, Skipped)]


def shown(record):
    return record.content if isinstance(record.content, Message) else parse(record.content)


def filed(path):
    return [(record.folder, shown(record).subject) for record in records(path)]


def part(media_type, body, *headers):
    return "\n".join([f"Content-Type: {media_type}", *headers, "", body])


def multipart(subtype, *parts, boundary="b"):
    body = "".join(f"--{boundary}\n{one}\n" for one in parts)
    return part(f"multipart/{subtype}; boundary={boundary}", f"{body}--{boundary}--\n")


def compound_file(tree):
    """A small compound file (MS-CFB) of nested dicts. All streams lie in the mini stream, and siblings in a chain."""
    entries, small, small_table = [], bytearray(), []

    def chain(table, count):
        start = len(table)
        table += [*range(start + 1, start + count), END] if count else []
        return start if count else END

    def add(name, value, sibling):
        entry = {"name": name, "sibling": sibling, "child": FREE, "kind": 1, "start": 0, "size": 0}
        entries.append(entry)
        number = len(entries) - 1
        if isinstance(value, dict):
            for inner in value.items():
                entry["child"] = add(*inner, entry["child"])
        else:
            entry |= {"kind": 2, "start": chain(small_table, -(-len(value) // 64)), "size": len(value)}
            small.extend(value + bytes(-len(value) % 64))
        return number

    def store(data):
        sectors.extend(data + bytes(-len(data) % SECTOR))
        return chain(table, -(-len(data) // SECTOR))

    def packed(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers) + b"\xff" * (-4 * len(numbers) % SECTOR)

    def directory_entry(name, sibling, child, kind, start, size):
        encoded = name.encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded) + 2, kind, 1, FREE, sibling, child, start, size)

    add("Root Entry", tree, FREE)
    sectors, table = bytearray(), [0xFFFFFFFD]
    entries[0] |= {"kind": 5, "start": store(small), "size": len(small)}
    small_start = store(packed(small_table))
    directory = store(b"".join(directory_entry(**entry) for entry in entries))
    counts = 0, 1, directory, 0, 4096, small_start, -(-len(small_table) // 128), END, 0, 0
    header = struct.pack("<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6, *counts)
    return header.ljust(SECTOR, b"\xff") + packed(table) + sectors
