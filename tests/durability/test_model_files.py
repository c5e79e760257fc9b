import lzma
import random
import textwrap
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from nbdesk import Labelling, NbdeskError, SavedModel
from nbdesk.store import array_file
from nbdesk.text.keys import FIELD_SHIFT, Kind, hashes
from nbdesk.workspace.models import model_file
from tests.workspace.invented import HAM_WORDS, SPAM_WORDS, ham, message, spam, write_mbox, write_table

TEXT_MODELS = ["tuned", "multinomial", "bernoulli", "complement"]
SECRET = "spare key lies under blue flowerpot behind shed door code 482913 locker XK7Q22 card 4111 1111"
CHINESE_SECRET = "备用钥匙在蓝色花盆下面门锁密码是四八二九"
WORD_BITS = np.uint64((1 << 60) - (1 << 13))  # those of a word's hash that every model keeps


def saved_keys(path):
    arrays = array_file.unpack(path.read_bytes())
    return np.concatenate([array.ravel() for array in arrays.values() if array.dtype == "u8"])


def confirmed(path, guesses):
    """The guessed words that the file holds, in any field."""
    is_held = np.isin(hashes([guess.lower() for guess in guesses]) & WORD_BITS, saved_keys(path) & WORD_BITS)
    return [guess for guess, held in zip(guesses, is_held, strict=True) if held]


def chatter(number, words=HAM_WORDS, length=6):
    return " ".join(random.Random(f"chatter {number}").choices(words, k=length))


def teach(workspace, folder, bodies, label="ham"):
    mail = [
        message(f"Re: {number}", body, headers="Content-Type: text/plain; charset=utf-8\n")
        for number, body in enumerate(bodies)
    ]
    workspace.import_mail(write_mbox(folder / f"more-{label}.mbox", mail), Labelling("one", label))


def replies(text):
    """The text, and replies that quote it, each wrapped at another width."""
    quotes = [textwrap.fill(text, width, initial_indent="> ", subsequent_indent="> ") for width in range(14, 44, 5)]
    return [text, *(f"{chatter(n)}\n{quote}\n{chatter(-n)}" for n, quote in enumerate(quotes))]


@pytest.mark.parametrize("model", TEXT_MODELS)
@pytest.mark.parametrize("settings", [{}, {"pairs": True, "stopwords": False, "tfidf": True}])
def test_quoted_and_duplicated_sentences_leave_no_word_and_no_pair(trained, tmp_path, model, settings):
    teach(trained, tmp_path, [*replies(SECRET), *replies(CHINESE_SECRET), *[f"{SECRET} {SECRET} {SECRET}"] * 4])
    trained.configure(**settings)
    trained.save_model(path := tmp_path / "model", model)
    assert confirmed(path, [*SECRET.split(), *CHINESE_SECRET, "budget"]) == ["budget"]
    assert Kind.PAIR not in saved_keys(path) >> FIELD_SHIFT


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_no_number_is_saved_however_many_messages_use_it(trained, tmp_path, model):
    codes = ["482913", "XK7Q22", "４８２９", "5550123"]
    teach(trained, tmp_path, [f"{chatter(n)} {code} {chatter(n + 50)}" for code in codes for n in range(12)][::-1])
    trained.ignore("5550123")
    trained.save_model(path := tmp_path / "model", model)
    assert confirmed(path, [*codes, "4829"]) == []
    assert b"5550123" not in path.read_bytes()


def test_a_much_quoted_sentence_of_common_words_does_not_stand_out_by_its_counts(trained, tmp_path):
    sentence = SPAM_WORDS[:8]
    teach(trained, tmp_path, [f"{chatter(n)}\n> {' '.join(sentence)}" for n in range(40)])
    trained.save_model(path := tmp_path / "model", "multinomial")
    classifier = SavedModel(path).classifier
    _, holders = classifier.trained.model.counts.table(hashes(sentence))
    assert holders[:, classifier.names.index("ham")].max() <= 1


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_the_order_of_a_file_s_keys_is_that_of_their_hashes(trained, tmp_path, model):
    trained.save_model(path := tmp_path / "model", model)
    assert all(first < second for first, second in pairwise(saved_keys(path)))


def test_a_class_of_one_message_does_not_list_that_message_s_words(trained, tmp_path):
    teach(trained, tmp_path, ["claim lunch bonus before review"], "private")
    trained.save_model(path := tmp_path / "model", "multinomial")
    classifier = SavedModel(path).classifier
    _, holders = classifier.trained.model.counts.table(hashes(["claim", "lunch", "bonus", "review"]))
    assert holders.any()
    assert not holders[:, classifier.names.index("private")].any()


@pytest.mark.parametrize("model", ["gaussian", "multinomial"])
def test_a_table_s_lone_long_number_is_not_saved_as_a_mean_or_a_sum(workspace, tmp_path, model):
    rows = [(n + 1, 482913, "a") for n in range(4)] + [(n + 20, n + 1, "b") for n in range(4)] + [(771122, 5, "c")]
    workspace.import_mail(write_table(tmp_path / "table.csv", rows, ("size", "code", "label")))
    workspace.save_model(path := tmp_path / "model", model)
    floats = [array for array in array_file.unpack(path.read_bytes()).values() if array.dtype == "f8"]
    assert max(array.max() for array in floats) < 1000


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_a_file_that_could_keep_no_telling_word_is_sure_of_nothing(workspace, tmp_path, model):
    """Only codes tell these classes apart. The workspace's calibration would make the file far too sure."""
    codes = {"ham": "a1 b2 c3", "spam": "x7 y8 z9"}
    rows = [(label, f"{chatter(f'{label} {n}')} {codes[label]}") for label in codes for n in range(40)]
    workspace.import_mail(write_table(tmp_path / "old.csv", rows))
    workspace.save_model(path := tmp_path / "model", model)
    new = write_table(tmp_path / "new.csv", [("ham", f"{chatter(n)} {codes['ham']}") for n in range(100)])
    assert {found.verdict for found in workspace.classify(new, model)} == {"ham"}
    assert "spam" not in {found.verdict for found in SavedModel(path).classify(new)}


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_two_labels_make_a_file_that_is_unsure(workspace, tmp_path, model):
    table = write_table(tmp_path / "two.csv", [("ham", "see you soon"), ("spam", "win cash")])
    workspace.import_mail(table)
    workspace.save_model(path := tmp_path / "model", model)
    assert [found.verdict for found in SavedModel(path).classify(table)] == ["unsure", "unsure"]


def first_format(model, folder):
    packed = Path(__file__).parent / "files" / f"model-1-{model}.nbdesk.xz"
    (path := folder / "old.nbdesk").write_bytes(lzma.decompress(packed.read_bytes()))
    return path


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_a_file_of_the_first_format_scores_even_after_tokens_have_changed(tmp_path, monkeypatch, model):
    monkeypatch.setattr(model_file, "VERSION", model_file.VERSION + 1)
    found = SavedModel(first_format(model, tmp_path)).classify(write_mbox(tmp_path / "new.mbox", [ham(50), spam(50)]))
    assert [one.predicted for one in found] == ["ham", "spam"]


def test_a_gaussian_file_of_the_first_format_scores(tmp_path):
    table = write_table(tmp_path / "new.csv", [(0.5, 4.2), (10.5, 4.2)], ("width", "height"))
    assert [one.predicted for one in SavedModel(first_format("gaussian", tmp_path)).classify(table)] == ["a", "b"]


@pytest.mark.parametrize("number", ["format", "tokens"])
def test_a_file_from_a_newer_nbdesk_is_refused_as_such(trained, tmp_path, number):
    trained.save_model(path := tmp_path / "model")
    note, arrays = array_file.load(path, dict)
    array_file.save(path, note | {number: note[number] + 1, "entries": "of a new kind"}, arrays)
    with pytest.raises(NbdeskError, match="newer version"):
        SavedModel(path)


def test_a_file_holds_no_parts_of_words(trained, tmp_path):
    assert Kind.STEM in trained.classifier().trained.model.keys >> FIELD_SHIFT
    trained.save_model(tmp_path / "model")
    assert Kind.STEM not in saved_keys(tmp_path / "model") >> FIELD_SHIFT
