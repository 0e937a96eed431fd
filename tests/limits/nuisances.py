"""Devices that misbehave, for the tests here and the `neighbours` benchmark.

Each takes a gateway's URL and a paired device, blocks until it is done, and returns the close code
that it was given, if any.
"""

import socket
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from outrider import byok
from outrider.device.runtimes import hello
from tests.support.waiting import PATIENCE_S

MIB = 1024**2


def dial(url):
    address = urlsplit(url)
    return socket.create_connection((address.hostname, address.port), timeout=PATIENCE_S)


def frame(data, opcode=Opcode.TEXT, fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


class RawSocket:
    """A WebSocket that writes whatever it is given, and reads only when told to."""

    def __init__(self, url, token):
        self.socket = dial(url)
        self.protocol = ClientProtocol(parse_uri(url.replace("http", "ws", 1) + "/byok/ws"))
        request = self.protocol.connect()
        request.headers["Authorization"] = f"Bearer {token}"
        self.protocol.send_request(request)
        self.write(*self.protocol.data_to_send())
        assert self.read()[0].status_code == 101

    def write(self, *pieces):
        """Stops when the gateway hangs up."""
        with suppress(ConnectionError):
            for piece in pieces:
                self.socket.sendall(piece)

    def read(self):
        """The next events, or none once the connection has ended."""
        with suppress(ConnectionError):
            while data := self.socket.recv(MIB):
                self.protocol.receive_data(data)
                if events := self.protocol.events_received():
                    return events
        return []

    def close_code(self):
        while not self.protocol.close_rcvd and self.read():
            pass
        return self.protocol.close_rcvd and self.protocol.close_rcvd.code


@contextmanager
def greeted(url, device, token):
    link = RawSocket(url, token)
    with link.socket:
        link.write(frame(byok.encode_envelope(hello(device, runtimes=[])).encode()))
        assert b"conn.ack" in link.read()[0].data
        yield link


def invalid_utf8(url, device, token):
    with greeted(url, device, token) as link:
        link.write(frame(b'{"type":"\xff\xfe"}'))
        return link.close_code()


def a_frame_of_100_mib(url, device, token):
    head = b"\x81\xff" + (100 * MIB).to_bytes(8) + bytes(4)
    with greeted(url, device, token) as link:
        link.write(head, *[bytes(MIB)] * 100)
        return link.close_code()


def a_flood_of_garbage(url, device, token):
    with greeted(url, device, token) as link:
        link.write(frame(b"?") * 200_000)
        return link.close_code()


def a_message_in_endless_fragments(url, device, token):
    with greeted(url, device, token) as link:
        link.write(frame(b"", fin=False), frame(b"", Opcode.CONT, fin=False) * 100_000)
        return link.close_code()


def a_reader_that_never_reads(url, device, token):
    """It asks for 12 MB of pongs, which is more than the kernel holds for it."""
    with greeted(url, device, token) as link:
        link.write(*[frame(bytes(125), Opcode.PING) * 1000] * 100)


def sockets_that_never_say_hello(url, device, token):
    links = [RawSocket(url, token) for _ in range(200)]
    try:
        [code] = {link.close_code() for link in links}
        return code
    finally:
        for link in links:
            link.socket.close()


def garbage_instead_of_http(url, device, token):
    with dial(url) as connection:
        connection.sendall(b"\x16\x03\x01 not a request\r\n\r\n")
        return int(connection.recv(1024).split()[1])


NUISANCES = {
    invalid_utf8: 1007,
    a_frame_of_100_mib: 1009,
    a_flood_of_garbage: 1008,
    a_message_in_endless_fragments: 1009,
    a_reader_that_never_reads: None,
    sockets_that_never_say_hello: 1002,
    garbage_instead_of_http: 400,
}
