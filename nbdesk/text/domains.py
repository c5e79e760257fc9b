"""Who owns a host name, by the Public Suffix List. The list comes with its package, so it needs no network."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


@cache
def _suffixes(with_punycode: bool) -> "PublicSuffixList":
    """The list takes three times as long to load with its punycode spellings, which few hosts need."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=with_punycode)


@lru_cache(maxsize=1 << 16)
def domain(host: str) -> str:
    """The part of a host name that someone registered: `example.com`, or `example.co.uk`.

    An IP address, or a name that is itself a public suffix, stands for itself.
    """
    host = host.lower().strip(".")
    if host.count(".") < 2 or host.rstrip("]").rpartition(".")[2].isdigit():
        return host
    return _suffixes("xn--" in host).privatesuffix(host) or host


def enclosing_domains(host: str) -> list[str]:
    """From the registered domain down to the host itself: `example.com`, `b.example.com`, `a.b.example.com`."""
    most_labels = 127  # that DNS allows
    labels = host.lower().strip(".").split(".")[-most_labels:]
    fewest = domain(host).count(".") + 1
    return [".".join(labels[-count:]) for count in range(fewest, len(labels) + 1)]
