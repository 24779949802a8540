"""Just enough of OpenStack's APIs to make them fail on demand."""

import json
import re
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PASSWORD = "correct-horse"
ROOTS = {"compute": "/v2.1", "network": "", "volumev3": "/v3", "image": ""}
PAGE = 2


@dataclass
class Fault:
    """Meets requests whose "METHOD /path" matches. Without a status, the line is cut."""

    pattern: str
    status: int | None = None
    times: int = 1
    has_effect: bool = False
    body: object = field(default_factory=lambda: {"error": {"message": "injected"}})
    headers: dict = field(default_factory=dict)


class FakeCloud(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.objects = {}  # by collection, then by id
        self.newborn = {}  # by collection, what a new object has unasked
        self.faults, self.requests, self.logins, self.tokens = [], [], [], set()
        self.lifetime = "01:00:00"
        self.later_services = []  # for the catalog

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add(self, collection, **fields):
        made = {"id": str(uuid.uuid4()), **self.newborn.get(collection, {}), **fields}
        self.objects.setdefault(collection, {})[made["id"]] = made
        return made

    def all(self, collection):
        return list(self.objects.get(collection, {}).values())

    def count(self, pattern):
        return sum(bool(re.search(pattern, request)) for request in self.requests)

    def log_in(self, auth):
        self.logins.append(auth)
        if PASSWORD not in json.dumps(auth["identity"]):
            return 401, {"error": {"message": f"refused: {auth['identity']}"}}, {}
        project = auth.get("scope", {}).get("project", {}).get("name", "own")
        catalog = [
            {
                "type": kind,
                "endpoints": [
                    {"region": r, "interface": i, "url": f"{self.url}/{r}/{i}/{kind}{root}"}
                    for r in ("north", "south")
                    for i in ("internal", "public")
                ],
            }
            for kind, root in ROOTS.items()
        ]
        token = {
            "project": {"id": f"id-of-{project}", "name": project},
            "catalog": catalog + self.later_services,
            "issued_at": "2020-01-01T00:00:00.000000Z",
            "expires_at": f"2020-01-01T{self.lifetime}.000000Z",
        }
        self.tokens.add(name := f"token-{uuid.uuid4()}")
        return 201, {"token": token}, {"X-Subject-Token": name}

    def page(self, collection, marker):
        """Filters are ignored, as a real service ignores those that it does not know."""
        listed = self.all(collection)
        body = {collection: listed[marker : marker + PAGE]}
        if listed[marker + PAGE :]:
            link = f"{self.url}/inner-name/{collection}?marker={marker + PAGE}"
            body[f"{collection}_links"] = [{"rel": "next", "href": link}]
        return body

    def serve(self, method, target, token, body):
        url = urlsplit(target)
        if url.path == "/v3/auth/tokens":
            return self.log_in(body["auth"])
        if token not in self.tokens:
            return 401, {"error": {"message": "no such token"}}, {}
        collection, key, *_ = [*url.path.split("/")[5:], None]
        one, objects = collection[:-1], self.objects.get(collection, {})
        if method == "POST":
            return 201, {one: self.add(collection, **body[one])}, {}
        if key in (None, "detail"):
            return 200, self.page(collection, int(dict(parse_qsl(url.query)).get("marker", 0))), {}
        if key not in objects:
            return 404, {"itemNotFound": {"message": "it is not here"}}, {}
        if method == "DELETE":
            del objects[key]
            return 204, b"", {}
        objects[key].update(body[one] if body else {})
        return 200, {one: objects[key]}, {}

    def answer(self, method, target, token, body):
        self.requests.append(line := f"{method} {target}")
        fault = next((f for f in self.faults if f.times and re.search(f.pattern, line)), None)
        if not fault:
            return self.serve(method, target, token, body)
        fault.times -= 1
        if fault.has_effect:
            self.serve(method, target, token, body)
        return fault.status, fault.body, {"Retry-After": "0", **fault.headers}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        with self.server.lock:
            token = self.headers.get("X-Auth-Token")
            status, answer, headers = self.server.answer(self.command, self.path, token, body)
            text = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        if not status:
            self.close_connection = True
            return
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass
