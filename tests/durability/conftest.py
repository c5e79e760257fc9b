import pytest

from tests.workspace.invented import ham, spam, write_mbox


@pytest.fixture(scope="session")
def much_mail(tmp_path_factory):
    """3,000 messages in 9 MB: several batches, and enough to start the workers."""
    folder = tmp_path_factory.mktemp("much")
    padding = f"X-Padding: {'x' * 2800}\n"
    for name, write in (("ham", ham), ("spam", spam)):
        write_mbox(folder / f"{name}.mbox", (write(number, padding) for number in range(100, 1600)))
    return folder
