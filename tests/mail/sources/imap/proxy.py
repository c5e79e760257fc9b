"""Stands between a source and Dovecot on loopback. It records what is sent, and can change it or hang up."""

import select
import socket
import ssl
import threading
from contextlib import suppress


class HangUp(Exception):
    """Raised by a hook, to drop the connection."""


class Proxy:
    """`on_command` and `on_response` take a line and give what is passed on. `answer` may reply in Dovecot's place."""

    def __init__(self, server):
        self.commands = []  # without their tags
        self.bytes_received = 0
        self.connections = 0
        self.on_command = self.on_response = lambda line: line
        self.answer = lambda command: None
        self._server = server
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(server.certificate, server.folder / "key.pem")
        self._listener = socket.create_server((server.host, 0))
        self.port = self._listener.getsockname()[1]
        self._sockets, self._threads = [], []
        self._is_closing = False

    def __enter__(self):
        self._accepting = threading.Thread(target=self._accept)
        self._accepting.start()
        return self

    def __exit__(self, *_):
        self._is_closing = True
        socket.create_connection((self._server.host, self.port)).close()
        self._accepting.join()
        self.hang_up()
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def hang_up(self):
        for one in self._sockets:
            with suppress(OSError):
                socket.socket.shutdown(one, socket.SHUT_RDWR)

    def sent(self, start):
        return [command for command in self.commands if command.startswith(start)]

    def before(self, start, action):
        """Does something once, just before the next such command reaches the server."""
        pending = [action]

        def hook(line):
            if pending and line.partition(b" ")[2].startswith(start.encode()):
                pending.pop()()
            return line

        self.on_command = hook

    def drop_before(self, start):
        def hang_up():
            raise HangUp

        self.before(start, hang_up)

    def drop_after(self, start):
        """The server carries out the next such command, and its answer is lost."""
        pending, count = [start], len(self.commands)

        def hook(line):
            is_due = pending and any(command.startswith(start) for command in self.commands[count:])
            if is_due and not line.startswith(b"*"):
                pending.pop()
                raise HangUp
            return b"" if is_due else line

        self.on_response = hook

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            if self._is_closing:
                client.close()
                return
            self.connections += 1
            self._threads.append(threading.Thread(target=self._serve, args=[client]))
            self._threads[-1].start()

    def _serve(self, plain):
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            suppress(OSError, HangUp),
            plain,
            self._context.wrap_socket(plain, server_side=True) as client,
            socket.create_connection((self._server.host, self._server.starttls_port)) as upstream,
        ):
            self._sockets.append(client)
            self._relay(client, upstream)

    def _relay(self, client, upstream):
        unread = {client: b"", upstream: b""}
        while True:
            side = client if client.pending() else select.select([client, upstream], [], [])[0][0]
            data = side.recv(1 << 20)
            if not data:
                return
            *lines, unread[side] = (unread[side] + data).split(b"\n")
            if side is upstream:
                self.bytes_received += len(data)
                client.sendall(b"".join(self.on_response(line + b"\n") for line in lines))
                continue
            for line in lines:
                tag, _, command = line.rstrip().partition(b" ")
                self.commands.append(command.decode(errors="replace"))
                if answer := self.answer(self.commands[-1]):
                    client.sendall(b"%b %b\r\n" % (tag, answer))
                else:
                    upstream.sendall(self.on_command(line + b"\n"))
