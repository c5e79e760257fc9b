"""A mistaken argument is refused before anything is written."""

import numpy as np
import pytest

from nbdesk import Columns, Labelling, NbdeskError, Workspace
from nbdesk.workspace.catalog import Rule


@pytest.fixture
def opened(tmp_path, mail):
    with Workspace(tmp_path / "opened") as workspace:
        workspace.import_mail(mail, Labelling("folders"))
        yield workspace


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda w, _: w.set_rule("domian", "example.com", "ham"), "'domian'.*'sender', 'domain', 'list'"),
        (lambda w, _: w.instruct("leen", "cash", "spam"), "'leen'.*'lean', 'ignore'"),
        (lambda w, mail: w.import_mail(mail, Labelling("folder")), "'folder'.*'folders'"),
        (lambda w, mail: w.import_mail(mail, "folders"), "'folders'.*a Labelling"),
        (lambda w, mail: w.import_mail(mail, Labelling("mapping", folders={"ham": None})), "None.*a string"),
        (lambda w, mail: w.import_mail(mail, columns=Columns(text="body")), "'body'.*a list"),
        (lambda w, _: w.set_spam("ham", 1), "1.*True or False"),
        (lambda w, _: w.follow(1, 0), "0.*True or False"),
        (lambda w, mail: w.export(mail.parent / "out", "MBOX"), "'MBOX'.*'mbox', 'maildir'"),
        (lambda w, _: w.groups("senders"), "'senders'.*'sender', 'list'"),
        (lambda w, _: w.evaluate("Time"), "'Time'.*'time'"),
        (lambda w, _: w.label(1.5, "spam"), "1.5.*whole number"),
        (lambda w, _: w.label("3", "spam"), "'3'.*whole number"),
        (lambda w, _: w.label(True, "spam"), "True.*whole number"),
        (lambda w, _: w.label([1, True], "spam"), "True.*whole number"),
        (lambda w, _: w.label(np.ones(40, bool), "spam"), "array of bool.*whole number"),
        (lambda w, _: w.label(1, 2), "2.*a string"),
    ],
)
def test_a_mistaken_value_is_named_with_the_choices_and_nothing_is_written(opened, mail, mistake, words):
    before = opened.state()
    with pytest.raises(NbdeskError, match=words):
        mistake(opened, mail)
    assert opened.state() is before
    assert not (mail.parent / "out").exists()


@pytest.mark.parametrize("ids", [np.int64(3), np.array([3], np.uint8), [np.int32(3)], (3,), range(3, 4), {3}])
def test_ids_may_come_in_any_form_of_whole_numbers(opened, ids):
    assert opened.label(ids, np.str_("bills")) == 1
    assert opened.find("label:bills").tolist() == [3]


def test_lists_serve_for_tuples_and_strings_for_paths(opened, tmp_path):
    (tmp_path / "rows.csv").write_text("body,kind\nwin a prize today,spam\nnotes of the meeting,ham\n")
    assert opened.import_mail(map(str, tmp_path.glob("*.csv")), columns=Columns(text=["body"])).read == 2
    opened.set_spam("ham", np.True_)
    opened.configure(alpha=np.float32(0.5), languages=["german"])
    assert opened.catalog.class_named("ham").is_spam
    assert opened.label(np.array([]), "ham") == 0


def test_an_entry_that_could_not_be_read_back_is_never_stored(opened):
    with pytest.raises(NbdeskError, match="domian"), opened._editing("Set a rule") as editor:
        editor.put(Rule("domian", "example.com", 0))
    assert not opened.catalog.rules
