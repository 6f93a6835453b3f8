"""A loopback TCP relay whose connections a test can cut."""

import socket
import threading
from contextlib import suppress


class Relay:
    """Use it in a `with`. It listens on `port`, by default any that is free."""

    def __init__(self, to_port, port=0):
        self._to_port = to_port
        self._listener = socket.create_server(("127.0.0.1", port))
        self._links = []
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self.cut()

    def cut(self):
        """Returns how many connections were open."""
        links = list(self._links)
        for link in links:
            _hang_up(*link)
        return len(links)

    def _accept(self):
        with suppress(OSError), self._listener:
            while near := self._listener.accept()[0]:
                threading.Thread(target=self._link, args=(near,), daemon=True).start()

    def _link(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._to_port)) as far:
            self._links.append((near, far))
            back = threading.Thread(target=_pump, args=(far, near), daemon=True)
            back.start()
            _pump(near, far)
            back.join()
            self._links.remove((near, far))


def _pump(source, sink):
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            sink.sendall(data)
    _hang_up(source, sink)


def _hang_up(*sockets):
    for end in sockets:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
