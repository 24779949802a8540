"""Runs a command with gRPC servers around it, which it finds through the environment."""

import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import grpc
import h2.config
import h2.connection
import h2.events
from loopback import certify


class Real(grpc.GenericRpcHandler):
    """Its messages are plain bytes."""

    def __init__(self):
        self.marks = {}

    def mark(self, name):
        return self.marks.setdefault(name, threading.Event())

    def service(self, details):
        name = details.method.rpartition("/")[2]
        if name == "flood":
            return grpc.unary_stream_rpc_method_handler(self.flood)
        method = getattr(self, name, None)
        return method and grpc.unary_unary_rpc_method_handler(method)

    def echo(self, request, _):
        return request

    def peer(self, _, context):
        return context.peer().encode()

    def header(self, request, context):
        return dict(context.invocation_metadata())[request.decode()].encode()

    def remaining(self, _, context):
        return b"%d" % context.time_remaining()

    def refuse(self, request, context):
        context.abort(grpc.StatusCode.NOT_FOUND, request.decode())

    def hang(self, name, context):
        """Marks when it begins and when it is given up; ends when told to."""
        context.add_callback(self.mark(name + b" ended").set)
        context.add_callback(self.mark(name + b" go").set)
        self.mark(name + b" began").set()
        return self.wait(name + b" go", context)

    def wait(self, name, _):
        return b"yes" if self.mark(name).wait(60) else b"no"

    def tell(self, name, _):
        self.mark(name).set()
        return b""

    def flood(self, _, __):
        yield from [bytes(1 << 20)] * 64
        self.mark(b"flooded").set()


def framed(message, flag=0):
    return struct.pack(">BI", flag, len(message)) + message


class Faulty:
    """One connection, on which each method breaks something."""

    seen = {}  # noqa: RUF012

    def __init__(self, peer):
        self.peer = peer
        self.http = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))

    def serve(self):
        self.http.initiate_connection()
        with self.peer, suppress(OSError):
            while data := self.peer.recv(65536):
                for event in self.http.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived):
                        self.handle(event.stream_id, dict(event.headers)[b":path"].decode()[1:])
                self.peer.sendall(self.http.data_to_send())

    def answer(self, stream, body, trailers=(("grpc-status", "0"),)):
        self.http.send_headers(stream, [(":status", "200"), ("content-type", "application/grpc")])
        self.http.send_data(stream, body, end_stream=not trailers)
        if trailers:
            self.http.send_headers(stream, trailers, end_stream=True)

    def handle(self, stream, name):
        count = self.seen[name] = self.seen.get(name, 0) + 1
        bodies = {
            "short": framed(b"abc")[:-1],
            "twice": framed(b"a") * 2,
            "empty": b"",
            "compressed": framed(b"a", 1),
        }
        if name in bodies:
            self.answer(stream, bodies[name])
        elif name == "unfinished":
            self.answer(stream, framed(b"a"), None)
        elif name == "garbled":
            self.answer(stream, b"", [("grpc-status", "x"), ("grpc-message", "50% %ff")])
        elif name == "proxy":
            self.http.send_headers(stream, [(":status", "503")], end_stream=True)
        elif name == "reset":
            self.http.reset_stream(stream, 2)
        elif name == "refused_always" or (name == "refused_once" and count == 1):
            self.http.reset_stream(stream, 7)
        elif name == "disowned_once" and count == 1:
            self.http.close_connection(last_stream_id=0)
            self.peer.sendall(self.http.data_to_send())
            while self.peer.recv(65536):
                pass
        elif name == "frozen_once" and count == 1:
            while self.peer.recv(65536):
                pass
        elif name == "dropped_once" and count == 1:
            self.peer.shutdown(socket.SHUT_RDWR)
        elif name != "silent":
            self.answer(stream, framed(b"%d" % count))


def speak_http1(peer):
    with peer, suppress(OSError):
        peer.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        while peer.recv(65536):
            pass


def listen(handle):
    listener = socket.create_server(("127.0.0.1", 0))

    def accept():
        while True:
            threading.Thread(target=handle, args=listener.accept()[:1], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return f"127.0.0.1:{listener.getsockname()[1]}"


def real_server(**options):
    options["max_receive_message_length"] = -1
    settings = [(f"grpc.{name}", value) for name, value in options.items()]
    return grpc.server(ThreadPoolExecutor(64), [Real()], options=settings)


def main(folder):
    certify(folder, "other")
    credentials = grpc.ssl_server_credentials([certify(folder, "server")])
    real, ageing = real_server(), real_server(max_connection_age_ms=200)
    real.add_insecure_port(f"unix:{folder}/plain")
    real.add_secure_port(f"unix:{folder}/secure", credentials)
    nobody = socket.socket()  # bound, so that the port stays ours, but not listening
    nobody.bind(("127.0.0.1", 0))
    places = {
        "FOLDER": str(folder),
        "REAL": f"127.0.0.1:{real.add_insecure_port('127.0.0.1:0')}",
        "SECURE": f"127.0.0.1:{real.add_secure_port('127.0.0.1:0', credentials)}",
        "AGEING": f"127.0.0.1:{ageing.add_insecure_port('127.0.0.1:0')}",
        "FAULTY": listen(lambda peer: Faulty(peer).serve()),
        "HTTP1": listen(speak_http1),
        "NOBODY": f"127.0.0.1:{nobody.getsockname()[1]}",
    }
    real.start()
    ageing.start()
    try:
        environment = os.environ | places | {"G_DEBUG": "fatal-warnings"}
        return subprocess.run(sys.argv[1:], env=environment, timeout=300, check=False).returncode
    finally:
        real.stop(0).wait()
        ageing.stop(0).wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="hearth-") as scratch:
        sys.exit(main(Path(scratch)))
