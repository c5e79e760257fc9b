import pytest

from nbdesk.errors import Cancelled
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.sources import survey as surveying
from nbdesk.mail.sources.survey import Place, survey
from nbdesk.mail.tables.columns import Columns
from nbdesk.task import Task
from tests.mail.making import mail, mailbox, records, write, zipped


def look(path):
    return survey([path], Columns(), Task())


def proposed(found):
    classes = {place.name: found.class_of(place, found.proposal) for place in found.places}
    return {name: class_name for name, class_name in classes.items() if class_name}


def spared(found):
    return {place.name for place in found.places if found.spares_unread(place, found.proposal)}


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (
            ["Inbox", "Inbox.sbd/Bills", "Family", "Junk", "Spam", "Sent", "Trash.sbd/Old", "unsure"],
            {"Inbox": "ham", "Inbox/Bills": "ham", "Family": "ham", "Junk": "spam", "Spam": "spam"},
        ),
        (["work", "family", "spam_2"], {"work": "work", "family": "family", "spam_2": "spam"}),
        (["good", "Junk", "Archives.sbd/2023"], {"good": "ham", "Junk": "spam", "Archives/2023": "ham"}),
        (["Inbox"], {}),
        (["ham.mbox"], {"ham": "ham"}),
        (["Junk"], {"Junk": "spam"}),
    ],
)
def test_folders_propose_classes(tmp_path, names, classes):
    write(tmp_path, dict.fromkeys(names, mailbox("a", "b")))
    assert proposed(look(tmp_path)) == classes


def test_the_top_of_a_maildir_is_its_inbox(tmp_path):
    write(tmp_path, {"Post/cur/1;2,S": mail("a"), "Post/new/2": mail("b"), "Post/.Junk/cur/3;2,": mail("c")})
    found = look(tmp_path / "Post")
    assert Place("folder", "Post", 2, 1) in found.places
    assert (proposed(found), spared(found)) == ({"Post": "ham", "Junk": "spam"}, {"Post"})
    assert (found.formats, found.count, found.complete) == (("Maildir",), 3, True)


def test_a_takeout_proposes_from_its_labels(tmp_path):
    labels = ["Inbox,Unread", "Inbox,Opened", "Archived,Opened", "Spam", "Sent"]
    write(tmp_path, {"All.mbox": b"".join(mailbox("a", headers=f"X-Gmail-Labels: {tags}\n") for tags in labels)})
    found = look(tmp_path)
    assert Place("tag", "Inbox", 2, 1) in found.places
    assert (proposed(found), spared(found)) == (
        {"Inbox": "ham", "Archived": "ham", "Spam": "spam"},
        {"Inbox"},
    )


def test_values_take_their_commonest_spelling_and_found_columns_can_be_given_back(tmp_path):
    write(tmp_path, {"a.csv": "Class,Body\nSPAM,a b c\nSpam,d e f\nSpam ,g h i\nham,j k l\n"})
    found = look(tmp_path)
    assert proposed(found) == {"SPAM": "Spam", "Spam": "Spam", "ham": "ham"}
    assert found.table.columns == Columns(("Body",), "", "", "", "Class")
    assert survey([tmp_path], found.table.columns, Task()).preview == tuple(r.content for r in records(tmp_path))


def test_an_unclear_table_is_shown_with_its_problem(tmp_path):
    table = look(write(tmp_path, {"a.csv": "text,body\na b c,d e f\n"}) / "a.csv").table
    assert (table.header, table.rows) == (("text", "body"), (("a b c", "d e f"),))
    assert "“text” or “body”" in table.problem


@pytest.mark.parametrize("is_zipped", [False, True])
def test_every_folder_and_value_is_listed_when_time_runs_out(tmp_path, monkeypatch, is_zipped):
    monkeypatch.setattr(surveying, "COUNTING_SECONDS", -1)
    contents = {f"{name}.mbox": mailbox(*range(100)) for name in "ab"} | {f"c/{n}.eml": mail(n) for n in range(50)}
    contents["d.csv"] = "label,text\n" + "ham,a b c\n" * 30 + "spam,d e f\n"
    found = look(write(tmp_path, {"all.zip": zipped(contents)}) / "all.zip" if is_zipped else write(tmp_path, contents))
    assert [place.name for place in found.places] == ["a", "b", "c", "ham", "spam"]
    assert not found.complete
    assert found.count < 60


def test_a_survey_can_be_cancelled(tmp_path):
    task = Task()
    task.cancel()
    with pytest.raises(Cancelled):
        survey([write(tmp_path, {"box": mailbox("a")})], Columns(), task)


def test_a_message_past_the_limits_is_counted_and_left_out_of_the_preview(tmp_path):
    too_deep = b"Subject: deep\n" + b"Content-Type: message/rfc822\n\n" * 60 + b"Hi\n"
    (path := tmp_path / "box.mbox").write_bytes(mbox_entry(too_deep) + mbox_entry(b"Subject: plain\n\nHi\n"))
    found = look(path)
    assert (found.count, [message.subject for message in found.preview]) == (2, ["plain"])
