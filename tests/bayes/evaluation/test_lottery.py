import numpy as np
import pytest
from scipy.stats import binomtest

from nbdesk.bayes.evaluation import lottery
from nbdesk.bayes.evaluation.evaluation import evaluate_on_spot_checks
from nbdesk.bayes.evaluation.metrics import exact_interval
from nbdesk.bayes.options import Options
from nbdesk.task import Task
from tests.bayes.synthetic import examples_of, texts_about

FINGERPRINTS = np.random.default_rng(0).integers(2**63, size=2000, dtype=np.uint64)
OLD, ALL = np.arange(1000), np.arange(2000)


def sample_after(answered, mailbox=OLD):
    return lottery.sample_of(FINGERPRINTS, answered, np.setdiff1d(mailbox, answered), hard_picks=0)


def test_the_draw_goes_on_where_it_stopped_and_ends_with_the_mailbox():
    first = lottery.draw(FINGERPRINTS, OLD, 30)
    assert lottery.draw(FINGERPRINTS, np.setdiff1d(OLD, first[:10]), 20).tolist() == first[10:].tolist()
    assert sorted(lottery.draw(FINGERPRINTS, OLD[:3], 30)) == [0, 1, 2]


def test_a_few_skipped_checks_are_counted_as_unanswered():
    drawn = lottery.draw(FINGERPRINTS, OLD, 30)
    sample = sample_after(np.delete(drawn, [0, 7]))
    assert (len(sample.ids), sample.unanswered) == (28, 2)


def test_checks_that_were_answered_selectively_are_no_sample():
    assert len(sample_after(lottery.draw(FINGERPRINTS, OLD, 300)[9::10]).ids) == 0


def test_old_checks_stand_for_a_doubled_mailbox_only_once_the_new_mail_has_had_its_turn():
    answered = lottery.draw(FINGERPRINTS, OLD, 40)
    assert len(sample_after(answered, ALL).ids) < lottery.FEWEST_FOR_A_RANGE
    further = lottery.draw(FINGERPRINTS, np.setdiff1d(ALL, answered), 60)
    assert len(sample_after(np.append(answered, further), ALL).ids) == 100


def test_the_mix_is_the_same_however_often_the_list_is_made():
    at_once, picks, checks = lottery.turns(0, 0, 50), 0, 0
    for is_check in at_once:
        assert lottery.turns(picks, checks, 1) == [is_check]
        picks, checks = picks + (not is_check), checks + is_check
    assert (sum(at_once[:20]), checks) == (lottery.FEWEST_FOR_A_RANGE, lottery.FEWEST_FOR_A_FIGURE)


@pytest.mark.parametrize(("right", "wrong"), [(10, 0), (0, 10), (19, 1), (23, 24), (1990, 10)])
def test_the_exact_interval_equals_scipy_s(right, wrong):
    assert exact_interval(right, wrong) == pytest.approx(tuple(binomtest(right, right + wrong).proportion_ci()))


def test_an_unknown_answer_may_have_been_either():
    assert exact_interval(18, 2, unknown=3) == (exact_interval(18, 5)[0], exact_interval(21, 2)[1])


def test_hard_picks_raise_only_the_upper_end():
    low, high = lottery.Sample(OLD[:40], 0, picked_share=0.05).interval(right=30)
    assert (low, high / 1.05) == pytest.approx(exact_interval(30, 10))


def test_no_spot_check_is_scored_by_a_model_that_saw_its_label():
    """The labels are random, so only a leak could beat chance."""
    examples = examples_of(texts_about(range(100)), np.random.default_rng(0).integers(2, size=100))
    sample = lottery.Sample(np.arange(99, 39, -1), 0)
    found = evaluate_on_spot_checks(examples, sample, Options(), ["tuned", "multinomial"], None, Task())
    assert found.ids.tolist() == list(range(40, 100))
    assert max(result.accuracy for result in found.results) < 0.7
