import pytest

from tests.workspace.invented import write_table

SPAM, HAM = "win a cash prize today", "the meeting agenda is attached"
ROWS = [("SPAM", SPAM), (" Spam", HAM), ("ham", HAM), ("Ham", HAM), ("phishing", SPAM), ("", SPAM)]


@pytest.fixture(autouse=True)
def _taught(cli, tmp_path):
    rows = [(label, f"{text} {n}") for n in range(10) for label, text in (("spam", SPAM), ("ham", HAM))]
    assert cli("import", write_table(tmp_path / "train.csv", rows)).status == 0
    assert cli("settings", "model=multinomial").status == 0


def test_a_labelled_table_gets_its_accuracy_aside_and_the_same_lines_as_an_unlabelled_one(cli, tmp_path):
    labelled = write_table(tmp_path / "labelled.csv", ROWS)
    bare = tmp_path / "bare.csv"
    bare.write_text("\n".join(["text", *(text for _, text in ROWS)]))
    for form in ([], ["--json"]):
        scored, plain = cli("classify", labelled, *form), cli("classify", bare, *form)
        assert (scored.out, plain.err) == (plain.out, "")
        assert scored.err.startswith("75.00% right: 1 mistake in 4.")
    assert "Left out: 1 row, as the model has no class for “phishing”." in scored.err
    assert "Left out: 1 row with no label." in scored.err
    assert "75.00% right" in cli("classify", labelled, "--output", tmp_path / "out.csv").err


def test_the_accuracy_alone_as_json_follows_a_renamed_class(cli, tmp_path):
    cli("classes", "--rename", "ham", "good")
    (card,) = cli("classify", write_table(tmp_path / "new.csv", ROWS), "--accuracy", "--json").lines
    confusion = {
        name: dict(zip(card["classes"], row, strict=True))
        for name, row in zip(card["classes"], card["confusion"], strict=True)
    }
    assert confusion == {"spam": {"spam": 1, "good": 1}, "good": {"spam": 0, "good": 2}}
    assert (card["accuracy"], card["unknown_labels"], card["unlabelled"]) == (0.75, {"phishing": 1}, 1)


def test_labels_that_are_all_unknown_give_no_figure(cli, tmp_path):
    scored = cli("classify", write_table(tmp_path / "new.csv", [("1", SPAM), ("0", HAM)]))
    assert scored.err == "There is no accuracy, as the model has no class for “1” and “0”.\n"


def test_a_table_with_an_unclear_label_column_is_scored_and_the_column_can_be_named(cli, tmp_path):
    path = tmp_path / "two.csv"
    path.write_text(f"label,class,text\nspam,ham,{SPAM}\nham,ham,{HAM}\nspam,spam,{SPAM} now\nham,spam,{HAM} now\n")
    scored = cli("classify", path, "--json")
    assert (len(scored.lines), scored.err) == (4, "")
    assert cli("classify", path, "--accuracy").status != 0
    assert cli("classify", path, "--accuracy", "--label-column", "class").out.startswith("50.00% right")


def test_the_stopwords_in_force_can_be_listed(cli):
    words = cli("settings", "added_stopwords=ur,lol", "removed_stopwords=you", "--stopwords").out.split()
    assert {"ur", "lol", "the"} <= set(words)
    assert "you" not in words
