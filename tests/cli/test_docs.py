"""The examples in the docs run as written."""

import inspect
import re
import shlex
from pathlib import Path

import pytest

from nbdesk import Workspace
from tests.workspace.invented import WORKED_EXAMPLE, ham, spam, write_mbox, write_table

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)
    assert found
    return found


@pytest.fixture(autouse=True)
def _in_a_folder_of_the_files_that_they_name(mail, tmp_path, monkeypatch):
    mail.rename(tmp_path / "Mail")
    write_mbox(tmp_path / "Mail" / "Newsletters.mbox", [ham(50)])
    write_mbox(tmp_path / "junk.mbox", [spam(50)])
    write_mbox(tmp_path / "new.mbox", [spam(51), ham(51)])
    write_table(tmp_path / "messages.csv", [(label, f"{text} {n}") for n in range(5) for label, text in WORKED_EXAMPLE])
    monkeypatch.chdir(tmp_path)


def test_the_commands_run(cli):
    for line in "".join(examples("cli.md", "sh")).splitlines():
        assert cli(*shlex.split(line)[1:]).status == 0, line


def test_every_command_is_described(cli):
    page = (DOCS / "cli.md").read_text("utf-8")
    assert [name for name in re.findall(r"^    ([a-z-]+) ", cli("--help").out, re.M) if f"`{name}" not in page] == []


def test_the_python_examples_run_and_their_workspace_can_be_restored(cli):
    for example in examples("api.md", "python"):
        exec(example, {})
    (line,) = examples("safety.md", "sh")
    assert cli(*shlex.split(line)[1:]).out.endswith("Restored 41 labels.\n")


def test_the_signatures_in_the_api_page_are_the_real_ones():
    tables = "\n".join(re.findall(r"^\| (`.*?) \|", (DOCS / "api.md").read_text("utf-8"), re.M))
    described = re.findall(r"`(\w+)\((.*?)\)`", tables)
    assert len(described) > 40
    for name, parameters in described:
        real = list(inspect.signature(getattr(Workspace, name)).parameters)[1:]
        assert re.findall(r"(?:^|, )\**(\w+)", parameters) == real, name


def test_the_examples_of_the_bench_run(cli):
    for line in "".join(examples("bench.md", "sh")).splitlines():
        assert cli(*shlex.split(line)[1:]).status == 0, line
    (example,) = examples("bench.md", "python")
    exec(example, {})
