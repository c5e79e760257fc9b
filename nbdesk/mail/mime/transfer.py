"""Undoing a part's Content-Transfer-Encoding, however it was damaged on the way."""

import binascii
import re

# A footer that starts on the last line of base64. Only these four digits can stand before "==".
_TEXT_AFTER_PADDING = re.compile(rb"(?<=[AQgw])==(?=[^=\r\n])|(?<=[A-Za-z0-9+/]{15})=(?= )")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")
_LONGER_THAN_A_WORD, _FULL_LINE = 20, 60  # in digits of base64
_FIRST_LINES_BYTES = 400
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t\r]++\n")
_UUENCODED = re.compile(rb"^begin [0-7]{3,4} .*+\n((?>(?:[ -`]++\r?\n)*))", re.M)


def decode_body(body: bytes, encoding: str) -> bytes:
    """An encoding that is not known leaves the body as it is."""
    if encoding == "quoted-printable":
        is_padded = b"= " in body[:_FIRST_LINES_BYTES]  # a gateway that pads lines pads them all
        return binascii.a2b_qp(_PADDED_SOFT_BREAK.sub(b"=\n", body) if is_padded else body)
    if encoding == "base64":
        try:
            return binascii.a2b_base64(body.translate(None, b"\r\n"), strict_mode=True)
        except binascii.Error:
            return _decode_base64_lines(body)
    if "uue" in encoding and (block := _UUENCODED.search(body)):
        try:
            return b"".join(map(binascii.a2b_uu, block[1].splitlines()))
        except binascii.Error:
            return body
    return body


def decode_base64(data: bytes) -> bytes:
    """All whole bytes, whatever the padding."""
    digits = _NOT_BASE64.sub(b"", data)
    if len(digits) % 4 == 1:  # One digit alone holds no whole byte.
        digits = digits[:-1]
    return binascii.a2b_base64(digits + b"==")


def _decode_base64_lines(body: bytes) -> bytes:
    """Lists and gateways add plain footers to base64. Lines that are not base64 stay as they are."""
    decoded: list[bytes] = []
    run = bytearray()
    for line in _TEXT_AFTER_PADDING.sub(rb"\g<0>\n", body).splitlines():
        stripped = line.strip()
        expects_base64 = bool(run) or not decoded
        if not stripped and expects_base64:
            continue
        if not _is_base64(stripped, len(run) if expects_base64 else None):
            decoded += decode_base64(bytes(run)), b"\n", line
            run.clear()
            continue
        run += _NOT_BASE64.sub(b"", stripped)
        if stripped.endswith(b"="):
            decoded.append(decode_base64(bytes(run)))
            run.clear()
    return b"".join(decoded) + decode_base64(bytes(run))


def _is_base64(line: bytes, digits_before: int | None) -> bool:
    """`digits_before` is the length of the run that the line would continue, if base64 is to be expected here."""
    digits = line.rstrip(b"=")
    foreign = len(_NOT_BASE64.findall(digits))
    if len(digits) >= _LONGER_THAN_A_WORD:
        return foreign <= (2 if len(digits) >= _FULL_LINE else 0)  # relays put a "!" in lines that they must break
    if foreign or len(line) - len(digits) > 2:
        return False
    is_padded = digits != line
    if digits_before is None:
        return is_padded and len(line) % 4 == 0
    return is_padded or (digits_before + len(digits)) % 4 == 0
