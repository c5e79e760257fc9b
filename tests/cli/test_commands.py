import re
import shlex

import pytest

from nbdesk.cli.arguments import build_parser
from tests.workspace.invented import (
    HAM_WORDS,
    SPAM_WORDS,
    WORKED_EXAMPLE,
    ham,
    labels,
    message,
    read_table,
    spam,
    write_mbox,
    write_table,
)

ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
QUESTIONS = [
    *(["list"], ["list", "--text", "--sort", "from"], ["list", "word"], ["groups"], ["groups", "--by", "list"]),
    *(["review"], ["doubtful"], ["words"], ["word", "cash"], ["word", ""], ["explain", "--text", "cash", "--more"]),
    *(["explain", "--text", ""], ["classes"], ["rules"], ["settings"], ["sources"], ["update"]),
]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("multinomial", (-8.867662, -8.174515)),
        ("bernoulli", (-9.350711, -8.252099)),
        ("complement", (7.481368, 8.174515)),
    ],
)
def test_the_worked_example(cli, tmp_path, model, expected):
    cli("import", write_table(tmp_path / "t.csv", WORKED_EXAMPLE))
    (found,) = cli("explain", "--text", "free meeting cash", "--model", model, "--json").lines
    assert (found["scores"]["ham"], found["scores"]["spam"]) == pytest.approx(expected, abs=1e-6)
    assert found["predicted"] == "spam"
    assert sum(row["by_class"]["ham"] for row in found["contributions"]) == pytest.approx(expected[0], abs=1e-6)
    assert all(row.keys() >= {"token", "field", "count", "by_class"} for row in found["contributions"])
    assert {row["field"] for row in found["contributions"]} >= {"prior", "absent" if model == "bernoulli" else "body"}


def test_import_list_label_undo_and_redo(cli, mail):
    assert (
        "Read 40 messages. The workspace holds 20 ham, 20 spam." in cli("import", mail, "--labels-from", "folders").out
    )
    first = cli("list", "--json", "--text").lines[0]
    assert first == first | {
        "id": 1,
        "subject": "Meeting 0",
        "from": "Ana <ana@example.com>",
        "date": "2026-03-01T12:00:00+00:00",
        "folder": "ham",
        "tags": [],
        "label": "ham",
        "predicted": "ham",
        "verdict": "ham",
    }
    assert first["text"].strip().encode() in ham(0)
    for step, count in ((["label", "Junk E-mail", 1, 2], 2), (["undo"], 0), (["redo"], 2), (["unlabel", 1], 1)):
        assert cli(*step).status == 0
        assert [row["label"] for row in cli("list", "--json").lines].count("Junk E-mail") == count
    assert [row["id"] for row in cli("list", "label:Junk E-mail", "--json").lines] == [2]
    assert [row["id"] for row in cli("list", "subject:Meeting 1", "label:Junk E-mail", "--json").lines] == [2]
    assert len(cli("list", "--json", "--", "-label:spam").lines) == 20


def test_a_correction_lists_the_verdicts_that_it_changed(cli, trained):
    changed = cli("label", "work", "--query", "from:desk", "--changes", "--json")
    assert [row["note"] for row in changed.lines] == ["spam → work"] * 20
    assert "This changed 20 verdicts" in changed.err


def test_classify_gives_a_line_for_every_message_and_stores_nothing(cli, trained, tmp_path):
    before = trained.state()
    new = write_mbox(tmp_path / "new.mbox", [spam(50), ham(50), spam(50), b"\n", ham(0, "X-Mozilla-Status: 0008\n")])
    outcome = cli("classify", new, "--json")
    assert [found["predicted"] for found in outcome.lines][:3] == ["spam", "ham", "spam"]
    keys = {"predicted", "verdict", "scores", "probabilities"}
    assert [set(found) for found in outcome.lines] == [keys, keys, keys, {*keys, "why_unsure"}]
    assert "1 skipped, deleted in Thunderbird" in outcome.err
    assert trained.state() is before


def test_classify_writes_a_table_with_the_original_rows(cli, trained, mail, tmp_path):
    rows = [("7", " ".join(SPAM_WORDS)), ("3", " ".join(HAM_WORDS)), ("3", " ".join(HAM_WORDS))]
    trained.configure(spam_threshold=0.5)
    table, out = write_table(tmp_path / "new.csv", rows, ("id", "text")), tmp_path / "out.csv"
    assert cli("classify", table, "--output", out, "--model", "bernoulli").status == 0
    assert [(row["id"], row["text"], row["verdict"]) for row in read_table(out)] == [
        (*row, verdict) for row, verdict in zip(rows, ["spam", "ham", "ham"], strict=True)
    ]
    assert "--force" in cli("classify", table, "--output", out).err
    for source in (table, mail / "ham.mbox"):
        assert "which nbdesk reads" in cli("classify", table, "--output", source, "--force").err


def test_a_saved_model_scores_without_a_workspace(cli, trained, mail, tmp_path):
    assert "words and addresses" in cli("save-model", tmp_path / "model").out
    found = cli("classify", mail, "--model-file", tmp_path / "model", "--json", "--workspace", tmp_path / "none").lines
    assert [one["predicted"] for one in found] == ["ham"] * 20 + ["spam"] * 20
    assert not (tmp_path / "none").exists()


def test_evaluate_reports_every_model(cli, trained, tmp_path):
    out = cli("evaluate", "--report", tmp_path / "q.html").out.lower()
    assert all(model in out for model in trained.catalog.models)
    assert (tmp_path / "q.html").stat().st_size
    assert len(cli("evaluate", "--json").lines) == 1


def test_export_lists_what_is_missing(cli, trained, mail, tmp_path):
    write_mbox(mail / "ham.mbox", map(ham, range(1, 20)))
    assert re.search("39 messages.*1 missing.*Meeting 0", cli("export", tmp_path / "out").out, re.S)


def test_classes_rules_and_settings_are_kept(cli, trained):
    cli("classes", "--rename", "spam", "rubbish")
    cli("rules", "domain", "example.org", "rubbish")
    cli("settings", "alpha=0.5", "stopwords=off", "languages=german,french", "model=bernoulli")
    assert [(c["class"], c["labels"], c["role"]) for c in cli("classes", "--json").lines] == [
        ("ham", 20, None),
        ("rubbish", 20, "spam"),
    ]
    assert cli("rules", "--json").lines == [{"kind": "domain", "value": "example.org", "class": "rubbish"}]
    (found,) = cli("settings", "--json").lines
    assert found == found | {"alpha": 0.5, "stopwords": False, "languages": ["german", "french"], "model": "bernoulli"}


@pytest.mark.parametrize("labelled", [None, 0, 1, 2])
def test_every_question_has_an_answer_from_the_start(cli, workspace, mail, labelled):
    if labelled is not None:
        workspace.import_mail(mail)
        for id_, name in [(1, "ham"), (21, "spam")][:labelled]:
            workspace.label(id_, name)
    assert [question for question in QUESTIONS if cli(*question).status or cli(*question, "--json").status] == []


def test_a_refusal_is_one_line_and_changes_nothing(cli, trained, mail, tmp_path):
    mistakes = [
        *(["label", "spam", 99], ["label", "spam", 0], ["label", "spam", -1], ["label", "spam", 10**30]),
        *(["label", "spam"], ["label", "unsure", 1], ["label", "spam", "one"], ["redo"], ["frobnicate"]),
        *(["import", mail, "--label", "unsure"], ["import", mail, "--label", ""], ["import", tmp_path / "nope"]),
        *(["import", tmp_path / ("n" * 300)], ["import", mail, "--label", "a", "--labels-from", "folders"]),
        *(["explain", 99], ["explain", "--file", mail / "ham.mbox"], ["explain", 1, "--model", "gaussian"]),
        *(["explain", 1, "--why-not", "nope"], ["explain", "--file", tmp_path / "nope"], ["list", "--nope"]),
        *(["classify", tmp_path / "nope"], ["classify", mail, "--model-file", mail / "ham.mbox"]),
        *(["export", mail / "ham.mbox"], ["export", tmp_path / "a" / "b.csv"], ["export", "x", "--query", "zzzz"]),
        *(["classes", "--rename", "ham", "SPAM"], ["classes", "--merge", "ham", "ham"], ["classes", "--add", ""]),
        *(["classes", "--colour", "ham", "red"], ["rules", "sender", "nobody", "ham"], ["rules", "lean", "a b", "ham"]),
        *(["rules", "lean", "cash"], ["settings", "alpha=0"], ["settings", "alpha=nan"], ["settings", "alpha=x"]),
        *(["settings", "nope=1"], ["settings", "model=nope"], ["settings", "languages=../x"], ["settings", "pairs"]),
        *(["settings", "spam_threshold=1"], ["sources", "--remove", "nope"], ["sources", "--remove", ""]),
        *(["restore", mail], ["words", "--favouring", "nope"], ["list", "--workspace", mail / "ham.mbox"]),
    ]
    before = trained.state()
    for mistake in mistakes:
        outcome = cli(*mistake)
        assert outcome.status, mistake
        assert re.fullmatch(r"nbdesk: [^\n]+[.?]\n", outcome.err), mistake
        assert not outcome.out
        assert trained.state() is before, mistake


def test_arguments_that_are_no_unicode_do_no_harm(cli, trained):
    for arguments in (["label", "\udcff", 1], ["list", "a\udcff"], ["word", "\udcff"], ["rules", "ignore", "\udcff"]):
        assert cli(*arguments).status == 0
    assert labels(trained)["Meeting 0"] == "?"


def test_mail_cannot_steer_the_terminal(cli, trained, tmp_path):
    steering = "\x1b[2J\x9b31m\u202e\x07\x08"
    headers = f"List-Id: <a{steering}b>\nList-Unsubscribe: <x{steering}>\n"
    hostile = message(f"Hi{steering}", f"cash{steering}", f'"Eve{steering}" <e{steering}@example.com>', headers)
    file = write_mbox(tmp_path / "hostile.mbox", [hostile])
    for arguments in [
        *(["import", file, "--label", f"odd{steering}"], ["explain", 41, "--more"], ["classify", file], *QUESTIONS),
        *(
            ["words", "--most", 0],
            ["evaluate"],
            ["list", "label:nope"],
            ["label", f"x{steering}", 1],
            ["undo"],
            ["redo"],
        ),
    ]:
        for outcome in (cli(*arguments, "--json"), cli(*arguments)):
            assert not ACTIVE.search(outcome.out + outcome.err), arguments
    assert "\u202e" in cli("list", "--json").lines[-1]["subject"]


def test_the_demo_runs_in_a_terminal_and_keeps_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("nbdesk.cli.launch._has_display", lambda: False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert "total = score" in cli("demo").out
    assert not list(tmp_path.iterdir())


def test_the_example_in_each_commands_help_is_a_valid_command(cli):
    names = re.findall(r"^    ([a-z-]+) ", cli("--help").out, re.M)
    assert len(names) > 20
    for name in names:
        example = cli(name, "--help").out.rpartition("example:")[2].partition("<")[0]
        assert build_parser().parse_args(shlex.split(example)[1:]).run
