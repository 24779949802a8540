"""Ports and certificates for the servers that tests start on 127.0.0.1."""

import socket
import subprocess
from contextlib import contextmanager


@contextmanager
def closed_port():
    """A port that refuses connections. It stays bound, so that no server can take it."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


def free_port():
    with closed_port() as port:
        return port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def certify(folder, name):
    """Writes NAME.key and a self-signed NAME.pem, and returns their contents."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    return key.read_bytes(), certificate.read_bytes()
