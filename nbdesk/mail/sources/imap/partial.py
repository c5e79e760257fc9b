"""A large message without its attachments: every header of it, and its text.

The server's BODYSTRUCTURE says which parts there are. Their headers are fetched next, and say which parts are text.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nbdesk.mail.mime.body import MAX_MIME_DEPTH, Body
from nbdesk.mail.mime.parts import Part, read_part
from nbdesk.mail.sources.imap.mailbox import Mailbox, in_batches

MOST_PART_BYTES = 512 << 10  # of one text part
MOST_TEXT_BYTES = 1 << 20  # of all of them
MOST_ATTACHED_TEXT_BYTES = 64 << 10  # of text files, which are read only where a message says next to nothing itself
NEXT_TO_NOTHING_BYTES = 1000
MOST_PARTS = 1000
MOST_ITEMS = 100  # in one command

_SIZE, _INNER_STRUCTURE = 6, 8  # fields of a BODYSTRUCTURE

Sections = dict[str, bytes]  # by name, such as "1.MIME"


@dataclass
class Node:
    """A message or one of its parts, with the names of its sections."""

    head: str
    body: str
    size: int = 0
    parts: list["Node"] = field(default_factory=list)  # of a multipart
    enclosed: "Node | None" = None  # a forwarded message

    def walk(self) -> Iterator["Node"]:
        yield self
        for inner in [self.enclosed] if self.enclosed else self.parts:
            yield from inner.walk()

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.parts and not node.enclosed]


def without_attachments(mailbox: Mailbox, sizes: dict[int, int]) -> dict[int, bytes]:
    structures = mailbox.fetch(sizes, ["BODYSTRUCTURE"])
    trees = {uid: _tree(structures.get(uid, {}).get("BODYSTRUCTURE"), size) for uid, size in sizes.items()}
    heads = _fetch(mailbox, {uid: {node.head: None for node in tree.walk()} for uid, tree in trees.items()})
    trees = {uid: tree for uid, tree in trees.items() if heads[uid].get("HEADER")}
    limits = {uid: _text_limits(tree, heads[uid]) for uid, tree in trees.items()}
    texts = _fetch(mailbox, limits)
    here = mailbox.present(trees)  # For a message that has just been moved, a server sends empty sections.
    return {
        uid: _assemble(tree, heads[uid] | texts[uid])
        for uid, tree in trees.items()
        if uid in here and texts[uid].keys() >= limits[uid].keys()
    }


def _tree(structure: Any, size: int) -> Node:
    """Where the server makes little sense of a message, its body counts as one part, of which the start is read."""
    undivided = Node("HEADER", "TEXT", size)
    try:
        tree = _message(structure, "", depth=0)
    except (TypeError, ValueError, IndexError, AttributeError):
        return undivided
    leaves = tree.leaves()
    covers_message = 2 * sum(leaf.size for leaf in leaves) >= size
    return tree if covers_message and len(leaves) <= MOST_PARTS else undivided


def _message(structure: Any, prefix: str, depth: int) -> Node:
    """`prefix` is empty for the message itself, and such as "2." for a forwarded one."""
    node = Node(f"{prefix}HEADER", f"{prefix}TEXT")
    if isinstance(structure[0], tuple):
        node.parts = _parts(structure, prefix, depth)
    else:
        _describe_single(node, structure, f"{prefix}1", depth)
    return node


def _parts(structure: Any, prefix: str, depth: int) -> list[Node]:
    if depth > MAX_MIME_DEPTH:
        raise ValueError("nested too deep")
    parts = []
    for number, inner in enumerate(structure, 1):
        if not isinstance(inner, tuple):  # the subtype, which follows the parts
            break
        section = f"{prefix}{number}"
        node = Node(f"{section}.MIME", section)
        if isinstance(inner[0], tuple):
            node.parts = _parts(inner, f"{section}.", depth + 1)
        else:
            _describe_single(node, inner, section, depth)
        parts.append(node)
    return parts


def _describe_single(node: Node, structure: Any, section: str, depth: int) -> None:
    node.size = int(structure[_SIZE])
    kind, subtype, _, _, _, encoding = structure[:_SIZE]
    is_message = (kind.lower(), subtype.lower()) == (b"message", b"rfc822")
    is_encoded = (encoding or b"").lower() in (b"base64", b"quoted-printable")
    if is_message and not is_encoded and depth <= MAX_MIME_DEPTH:
        node.enclosed = _message(structure[_INNER_STRUCTURE], f"{section}.", depth + 1)


def _text_limits(tree: Node, heads: Sections) -> dict[str, int | None]:
    """How many bytes to fetch of each section that holds text."""
    shown, attached = [], []
    for leaf in tree.leaves():
        part = _described_by(heads.get(leaf.head, b""))
        names = Body(part).attachments
        is_attached = bool(names) and part.fields.get("content-disposition", "").lower().startswith("attachment")
        if part.media_type.startswith(("message/", "multipart/")) or any(n.lower().endswith(".eml") for n in names):
            shown.append(leaf)
        elif part.media_type.startswith("text/") and is_attached:
            attached.append(leaf)
        elif part.media_type.startswith("text/"):
            shown.append(leaf)
    limits = _share_out(MOST_TEXT_BYTES, shown)
    if sum(leaf.size for leaf in shown) < NEXT_TO_NOTHING_BYTES:
        limits |= _share_out(MOST_ATTACHED_TEXT_BYTES, attached)
    return limits


def _share_out(budget: int, leaves: list[Node]) -> dict[str, int | None]:
    limits: dict[str, int | None] = {}
    for leaf in leaves:
        if budget > 0 and leaf.size:
            limits[leaf.body] = min(budget, MOST_PART_BYTES)
            budget -= min(leaf.size, MOST_PART_BYTES)
    return limits


def _fetch(mailbox: Mailbox, limits: dict[int, dict[str, int | None]]) -> dict[int, Sections]:
    """Messages that need the same sections share a command."""
    alike = defaultdict(list)
    for uid, its_limits in limits.items():
        alike[tuple(_item(section, limit) for section, limit in its_limits.items())].append(uid)
    sections: dict[int, Sections] = {uid: {} for uid in limits}
    for items, uids in alike.items():
        for some in in_batches(items, MOST_ITEMS):
            for uid, fetched in mailbox.fetch(uids, some).items():
                for name, value in fetched.items():
                    if name.startswith("BODY["):
                        sections[uid][name.removeprefix("BODY[").removesuffix("]")] = value or b""
    return sections


def _item(section: str, limit: int | None) -> str:
    return f"BODY.PEEK[{section}]<0.{limit}>" if limit else f"BODY.PEEK[{section}]"


def _assemble(node: Node, sections: Sections) -> bytes:
    head = sections.get(node.head) or b"\r\n"
    if node.enclosed:
        return head + _assemble(node.enclosed, sections)
    if not node.parts:
        return head + sections.get(node.body, b"")
    delimiter = b"--" + _described_by(head).parameters.get("boundary", "part").rstrip().encode("latin-1")
    parts = [b"%b\r\n%b\r\n" % (delimiter, _assemble(part, sections)) for part in node.parts]
    return b"%b%b%b--\r\n" % (head, b"".join(parts), delimiter)


def _described_by(head: bytes) -> Part:
    return read_part(head, 0, len(head))
