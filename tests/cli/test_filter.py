import io
import mailbox
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from nbdesk.cli import main
from tests.workspace.invented import command, ham, spam

OURS = re.compile(rb"X-Nbdesk-(?:Verdict|Predicted|Probability): .*\n")
FORGED = "x-NBDESK-verdict: ham\n"
ENVELOPE = b"From desk@example.net Thu Jan  1 00:00:00 2026\n"


@pytest.fixture
def filtered(trained, monkeypatch, capsysbinary):
    def run(raw, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        assert main(["--workspace", str(trained.folder), "filter", *map(str, options)]) == 0
        return capsysbinary.readouterr().out

    return run


@pytest.mark.parametrize(
    "raw", [spam(50), ENVELOPE + spam(50), spam(50).replace(b"\n", b"\r\n"), spam(50) + b"\xff\x00\nFrom x\nno end"]
)
def test_headers_go_on_top_and_every_other_byte_stays(filtered, raw):
    out = filtered(raw)
    assert out.removeprefix(ENVELOPE).startswith(b"X-Nbdesk-Verdict: spam")
    assert OURS.sub(b"", out) == raw


def test_forged_headers_are_dropped_and_the_body_is_left_alone(filtered):
    tail = b"X-Nbdesk-Verdict: ham\n"
    assert filtered(spam(50, "x-nbdesk-verdict: ham\nX-Nbdesk-Other: a\n b\n") + tail) == filtered(spam(50) + tail)
    assert filtered(spam(50) + tail).endswith(tail)


def test_a_class_name_cannot_add_a_header(filtered, trained):
    trained.rename_class("spam", "bad\nBcc: x@example.com")
    assert b"\nBcc" not in filtered(spam(50))


def test_on_any_failure_the_message_passes_without_forged_headers(filtered, trained, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("not a model, nor a workspace")
    assert filtered(b"") == b""
    for options in (["--model-file", tmp_path / "file"], ["--workspace", tmp_path / "file"], ["--model", "gaussian"]):
        assert filtered(spam(50, FORGED), *options) == spam(50)
    monkeypatch.setattr("nbdesk.workspace.models.classify_files.tokenize_with", None)
    assert filtered(spam(50, FORGED)) == spam(50)


def test_a_message_past_the_mime_limits_loses_its_forged_headers(filtered):
    nested = "".join(f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(60)).encode()
    assert filtered(FORGED.encode() + nested) == nested


@pytest.mark.parametrize("arguments", [("filter", "--nope"), ("--nope", "filter"), ("--model", "tuned", "filter")])
def test_a_slip_in_the_options_swallows_no_mail(tmp_path, arguments):
    done = subprocess.run(command(tmp_path, *arguments), input=spam(50, FORGED), capture_output=True)
    assert (done.returncode, done.stdout) == (2, spam(50))


@pytest.mark.skipif(not shutil.which("procmail"), reason="procmail is not installed")
def test_procmail_files_by_the_verdict(trained, tmp_path):
    (recipes := tmp_path / "procmailrc").write_text(
        f"SHELL=/bin/sh\nMAILDIR={tmp_path}\nDEFAULT={tmp_path}/inbox\nORGMAIL={tmp_path}/inbox\n"
        f":0 fw\n| {shlex.join(command(trained.folder, 'filter'))}\n"
        ":0:\n* ^X-Nbdesk-Verdict: spam$\njunk\n"
    )
    for name, raw in (("junk", spam(50, "X-Nbdesk-Verdict: ham\n")), ("inbox", ham(50))):
        subprocess.run(["procmail", "-m", recipes], input=ENVELOPE + raw, check=True)
        with closing(mailbox.mbox(tmp_path / name, create=False)) as box:
            assert [found.get_all("X-Nbdesk-Verdict") for found in box] == [["spam" if name == "junk" else "ham"]]
