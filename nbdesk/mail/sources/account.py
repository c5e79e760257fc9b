"""The settings of an IMAP account. They are stored, and so hold no secret."""

from msgspec import Struct


class Account(Struct, frozen=True):
    address: str
    host: str
    port: int
    user: str
    starttls: bool = False  # else TLS from the first byte
    ca_file: str | None = None  # a certificate to trust in place of the system's

    @property
    def url(self) -> str:
        """What stands for the account where a local source has its path."""
        return f"imap://{self.user}@{self.host}:{self.port}"
