"""Protocol 6, with the real provider restapi and a small REST server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from effects import resource
from support import ProviderCase


def compact(value):
    """As the provider writes JSON. It reports any other spacing as drift."""
    return json.dumps(value, separators=(",", ":"), sort_keys=True)


class Collection(BaseHTTPRequestHandler):
    """Keeps JSON objects under /things/ID."""

    def answer(self, body):
        data = compact(body).encode()
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def key(self):
        return self.path.removeprefix("/things").strip("/")

    def do_GET(self):
        things = self.server.things
        self.answer(things.get(self.key()) if self.key() else list(things.values()))

    def do_POST(self):
        thing = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.writes.append(self.command)
        self.server.things[thing["id"]] = thing
        self.answer(thing)

    do_PUT = do_POST

    def do_DELETE(self):
        self.server.writes.append(self.command)
        self.answer(self.server.things.pop(self.key(), None))

    def log_message(self, *_):
        pass


class RestApi(ProviderCase):
    def setUp(self):
        super().setUp()
        self.server = self.serve()
        self.things, self.writes = self.server.things, self.server.writes

    def serve(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Collection)
        server.things, server.writes = {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def thing(self, colour, more=None, **properties):
        api = resource(
            "TF::Provider::restapi",
            uri=f"http://127.0.0.1:{self.server.server_port}",
            write_returns_object=True,
            rate_limit=1000.1,
            retries={"max_retries": 0},
        )
        data = compact({"colour": colour, "id": "one"})
        thing = resource("TF::restapi_object", path="/things", data=data, **properties)
        resources = {"api": api, "thing": thing} | (more or {})
        template = {"heat_template_version": "wallaby", "resources": resources}
        self.write("main.yaml", json.dumps(template))

    def test_life(self):
        self.thing("red")
        self.settle()
        self.assertEqual(self.things, {"one": {"id": "one", "colour": "red"}})
        self.assertEqual((self.ids()["thing"], self.drift()), ("one", {}))

        self.thing("blue")
        self.assertEqual(self.preview(), {"thing": "update"})
        self.settle()
        self.assertEqual(self.attributes("thing", "--show-secrets")["api_data"]["colour"], "blue")

        self.things["one"]["colour"] = "grey"
        self.assertEqual(self.drift(), {"thing": "update"})
        self.settle()
        self.assertEqual(self.things["one"]["colour"], "blue")
        self.assertEqual(self.writes, ["POST", "PUT", "PUT"])

        self.thing("green", force_new=["colour"])
        self.assertEqual(self.preview(), {"thing": "replace"})
        self.settle()
        self.assertEqual(self.writes[3:], ["DELETE", "POST"])
        self.assertEqual(self.things["one"]["colour"], "green")
        self.destroy()
        self.assertEqual(self.things, {})

    def test_a_nested_attribute_is_set_changed_and_removed(self):
        search = {"search_key": "id", "search_value": "one"}
        for wanted in search, {"search_key": "colour", "search_value": "red"}, None:
            self.thing("red", read_search=wanted)
            self.settle()
            stored = self.attributes("thing")["read_search"]
            self.assertEqual(stored and {key: stored[key] for key in search}, wanted)
            self.assertEqual(self.drift(), {})
        self.assertNotIn("DELETE", self.writes)
        self.thing("red", read_search={"search_key": "id"})
        self.assertIn("search_value", self.deploy(status=1).stderr)

    def test_a_data_source(self):
        search = {"search_key": "colour", "search_value": "red", "depends_on": "thing"}
        self.thing("red", {"found": resource("TF::Data::restapi_object", path="/things", **search)})
        self.settle()
        self.assertEqual(self.attributes("found")["id"], "one")

    def test_import_beside_an_equal_id_on_another_server(self):
        self.thing("red")
        self.hearth("deploy", "other", "-t", "main.yaml")
        self.server = self.serve()
        self.server.things["one"] = {"id": "one", "colour": "red"}
        self.thing("red")
        self.hearth("import", "demo", "-t", "main.yaml", "--resource", "thing=/things/one")
        self.assertEqual(self.ids()["thing"], "one")
        self.settle()
        self.assertNotIn("POST", self.server.writes)
        self.hearth("destroy", "demo")
        self.assertEqual((self.server.things, list(self.things)), ({}, ["one"]))
