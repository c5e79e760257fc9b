"""Queries and groups."""

import pytest

from nbdesk import NbdeskError
from tests.workspace.invented import message, write_mbox


@pytest.fixture
def varied(workspace, tmp_path):
    attachment = "Content-Type: application/pdf\nContent-Disposition: attachment; filename=bill.pdf\n"
    listed = "List-Id: <news.example.org>\nList-Unsubscribe: <mailto:off@example.org>\n"
    mail = [
        message("Re: Zebra crossing", "Meet at the café, NOT the bar", "Bo <bo@example.com>", day=20),
        message("Apples", "crossing zebra 明天开会", "Cy <cy@example.org>", listed, day=5),
        message("Mango invoice", "x", "Al <al@example.net>", attachment, day=10),
        message("Berries", "more news", "Cy <cy@example.org>", listed, day=6),
    ]
    workspace.import_mail(write_mbox(tmp_path / "box.mbox", mail))
    workspace.label(1, "Junk E-mail")
    workspace.set_rule("list", "news.example.org", "Junk E-mail")
    return workspace


def test_queries_find_what_they_name(varied):
    expected = {
        "": [1, 2, 3, 4],
        "zebra cross": [1, 2],
        '"zebra crossing"': [1],
        "subject:zebra": [1],
        "zebra -cafe": [2],
        "from:example.org": [2, 4],
        "list:news": [2, 4],
        "开会": [2],
        "bill.pdf": [3],
        "has:attachment": [3],
        'label:"junk e-mail"': [1],
        "label:none verdict:unsure": [3],
        'class:"Junk E-mail"': [1, 2, 4],
        "after:2026-03-08 before:2026-03-15": [3],
        "source:box.mbox confidence:<50": [1, 2, 3, 4],
        "NOT": [1],
        '( * ^ "x': [],
        "body:zebra": [],
    }
    assert {query: varied.find(query).tolist() for query in expected} == expected


@pytest.mark.parametrize(
    "query", ["label:nope", "before:soon", "after:2026-13", "has:wings", "confidence:9", "source:x"]
)
def test_a_mistaken_query_is_refused(varied, query):
    with pytest.raises(NbdeskError, match=query.partition(":")[2]):
        varied.find(query)


def test_messages_sort_by_any_column(varied):
    expected = {"subject": [2, 4, 3, 1], "from": [3, 1, 2, 4], "date": [2, 4, 3, 1], "label": [2, 3, 4, 1]}
    assert {column: [row.id for row in varied.messages(sort=column)] for column in expected} == expected
    assert [row.id for row in varied.messages("zebra", "date", descending=True)] == [1, 2]
    with pytest.raises(NbdeskError, match="colour"):
        varied.messages(sort="colour")


def test_groups_count_their_mail_and_offer_no_address_for_spam(varied):
    assert [group.count for group in varied.groups()] == [2, 1, 1]
    (group,) = varied.groups("list")
    assert (group.address, group.mix, group.unsubscribe) == ("news.example.org", "2 Junk E-mail", "")
    assert list(varied.groups("list", "mango")) == []
