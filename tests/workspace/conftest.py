import pytest

from nbdesk.bayes import training


@pytest.fixture
def trainings(monkeypatch):
    """The names of the models that have been trained."""
    names, train = [], training.train

    def noting(name, *arguments):
        names.append(name)
        return train(name, *arguments)

    monkeypatch.setattr(training, "train", noting)
    return names
