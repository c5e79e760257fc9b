"""The domains that a message names, and whether two of them are one party's."""

import re

from nbdesk.mail.message import Message
from nbdesk.text.domains import domain

FEWEST_LETTERS_OF_BRAND = 4

_ADDRESS = re.compile(r"[\w.+=-]{1,64}+@((?:[\w-]++\.)++[a-z]{2,24})\b", re.IGNORECASE)
# With no "www." or "http://", only these endings tell a domain from a file's name or a missing space.
_USUAL_ENDINGS = (
    r"(?:com?|gov|org|ac)\.[a-z]{2}|com|net|org|gov|edu|info|biz|app|io|example"
    r"|at|au|be|br|ca|ch|cn|co|cz|de|dk|es|eu|fi|fr|ie|it|jp|mx|nl|nz|pt|ru|se|sg|us"
)
_WEB_ADDRESS = re.compile(r"(?:https?://|\bwww\.)((?:[\w-]++\.)++[a-z]{2,24})\b", re.IGNORECASE)
_BARE_DOMAIN = re.compile(rf"(?<![\w.-])((?:[\w-]+\.)+(?:{_USUAL_ENDINGS}))(?![\w@-]|\.\w)", re.IGNORECASE)

# Where anyone can have an address, so that the domain says nothing of who is writing.
_FREE_MAIL = frozenset(
    ["aol", "gmail", "gmx", "googlemail", "hotmail", "icloud", "live", "mail", "msn", "outlook", "proton",
     "protonmail", "qq", "web", "yahoo", "yandex", "zoho", "126", "163"]
)  # fmt: skip
# Where anyone can put up a page, or send mail, under a name of their choice.
_FREE_HOSTING = (
    "000webhostapp.com", "appspot.com", "blogspot.com", "dweb.link", "firebaseapp.com", "github.io", "glitch.me",
    "ipfs.io", "netlify.app", "pages.dev", "r2.dev", "vercel.app", "web.app", "webflow.io", "weebly.com",
    "wixsite.com", "workers.dev",
)  # fmt: skip


def sender_domain(message: Message) -> str:
    _, at, host = message.sender_address.rpartition("@")
    return domain(host) if at else ""


def addresses_in(text: str) -> list[tuple[str, str]]:
    """Each mail address, with its domain."""
    return [(found[0].lower(), domain(found[1])) for found in _ADDRESS.finditer(text)]


def web_domain_in(text: str) -> str:
    """The domain of the first address that starts with "www." or "http"."""
    found = _WEB_ADDRESS.search(text)
    return domain(found[1]) if found else ""


def bare_domain_in(text: str) -> str:
    found = _BARE_DOMAIN.search(text)
    return domain(found[1]) if found else ""


def brand(some_domain: str) -> str:
    """The "example" of example.co.uk."""
    return some_domain.partition(".")[0]


def is_free_mail(some_domain: str) -> bool:
    return brand(some_domain) in _FREE_MAIL


def is_free_hosting(some_domain: str) -> bool:
    return any(f".{some_domain}".endswith(f".{service}") for service in _FREE_HOSTING)


def look_related(one: str, other: str) -> bool:
    """As example.com does to example.de and to examplemail.com. It proves nothing: anyone can register one."""
    shorter, longer = sorted((brand(one), brand(other)), key=len)
    return shorter == longer or (len(shorter) >= FEWEST_LETTERS_OF_BRAND and shorter in longer)


def is_from_a_list(message: Message) -> bool:
    """Whether a discussion list passed it on. Such a list rewrites headers, and adds to the text."""
    headers = message.headers
    return bool(message.mailing_list) or any(
        name in headers for name in ("list-post", "mailing-list", "x-mailing-list", "x-beenthere")
    )


def is_sent_in_bulk(message: Message) -> bool:
    """Whether it says so itself, as a newsletter does."""
    headers = message.headers
    return "list-unsubscribe" in headers or headers.get("precedence", "").lower() in ("bulk", "list")
