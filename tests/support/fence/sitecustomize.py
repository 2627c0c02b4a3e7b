"""Lets the tests, and each Python process that they start, reach only the servers that they have started.

The folder that WRAP_TEST_FENCE names has a file for each address that one of them has bound. Any other
connection or lookup is refused and noted in its file `strays`, for which conftest.py fails the test.
"""

import os
import socket

_FOLDER = os.environ["WRAP_TEST_FENCE"]
_INTERNET = (socket.AF_INET, socket.AF_INET6)
_bind, _getaddrinfo = socket.socket.bind, socket.getaddrinfo


def _file_of(address):
    return os.path.join(_FOLDER, f"{address[0]} {address[1]}")


def _note_stray(target):
    with open(os.path.join(_FOLDER, "strays"), "a") as file:
        print(target, file=file)


def bind(self, address):
    _bind(self, address)
    if self.family in _INTERNET:
        open(_file_of(self.getsockname()), "w").close()


def fenced(connect):
    def checked(self, address):
        if self.family in _INTERNET and not os.path.exists(_file_of(address)):
            _note_stray(address)
            raise ConnectionRefusedError(f"no test has started a server at {address}")
        return connect(self, address)

    return checked


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    host = "127.0.0.1" if host == "localhost" else host
    try:
        return _getaddrinfo(host, port, family, type, proto, flags | socket.AI_NUMERICHOST)
    except socket.gaierror:
        _note_stray(host)
        raise


socket.socket.bind = bind
socket.socket.connect = fenced(socket.socket.connect)
socket.socket.connect_ex = fenced(socket.socket.connect_ex)
socket.getaddrinfo = getaddrinfo
socket.gethostbyname = lambda host: getaddrinfo(host, None, socket.AF_INET)[0][4][0]
socket.getfqdn = lambda name="": name or "localhost"  # http.server would ask the name server
