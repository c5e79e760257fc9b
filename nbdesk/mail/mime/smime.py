"""The content of an S/MIME message that is signed opaquely (RFC 8551, section 3.5.2). The signature is not checked."""

from asn1crypto.cms import ContentInfo

from nbdesk.mail.mime.headers import starts_with_mime_header


def signed_content(data: bytes) -> bytes | None:
    """A MIME part with its headers. None if it is encrypted or damaged, or holds a file and no message."""
    if starts_with_mime_header(data):  # Outlook keeps a clear-signed message whole under the same name.
        return data
    try:
        envelope = ContentInfo.load(data)
        if envelope["content_type"].native != "signed_data":
            return None
        content = envelope["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):  # all asn1crypto's
        return None
    is_part = isinstance(content, bytes) and (starts_with_mime_header(content) or content.startswith((b"\r\n", b"\n")))
    return content if is_part else None
