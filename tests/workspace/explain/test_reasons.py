"""What an explanation says in words, and that it is true."""

import random
import re
from dataclasses import replace

import pytest
from msgspec import structs

from nbdesk import Labelling
from nbdesk.workspace.explain import probability
from nbdesk.workspace.explain.counterfactual import NO_SMALL_CHANGE
from nbdesk.workspace.explain.sentences import NOUNS
from nbdesk.workspace.wording import percent
from tests.workspace.invented import HAM_WORDS, SPAM_WORDS, ham, message, spam, write_mbox

MODELS = ["tuned", "multinomial", "bernoulli", "complement"]


def teach(workspace, tmp_path, good_text, spam_text):
    write_mbox(tmp_path / "mail" / "ham", (message(f"n{n}", good_text) for n in range(10)))
    write_mbox(tmp_path / "mail" / "spam", (message(f"m{n}", spam_text) for n in range(10)))
    workspace.import_mail(tmp_path / "mail", Labelling("folders"))


def wording_of(explanation):
    return next(group for group in explanation.groups() if group.topic == "wording")


def test_a_phrase_is_quoted_as_it_stands_in_the_message(workspace, tmp_path):
    teach(workspace, tmp_path, "lunch on friday", "Verify your Account. Urgent")
    explanation = workspace.explain(text="Hello. Verify your Account. Thanks")
    assert wording_of(explanation).examples == ["“Verify your Account”"]
    assert "“Verify your Account”" in explanation.sentence()


@pytest.mark.parametrize(
    "text", ["that the and 4711 f ! prize", "para sua com os 4711 f não uma prize"], ids=["english", "portuguese"]
)
def test_stopwords_letters_and_numbers_count_but_are_never_cited(workspace, tmp_path, text):
    teach(workspace, tmp_path, "lunch friday", text)
    explanation = workspace.explain(text=text)
    assert len([row for row in explanation.contributions if row.field == "body"]) > 5
    assert wording_of(explanation).examples == ["“prize”"]
    flip = workspace.what_would_change(explanation)
    assert flip is None or set(flip.words) <= {"prize"}


@pytest.mark.parametrize("model", MODELS)
def test_mostly_is_said_only_of_a_group_that_makes_up_most(trained, model):
    chance, said = random.Random(3), 0
    for _ in range(25):
        words = " ".join(chance.choices(HAM_WORDS + SPAM_WORDS, k=chance.randint(1, 6)))
        sender = chance.choice(["Ana <ana@example.com>", "Desk <desk@mail.example.net>"])
        explanation = trained.explain(text=message("x", words, sender).decode(), model=model)
        pulls = {NOUNS[group.topic]: group.pull for group in explanation.groups()}
        if claim := re.search(rf"mostly (?:because of )?({'|'.join(pulls)})", explanation.sentence()):
            said += 1
            assert pulls[claim[1]] > sum(pull for pull in pulls.values() if pull > 0) / 2
    assert said


def test_a_phrase_does_not_run_from_one_clause_into_the_next(workspace, tmp_path):
    teach(workspace, tmp_path, "lunch on friday", "prize if winner")
    assert sorted(wording_of(workspace.explain(text="prize if winner")).examples) == ["“prize”", "“winner”"]


def test_recipients_are_a_reason_of_their_own(workspace, tmp_path):
    def sent_to(name, number):
        return message(f"n{number}", "see the notes", headers=f"To: {name}@example.com\n")

    for name in ("sales", "legal"):
        write_mbox(tmp_path / "mail" / name, (sent_to(name, number) for number in range(10)))
    workspace.import_mail(tmp_path / "mail", Labelling("folders"))
    explanation = workspace.explain(text=sent_to("legal", 11).decode())
    first = explanation.groups()[0]
    assert (first.topic, first.summary) == ("recipients", "to legal@example.com")
    assert "because of who it is sent to" in explanation.sentence()


def test_a_strangers_address_is_not_cited_where_only_a_word_of_it_is_known(workspace, tmp_path):
    write_mbox(tmp_path / "mail" / "ham", map(ham, range(10)))
    write_mbox(tmp_path / "mail" / "spam", (message(f"m{n}", "win", f"offers@shop{n}.example") for n in range(10)))
    workspace.import_mail(tmp_path / "mail", Labelling("folders"))
    explanation = workspace.explain(text=message("Hello", "win", "offers@new.example").decode())
    sender = next(group for group in explanation.groups() if group.topic == "sender")
    assert sender.examples[0] == "“offers” in the sender’s address"


def test_a_class_is_quoted_so_that_any_name_reads_as_one(trained):
    trained.rename_class("ham", "Training")
    assert trained.explain(1).sentence().startswith("It looks like your “Training” mail")


def test_the_starting_point_of_a_textbook_model_is_the_share_of_labels(trained):
    trained.label([21, 22, 23], "ham")
    assert trained.explain(30, model="multinomial").groups()[-1].summary == "more is labelled ham than spam"


def test_the_starting_point_of_tuned_names_the_class_of_mail_with_nothing_familiar(trained):
    trained.label([21, 22, 23], "ham")
    leaning = trained.explain(text="quokka").prediction.predicted
    assert trained.explain(30).groups()[-1].summary.endswith(f"starts out leaning to {leaning}")


def test_with_more_classes_the_starting_point_speaks_only_of_the_two_compared(trained):
    trained.label([1, 2, 3], "work")
    start = trained.explain(30).groups()[-1]
    assert "leaning" not in start.summary
    assert start.summary.startswith("a head start for")


def test_a_guard_that_made_the_verdict_unsure_has_its_say(trained):
    explanation = trained.explain(30)
    guarded = structs.replace(explanation.prediction, verdict="unsure", why_unsure="Most of its words are new.")
    assert replace(explanation, prediction=guarded).sentence().startswith("Most of its words are new.")


def test_the_steps_end_in_the_probability_and_name_the_lead_that_a_verdict_takes(trained):
    for text in ("casino jackpot lottery prize cash", "casino budget jackpot", "budget meeting"):
        explanation = trained.explain(text=text)
        first, second, third = probability.steps(explanation)
        assert second.endswith(f"{percent(explanation.prediction.confidence)}.")
        lead, needed = (float(re.search(r"([\d.]+)\.$", step)[1]) for step in (first, third))
        assert (lead >= needed) == (explanation.prediction.verdict != "unsure")


def test_where_no_few_words_would_change_it_a_group_is_named(workspace, tmp_path):
    many = [f"offer{chr(97 + n)}" for n in range(20)]
    write_mbox(tmp_path / "mail" / "ham", map(ham, range(10)))
    write_mbox(tmp_path / "mail" / "spam", (message(f"m{n}", " ".join(many), "x@other.example") for n in range(10)))
    workspace.import_mail(tmp_path / "mail", Labelling("folders"))

    def change(sender):
        raw = message("x", " ".join(many), sender).decode()
        return str(workspace.what_would_change(workspace.explain(text=raw, model="multinomial")) or NO_SMALL_CHANGE)

    assert change("Ana <ana@example.com>").endswith("leaving aside its wording, it would lean to “ham”.")
    assert change("x@other.example") == NO_SMALL_CHANGE


@pytest.mark.parametrize(
    ("sender", "headers", "sentence"),
    [
        ("ana@example.com", "", "You have 20 other messages from this sender, all labelled “ham”."),
        ("bo@example.com", "", "no other mail from this sender, but 20 messages from example.com, all labelled “ham”."),
        ("bo@new.example", "", "You have no other mail from anyone at new.example."),
        ("ana@example.com", "Authentication-Results: mx; dmarc=fail\n", "“ham”, but this one may be forged."),
    ],
)
def test_the_history_with_a_sender_leaves_out_the_message_itself(trained, tmp_path, sender, headers, sentence):
    trained.import_mail(write_mbox(tmp_path / "new.mbox", [message("New", "hello", sender, headers)]))
    assert trained.explain(41).history.sentence.endswith(sentence)


def test_the_history_is_silent_on_a_domain_whose_mail_is_of_every_kind(trained):
    trained.label(range(1, 11), "spam")
    explanation = trained.explain(text=message("New", "hello", "bo@example.com").decode())
    assert explanation.history.sentence == "You have no mail from this sender."


def test_the_history_counts_each_label(trained):
    trained.label([1, 2], "spam")
    trained.label([3], None)
    assert trained.explain(4).history.sentence.endswith(
        "19 other messages from this sender, 16 of them labelled “ham”, 2 “spam” and 1 not labelled."
    )


def test_the_command_gives_the_groups_and_warnings_in_text_and_in_json(trained, cli, tmp_path):
    (path := tmp_path / "one.eml").write_bytes(spam(50, "Reply-To: boss@elsewhere.example\n"))
    (found,) = cli("explain", "--file", path, "--json").lines
    assert [warning.keys() for warning in found["warnings"]] == [{"kind", "text"}]
    for group in found["groups"]:
        rows = [row for row in found["contributions"] if row["group"] == group["group"]]
        assert sum(row["by_class"]["spam"] for row in rows) == pytest.approx(group["by_class"]["spam"])
    text = cli("explain", "--file", path).out
    for said in (
        found["sentence"],
        found["sender_history"],
        found["warnings"][0]["text"],
        found["groups"][0]["summary"],
    ):
        assert said in text
