"""The server of `hearth ui`, without a browser. tests/services/ui has the page."""

import http.client
import json
import os
import re
import signal
from contextlib import closing
from urllib.parse import urlencode, urlsplit

from effects import EffectsCase, attr, file, group, param, resource, thing, value
from harness import SOURCE

HIDDEN = {"password": {"type": "string", "hidden": True}}


def slow(seconds, **fields):
    return resource("OS::Heat::TestResource", wait_secs=seconds, **fields)


class UiCase(EffectsCase):
    def serve(self, *argv):
        """The test fails if the server crashes or, in a sanitizer build, leaks."""
        server = self.start("ui", *argv)
        self.url = urlsplit(server.stdout.readline().strip())
        if not self.url.netloc:
            said = server.communicate(timeout=60)[1]
            (self.skipTest if "built without the HTTP API" in said else self.fail)(said)

        def stop():
            server.send_signal(signal.SIGTERM)
            messages = server.communicate(timeout=60)[1]
            self.assertEqual(server.returncode, 0, messages)

        self.addCleanup(stop)

    def send(self, path, method="GET", host=None, body=None):
        with closing(http.client.HTTPConnection(self.url.netloc, timeout=60)) as connection:
            connection.request(method, path, body, {"Host": host or self.url.netloc})
            reply = connection.getresponse()
            return reply.status, reply.headers, reply.read().decode()

    def answer(self, query, **arguments):
        status, _, text = self.send(f"{self.url.path}api/{query}?{urlencode(arguments)}")
        return status, json.loads(text)

    def ask(self, query, path="demo", **arguments):
        status, answer = self.answer(query, path=path, **arguments)
        self.assertEqual(status, 200, answer)
        return answer["result"]

    def ask_everything(self):
        """The queries, with each path's values at every point. Gives the answers as one text."""
        numbers = [entry["number"] for entry in self.json("history", "demo")]
        paths = ["demo", *(f"demo/{path}" for path in self.resources())]
        answers = [self.ask("stacks"), self.ask("search", text="_")]
        answers += [self.ask(query) for query in ("summary", "history")]
        for at in numbers:
            answers += [self.ask("deployment", at=at), self.ask("diff", at=1, to=at)]
        for path in paths:
            for at in "", *numbers[:-1]:
                answers += [self.answer(q, path=path, at=at) for q in ("details", "definition")]
        answers += [self.ask(query) for query in ("level", "failures", "events")]
        answers.append(self.ask("impact", paths[1]))
        return json.dumps(answers)


class Guards(UiCase):
    def test_only_the_printed_token_opens_it(self):
        self.serve()
        self.assertRegex(self.url.geturl(), r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        token = self.url.path.strip("/")
        wrong = token[:-1] + ("1" if token.endswith("0") else "0")
        for rest in "", "main.js", "api/stacks":
            self.assertEqual(self.send(f"/{token}/{rest}")[0], 200)
            for start in "/", "//", f"/{wrong}/", f"/{token[:-1]}/", f"/{token}0/":
                status, _, text = self.send(start + rest)
                self.assertEqual(status, 403, start + rest)
                self.assertNotIn(token, text)

    def test_each_start_has_a_new_token(self):
        self.serve()
        first = self.url.path
        self.serve()
        self.assertEqual(self.send(first)[0], 403)

    def test_another_host_is_refused(self):
        self.serve()
        port = self.url.port
        for host in f"example.invalid:{port}", "127.0.0.1", f"127.0.0.1:{port + 1}", " ":
            self.assertEqual(self.send(self.url.path, host=host)[0], 403, host)

    def test_only_the_page_is_served(self):
        self.serve()
        for name in os.listdir(SOURCE / "ui" / "page"):
            text = (SOURCE / "ui" / "page" / name).read_text(encoding="utf-8")
            self.assertEqual(self.send(self.url.path + name)[::2], (200, text))
        for name in "hearth.db", "../hearth.db", "api/nothing":
            self.assertEqual(self.send(self.url.path + name)[0], 404, name)

    def test_every_reply_has_the_strict_policy(self):
        self.serve()
        for path in "/", *(self.url.path + rest for rest in ("", "api/stacks", "api/level", "x")):
            headers = self.send(path)[1]
            policy = dict(
                each.split(" ", 1) for each in headers["Content-Security-Policy"].split("; ")
            )
            self.assertEqual(policy.pop("require-trusted-types-for"), "'script'")
            self.assertEqual(set(policy.values()), {"'none'", "'self'"})
            for directive in "default-src", "frame-ancestors", "base-uri", "trusted-types":
                self.assertEqual(policy[directive], "'none'")
            self.assertEqual(headers["X-Content-Type-Options"], "nosniff")
            self.assertEqual(headers["Referrer-Policy"], "no-referrer")
            self.assertEqual(headers["Cache-Control"], "no-store")
            self.assertIsNone(headers["Access-Control-Allow-Origin"])

    def test_it_changes_nothing(self):
        self.serve()
        self.assertEqual(self.ask("stacks")["stacks"], [])
        self.assertFalse(self.db.exists())
        self.stack(a=thing("a"), b=value(attr("a", "value")))
        self.deploy()
        tables = "stacks", "resources", "deployments", "events"
        before = [self.sql(f"SELECT * FROM {table} ORDER BY 1, 2") for table in tables]
        self.ask_everything()
        for method in "POST", "PUT", "PATCH", "DELETE":
            self.assertEqual(self.send(f"{self.url.path}api/stacks", method)[0], 405)
        self.assertEqual([self.sql(f"SELECT * FROM {t} ORDER BY 1, 2") for t in tables], before)

    def test_what_it_refuses_to_start_with(self):
        self.serve()
        refused = self.hearth("ui", "--listen", "0.0.0.0:0", status=1)
        self.assertIn("listen on loopback", refused.stderr)
        self.assertIn("never shows secrets", self.hearth("ui", "--show-secrets", status=2).stderr)
        taken = self.hearth("ui", "--listen", self.url.netloc, status=1)
        self.assertIn("cannot listen", taken.stderr)

    def test_bad_questions_get_their_cause(self):
        self.stack(a=value(1), b=value(attr("a", "value")))
        self.deploy()
        self.env["PATH"] = str(self.folder)
        self.serve()
        for query, arguments, status, words in [
            ("level", {}, 400, "needs a path"),
            ("level", {"path": "dema"}, 404, '"demo"'),
            ("level", {"path": "demo/a"}, 400, "not a stack"),
            ("level", {"path": "demo", "offset": -1}, 400, "whole number"),
            ("level", {"path": b"\xff"}, 400, "UTF-8"),
            ("details", {"path": "demo", "at": 7}, 400, "7"),
            ("diff", {"path": "demo"}, 400, "name the deployment"),
            ("deployment", {"path": "demo", "at": 1, "filter": "x"}, 400, "critical"),
            ("graph", {"path": "demo", "open": "{"}, 400, "list of paths"),
            ("graph", {"path": "demo"}, 500, "install the package graphviz"),
        ]:
            got, answer = self.answer(query, **arguments)
            self.assertEqual((got, answer["result"]), (status, None), (query, arguments))
            self.assertIn(words, answer["error"])


class Secrets(UiCase):
    def deploy_secrets(self):
        """Each secret starts with hunter2."""
        url = {"str_replace": {"template": "db://me:PW@here", "params": {"PW": param("password")}}}
        self.stack("child.yaml", HIDDEN, {"out": param("password")}, inner=value(param("password")))
        for turn in "first", "second":
            failing = 'echo "$URL" >&2; exit 1' if turn == "second" else "true"
            self.stack(
                parameters={"password": {**HIDDEN["password"], "default": f"hunter2-{turn}"}},
                outputs={"url": url},
                page=file("page", url, metadata={"url": url}),
                keyed=value({"str_split": [":", url]}),
                literal=resource("child.yaml", password=f"hunter2-literal-{turn}"),
                joined=resource("child.yaml", password={"list_join": ["", ["hunter2", turn]]}),
                members=group(1, resource("child.yaml", password=param("password"))),
                command=resource(
                    "Local::Command", create=failing, environment={"URL": url}, depends_on="page"
                ),
            )
            self.deploy("--continue-on-error", status=int(turn == "second"))

    def check_unseen(self):
        told = self.ask_everything()
        self.assertEqual(re.findall(".{0,200}hunter2.{0,40}", told), [])
        self.assertIn("******", told)
        self.assertEqual(self.ask("search", text="hunter2")["rows"], [])

    def test_none_is_in_any_answer(self):
        self.deploy_secrets()
        self.serve()
        self.check_unseen()
        self.assertIn(
            {"name": "content", "text": "******", "secret": True},
            self.ask("details", "demo/page")["properties"],
        )
        definition = "".join(self.ask("definition", "demo/literal")["lines"])
        self.assertRegex(definition, r"child\.yaml.*password.*\*{6}")

    def test_an_encrypted_database_with_and_without_its_key(self):
        self.write("key", os.urandom(32).hex())
        self.env["HEARTH_KEY_FILE"] = "key"
        self.deploy_secrets()
        self.serve()
        self.check_unseen()
        del self.env["HEARTH_KEY_FILE"]
        self.serve()
        self.env["HEARTH_KEY_FILE"] = "key"
        self.assertIn("******", json.dumps(self.ask("details", "demo/page")))
        for query in "definition", "impact":
            self.assertIn("HEARTH_KEY_FILE", self.answer(query, path="demo/page")[1]["error"])


class Queries(UiCase):
    def steps(self, at, kind):
        return [step["path"] for step in self.ask("deployment", at=at, filter=kind)["steps"]]

    def test_the_critical_path_crosses_nesting_and_runs_backwards_in_a_destroy(self):
        self.stack("child.yaml", quick=slow(0), long=slow(0.5), after=slow(0, depends_on="long"))
        self.stack(
            first=slow(0.05),
            aside=slow(0),
            child=resource("child.yaml", depends_on="first"),
            last=slow(0.05, depends_on=["aside", "child"]),
        )
        self.deploy()
        self.serve()
        self.assertEqual(self.steps(1, "critical"), ["first", "child/long", "child/after", "last"])
        self.hearth("destroy", "demo")
        self.assertEqual(self.steps(2, "critical"), ["last", "child/after", "child/long", "first"])

    def test_failures_are_the_leaves_and_an_interrupted_step_is_one(self):
        self.stack("child.yaml", fine=value(1), bad=resource("OS::Heat::TestResource", fail=True))
        self.stack(members=group(1, resource("child.yaml")))
        self.deploy(status=1)
        self.serve()
        for found in self.ask("failures")["resources"], self.ask("deployment", at=1)["failures"]:
            self.assertEqual([each["path"] for each in found], ["members/0/bad"])
        self.stack(stuck=slow(-1))
        run = self.start("deploy", "other", "-t", "main.yaml")
        self.wait_until(lambda: self.answer("details", path="other/stuck")[0] == 200)
        self.assertEqual(self.ask("summary", "other")["status"], "CREATE_IN_PROGRESS")
        self.assertEqual(self.ask("failures", "other")["total"], 0)
        run.kill()
        self.wait_until(lambda: self.ask("summary", "other")["status"] == "CREATE_FAILED")
        self.assertEqual(self.ask("failures", "other")["resources"][0]["path"], "stuck")

    def test_long_lists_come_in_pages_that_add_up(self):
        self.stack(many=group(450, value("%index%")))
        self.deploy()
        self.serve()

        def gather(query, key, **arguments):
            pages = (self.ask(query, offset=at, **arguments) for at in (0, 200, 400))
            return [row for page in pages for row in page[key]]

        names = [row["name"] for row in gather("level", "resources", path="demo/many")]
        self.assertEqual(names, [str(index) for index in range(450)])
        self.assertEqual(self.ask("level", "demo/many", focus="399")["offset"], 200)
        self.assertEqual(gather("events", "rows")[::-1], self.json("events", "demo"))
        self.assertEqual(
            [step["path"] for step in gather("deployment", "steps", at=1)],
            [step["path"] for step in self.json("history", "demo", 1)["steps"]],
        )
        graph = self.ask("graph", open='["many"]', focus="many/449")["nodes"][0]["inner"]
        self.assertEqual((graph["total"], len(graph["nodes"])), (450, 200))
        self.assertIn("449", [node["name"] for node in graph["nodes"]])

    def test_the_past_has_its_own_values_text_and_events(self):
        for number in 2**63 - 1, 7:
            self.template(f"""
                resources:
                  other: {{type: OS::Heat::None}}
                  a:
                    type: OS::Heat::Value
                    properties: {{value: {number}}}

                # This belongs to what follows.
                outputs: {{}}
                """)
            self.deploy()
        self.serve()
        for at, number in (1, 2**63 - 1), (2, 7):
            self.assertEqual(
                self.ask("details", "demo/a", at=at)["attributes"][0]["text"], str(number)
            )
            lines = ["a:", "  type: OS::Heat::Value", f"  properties: {{value: {number}}}"]
            self.assertEqual(
                self.ask("definition", "demo/a", at=at),
                {"path": "main.yaml", "line": 4, "lines": lines},
            )
            self.assertEqual(self.ask("events", "demo/a", at=at)["rows"][0]["number"], at)
