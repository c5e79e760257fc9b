from nbdesk.bayes import training
from tests.workspace.invented import noisy_rows, write_table


def test_a_model_that_two_threads_recount_at_once_is_still_calibrated(workspace, tmp_path, monkeypatch):
    workspace.import_mail(write_table(tmp_path / "rows.csv", noisy_rows()))
    workspace.configure(model="multinomial")

    def fit_after_the_other_thread(*arguments):
        monkeypatch.undo()
        workspace.recount()
        return training.fit(*arguments)

    monkeypatch.setattr(training, "fit", fit_after_the_other_thread)
    assert workspace.rescore().is_up_to_date
