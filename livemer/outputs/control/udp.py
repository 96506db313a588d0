"""Sending datagrams to a receiver that may come and go."""

import socket
from collections.abc import Callable, Iterable

from livemer.errors import LivemerError


class Receiver:
    def __init__(self, protocol: str, host: str, port: int, report: Callable[[str], None]) -> None:
        self._title, self._report, self._is_failing = f"{protocol} to {host}:{port}", report, False
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise LivemerError(
                f"cannot find the {protocol} host '{host}': check its name"
            ) from error
        # Looked up once, and IPv4 first: most receivers hear only that.
        best = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        self._address = best[4]
        self._socket = socket.socket(best[0], socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._socket.setblocking(False)

    def close(self) -> None:
        self._socket.close()

    def send(self, datagrams: Iterable[bytes]) -> None:
        try:
            for datagram in datagrams:
                self._socket.sendto(datagram, self._address)
        except OSError as error:  # The network may come back, and the show goes on.
            if not self._is_failing:
                self._is_failing = True
                self._report(f"cannot send {self._title}: {error.strerror}")
