"""What the intrinsic functions do beyond Heat's results: secrets, unknowns, limits and errors."""

import hashlib
import json
import random
import string

from effects import value as value_resource
from harness import HearthCase

SECRET = "hunter2"
HIDDEN = {"get_param": "password"}
UNKNOWN = {"get_resource": "new"}  # while that resource is still to be made


def nest(wrap, inner, levels):
    for _ in range(levels):
        inner = wrap(inner)
    return inner


def replace(template, params):
    return {"str_replace": {"template": template, "params": params}}


def repeat(template, for_each):
    return {"repeat": {"template": template, "for_each": for_each}}


class FunctionCase(HearthCase):
    def write_template(self, outputs=None, **sections):
        sections["outputs"] = {name: {"value": value} for name, value in (outputs or {}).items()}
        template = {"heat_template_version": "wallaby", **sections}
        self.write("main.yaml", json.dumps(template, indent=0, ensure_ascii=False))

    def render(self, outputs, **sections):
        self.write_template(outputs, **sections)
        return self.json("render", "-t", "main.yaml")

    def refusal(self, value, *options, **sections):
        """The error for a resource that holds this value."""
        self.write_template(resources={"v": value_resource(value)}, **sections)
        return self.hearth("render", "-t", "main.yaml", *options, status=1).stderr


class Secrets(FunctionCase):
    def setUp(self):
        super().setUp()
        self.parameters = {"password": {"type": "string", "hidden": True}}
        self.given = ("--parameter", f"password={SECRET}")

    def shown(self, value):
        self.write_template({"o": value}, parameters=self.parameters)
        return self.hearth("render", "-t", "main.yaml", *self.given).stdout

    def test_what_is_made_from_a_secret_is_masked(self):
        digest = hashlib.sha256(SECRET.encode()).hexdigest()
        for value, revealing in [
            (replace("is X", {"X": HIDDEN}), SECRET),
            (replace(HIDDEN, {"2": "3"}), "hunter"),
            ({"list_join": ["-", [{"key": HIDDEN}]]}, SECRET),
            ({"str_split": ["2", HIDDEN]}, "hunter"),
            ({"make_url": {"host": "h", "query": {"q": HIDDEN}}}, SECRET),
            ({"digest": ["sha256", HIDDEN]}, digest),
            (repeat({"X": 1}, {"X": [HIDDEN]}), SECRET),
            ({"map_replace": [{"a": 1}, {"keys": {"a": HIDDEN}}]}, SECRET),
        ]:
            with self.subTest(value):
                self.assertNotIn(revealing, self.shown(value))
                clear = self.hearth("render", "-t", "main.yaml", *self.given, "--show-secrets")
                self.assertIn(revealing, clear.stdout)

    def test_a_secret_does_not_spread_to_its_neighbours(self):
        for value in [
            {"map_merge": [{"a": HIDDEN}, {"b": "public"}]},
            {"map_replace": [{"a": HIDDEN, "b": "x"}, {"values": {"x": "public"}}]},
            {"list_concat": [[HIDDEN], ["public"]]},
            {"list_concat_unique": [[HIDDEN], ["public", "public"]]},
            {"filter": [["x"], [HIDDEN, "x", "public"]]},
            repeat(["X", "public"], {"X": [HIDDEN]}),
            replace("pubX", {"X": "lic", "unused": HIDDEN}),
            {"if": [{"equals": [HIDDEN, ""]}, "none", "public"]},
        ]:
            with self.subTest(value):
                shown = self.shown(value)
                self.assertIn("public", shown)
                self.assertNotIn(SECRET, shown)

    def test_errors_do_not_show_a_secret(self):
        for value, cause in [
            ({"map_merge": [HIDDEN]}, "must be a map"),
            ({"digest": [HIDDEN, "a"]}, "the algorithm must be"),
            ({"make_url": {"port": HIDDEN}}, "port must be"),
            ({"str_split": [",", "a", HIDDEN]}, "the index must be"),
            (
                {"map_replace": [{"a": 1, "b": 2}, {"keys": dict.fromkeys("ab", HIDDEN)}]},
                "collides",
            ),
        ]:
            with self.subTest(value):
                error = self.refusal(value, *self.given, parameters=self.parameters)
                self.assertIn(cause, error)
                self.assertNotIn(SECRET, error)

    def test_constraints_do_not_show_a_secret(self):
        for name in ["ip_addr", "dns_domain", "iso_8601", "timezone", "cron_expression"]:
            with self.subTest(name):
                self.parameters["password"]["constraints"] = [{"custom_constraint": name}]
                given = ("--parameter", f"password={SECRET} * * * *")
                error = self.refusal(1, *given, parameters=self.parameters)
                self.assertIn(f"fails the constraint {name}", error)
                self.assertNotIn(SECRET, error)


class Unknowns(FunctionCase):
    def certainty(self, value, **sections):
        """Previews a change from "old" to `value`, and gives whether the step is certain."""
        self.write_template(resources={"v": value_resource("old")})
        self.deploy()
        resources = {"new": value_resource(1), "v": value_resource(value)}
        self.write_template(resources=resources, **sections)
        steps = self.json("preview", "demo", "-t", "main.yaml")["steps"]
        return next(step["certain"] for step in steps if step["path"] == "v")

    def test_results_that_hang_on_an_unknown_are_unknown(self):
        for value in [
            replace("X", {"X": UNKNOWN}),
            {"list_join": ["", [UNKNOWN]]},
            {"str_split": [",", UNKNOWN, 0]},
            {"make_url": {"host": UNKNOWN}},
            {"contains": [UNKNOWN, ["a"]]},
            {"if": [True, UNKNOWN, "a"]},
        ]:
            with self.subTest(value):
                self.assertFalse(self.certainty(value))

    def test_known_results_stay_known(self):
        for value in [
            {"if": [False, UNKNOWN, "a"]},
            {"contains": ["a", ["a", UNKNOWN]]},
            {"contains": ["a", {"list_concat": [["a"], [UNKNOWN]]}]},
            {"contains": ["a", repeat("X", {"X": ["a", UNKNOWN]})]},
            {"map_merge": [{"a": UNKNOWN}, {"a": 1}]},
            {"map_merge": [{"map_replace": [{"b": UNKNOWN}, {"keys": {"b": "a"}}]}, {"a": 1}]},
        ]:
            with self.subTest(value):
                self.assertTrue(self.certainty(value))

    def child_with_unknown(self, condition):
        """Validates a child whose parameter is unknown, and whose true branch is invalid."""
        self.write_template(
            {"o": {"if": [condition, {"get_attr": ["absent", "a"]}, 1]}},
            parameters={"p": {"type": "string"}},
            conditions={"unknown": {"equals": [{"get_param": "p"}, ""]}},
        )
        (self.folder / "main.yaml").rename(self.folder / "child.yaml")
        child = {"type": "child.yaml", "properties": {"p": UNKNOWN}}
        self.write_template(resources={"new": value_resource(1), "child": child})
        return self.hearth("validate", "-t", "main.yaml", status=None)

    def test_an_unknown_condition_chooses_no_branch(self):
        for condition in ["unknown", {"not": "unknown"}, {"and": [True, "unknown"]}]:
            with self.subTest(condition):
                self.assertEqual(self.child_with_unknown(condition).returncode, 0)

    def test_one_condition_can_decide_beside_an_unknown(self):
        done = self.child_with_unknown({"or": ["unknown", True]})
        self.assertEqual(done.returncode, 1)
        self.assertIn('"absent"', done.stderr)


class Limits(FunctionCase):
    def test_a_huge_repeat_is_refused_before_it_starts(self):
        loops = {name: list(string.digits) for name in string.ascii_uppercase}
        self.assertIn("--max-value-size", self.refusal(repeat("A", loops)))

    def test_growing_values_are_refused(self):
        doubling = {chr(0x100 + i): [2 * chr(0x101 + i)] for i in range(60)}
        for name, value in {
            "params": nest(lambda inner: replace("xx", {"x": inner}), "y", 50),
            "template": nest(lambda inner: replace(inner, {"x": "xx"}), "x", 50),
            "delimiter": nest(lambda inner: {"list_join": [inner, ["", "", ""]]}, "y", 50),
            "json": nest(lambda inner: {"list_join": ["", [[inner]]]}, '"', 50),
            "copies": nest(lambda inner: repeat(inner, {"X": ["Xa", "Xb"]}), "X", 50),
            "loops": repeat(chr(0x100), doubling),
        }.items():
            with self.subTest(name):
                self.assertIn("--max-value-size", self.refusal(value, "--max-value-size", 100_000))

    def test_a_slow_search_is_refused(self):
        value = replace("a" * 20_000, {"a" * 1000 + "b": ""})
        self.assertIn("--max-steps", self.refusal(value, "--max-steps", 100_000))

    def test_large_inputs_take_few_steps_for_each_item(self):
        count = 5000
        maps = [{"n": i} for i in range(count)] + [10**40 + i for i in range(count)]
        keys = [f"${i}" for i in range(count)]
        self.write_template(
            {
                "unique": {"list_concat_unique": [maps, maps]},
                "filter": {"filter": [maps[1:], maps]},
                "replace": replace(" ".join(keys), {key: key[1:] for key in keys}),
            }
        )
        self.assertEqual(
            self.json("render", "-t", "main.yaml", "--max-steps", 10 * count),
            {"unique": maps, "filter": maps[:1], "replace": " ".join(map(str, range(count)))},
        )


class Replacing(FunctionCase):
    def test_overlapping_keys_agree_with_splitting_by_one_key_after_another(self):
        def expected(text, keys, params):
            if not keys:
                return text
            pieces = (expected(piece, keys[1:], params) for piece in text.split(keys[0]))
            return params[keys[0]].join(pieces)

        rng = random.Random(1)

        def word(longest):
            return "".join(rng.choices("abé", k=rng.randint(1, longest)))

        calls, results = {}, {}
        for name in map(str, range(500)):
            text, params = word(40), {word(4): f"<{word(3)}>" for _ in range(6)}
            calls[name] = replace(text, params)
            results[name] = expected(text, sorted(params, key=lambda k: (-len(k), k)), params)
        self.assertEqual(self.render(calls), results)


class Errors(FunctionCase):
    def test_a_call_of_the_wrong_form_is_one_error(self):
        for value in [{"filter": [1]}, {"if": "x"}, {"list_join": 2}, {"repeat": {"template": 1}}]:
            with self.subTest(value):
                self.assertEqual(self.refusal(value).count(": error["), 1)

    def test_an_error_points_at_the_argument(self):
        for call, culprit, cause in [
            ("list_join: [x, [a, 77]]", "77", "an item must be a string, a list or a map"),
            ("map_merge: [{}, [b]]", "[b]", "each argument must be a map"),
            ("str_split: [x, axb, 5]", "5", "there is no piece 5: the string has 2"),
            ("str_replace_strict: {template: a, params: {Z: 1}}", "Z", 'the template has no "Z"'),
            ("make_url: {host: h, prot: 1}", "prot", "a key must be scheme, "),
            ("repeat: {template: X, for_each: {X: [a, 33]}}", "33", "must be a string"),
            ("str_replace: {get_param: OS::stack_name}", "{str_replace", "not a function call"),
            ("digest: [crc, a]", "crc", "the algorithm must be "),
        ]:
            with self.subTest(call):
                line = f"  v: {{type: OS::Heat::Value, properties: {{value: {{{call}}}}}}}"
                self.template(f"resources:\n{line}\n")
                error = self.hearth("validate", "-t", "main.yaml", status=1).stderr
                self.assertIn(f"main.yaml:3:{line.index(culprit) + 1}: error", error)
                self.assertIn(cause, error)

    def test_an_output_that_fails_is_null_with_a_warning(self):
        self.write(
            "main.yaml",
            "HeatTemplateFormatVersion: '2012-12-12'\nOutputs: {O: {Value: {'Fn::GetAZs': ''}}}\n",
        )
        done = self.hearth("render", "-t", "main.yaml", "-f", "json")
        self.assertEqual(json.loads(done.stdout), {"O": None})
        self.assertIn("there is no cloud", done.stderr)

    def test_a_key_from_a_later_version_is_pointed_out(self):
        self.write(
            "main.yaml",
            """
            heat_template_version: ocata
            outputs:
              o: {value: {repeat: {template: X, for_each: {X: [a]}, permutations: false}}}
            """,
        )
        warning = self.hearth("validate", "-t", "main.yaml").stderr
        self.assertEqual(warning.count('the key "permutations" has no effect'), 1)

    def test_missing_time_zone_data_is_named(self):
        self.env["TZDIR"] = str(self.folder)
        zone = {
            "type": "string",
            "default": "Asia/Tokyo",
            "constraints": [{"custom_constraint": "timezone"}],
        }
        self.assertIn("install tzdata", self.refusal(1, parameters={"zone": zone}))
