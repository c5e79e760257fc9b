"""Finding, grouping, following and handing back."""

import mailbox
from contextlib import closing

from PySide6.QtWidgets import QApplication

from nbdesk.workspace import keeper
from tests.workspace.invented import WORKED_EXAMPLE, deliver, ham, message, read_table, spam, write_mbox, write_table


def count_in(path):
    with closing(mailbox.mbox(path, create=False)) as box:
        return len(box)


def test_search_and_filters_narrow_the_list(taught):
    taught.search("from:desk subject:21")
    assert taught.listed() == ["Prize 21"]
    taught.search("before:soon")
    assert taught.sees("is not a date")
    taught.search("jackp")
    taught.choose(taught.view.browser.labels, "Unlabelled")
    assert set(taught.listed()) <= {"Prize 20", "Prize 21", "Prize 22"}
    assert taught.listed()


def test_typing_a_digit_into_the_search_labels_nothing(taught):
    before = taught.view.session.snapshot.state
    taught.search("2 a 0")
    assert taught.view.session.workspace.state() is before


def test_the_unsubscribe_address_of_good_mail_can_be_copied(taught, tmp_path):
    news = ham(30, "List-Unsubscribe: <mailto:out@example.com>,\n <https://example.com/\n out>\n")
    taught.import_(write_mbox(tmp_path / "news.mbox", [news]), "Add")
    taught.search('subject:"Meeting 30"')
    taught.click("Copy the unsubscribe address")
    assert QApplication.clipboard().text() == "https://example.com/out"


def test_a_sender_is_labelled_at_once_from_the_keyboard(taught, tmp_path):
    offers = [spam(n, "List-Id: <offers.example.net>\nList-Unsubscribe: <mailto:out@example.net>\n") for n in (30, 31)]
    taught.import_(write_mbox(tmp_path / "offers.mbox", offers), "Add")
    taught.choose(taught.view.browser.labels, "Unlabelled")
    taught.press("Ctrl+G")
    assert taught.listed("Messages") == ["5", "3"]
    taught.press("Ctrl+G")
    assert taught.listed("Mailing list") == ["offers.example.net"]
    assert not taught.sees("To unsubscribe")
    taught.choose(taught.view.browser.grouping, "By sender")
    taught.press("2")
    assert taught.listed("Sender") == ["Ana ana@example.com"]
    taught.press("A")
    assert taught.sees("Accepted 3 verdicts")
    assert taught.sees("48 labelled")


def test_an_opened_group_leads_back_to_the_groups_as_they_were(taught):
    taught.choose(taught.view.browser.labels, "Unlabelled")
    for key in ("Ctrl+G", "Down"):
        taught.press(key)
    chosen = taught.view.browser.table.selected_ids().tolist()
    taught.press("Return")
    assert sorted(taught.view.browser.messages.ids) == sorted(chosen)
    taught.press("Esc")
    assert taught.listed("Messages") == ["3", "3"]
    assert taught.view.browser.table.selected_ids().tolist() == chosen
    assert taught.sees("Label all 3 as")


def test_a_source_that_has_gone_is_marked_and_keeps_its_messages(taught, tmp_path):
    (tmp_path / "new.mbox").unlink()
    taught.press("F5")
    assert (taught.sidebar()["new.mbox"], taught.sidebar()["All"]) == ("gone", "46")


def test_export_writes_each_class_and_asks_before_replacing(taught, tmp_path):
    (out := tmp_path / "out").mkdir()
    for is_second in (False, True):
        taught.press("Ctrl+E")
        taught.click("Choose where…")
        taught.choose_file(out)
        if is_second:
            assert taught.sees("already exists")
            taught.click("Replace")
        assert taught.sees("Exported 46 messages")
        taught.click("OK")
    assert sum(map(count_in, out.iterdir())) == 46


def test_new_mail_arrives_sorted_and_a_move_relabels(person, tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "FEWEST_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(keeper, "SECONDS_QUIET", 0.001)
    inbox, junk = tmp_path / "box", tmp_path / "box" / ".Junk"
    for n in range(20):
        deliver(inbox, f"cur/{n}:2,S", ham(n))
        deliver(junk, f"cur/{n}:2,S", spam(n))
    person.import_(inbox)
    arrived = deliver(inbox, "new/50", spam(50))
    person.until(lambda: person.sees("1 new message arrived"))
    person.wait()
    person.select("Prize 50")
    assert (person.label_of("Prize 50"), person.why.explanation.prediction.predicted) == ("", "spam")
    arrived.rename(junk / "cur" / "50:2,")
    person.until(lambda: person.label_of("Prize 50") == "spam")


def test_messages_of_one_date_keep_their_order_when_mail_arrives(person, tmp_path):
    person.import_(write_mbox(tmp_path / "old.mbox", [message(f"Note {n}", "lunch") for n in range(4)]))
    before = person.listed()
    person.view.session.workspace.import_mail(write_mbox(tmp_path / "new.mbox", [message("Later", "lunch", day=2)]))
    person.until(lambda: "Later" in person.listed())
    assert person.listed() == ["Later", *before]


def test_a_second_table_is_scored_without_being_stored_and_goes_to_a_spreadsheet(person, tmp_path):
    person.import_(write_table(tmp_path / "train.csv", WORKED_EXAMPLE))
    person.import_(
        write_table(tmp_path / "new.csv", [(1, "free cash"), (2, "budget meeting")], ("id", "text")), "Score only"
    )
    main, person.window = person.window, person.window.scoring_windows[0]
    person.return_to_window()
    assert person.sees("Scored only")
    person.select("free cash")
    assert person.why.explanation.prediction.predicted == "spam"
    person.click(person.why.model_buttons["bernoulli"].text())
    assert person.why.explanation.model == "bernoulli"
    person.press("Ctrl+E")
    person.click("Choose where…")
    person.choose_file(tmp_path / "results.csv")
    person.window = main
    assert [row["id"] for row in read_table(tmp_path / "results.csv")] == ["1", "2"]
    assert person.sidebar()["All"] == "4"


def test_removing_a_source_asks_first(taught):
    taught.menu("Sources", "new.mbox", "Remove")
    taught.click("Cancel")
    assert taught.sidebar()["All"] == "46"
    taught.menu("Sources", "new.mbox", "Remove")
    taught.click("Remove")
    assert taught.sidebar()["All"] == "40"


def test_a_model_is_saved_with_a_word_of_caution(taught, tmp_path):
    taught.menu("File", "Save the model")
    taught.choose_file(tmp_path / "mine.nbdesk")
    assert taught.sees("words and addresses")
    assert (tmp_path / "mine.nbdesk").exists()
