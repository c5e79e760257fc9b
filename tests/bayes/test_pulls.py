import numpy as np
import pytest

from nbdesk.bayes import training
from nbdesk.bayes.options import Options
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of, rows_about, texts_about


@pytest.mark.parametrize("class_count", [2, 9])
@pytest.mark.parametrize("name", ["tuned", "multinomial", "bernoulli", "complement", "gaussian"])
def test_a_pull_is_the_difference_of_two_columns_of_the_breakdown(name, class_count):
    topics = np.arange(90) % class_count
    about = rows_about if name == "gaussian" else texts_about
    trained, _ = training.train(name, examples_of(about(topics), topics), Options(), Task())
    block = block_of([*about(topics[:20], seed=1), ""])
    favoured = np.arange(len(block)) % class_count
    rivals = (favoured + 1) % class_count

    by_token, tokens = trained.model.breakdown(block).by_token, np.arange(len(block.tokens))
    expected = by_token[tokens, favoured[block.rows]] - by_token[tokens, rivals[block.rows]]
    assert expected.any()
    assert trained.model.pulls(block, favoured, rivals) == pytest.approx(expected)
