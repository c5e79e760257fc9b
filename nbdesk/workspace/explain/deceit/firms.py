"""Firms that phishing often poses as, whether or not the user has mail from them, and how a name is read for them."""

import re

from nbdesk.text.disguises import skeleton

LONGEST_NAME = 200  # characters

# Each with the names of its other domains. A domain that holds the firm's own name needs no entry.
_FIRMS: dict[str, tuple[str, ...]] = {
    "Adobe": (),
    "Amazon": ("aws",),
    "American Express": ("aexp", "amex"),
    "Apple": (),
    "Bank of America": ("bofa",),
    "Binance": (),
    "Chase": ("jpmorgan",),
    "Coinbase": (),
    "DHL": (),
    "DocuSign": (),
    "Dropbox": (),
    "eBay": (),
    "Facebook": ("meta",),
    "FedEx": (),
    "Gmail": ("google",),
    "Google": ("youtube",),
    "HSBC": (),
    "iCloud": ("apple",),
    "Instagram": ("facebookmail",),
    "LinkedIn": (),
    "McAfee": (),
    "MetaMask": (),
    "Microsoft": ("azure", "msn", "office", "office365", "windows", "xbox"),
    "Netflix": (),
    "Norton": ("gendigital", "symantec"),
    "Office 365": ("microsoft", "microsoftonline", "office"),
    "OneDrive": ("microsoft",),
    "PayPal": (),
    "SharePoint": ("microsoft",),
    "Spotify": (),
    "UPS": (),
    "USPS": (),
    "Wells Fargo": (),
    "WeTransfer": (),
    "WhatsApp": (),
}
# Words that name a job or a kind of company, and that many senders therefore share.
_ROLES = frozenset(
    skeleton(word)
    for word in (
        "account", "accounts", "admin", "alert", "alerts", "bank", "banking", "billing", "care", "center", "com",
        "customer", "daemon", "delivery", "department", "desk", "express", "help", "id", "inc", "info", "llc", "ltd",
        "mail", "mailer", "member", "my", "news", "newsletter", "no", "noreply", "notice", "notification",
        "notifications", "online", "prime", "reply", "rewards", "sales", "security", "service", "services", "subsystem",
        "support", "system", "team", "the", "update", "wallet",
    )
)  # fmt: skip
_BETWEEN_JOINED_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z][A-Za-z])")  # as in "BankSupport" and "MyUPS"
_WORD = re.compile(r"[^\W_]+")
_LOOSE_WORD = re.compile(r"(?<!\S)[A-Za-z01]{5,20}+(?![\w@/-]|\.\w)")  # no part of an address or a code


def telling_words(name: str) -> list[str]:
    """The skeletons of the words in a sender's name, less those such as "Support" that anyone may add."""
    spaced = _BETWEEN_JOINED_WORDS.sub(" ", name[:LONGEST_NAME])
    return [word for word in _WORD.findall(skeleton(spaced)) if word not in _ROLES]


_BY_WORDS = {"".join(telling_words(firm)): firm for firm in _FIRMS}


def firm_named(name: str) -> str | None:
    """Only a name that is nothing else counts: "Chase Alerts" is the bank, and "Chase Miller" is not."""
    return _BY_WORDS.get("".join(telling_words(name)))


def firm_spelt_with_digits(text: str) -> tuple[str, str] | None:
    """A word such as "PAYPA1", and the firm that it passes for."""
    for word in _LOOSE_WORD.findall(text):
        if not word.isalpha() and not word.isdigit() and (firm := _BY_WORDS.get(skeleton(word))):
            has_digits_of_its_own = not firm.replace(" ", "").isalpha()
            if not has_digits_of_its_own:
                return word, firm
    return None


def may_own(firm: str, brand: str) -> bool:
    """Whether a domain with this name before its ending may be the firm's."""
    return firm.lower().replace(" ", "") in brand or brand in _FIRMS[firm]
