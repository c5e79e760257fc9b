import pytest

from nbdesk import NbdeskError
from tests.workspace.invented import labels, message, write_mbox

SUBJECTS = ["Only 100 €", "100 reasons", "Make $$$ fast", "Café for $100", "C++ or C", "1 ≠ 2", "1 = 1", "Why?!"]


@pytest.fixture
def priced(workspace, tmp_path):
    workspace.import_mail(write_mbox(tmp_path / "a.mbox", [message(subject, "Hello") for subject in SUBJECTS]))
    return workspace


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("subject:€", ["Only 100 €"]),
        ("from:€", []),
        ("$$$", ["Make $$$ fast"]),
        ("$100", ["Café for $100"]),
        ('"cafe FOR $100"', ["Café for $100"]),
        ("100 -€", ["100 reasons", "Café for $100"]),
        ("c++", ["C++ or C"]),
        ("=", ["1 = 1"]),
        ("?!", ["Why?!"]),
        ("-", []),
        ("<ana@example.com>", SUBJECTS),
    ],
)
def test_a_sign_is_searched_for(priced, query, expected):
    assert [row.message.subject for row in priced.messages(query)] == expected


@pytest.mark.parametrize("query", ["from:", "from: ana", "label:", '""', '" "', 'subject:""', "-after:"])
def test_a_term_that_says_nothing_is_refused(priced, query):
    with pytest.raises(NbdeskError, match=r"what to look for|between the quotes"):
        priced.find(query)


@pytest.mark.parametrize("query", ["", " ", "from:"])
@pytest.mark.parametrize("command", [["label", "spam"], ["unlabel"], ["accept"]])
def test_an_empty_query_changes_no_label(cli, trained, command, query):
    before = labels(trained)
    assert cli(*command, "--query", query).status == 1
    assert labels(trained) == before


def test_the_query_that_the_refusal_offers_matches_everything(cli, trained):
    offered = cli("unlabel", "--query", "").err.split('"')[1]
    assert cli("unlabel", "--query", offered, "--json").lines == [{"messages": 40}]
