"""The one address of a List-Unsubscribe header (RFC 2369) that is worth offering."""

import re

_BRACKETED = re.compile(r"<([^<>]++)>")
_BEFORE_NEXT_ADDRESS = re.compile(r",\s++(?=[a-z]++:)", re.IGNORECASE)
_USABLE = (  # the better first
    re.compile(r"https://[^/?#@\\]++(?:[/?#].*+)?", re.IGNORECASE),  # A user name before "@" could pose as the host.
    re.compile(r"mailto:[^?@]+(?:@|%40)[^?@]++(?:\?.*+)?", re.IGNORECASE),
)


def usable_address(listed: str) -> str:
    """From addresses in angle brackets, or joined by commas as older workspaces hold them. Empty if none will do."""
    found = _BRACKETED.findall(listed) or _BEFORE_NEXT_ADDRESS.split(listed)
    addresses = ["".join(address.split()) for address in found]  # Folding leaves spaces.
    for form in _USABLE:
        for address in addresses:
            if form.fullmatch(address) and address.isprintable():
                return address
    return ""
