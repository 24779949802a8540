"""For tests of `hearth serve`: a server on a free port, and requests to it."""

import http.client
import json
import re
import socket
import subprocess
from contextlib import closing
from typing import Any, NamedTuple

from effects import EffectsCase, hot
from harness import PROGRAM


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: Any


def effects(*arguments, **parts):
    return {**hot(*arguments, **parts), "plugins": ["effects"]}


def link(item, relation):
    (url,) = (each["href"] for each in item["links"] if each["rel"] == relation)
    return url


class ServingCase(EffectsCase):
    """Fails if any process of a server crashes or, in a sanitizer build, leaks."""

    def setUp(self):
        super().setUp()
        self.server_log = self.folder / "server.log"
        self.servers = []
        self.headers = {}

    def tearDown(self):
        for order in self.folder.glob("h???-*"):
            order.unlink()
        for server in self.servers:
            server.terminate()
            server.communicate(timeout=120)  # also waits for its children, which share the pipe
        if self.servers:
            self.assertNotRegex(self.server_log.read_text(), r"died|Sanitizer|runtime error")
        super().tearDown()

    def serve(self, *argv, listen="127.0.0.1:0"):
        with self.server_log.open("a") as log:
            earlier = log.tell()
            server = subprocess.Popen(
                [PROGRAM, "serve", "--listen", listen, *map(str, argv)],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.addCleanup(server.kill)
        self.servers.append(server)

        def said():
            return self.server_log.read_bytes()[earlier:].decode()

        self.wait_until(lambda: "/v1/admin\n" in said() or server.poll() is not None)
        if "built without the HTTP API" in said():
            self.skipTest(said())
        self.assertIsNone(server.poll(), said())
        self.port = int(re.search(r"Listening on .*:(\d+)/", said())[1])
        self.origin = f"http://127.0.0.1:{self.port}"
        self.base = f"{self.origin}/v1/admin"
        return server

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def open(self, text):
        """A bare connection, on which `text` has been sent."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=120)
        self.addCleanup(connection.close)
        connection.sendall(text.encode())
        return connection

    def ask(self, method, url, body=None, headers=None):
        """`url` is whole, starts with a slash, or lies below the project. Bytes go as they are."""
        path = url.removeprefix(self.origin)
        headers = {"Content-Type": "application/json", **self.headers, **(headers or {})}
        with closing(self.connect()) as connection:
            connection.request(
                method,
                path if path.startswith("/") else f"/v1/admin/{path}",
                json.dumps(body) if isinstance(body, dict) else body,
                {name: text for name, text in headers.items() if text is not None},
            )
            response = connection.getresponse()
            return Reply(response.status, response.headers, json.loads(response.read() or "null"))

    def expect(self, status, *request, **parts):
        reply = self.ask(*request, **parts)
        self.assertEqual(reply.status, status, (request[:2], reply.body))
        return reply.body

    def get(self, url):
        return self.expect(200, "GET", url)

    def fault(self, status, *request, **parts):
        """Checks the form of an error, and gives "TYPE: MESSAGE"."""
        body = self.expect(status, *request, **parts)
        self.assertEqual(
            (set(body), body["code"]), ({"code", "title", "explanation", "error"}, status)
        )
        return f"{body['error']['type']}: {body['error']['message']}"

    def refusal(self, template, **body):
        return self.fault(
            400, "POST", "stacks", {"stack_name": "demo", "template": template, **body}
        )

    def begin(self, template, name="demo", **body):
        """Starts to create a stack, and gives its URL."""
        body = {"stack_name": name, "template": template, **body}
        return link(self.expect(201, "POST", "stacks", body)["stack"], "self")

    def state(self, url):
        """Its status; None once it has gone."""
        reply = self.ask("GET", url)
        self.assertIn(reply.status, (200, 404), reply.body)
        return reply.body["stack"]["stack_status"] if reply.status == 200 else None

    def settles(self, url, status):
        self.wait_until(lambda: not str(self.state(url)).endswith("IN_PROGRESS"))
        self.assertEqual(self.state(url), status)

    def create(self, template, name="demo", **body):
        url = self.begin(template, name, **body)
        self.settles(url, "CREATE_COMPLETE")
        return url

    def update(self, url, method="PATCH", **body):
        self.expect(202, method, url, body)
        self.settles(url, "UPDATE_COMPLETE")

    def delete(self, url):
        self.expect(204, "DELETE", url)
        self.settles(url, "DELETE_COMPLETE")

    def outputs(self, url):
        outputs = self.get(url)["stack"]["outputs"]
        return {each["output_key"]: each["output_value"] for each in outputs}

    def url_of(self, name):
        reply = self.ask("GET", f"stacks/{name}")
        self.assertEqual(reply.status, 302, reply.body)
        return reply.headers["Location"]
