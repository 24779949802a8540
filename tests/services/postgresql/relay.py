"""Stands between hearth and the server, to count round trips and to break a connection."""

import os
import select
import socket
import threading

PORT = int(os.environ["POSTGRESQL_PORT"])


class Relay:
    """A turn is the client speaking after the server has. At the turn `cut_at` the connection is
    closed, once: before the server hears the client, or with `delivers` after."""

    def __init__(self, url, cut_at=None, delivers=False):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{PORT}/", f":{self.listener.getsockname()[1]}/")
        self.turns, self.cut_at, self.delivers, self.has_cut = 0, cut_at, delivers, False
        self.thread = threading.Thread(target=self.serve)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()

    def serve(self):
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            with client, socket.create_connection(("127.0.0.1", PORT)) as server:
                for end in client, server:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                try:
                    self.carry(client, server)
                except ConnectionError:
                    continue

    def carry(self, client, server):
        last = server
        while True:
            speaker = select.select([server, client], [], [])[0][0]
            if not (data := speaker.recv(1 << 20)):
                return
            self.turns += speaker is client and last is server
            if self.turns == self.cut_at and not self.has_cut:
                self.has_cut = True
                if self.delivers:
                    server.sendall(data)
                return
            (server if speaker is client else client).sendall(data)
            last = speaker
