import numpy as np
import pytest

from nbdesk.bayes.guards import Guard, Guards
from nbdesk.bayes.options import Options
from nbdesk.bayes.training import train, train_to_share
from nbdesk.bayes.tuned.passages import scores_with_passages
from nbdesk.mail.message import Message
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of, texts_about

GOOD, SPAM = 0, 1
IS_SPAM = np.array([False, True])


def trained(samples, labels):
    return train("tuned", examples_of(samples, labels, spam_classes=(SPAM,)), Options(), Task())[0]


def raised(found, samples):
    scores = scores_with_passages(found.model, block_of(samples), IS_SPAM)
    return found.guards.raised_by(scores, IS_SPAM).tolist()


def share_called_spam(found, samples):
    scores = found.model.scores(block_of(samples))
    is_likely = found.calibration.probabilities(scores)[:, SPAM] >= 0.95
    return np.mean(is_likely & (found.guards.raised_by(scores, IS_SPAM) == Guard.NONE))


@pytest.fixture(scope="module")
def usual():
    topics = [GOOD, SPAM] * 100
    return trained(texts_about(topics), topics)


def test_usual_mail_raises_no_guard(usual):
    assert set(raised(usual, texts_about([GOOD, SPAM] * 20, seed=1))) == {Guard.NONE}


def test_mail_in_another_language_is_unfamiliar_though_a_word_is_known(usual):
    assert raised(usual, ["我们明天在上海开会 t1w1", "我们"]) == [Guard.UNFAMILIAR, Guard.NO_KNOWN_WORDS]


@pytest.mark.parametrize("good_words_before", [0, 350, 700])
def test_a_passage_of_spam_is_found_wherever_it_hides(usual, good_words_before):
    good = texts_about([GOOD], length=1400, seed=1)[0].split()
    (spam,) = texts_about([SPAM], length=100, seed=2)
    padded = " ".join([*good[:good_words_before], spam, *good[good_words_before:]])
    seems_spam = usual.model.scores(block_of([padded])).values.argmax() == SPAM
    assert raised(usual, [padded, " ".join(good)]) == [Guard.NONE if seems_spam else Guard.SPAM_PASSAGE, Guard.NONE]
    assert not (seems_spam and good_words_before)


@pytest.mark.parametrize("good_count", [1, 5, 20])
def test_a_few_good_labels_beside_much_spam_lose_no_good_mail(good_count):
    topics = [GOOD] * good_count + [SPAM] * 400
    found = trained(texts_about(topics, on_topic=0.2), topics)
    assert share_called_spam(found, texts_about([GOOD] * 300, on_topic=0.2, seed=1)) <= 0.02
    assert found.guards.sentence(found.guards.spam_guard).endswith("Label about 20 more good messages.")


def test_a_shared_model_keeps_its_guards():
    topics = [GOOD] * 5 + [SPAM] * 100
    examples = examples_of(texts_about(topics), topics, spam_classes=(SPAM,))
    assert train_to_share("tuned", examples, Options(), Task()).guards.spam_guard == Guard.FEW_GOOD_LABELS


def sent_to(address, topic, count, seed=0):
    return [Message(recipients=address, text=text) for text in texts_about([topic] * count, seed=seed)]


def test_good_labels_from_another_account_do_not_condemn_this_account_s_mail():
    labels = [GOOD] * 100 + [SPAM] * 100
    spam = sent_to("me@home.test", SPAM, 100)
    found = trained(sent_to("desk@work.test", GOOD, 100) + spam, labels)
    assert found.guards.spam_guard == Guard.OTHER_ACCOUNT
    assert share_called_spam(found, sent_to("me@home.test", 2, 100, seed=1)) <= 0.02
    assert share_called_spam(found, sent_to("me@home.test", SPAM, 100, seed=1)) >= 0.6
    assert trained(sent_to("me@home.test", GOOD, 100) + spam, labels).guards.spam_guard == Guard.NONE


def test_every_guard_says_what_would_help():
    sentences = [Guards().sentence(guard) for guard in Guard]
    assert sentences[0] is None
    assert all("label" in sentence.split(". ")[-1].lower() for sentence in sentences[1:])
