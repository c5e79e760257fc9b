"""Undoing a part's Content-Transfer-Encoding, however it was damaged on the way."""

import binascii
import re

_BASE64_LINE = re.compile(rb"[A-Za-z0-9+/]*+={0,3}")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")
_LONGER_THAN_A_WORD = 20
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t\r]++\n")
_UUENCODED = re.compile(rb"^begin [0-7]{3,4} .*+\n((?:[ -`]++\r?\n)*+)", re.M)


def decode_body(body: bytes, encoding: str) -> bytes:
    """An encoding that is not known leaves the body as it is."""
    if encoding == "quoted-printable":
        is_padded = b"= " in body[:400]  # a gateway that pads lines pads them all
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
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")


def _decode_base64_lines(body: bytes) -> bytes:
    """Lists and gateways add plain footers to base64. Lines that are not base64 stay as they are."""
    decoded: list[bytes] = []
    run = bytearray()
    for line in body.splitlines():
        digits = line.strip()
        if not digits and (run or not decoded):
            continue
        ends_run = digits.endswith(b"=") and digits.strip(b"=")
        fits = len(digits) >= _LONGER_THAN_A_WORD or ((run or not decoded) and (len(run) + len(digits)) % 4 == 0)
        if (ends_run or fits) and (run or digits.strip(b"=")) and _BASE64_LINE.fullmatch(digits):
            run += digits
            if not digits.endswith(b"="):
                continue
            line = b""
        else:
            line = b"\n" + line
        decoded += decode_base64(bytes(run)), line
        run.clear()
    return b"".join(decoded) + decode_base64(bytes(run))
