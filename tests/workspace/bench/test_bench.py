import numpy as np
import pytest
from msgspec.structs import replace

from nbdesk import Labelling, NbdeskError
from nbdesk.bayes.evaluation.evaluation import evaluate
from nbdesk.bayes.options import Options
from nbdesk.mail.message import Message
from nbdesk.task import Task
from nbdesk.text.nltk_tokenizers import tokenize_with
from nbdesk.workspace.bench import alpha_search
from nbdesk.workspace.bench.runs import Difference, described
from nbdesk.workspace.bench.steps import steps_of
from nbdesk.workspace.browse import spot_checks
from tests.workspace.invented import noisy_rows, write_table

MODELS = ["multinomial", "bernoulli", "complement"]


@pytest.fixture
def taught(workspace, tmp_path):
    workspace.import_mail(write_table(tmp_path / "rows.csv", noisy_rows()))
    return workspace


@pytest.mark.parametrize("settings", [{}, {"alpha": 0.05, "pairs": True, "tfidf": True, "min_frequency": 2}])
def test_a_run_gives_the_answers_of_the_full_evaluation_and_changes_nothing(taught, settings):
    run = taught.bench().run(**settings)
    evaluation = evaluate(taught.state().examples, Options(**settings), MODELS, Task())
    assert list(run.outcomes) == MODELS
    for result in evaluation.results[: len(MODELS)]:
        outcome = run.outcomes[result.name]
        assert 0.5 < outcome.accuracy == result.accuracy < 1
        assert (outcome.confusion == result.confusion).all()
    assert taught.catalog.settings.options == Options()


def test_another_tokenizer_changes_the_vocabulary_and_not_the_test(taught):
    bench = taught.bench()
    standard, other = bench.run(), bench.run(tokenizer="whitespace")
    assert other.vocabulary > standard.vocabulary
    assert other.stamp == standard.stamp
    taught.configure(tokenizer="whitespace", alpha=2.0)
    assert taught.bench().stamp == standard.stamp
    taught.label(1, None)
    assert taught.bench().stamp != standard.stamp


def test_with_one_alpha_to_choose_from_the_search_is_tested_like_a_run(taught, monkeypatch):
    monkeypatch.setattr(alpha_search, "ALPHAS", (0.3,))
    bench = taught.bench()
    search, run = bench.best_alpha(), bench.run(alpha=0.3)
    for name in MODELS:
        assert search.curves[name].accuracy == pytest.approx(run.outcomes[name].accuracy)


def test_the_alpha_curve_owes_nothing_to_the_tested_labels(taught):
    plan = taught.bench()._plan
    plan.tests[1:] = []

    def search():
        return alpha_search.curves_of(plan, plan.sample, Options(), MODELS, Task())["multinomial"]

    before = search()
    plan.sample.labels[plan.tests[0]] = 1 - plan.sample.labels[plan.tests[0]]
    after = search()
    assert np.array_equal(before.accuracies, after.accuracies)
    assert after.accuracy == pytest.approx(1 - before.accuracy)
    assert before.accuracies[alpha_search.ALPHAS.index(before.best)] == before.accuracies.max()


def test_the_bench_refuses_bad_settings_and_a_workspace_without_labels(taught):
    with pytest.raises(NbdeskError, match="no setting alfa"):
        taught.bench().run(alfa=1)
    taught.undo()
    with pytest.raises(NbdeskError, match="too few labels"):
        taught.bench()


def test_a_small_difference_is_put_down_to_chance():
    assert not Difference(mended=12, broken=5).is_beyond_chance
    assert Difference(mended=15, broken=4).is_beyond_chance
    assert not Difference(mended=0, broken=0).is_beyond_chance


def test_settings_are_described_by_how_they_differ_from_the_defaults():
    assert described(Options()) == "Defaults"
    assert (
        described(Options(0.1, tokenizer="tweet", removed_stopwords=("you",))) == "α 0.1 · Tweet tokens · Keeping “you”"
    )


def test_the_steps_lead_from_the_text_to_its_counts():
    block = tokenize_with("standard", [Message(subject="Aside", text="The WINNER wins, and keeps winning!")])
    options = Options(stemming="english")
    assert {step.title: step.items for step in steps_of(block, options)} == {
        "Tokens": ["The", "WINNER", "wins", ",", "and", "keeps", "winning", "!"],
        "Words": ["the", "winner", "wins", "and", "keeps", "winning"],
        "Stopwords": ["the", "and"],
        "Stems": ["winner", "win", "keep", "win"],
        "Counts": ["win × 2", "winner × 1", "keep × 1"],
    }
    assert "keep win × 1" in steps_of(block, replace(options, pairs=True))[-1].items


def test_labels_that_do_not_stand_for_the_mail_give_no_figure(workspace, tmp_path):
    rows = noisy_rows()
    workspace.import_mail(write_table(tmp_path / "rows.csv", rows), Labelling("none"))
    for id_ in range(1, 31):
        workspace.label(id_, rows[id_ - 1][0])
    with pytest.raises(NbdeskError, match="spot checks"):
        workspace.bench()
    checks = spot_checks.draw(workspace.snapshot(), 25).tolist()
    for id_ in checks:
        workspace.label(id_, rows[id_ - 1][0])
    assert workspace.bench().run().outcomes["multinomial"].ids.tolist() == sorted(checks)
