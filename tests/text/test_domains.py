import pytest

from nbdesk.text.domains import domain, enclosing_domains


@pytest.mark.parametrize(
    ("host", "registered"),
    [
        ("Mail.GMX.de.", "gmx.de"),
        ("a.b.example.co.uk", "example.co.uk"),
        ("a.ana.github.io", "ana.github.io"),
        ("a.b.xn--55qx5d.cn", "b.xn--55qx5d.cn"),
        ("192.0.2.1", "192.0.2.1"),
        ("co.uk", "co.uk"),
        ("", ""),
    ],
)
def test_a_host_belongs_to_its_registered_domain(host, registered):
    assert domain(host) == registered


def test_no_public_suffix_encloses_a_host():
    assert enclosing_domains("a.b.example.co.uk") == ["example.co.uk", "b.example.co.uk", "a.b.example.co.uk"]
