"""Which of a message's parts a person sees, and what they add up to: text, links and the names of attachments."""

from nbdesk.errors import NbdeskError
from nbdesk.mail.mime.headers import decode_parameter, decode_value, head_start, parameters
from nbdesk.mail.mime.parts import Part, read_part, subparts
from nbdesk.mail.mime.plain_text import is_page_source
from nbdesk.mail.mime.prose import NO_PROSE, Prose, joined, with_alternative
from nbdesk.mail.mime.text_parts import MAX_TEXT_BYTES, TextReader, is_last_resort, is_text
from nbdesk.mail.streams import MAX_MESSAGE_BYTES

MAX_MIME_DEPTH = 50
MAX_MIME_PARTS = 5000
MAX_NAME_CHARS = 255  # of an attachment's name
MAX_CONTAINERS = 10  # S/MIME and TNEF parts that are opened in one message; later ones are only attachments

_FOOTER_CHARS = 600  # an alternative with less text than this may be a mere footer or notice
_MESSAGES = ("message/rfc822", "message/global", "message/news")
_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_TNEF = ("application/ms-tnef", "application/vnd.ms-tnef")


class Body:
    """Reads the parts of one message."""

    def __init__(self, message: Part) -> None:
        self._texts = TextReader()
        self._names = self._texts.attachments
        self._last_resorts: list[Part] = []  # read only if nothing else gives text
        self._winmail_bodies: list[Prose] = []
        self._parts_left = MAX_MIME_PARTS
        self._containers_left = MAX_CONTAINERS
        self.markup = self._texts.markup
        self.charset = message.charset  # the first one declared
        self._note(message)
        prose = self._read(message, 0)
        for body in self._winmail_bodies:  # A plain part beside one is mostly its copy.
            prose = with_alternative(prose, body)
        if not prose.text:
            prose = joined([prose, *map(self._texts.read_part, self._last_resorts)])
        self.text, self.links = prose.text, prose.links
        self.hidden_text = "\n\n".join(filter(None, self._texts.hidden_texts))
        self.attachments = tuple([name[:MAX_NAME_CHARS] for name in self._names])

    def _note(self, part: Part) -> None:
        self._parts_left -= 1
        if self._parts_left < 0:
            raise NbdeskError(f"more than {MAX_MIME_PARTS:,} MIME parts")
        self.markup += part.media_type, part.charset, part.encoding
        self.charset = self.charset or part.charset

    def _read(self, part: Part, depth: int) -> Prose:
        if depth > MAX_MIME_DEPTH:
            raise NbdeskError(f"MIME parts nested more than {MAX_MIME_DEPTH} deep")
        kind = part.media_type
        if kind.startswith("multipart/"):
            return self._read_multipart(part, depth)
        disposition = part.fields.get("content-disposition", "")
        name = self._file_name(part, disposition)
        if name or not kind.startswith("text/"):
            contents = self._read_container(part, name.lower(), depth)
            if contents is not None:
                return contents
        if name:
            self._names.append(name)
        if kind in _MESSAGES or name.lower().endswith(".eml"):
            return self._read_forwarded(part, depth)
        if is_text(kind):
            is_attached = name and disposition.lower().startswith("attachment")
            if not (is_attached or is_last_resort(kind)):
                return self._texts.read_part(part)
            self._last_resorts.append(part)
        return NO_PROSE

    def _read_multipart(self, multipart: Part, depth: int) -> Prose:
        parts = []
        for part in subparts(multipart):
            self._note(part)
            parts.append(part)
        if not parts:
            return self._texts.read_part(multipart)
        if multipart.media_type == "multipart/alternative":
            return self._read_alternatives(parts, depth + 1)
        return joined([self._read(part, depth + 1) for part in parts])

    def _read_alternatives(self, parts: list[Part], depth: int) -> Prose:
        parts.reverse()  # Of equals, the last is the best.
        best, *others = sorted(parts, key=_preference)
        shown = self._read(best, depth)
        for part in others:
            if len(shown.text) < _FOOTER_CHARS:
                alternative = self._read(part, depth)
                is_copy_of_source = _is_rich(best) and not _is_rich(part) and is_page_source(alternative.text)
                if not is_copy_of_source:
                    shown = with_alternative(shown, alternative)
                elif not shown.text and "<" in alternative.text:
                    shown = joined([shown, self._texts.read_html(alternative.text)])
            elif not part.media_type.startswith("text/"):
                self._read(part, depth)  # for its attachments
        return shown

    def _read_forwarded(self, part: Part, depth: int) -> Prose:
        raw, start, end = part.raw, part.start, part.end
        if part.encoding in ("base64", "quoted-printable"):
            raw = part.body(MAX_TEXT_BYTES)
            start, end = head_start(raw), len(raw)
        message = read_part(raw, start, end)
        self._note(message)
        heading = [
            f"{name.title()}: {decode_value(message.fields[name], message.charset)}"
            for name in ("from", "subject")
            if name in message.fields
        ]
        return joined([Prose("\n".join(heading)), self._read(message, depth + 1)])

    def _read_container(self, part: Part, name: str, depth: int) -> Prose | None:
        """None for a part that is no container, or that cannot be opened. Gateways often lose the media type."""
        is_smime = part.media_type in _SMIME or name == "smime.p7m"
        is_tnef = part.media_type in _TNEF or name == "winmail.dat"
        if not (is_smime or is_tnef) or not self._containers_left:
            return None
        self._containers_left -= 1
        data = part.body(MAX_MESSAGE_BYTES)
        return self._read_signed(data, depth) if is_smime else self._read_winmail(data)

    def _read_signed(self, data: bytes, depth: int) -> Prose | None:
        from nbdesk.mail.mime.smime import signed_content

        content = signed_content(data)
        if content is None:
            return None
        inner = read_part(content, 0, len(content))
        self._note(inner)
        return self._read(inner, depth + 1)

    def _read_winmail(self, data: bytes) -> Prose | None:
        from nbdesk.mail.mime.tnef import read_tnef

        contents = read_tnef(data)
        if contents is None:
            return None
        self._names += contents.attachments
        self._winmail_bodies.append(self._texts.read_decoded(contents.body, contents.media_type))
        return NO_PROSE

    def _file_name(self, part: Part, disposition: str) -> str:
        name = decode_parameter(parameters(disposition), "filename", self.charset) if "=" in disposition else ""
        if name or not any(key.startswith("name") for key in part.parameters):
            return name
        return decode_parameter(part.parameters, "name", self.charset)


def _is_rich(alternative: Part) -> bool:
    """HTML is often wrapped in a multipart with its images."""
    return alternative.media_type == "text/html" or alternative.media_type.startswith("multipart/")


def _preference(alternative: Part) -> int:
    """Mail programs show HTML before plain text, and that before any other kind."""
    if _is_rich(alternative):
        return 0
    return 1 if alternative.media_type == "text/plain" else 2
