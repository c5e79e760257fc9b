"""What the receiving server found when it checked the sender: the Authentication-Results header (RFC 8601)."""

import re

from nbdesk.mail.message import UNCHECKED, Authentication
from nbdesk.mail.mime.masking import COMMENT, masked

# Such as "; dkim=pass", or with the method's version, "; dkim/1=pass".
_RESULT = re.compile(r"(?:^|;)\s*+(spf|dkim|dmarc)\s*+(?:/\s*+\d++\s*+)?=\s*+([a-z]{1,20})")


def read_authentication(value: str) -> Authentication:
    """Give only the topmost header: the sender may have written any below it."""
    if not value:
        return UNCHECKED
    mask, is_closed = masked(value)
    # Servers copy the sender's text into this header, where a stray parenthesis must not hide a failure.
    text = mask.replace(COMMENT, " ") if is_closed else value
    results = _RESULT.findall(text.lower())

    def result_of(method: str, decisive: str) -> str:
        found: list[str] = [result for name, result in results if name == method]
        return decisive if decisive in found else next(iter(found), "")

    # One good signature is enough for DKIM.
    return Authentication(result_of("spf", "fail"), result_of("dkim", "pass"), result_of("dmarc", "fail"))
