"""A message as a person sees it, whatever it was read from."""

from msgspec import Struct


class Link(Struct, frozen=True, gc=False, array_like=True):
    """A link in HTML. Addresses written out in plain text stay in the text.

    Workspaces store these fields by position, so a new one goes last and has a default.
    """

    host: str  # of the target, in lower case
    text: str
    target: str = ""  # out of any wrapper such as Safe Links; cut at `links.MAX_TARGET_CHARS`
    start: int = 0  # `Message.text[start:end]` is the link; that is empty for an image or a hidden link
    end: int = 0


class Authentication(Struct, frozen=True, gc=False, array_like=True):
    """The receiving server's results, such as "pass", "fail" or "none". Empty where it gave none."""

    spf: str = ""
    dkim: str = ""
    dmarc: str = ""


UNCHECKED = Authentication()


class Message(Struct, frozen=True, gc=False, omit_defaults=True):
    """Every string is decoded and valid Unicode. Workspaces store these fields by name."""

    subject: str = ""
    sender_name: str = ""
    sender_address: str = ""  # lower case
    recipients: str = ""
    date: int | None = None  # seconds since 1970
    text: str = ""  # all that is visible, with \n line ends
    hidden_text: str = ""  # HTML text that is styled so as not to be seen
    links: tuple[Link, ...] = ()
    attachments: tuple[str, ...] = ()  # file names
    markup: tuple[str, ...] = ()  # the distinct HTML tag names, MIME types, charsets and transfer encodings in use
    headers: dict[str, str] = {}  # by lower-case name, undecoded; none that records a verdict or filing
    mailing_list: str = ""
    unsubscribe: str = ""  # not to be shown as it is: see `workspace.unsubscribing`
    other_verdict: str = ""  # what another filter said, such as "SpamAssassin: spam (score 7.1)"
    size: int = 0  # of the original, in bytes
    numbers: dict[str, float] = {}  # a row of a table of numbers, by column; a missing value is left out
    authentication: Authentication = UNCHECKED
    has_ambiguous_sender: bool = False  # its From names several addresses, or can be read in several ways

    @property
    def fails_dmarc(self) -> bool:
        return self.authentication.dmarc == "fail"

    @property
    def may_be_forged(self) -> bool:
        """Where the sender is ambiguous, the server may have checked another address than `sender_address`."""
        return self.fails_dmarc or self.has_ambiguous_sender
