import re

import numpy as np
import pytest

from nbdesk import Labelling
from nbdesk.workspace.quality.quality import TooFewSpotChecks
from tests.workspace.invented import HAM_WORDS, ham, message, spam, write_mbox

EACH = 60  # messages of each class: ham has the lower ids


@pytest.fixture
def unlabelled(workspace, tmp_path):
    workspace.import_mail(write_mbox(tmp_path / "export.mbox", [*map(ham, range(EACH)), *map(spam, range(EACH))]))
    return workspace


def answer(workspace, ids):
    ids = np.array(ids)
    workspace.label(ids[ids <= EACH], "ham")
    workspace.label(ids[ids > EACH], "spam")


def test_labels_of_one_s_own_choice_give_no_figure(unlabelled):
    answer(unlabelled, range(45, 75))
    with pytest.raises(TooFewSpotChecks, match="20 more spot checks") as refusal:
        unlabelled.evaluate()
    assert refusal.value.estimate.as_json()["interval"] is None


def test_review_gives_a_range_after_twenty_labels_and_a_figure_after_fifty(unlabelled):
    answer(unlabelled, unlabelled.to_review(20))
    early = unlabelled.advice()
    assert (early.estimate.accuracy, early.may_stop) == (None, False)
    assert early.sentence().startswith("Between")
    for _ in range(3):
        answer(unlabelled, unlabelled.to_review(10))
    quality, advice = unlabelled.evaluate(), unlabelled.advice()
    assert (quality.evaluation.split, len(quality.evaluation.ids)) == ("spot checks", 20)
    assert quality.estimate.result.interval == quality.evaluation.results[0].interval == advice.estimate.result.interval
    assert advice.sentence() == "Nearly all are right (83–100%), and more labels would change little."


def test_a_model_that_fails_its_spot_checks_is_not_called_finished(unlabelled):
    for place, id_ in enumerate(unlabelled.spot_checks(40)):
        unlabelled.label(int(id_), "odd" if place % 2 else "even")
    advice = unlabelled.advice()
    assert advice.estimate.accuracy < 0.8
    assert not advice.may_stop


def test_verdicts_accepted_together_are_neither_spot_checks_nor_a_labelled_mailbox(unlabelled):
    answer(unlabelled, [*range(1, 11), *range(111, 121)])
    unlabelled.configure(spam_threshold=0.5)
    unlabelled.spot_checks(30)
    assert unlabelled.accept(unlabelled.state().ids) > 80
    with pytest.raises(TooFewSpotChecks):
        unlabelled.evaluate()


def test_spot_checks_do_not_stand_for_what_is_left_once_most_mail_has_been_labelled(unlabelled):
    answer(unlabelled, unlabelled.spot_checks(20))
    assert unlabelled.advice().estimate.checks == 20
    answer(unlabelled, unlabelled.find("label:none")[::2])
    assert unlabelled.advice().estimate.checks == 0
    answer(unlabelled, unlabelled.spot_checks(20))
    assert unlabelled.advice().estimate.checks == 20


def test_a_verdict_accepted_on_its_own_answers_a_spot_check(unlabelled):
    answer(unlabelled, [*range(1, 11), *range(111, 121)])
    unlabelled.configure(spam_threshold=0.5)
    assert unlabelled.accept(unlabelled.spot_checks(1)) == 1
    assert unlabelled.advice().estimate.checks == 1


def test_a_mailbox_that_is_labelled_throughout_stands_for_itself(unlabelled):
    answer(unlabelled, unlabelled.state().ids)
    assert len(unlabelled.evaluate("folds").evaluation.ids) == 2 * EACH


def test_an_import_is_tested_without_the_labels_picked_among_other_mail(trained, tmp_path):
    trained.import_mail(write_mbox(tmp_path / "new.mbox", map(ham, range(20, 60))))
    trained.label([41, 42, 43], "spam")
    found = trained.evaluate("folds").evaluation
    assert found.ids.tolist() == list(range(1, 41))
    assert "Left out: 3 labels" in found.method


def test_the_threshold_s_costs_add_up_to_the_matrix_when_all_junk_is_new(workspace, tmp_path):
    for name, words in (("work", HAM_WORDS[:5]), ("home", HAM_WORDS[5:])):
        texts = [message(f"{name} {n}", f"{' '.join(words)} {name}{n}", day=n % 25 + 1) for n in range(50)]
        write_mbox(tmp_path / "mail" / f"{name}.mbox", texts)
    write_mbox(tmp_path / "mail" / "spam.mbox", [message("Win", f"cash prize w{n}", day=28) for n in range(8)])
    workspace.import_mail(tmp_path / "mail", Labelling("folders"))
    by_time = workspace.evaluate("time")
    assert "No older message is labelled spam" in by_time.evaluation.method
    assert by_time.threshold_costs().sentences(0.5)[1].startswith("Of 8 spam, it takes 0 for spam: 0 would be caught")

    usual = workspace.evaluate()
    assert usual.evaluation.split == "folds"
    in_matrix = usual.evaluation.results[usual.chosen].confusion[usual.spam_column, usual.spam_column]
    for threshold in (0.5, 0.999):
        _, predicted, caught, unsure = map(int, re.findall(r"\d+", usual.threshold_costs().sentences(threshold)[1]))
        assert predicted == caught + unsure == in_matrix == 8


def test_a_report_names_its_data_and_settings_and_no_ignored_word(trained, tmp_path):
    trained.ignore("jackpot")
    quality = trained.evaluate()
    trained.configure(spam_threshold=0.8)
    renewed = quality.renewed(trained.snapshot(), None)
    renewed.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert renewed.evaluation is quality.evaluation
    for fact in ("<dd>mail</dd>", "40, of which 40 are labelled", "alpha = 1.0", "1 ignored word", "<dd>80%</dd>"):
        assert fact in page
    assert "jackpot" not in page


def test_the_command_line_refuses_a_figure_and_leads_to_one(unlabelled, cli):
    answer(unlabelled, [row["id"] for row in cli("review", "--json").lines])
    refusal = cli("evaluate", "--json")
    assert (refusal.status, refusal.out) == (1, "")
    assert "review --spot-check" in refusal.err
    answer(unlabelled, [row["id"] for row in cli("review", "--spot-check", "--json").lines])
    (found,) = cli("evaluate", "--json").lines
    assert (found["split"], found["tested"], found["unlabelled"]["messages"]) == ("spot checks", 30, 80)
    assert found["unlabelled"]["accuracy"] == found["models"]["tuned"]["accuracy"]
    assert "are right" in cli("review").err
