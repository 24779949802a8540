"""provider::NAME::FUNCTION, on the providers time and local, and on one that fails on request."""

import json

from effects import hot
from serving import ServingCase
from support import ProviderCase
from test_fake import MASK, FakeCase

SECRET = "parameters: {hush: {type: string, hidden: true}}"


class Calling:
    def call(self, call, more=""):

        self.template(f"plugins: [terraform]\noutputs:\n  o:\n    value: {call}\n{more}")

    def render(self, *argv, status=0):
        return self.hearth("render", "-t", "main.yaml", *argv, status=status)

    def result(self, *argv):
        return self.json("render", "-t", "main.yaml", *argv)["o"]


class Real(Calling, ProviderCase):
    def test_results_keep_their_types(self):
        self.call("{provider::time::rfc3339_parse: [2023-07-25T23:43:16Z]}")
        parts = self.result()
        self.assertEqual((parts["unix"], parts["weekday_name"]), (1690328596, "Tuesday"))
        self.call("{provider::time::duration_parse: [1h30m]}")
        self.assertEqual(self.result()["hours"], 1.5)

    def test_in_a_condition(self):
        condition = f"{{provider::local::direxists: [{self.folder}/site]}}"
        self.call("{if: [exists, there, missing]}", f"conditions: {{exists: {condition}}}")
        self.assertEqual(self.result(), "missing")
        (self.folder / "site").mkdir()
        self.assertEqual(self.result(), "there")

    def test_life_beside_a_resource_of_the_same_provider(self):
        self.template("""
            plugins: [terraform]
            resources:
              born: {type: TF::time_static}
              parts:
                type: OS::Heat::Value
                properties: {value: {provider::time::rfc3339_parse: [{get_attr: [born, rfc3339]}]}}
            outputs: {unix: {value: {get_attr: [parts, value, unix]}}}
        """)
        self.assertEqual(self.preview(), {"born": "create", "parts": "create"})
        self.settle()
        self.assertEqual(self.outputs(), {"unix": self.attributes("born")["unix"]})
        self.destroy()

    def test_mistakes_are_named(self):
        for call, cause in {
            "time::parse: [a]": "no function parse; it has duration_parse, rfc3339_parse",
            "random::uuid: []": "the provider random has no functions",
            "absent::f: []": "no program terraform-provider-absent",
            "time: []": "must have the form provider::NAME::FUNCTION",
            "../time::rfc3339_parse: [a]": "must have the form",
            "time::rfc3339_parse: a": 'it takes the list [timestamp], not "a"',
            "time::rfc3339_parse: [a, b]": "it takes the list [timestamp]",
            "time::rfc3339_parse: [[a]]": "the argument timestamp must be a string",
            "time::rfc3339_parse: [null]": "the argument timestamp must not be null",
        }.items():
            with self.subTest(call):
                self.call(f"{{provider::{call}}}")
                self.assertIn(cause, self.hearth("validate", "-t", "main.yaml", status=1).stderr)
        self.call("{provider::time::rfc3339_parse: [soon]}")
        self.assertIn('"soon" is not a valid RFC3339 timestamp', self.render().stderr)

    def test_the_plugin_must_be_listed(self):
        self.template("outputs: {o: {value: {provider::time::duration_parse: [1h]}}}")
        self.assertIn("[unlisted-plugin]", self.render().stderr)

    def test_the_provider_is_pinned(self):
        self.call("{provider::time::duration_parse: [1h]}")
        (pin,) = self.json("lock", "-t", "main.yaml")["pins"]
        self.assertEqual((pin["name"], self.result()["minutes"]), ("time", 60))
        lock = self.folder / "hearth.lock"
        lock.write_text(lock.read_text().replace(pin["sha256"], "f" * 64))
        self.assertIn("pins the provider time", self.render(status=1).stderr)


class Served(ProviderCase, ServingCase):
    def test_allowing_types_does_not_turn_functions_on(self):
        call = {"provider::local::direxists": [str(self.folder)]}
        template = {**hot(outputs={"o": call}), "plugins": ["terraform"]}
        self.serve("--allow", "TF::*")
        refusal = self.fault(400, "POST", "stacks", {"stack_name": "demo", "template": template})
        self.assertIn("--allow terraform turns it on", refusal)
        self.create({**hot(outputs={"o": {"nova::workers": 1}}), "plugins": ["terraform"]}, "data")
        self.serve("--allow", "terraform")
        self.create(template)
        self.assertEqual(self.outputs(), {"o": True})


class Fake(Calling, FakeCase):
    def test_arguments_take_the_types_of_the_parameters(self):
        self.call("{provider::fake::mixed: [{port: '80', zones: [a, 1, a]}, null, true, 'false']}")
        for protocol in 5, 6:
            self.env["XDG_CACHE_HOME"] = str(self.folder / f"cache-{protocol}")
            self.order(protocol=protocol)
            sent = json.loads(self.result())
            self.assertEqual(sent, [{"port": 80, "zones": ["a", "1"]}, None, True, False])
            self.assertEqual(self.calls("configure"), [])
            self.assertEqual(len({call["pid"] for call in self.calls()}), 1)

    def test_wrong_arguments_do_not_reach_it(self):
        for arguments, cause in {
            "[{}]": "it takes the list [rule, note, flags...]",
            "[{prot: 1}, a]": 'the argument rule cannot have the key "prot"',
            "[{}, a, true, 3]": "the argument flags[1] must be true or false",
        }.items():
            self.call(f"{{provider::fake::mixed: {arguments}}}")
            self.assertIn(cause, self.render(status=1).stderr)
        self.assertEqual(self.calls("function"), [])

    def test_it_is_not_asked_about_an_unknown(self):
        resources = "resources: {r: {type: OS::Heat::RandomString}}"
        self.call("{provider::fake::mixed: [{zones: [{get_resource: r}]}, a]}", resources)
        self.preview()
        self.assertEqual(self.calls("function"), [])
        self.deploy()
        self.assertIn(self.attributes("r", "--show-secrets")["value"], self.outputs()["o"])

    def test_a_deprecated_one_warns(self):
        self.call("{provider::fake::old: []}")
        done = self.render("-f", "json")
        self.assertEqual(json.loads(done.stdout), {"o": "[]"})
        self.assertEqual(done.stderr.count("it is deprecated: use mixed"), 1)

    def test_secrets_are_masked_in_results_and_errors(self):
        self.call("{provider::fake::mixed: [{}, {get_param: hush}]}", SECRET)
        argv = "--parameter", "hush=hunter2"
        for orders in {}, {"function": "fail"}:
            self.order(**orders)
            masked, clear = self.render(*argv), self.render(*argv, "--show-secrets")
            self.assertIn(MASK, masked.stdout + masked.stderr)
            self.assertNotIn("hunter2", masked.stdout + masked.stderr)
            self.assertIn("hunter2", clear.stdout + clear.stderr)

    def test_failures(self):
        self.template("""
            plugins: [terraform]
            resources:
              v:
                type: OS::Heat::Value
                properties: {value: {provider::fake::mixed: [{}, a]}}
        """)
        for order, cause in {
            "fail": r"(?s)main.yaml:6:54: .*no use for a",
            "nothing": "result is missing",
            "unfinished": "left some of the result unknown",
            "garble": "malformed",
            "crash": "panic: no such luck",
        }.items():
            self.order(function=order)
            self.assertRegex(self.render(status=1).stderr, cause)
        self.order(function="hang")
        errors = self.render("--max-function-time", "1s", status=1).stderr
        self.assertIn("provider::fake::mixed of the plugin terraform has not returned", errors)
