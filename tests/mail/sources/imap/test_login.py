import base64
import json
import logging
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap import connection, login
from nbdesk.mail.sources.imap.errors import Offline, PasswordNeeded, PasswordRefused, UntrustedServer
from nbdesk.mail.sources.imap.secrets import Command, Secret
from nbdesk.mail.sources.imap.source import ImapSource
from tests.dovecot import Dovecot
from tests.mail.sources.imap.scene import account_of


def first_folder(account, given):
    with closing(ImapSource(account, Secret(account, given))) as source:
        return source.folders()[0].name


def test_nothing_connects_before_it_must(scene):
    scene.source.close()
    with pytest.raises(PasswordNeeded):
        first_folder(scene.account, None)
    assert scene.proxy.connections == 0


def test_the_light_modules_load_neither_library():
    modules = "from nbdesk.mail.sources.imap import errors, providers, secrets, thunderbird_accounts"
    code = f"import sys; {modules}; sys.exit(bool({{'imapclient', 'keyring'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("starttls", [False, True])
def test_a_certificate_is_always_checked(scene, starttls):
    server = scene.server
    settings = {"starttls": starttls, "port": server.starttls_port if starttls else server.tls_port}
    with pytest.raises(UntrustedServer, match=r"is not trusted: self.signed"):
        first_folder(account_of(server, ca_file=None, **settings), server.password)
    assert "Login:" not in server.log.read_text()
    assert first_folder(account_of(server, **settings), server.password) == "INBOX"


def test_no_password_is_sent_without_encryption(start):
    server = start(extra="ssl = no").server
    with pytest.raises(UntrustedServer, match="offers no encryption"):
        first_folder(account_of(server, starttls=True, port=server.starttls_port), server.password)
    with pytest.raises(UntrustedServer, match="Try STARTTLS"):
        first_folder(account_of(server, port=server.starttls_port), server.password)
    assert "Login:" not in server.log.read_text()


def test_a_bad_certificate_file_is_named(scene, tmp_path):
    with pytest.raises(NbdeskError, match="Cannot read the certificate"):
        first_folder(account_of(scene.server, ca_file=str(tmp_path / "missing")), "x")
    with pytest.raises(NbdeskError, match="holds no certificate"):
        first_folder(account_of(scene.server, ca_file=__file__), "x")


@pytest.mark.parametrize("extra", ["", "auth_mechanisms = plain\nimap_capability = IMAP4rev1"], ids=["PLAIN", "LOGIN"])
def test_a_password_may_hold_any_character_and_is_never_logged(start, monkeypatch, caplog, extra):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(Dovecot, "password", 'pä"ß\\ 密码')
    scene = start(extra=extra)
    if extra:
        scene.proxy.on_response = lambda line: line.replace(b" AUTH=PLAIN", b"")
    assert scene.source.folders()
    assert bool(scene.proxy.sent("LOGIN")) == bool(extra)
    sent = base64.b64encode(f"\0{Dovecot.user}\0{Dovecot.password}".encode()).decode()
    assert not [word for word in (sent, "密码", "\\xe5\\xaf") if word in caplog.text]


def test_a_refused_password_is_sent_once_and_shown_nowhere(scene):
    password = "not-" + "right"
    scene.proxy.on_response = lambda line: line.replace(b"Authentication failed", password.encode())
    source = ImapSource(scene.account, Secret(scene.account, password))
    for _ in range(2):
        with pytest.raises(PasswordRefused) as caught:
            source.folders()
        assert password not in "".join(traceback.format_exception(caught.value))
    assert len(scene.proxy.sent("AUTHENTICATE")) == 1


def test_a_drop_or_a_busy_server_is_no_refusal_of_the_password(scene):
    scene.proxy.drop_before("AUTHENTICATE")
    with pytest.raises(Offline):
        scene.source.folders()
    scene.proxy.answer = lambda command: b"NO [UNAVAILABLE] later" if command.startswith("AUTH") else None
    with pytest.raises(Offline):
        scene.source.folders()
    scene.proxy.answer = lambda command: None
    assert scene.source.folders()


def test_a_connection_that_was_dropped_while_unused_is_replaced_silently(scene, monkeypatch):
    scene.source.folders()
    scene.proxy.hang_up()
    monkeypatch.setattr(connection, "SECONDS_TRUSTED", -1)
    assert scene.source.folders()


def test_a_silent_server_and_a_closed_port_are_offline(monkeypatch):
    monkeypatch.setattr(login, "CONNECT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        account = Account("a@example.test", "127.0.0.1", silent.getsockname()[1], "a")
        with pytest.raises(Offline, match="did not answer in time"):
            first_folder(account, "x")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        account = Account("a@example.test", "127.0.0.1", closed.getsockname()[1], "a")
        with pytest.raises(Offline, match="Cannot reach"):
            first_folder(account, "x")
        assert ImapSource(account, Secret(account, "x")).why_read_only() is None


def test_an_answer_that_never_comes_is_offline(scene):
    scene.source.folders()
    scene.source._connection._client.socket().settimeout(0.05)
    scene.proxy.on_response = lambda line: b""
    with pytest.raises(Offline, match="did not answer in time"):
        scene.source.folders()


class TokenChecker(BaseHTTPRequestHandler):
    def do_GET(self):
        is_good = self.path.endswith("=good")
        body = json.dumps({"email": Dovecot.user} if is_good else {"error": "invalid_token"}).encode()
        self.send_response(200 if is_good else 401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_xoauth2_takes_its_token_from_a_command(start):
    with HTTPServer(("127.0.0.1", 0), TokenChecker) as checker:
        threading.Thread(target=checker.serve_forever, args=[0.01]).start()
        try:
            scene = start(tokeninfo=f"http://127.0.0.1:{checker.server_port}/?token=")
            assert first_folder(scene.account, Command("echo good", gives_token=True)) == "INBOX"
            with pytest.raises(PasswordRefused, match="refused the token"):
                first_folder(scene.account, Command("echo bad", gives_token=True))
        finally:
            checker.shutdown()
    assert scene.proxy.sent("AUTHENTICATE") == ["AUTHENTICATE XOAUTH2"] * 2
