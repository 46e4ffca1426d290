"""A link to a server on loopback, which a test can make slow."""

import queue
import socket
import threading
import time
from contextlib import suppress


def in_background(job, *arguments):
    threading.Thread(target=job, args=arguments, daemon=True).start()


class Relay:
    """What the server sends arrives `delay_s` late. The server may restart behind it."""

    def __init__(self, server):
        self.delay_s, self._server = 0.0, server
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        in_background(self._accept)
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                in_background(self._carry, self._listener.accept()[0])

    def _carry(self, client):
        target = tuple(self._server.address.split(":"))
        with suppress(OSError), client, socket.create_connection(target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replies = queue.SimpleQueue()
            in_background(_read, client, server.sendall)
            in_background(_read, server, lambda it: replies.put((self._due_s(), it)))
            while (reply := replies.get())[1]:
                time.sleep(max(reply[0] - time.monotonic(), 0))
                client.sendall(reply[1])
            client.shutdown(socket.SHUT_RDWR)

    def _due_s(self):
        return time.monotonic() + self.delay_s


def _read(source, pass_on):
    """The last thing passed on is empty."""
    with suppress(OSError):
        while data := source.recv(1 << 16):
            pass_on(data)
    with suppress(OSError):
        pass_on(b"")
