from base64 import urlsafe_b64encode
from urllib.parse import quote

import msgspec
import pytest

from nbdesk.mail.links import destination
from nbdesk.mail.message import Link

TARGET = "https://shop.example.net/a#b"
ESCAPED = quote(TARGET, safe="")
SAFE_LINK = f"https://eur02.safelinks.protection.outlook.com/?url={ESCAPED}&data=05"


@pytest.mark.parametrize(
    "address",
    [
        TARGET,
        SAFE_LINK,
        f"https://urldefense.proofpoint.com/v1/url?u={ESCAPED}&k=x",
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__shop.example.net_a-23b&d=x",
        "https://urldefense.com/v3/__https://shop.example.net/a*b__;Iw!!x$",
        "https://urldefense.com/v3/__https:**Ashop.example.net*a*b__;Ly8vIw!!x$",
        f"https://www.google.co.uk/url?sa=t&amp;q={ESCAPED}",
        "https://www.google.com/amp/s/shop.example.net/a#b",
        f"https://www.bing.com/ck/a?!&&p=1&u=a1{urlsafe_b64encode(TARGET.encode()).decode().rstrip('=')}&ntb=1",
        f"https://www.google.com/url?q={quote(SAFE_LINK, safe='')}",
    ],
)
def test_a_wrapped_link_leads_to_what_it_wraps(address):
    assert destination(address) == ("shop.example.net", TARGET)


@pytest.mark.parametrize(
    ("address", "host"),
    [
        (f"https://other.example/url?q={ESCAPED}", "other.example"),
        (f"https://google.com.example/url?q={ESCAPED}", "google.com.example"),
        (f"https://www.google.com/search?q={ESCAPED}", "www.google.com"),
        ("https://www.bing.com/ck/a?u=a1é", "www.bing.com"),
    ],
)
def test_an_address_in_the_query_of_any_other_page_is_not_followed(address, host):
    assert destination(address) == (host, address)


def test_a_link_that_was_stored_without_a_target_still_decodes():
    assert msgspec.json.decode('["example.com", "Pay"]', type=Link) == Link("example.com", "Pay")
