"""Where a web address leads, whatever escapes, user names and wrappers disguise it."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Callable
from urllib.parse import unquote

MAX_TARGET_CHARS = 300  # that a `Link` keeps; what follows is nearly always a tracking code
MAX_WRAPPERS = 5  # around one address

_MAX_ADDRESS_CHARS = 8000
_MAX_HOST_CHARS = 253  # that DNS allows
_HOST = re.compile(
    r"(?:(?:https?|ftp):[/\\]*+|//|(?=www\.))"
    r"(?>(?:[^/\\?#@]*+@)*)"  # a user name, as in https://bank.example@other.example
    r"(\[[^]/]*+]|[^/\\?#:\s]*+)",  # an IPv6 address, or any other host
    re.I,
)
_IGNORED = re.compile(r"[\x00-\x1f]")  # Browsers drop tabs and line breaks anywhere in an address.
_PROOFPOINT_3 = re.compile(r"/v3/__(.+?)__;([\w-]*+)")
_PROOFPOINT_GAP = re.compile(r"\*\*([\w-])|\*", re.A)
_BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"


def destination(address: str) -> tuple[str, str]:
    """The host, in lower case, and the address that a browser would end at. The host is empty if it names none."""
    address = address[:_MAX_ADDRESS_CHARS].strip()
    if not address.isprintable():
        address = _IGNORED.sub("", address)
    host, rest = _split(address)
    for _ in range(MAX_WRAPPERS):
        wrapper = _WRAPPER_HOSTS.fullmatch(host)
        if not wrapper:
            break
        inner = _IGNORED.sub("", _UNWRAPPERS[wrapper.lastgroup or ""](rest)).strip()
        inner_host, inner_rest = _split(inner)
        if not inner_host:
            break
        address, host, rest = inner, inner_host, inner_rest
    return host, address


def is_wrapper(host: str) -> bool:
    """Whether addresses at this host, given in lower case, may only pass the visitor on."""
    return bool(_WRAPPER_HOSTS.fullmatch(host))


def _split(address: str) -> tuple[str, str]:
    """The host, and all that follows it."""
    found = _HOST.match(address)
    if not found:
        return "", ""
    host = _IGNORED.sub("", unquote(found[1])) if "%" in found[1] else found[1]
    return host[-_MAX_HOST_CHARS:].lower(), address[found.end() :]


def _parameter(rest: str, name: str) -> str:
    """A parameter of the query, still escaped. Plain-text copies of HTML often keep "&amp;"."""
    found = re.search(rf"(?:\?|&(?:amp;)?){name}=([^&#]*+)", rest)
    return found[1] if found else ""


def _from_base64(digits: str) -> str:
    try:
        return urlsafe_b64decode(digits + "==").decode(errors="replace")
    except ValueError:
        return ""


def _safe_links(rest: str) -> str:
    return unquote(_parameter(rest, "url"))


def _proofpoint(rest: str) -> str:
    if rest.startswith("/v2/"):  # writes "-" for "%", and "_" for "/"
        return unquote(_parameter(rest, "u").replace("-", "%").replace("_", "/"))
    found = _PROOFPOINT_3.match(rest)
    if not found:
        return unquote(_parameter(rest, "u"))
    # Version 3 moves some characters to the end, in base64. "*" stands for one, "**A" for two, "**B" for three.
    moved = iter(_from_base64(found[2]))

    def restore(gap: re.Match[str]) -> str:
        count = _BASE64_DIGITS.index(gap[1]) + 2 if gap[1] else 1
        return "".join(next(moved, "") for _ in range(count))

    return _PROOFPOINT_GAP.sub(restore, found[1])


def _google(rest: str) -> str:
    if rest.startswith("/amp/s/"):
        return "https://" + unquote(rest.removeprefix("/amp/s/"))
    if rest.startswith("/amp/"):
        return "http://" + unquote(rest.removeprefix("/amp/"))
    if not rest.startswith("/url?"):
        return ""
    inner = unquote(_parameter(rest, "url") or _parameter(rest, "q"))
    return _google(f"/{inner.lstrip('/')}") if inner.startswith(("/amp/", "amp/")) else inner


def _bing(rest: str) -> str:
    return _from_base64(unquote(_parameter(rest, "u")).removeprefix("a1")) if rest.startswith("/ck/a") else ""


def _barracuda(rest: str) -> str:
    return unquote(_parameter(rest, "a"))


def _facebook(rest: str) -> str:
    return unquote(_parameter(rest, "u"))


# The whole host must match: anyone can put another's address in a parameter, to borrow its good name.
_WRAPPER_HOSTS = re.compile(
    r"(?P<safe_links>(?:[\w-]++\.)?safelinks\.protection\.(?:outlook\.com|office365\.us|outlook\.cn))"
    r"|(?P<proofpoint>urldefense\.(?:proofpoint\.com|com|us))"
    r"|(?P<google>(?:www\.|maps\.|images\.)?google\.(?:com|(?:com?\.)?[a-z]{2}))"
    r"|(?P<bing>(?:www\.)?bing\.com)"
    r"|(?P<barracuda>linkprotect\.cudasvc\.com)"
    r"|(?P<facebook>lm?\.facebook\.com)"
)
_UNWRAPPERS: dict[str, Callable[[str], str]] = {
    "safe_links": _safe_links,
    "proofpoint": _proofpoint,
    "google": _google,
    "bing": _bing,
    "barracuda": _barracuda,
    "facebook": _facebook,
}
