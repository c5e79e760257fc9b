import pytest

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.providers import HostNeeded, propose


def test_a_large_provider_needs_only_the_address():
    proposal = propose(" Some.One@GMail.com ")
    assert proposal.account == Account("Some.One@GMail.com", "imap.gmail.com", 993, "Some.One@GMail.com")
    assert "app password" in proposal.note


def test_microsoft_needs_a_token_also_for_a_domain_of_ones_own():
    assert propose("a@hotmail.com").needs_token
    assert propose("a@example.test", host="outlook.office365.com").needs_token


def test_proton_goes_through_its_bridge_but_another_local_server_is_not_proton():
    account = propose("a@proton.me").account
    assert (account.host, account.port, account.starttls) == ("127.0.0.1", 1143, True)
    assert propose("a@proton.me", port=1144).account.starttls
    other = propose("a@example.test", host="127.0.0.1")
    assert (other.account.port, other.account.starttls, other.note) == (993, False, "")


def test_an_unknown_server_is_never_guessed():
    with pytest.raises(HostNeeded):
        propose("a@example.test")


def test_what_is_given_goes_before_the_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    proposal = propose("a@gmail.com", "Mail.example.test", starttls=True, user="me", ca_file="own.pem")
    assert proposal.account == Account("a@gmail.com", "mail.example.test", 143, "me", True, str(tmp_path / "own.pem"))
    assert proposal.note == ""


@pytest.mark.parametrize(
    "wrong", [{"address": " "}, {"user": "a\r\nb"}, {"port": 0}, {"port": 70_000}, {"host": "example.test:993"}]
)
def test_bad_settings_are_refused(wrong):
    with pytest.raises(NbdeskError):
        propose(**{"address": "a@example.test", "host": "example.test"} | wrong)
