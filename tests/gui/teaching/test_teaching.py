import pytest

from nbdesk.gui.dialogs.export_dialog import ExportDialog
from nbdesk.gui.sorting.sort_dialog import SortDialog
from nbdesk.mail.labelling import Labelling
from tests.workspace.invented import deliver, ham, labels, spam, write_mbox

MAIL = [*map(ham, range(45)), *map(spam, range(45))]


@pytest.fixture
def beginner(person, tmp_path):
    person.import_(write_mbox(tmp_path / "export.mbox", MAIL))
    return person


def enter_dialog(person):
    person.dialog.activateWindow()
    person.until(person.dialog.isActiveWindow)


def subject(person):
    return person.dialog.questions.current.page.message.subject


def answer(person, count):
    for _ in range(count):
        person.press("2" if "Prize" in subject(person) else "1")


def given(person):
    return {subject: label for subject, label in labels(person.view.session.workspace).items() if label}


def test_teaching_counts_down_says_when_to_stop_and_leads_to_the_export(beginner):
    beginner.click("Start teaching")
    enter_dialog(beginner)
    assert beginner.button(" good mail (ham)")
    answer(beginner, 12)
    assert beginner.sees("12 of 50 labelled")
    assert beginner.sidebar()["To review"] == "38"
    assert beginner.sees("too early to say")
    answer(beginner, 38)
    assert beginner.view.session.workspace.advice().estimate.checks == 20
    assert beginner.sees("more labels would change little")
    assert beginner.sidebar()["To review"] == ""
    assert not beginner.view.teacher.invitation.isVisible()
    beginner.press("Return")
    assert isinstance(beginner.dialog, ExportDialog)


def test_teaching_leads_to_sorting_where_mail_can_be_moved(person, tmp_path):
    for number, raw in enumerate([*MAIL[:3], *MAIL[-3:]]):
        deliver(tmp_path / "Mail", f"new/{number}", raw)
    person.view.session.edit(lambda workspace: workspace.import_mail(tmp_path / "Mail", Labelling("none")))
    person.wait()
    person.click("Start teaching")
    enter_dialog(person)
    answer(person, 6)
    assert person.sees("Nothing is left to ask")
    person.click("Sort the inbox…")
    assert isinstance(person.dialog, SortDialog)


def test_back_takes_a_label_away_and_a_skipped_message_does_not_return(beginner):
    beginner.press("Ctrl+T")
    enter_dialog(beginner)
    skipped = subject(beginner)
    beginner.press("S")
    meant = subject(beginner)
    beginner.press_quickly("2", "Ctrl+Z", "1")
    assert given(beginner) == {meant: "ham"}
    answer(beginner, 5)
    assert skipped not in given(beginner)
    beginner.click("Close")
    assert beginner.sees("6 of the first 50")


def test_keys_that_outrun_the_messages_label_nothing_twice(beginner):
    beginner.press("Ctrl+T")
    enter_dialog(beginner)
    beginner.press_quickly(*"1" * 12)
    assert len(given(beginner)) == beginner.dialog.questions.answered > 1


def test_an_import_with_labels_brings_no_invitation(taught):
    assert not taught.view.teacher.invitation.isVisible()


def test_quality_claims_no_figure_until_its_spot_check_is_done(beginner):
    for ids, name in ((range(1, 6), "ham"), (range(86, 91), "spam")):
        beginner.view.session.workspace.label(list(ids), name)
    beginner.until(lambda: beginner.view.session.snapshot.state.can_train)
    beginner.press("Ctrl+3")
    quality = beginner.view.quality
    assert beginner.sees("too early to say")
    assert not quality.results.isVisible()
    assert not quality.save.isEnabled()
    beginner.click("Spot check…")
    enter_dialog(beginner)
    answer(beginner, 20)
    beginner.return_to_window()
    assert beginner.sees("20 of 20 spot checks")
    assert beginner.read(quality.results.models, "95% interval")[0] == "83.2% – 100.0%"


def test_the_goal_grows_where_a_figure_needs_more_spot_checks(beginner, monkeypatch):
    monkeypatch.setattr("nbdesk.workspace.browse.spot_checks.lottery.FEWEST_FOR_A_FIGURE", 53)
    beginner.click("Start teaching")
    enter_dialog(beginner)
    assert beginner.sees("0 of 53 labelled")
    beginner.click("Close")


def test_teaching_is_offered_when_most_mail_has_a_label_but_all_of_one_class(person, tmp_path):
    write_mbox(tmp_path / "Mail" / "Archive.mbox", map(ham, range(80)))
    write_mbox(tmp_path / "Mail" / "Inbox.mbox", [spam(number, "Status: O\n") for number in range(3)])
    person.import_(tmp_path / "Mail")
    assert person.sees("80 labelled")
    assert person.sees("All your labels are of one class")
    assert person.button("Start teaching")
