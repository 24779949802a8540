"""The bundled plugin std. tests/services/opentofu compares its addresses with OpenTofu's."""

import base64
import json
import random
import re

from harness import SOURCE
from test_functions import HIDDEN, SECRET, UNKNOWN, FunctionCase, value_resource

AWKWARD_STRINGS = [
    *("", " ", "a ", " a", "yes", "No", "y", "ON", "null", "~", "true", "1", "-1", "1.0", "1e3"),
    *(
        "0x1f",
        "0o7",
        "010",
        "1_000",
        "1:30",
        ".inf",
        ".nan",
        "2001-01-01",
        "<<",
        "=",
        "- a",
        "a: b",
    ),
    *(
        "a #b",
        "#",
        "&a",
        "*a",
        "!a",
        "|",
        ">",
        "%a",
        "@",
        "'",
        '"',
        "[a]",
        "{a}",
        "---",
        "...",
        "?",
    ),
    *(
        "a\nb",
        "a\n",
        "a\n\n",
        "\n",
        " a\nb",
        "a \nb",
        "a\n---\nb",
        "a\r\nb",
        "a\tb",
        "a\0b",
        "\x1b",
    ),
    *("a\x85b", "a\u2028b", "a\u2029\n", "\ufeffa", "\xa0", "é", "😀", "/etc/hosts", "long " * 50),
]
SCALARS = [*AWKWARD_STRINGS, None, True, False, 0, -7, 2**70, 1.0, -0.5, 1e20, 1.5e-9]


def random_value(rng, depth=3):
    kind = rng.randrange(3) if depth else 0
    items = [random_value(rng, depth - 1) for _ in range(rng.randrange(4) if kind else 0)]
    return [rng.choice(SCALARS), items, {rng.choice(AWKWARD_STRINGS): x for x in items}][kind]


def exactly(value):
    """Python takes 1, 1.0 and True for equal."""
    return json.dumps(value, sort_keys=True)


class StdCase(FunctionCase):
    def write_template(self, outputs=None, **sections):
        super().write_template(outputs, plugins=["std"], **sections)

    def results(self, calls):
        outputs = self.render({f"o{index}": call for index, call in enumerate(calls)})
        return [outputs[f"o{index}"] for index in range(len(calls))]

    def assert_results(self, function, cases):
        calls = [{function: argument} for argument, _ in cases]
        self.assertEqual(exactly(self.results(calls)), exactly([result for _, result in cases]))

    def assert_refusals(self, function, cases):
        for argument, cause in cases:
            with self.subTest(argument):
                self.assertRegex(self.refusal({function: argument}), f"{function}: .*{cause}")

    def output_of(self, yaml):
        self.template(f"plugins: [std]\noutputs:\n  o:\n    value: {yaml}\n")
        done = self.hearth("render", "-t", "main.yaml", "-f", "json")
        return json.loads(done.stdout)["o"], done.stderr


class Addresses(StdCase):
    def test_subnets(self):
        self.assert_results(
            "cidr_subnet",
            [
                (["172.16.0.0/12", 4, 2], "172.18.0.0/16"),
                (["10.1.2.3/24", "4", "15"], "10.1.2.240/28"),
                (["010.0.0.0/8", 0, 0], "10.0.0.0/8"),
                (["FD00:fd12:3456:7890::/56", 16, 162], "fd00:fd12:3456:7800:a200::/72"),
                (["::/0", 128, 2**128 - 1], "ffff:" * 7 + "ffff/128"),
            ],
        )
        self.assert_refusals(
            "cidr_subnet",
            [
                (["10.0.0.0/16", 8, 256], "/24 subnets are numbered from 0 to 255, .* no 256"),
                (["10.0.0.0/16", 8, -1], "there is no -1"),
                (["fd00::/16", 80, 2**80], f"from 0 to {2**80 - 1},"),
                (["10.0.0.0/16", 17, 0], "room for 0 to 16 new bits, not 17"),
                (["10.0.0.0/16", -1, 0], "room for 0 to 16 new bits, not -1"),
                (["10.0.0.0", 8, 0], "the prefix must be like"),
                (["10.0.0.0/16", 8, 1.5], "a whole number is needed"),
                (["10.0.0.0/16", 8], r"it takes \[PREFIX, NEWBITS, NETNUM\]"),
            ],
        )

    def test_hosts(self):
        self.assert_results(
            "cidr_host",
            [
                (["10.12.112.0/20", 268], "10.12.113.12"),
                (["10.0.0.0/24", -1], "10.0.0.255"),
                (["10.0.0.0/24", -256], "10.0.0.0"),
                (["fd00::/48", 2**64 + 34], "fd00:0:0:1::22"),
                (["::/96", 65538], "::1:2"),
            ],
        )
        self.assert_refusals(
            "cidr_host",
            [
                (["10.0.0.0/24", 256], "from 0 to 255, or back from -1, so there is no 256"),
                (["10.0.0.0/24", -257], "there is no -257"),
                (["fd00::/48", 1e20], "may have been rounded"),
                (["fd00::/48", 2**200], "no address has room"),
                (["10.0.0.0/24", True], "a whole number is needed"),
                (["10.0.0.0/8\0", 1], "the prefix must be like"),
                (["::ffff:10.0.0.0/120", 1], "write the prefix in IPv4"),
            ],
        )

    def test_a_wrong_argument_is_pointed_at_even_beside_an_unknown(self):
        self.template("""
            plugins: [std]
            resources:
              net: {type: OS::Heat::RandomString}
            outputs:
              o: {value: {cidr_host: [{get_resource: net}, first]}}
        """)
        errors = self.hearth("validate", "-t", "main.yaml", status=1).stderr
        self.assertRegex(errors, r'(?s)main.yaml:6:48: error.*whole number is needed, not "first"')


class Encodings(StdCase):
    def test_base64(self):
        pairs = [(text, base64.b64encode(text.encode()).decode()) for text in AWKWARD_STRINGS]
        self.assert_results("base64_encode", pairs)
        wrapped = [("aGVs\r\nbG8=\n", "hello")]
        self.assert_results("base64_decode", [pair[::-1] for pair in pairs] + wrapped)
        self.assert_refusals("base64_encode", [(1, "it takes a string, not 1")])
        self.assert_refusals(
            "base64_decode",
            [
                ("aGVsbG8", "cut short"),
                ("aG-_", "at character 3"),
                ("aA==aA==", "at character 5"),
                ("a===", "at character 4"),
                ("/w==", "binary data"),
            ],
        )

    def test_values_come_back_as_they_were(self):
        rng = random.Random(1)
        values = SCALARS + [random_value(rng) for _ in range(300)]
        for name in "json", "yaml":
            back = self.results([{f"{name}_decode": {f"{name}_encode": each}} for each in values])
            for value, result in zip(values, back, strict=True):
                self.assertEqual(exactly(result), exactly(value), name)

    def test_json(self):
        self.assert_results("json_encode", [(each, exactly(each)) for each in SCALARS])
        self.assert_results(
            "json_decode",
            [('\ufeff{"a": 1,\r\n "a": [2.0]}\r\n', {"a": [2.0]}), ("null", None), (" 7", 7)],
        )
        self.assert_refusals(
            "json_decode",
            [
                ('{\n"é": 1,}', "near line 2, column 9"),
                *((text, "not valid JSON") for text in ("", "NaN", "1 2", "{a: 1}", "/**/1")),
                ("[1e400]", "must be finite"),
                ('"\\ud800"', "surrogate"),
                ("[" * 10_000 + "]" * 10_000, "--max-depth"),
                ({"a": 1}, "it takes a string"),
            ],
        )

    def test_yaml(self):
        value = {"b": [1, {"y": "no", "x": None}], "a": "one\ntwo\n", "c": {}, "d": 1e20}
        text = "a: |\n  one\n  two\nb:\n- 1\n- x: null\n  'y': 'no'\nc: {}\nd: 1.0e+20\n"
        self.assert_results("yaml_encode", [(value, text), ("1e3", "'1e3'\n")])
        self.assert_results(
            "yaml_decode",
            [
                ("\ufeffa: &x {b: yes}\r\nc: {<<: *x}\r\n", {"a": {"b": True}, "c": {"b": True}}),
                ("get_param: a", {"get_param": "a"}),
                ("", None),
            ],
        )
        self.assert_refusals(
            "yaml_decode",
            [("a: 1\nb: [", "not valid YAML: text:3"), ("a\n---\nb", "second document")],
        )

    def test_what_json_lacks(self):
        for call, result in [
            ("{yaml_encode: {b: .nan, 80: -.inf}}", "'80': -.inf\nb: .nan\n"),
            ("{json_encode: {b: 1, 80: 2}}", '{"80": 2, "b": 1}'),
        ]:
            self.assertEqual(self.output_of(call), (result, ""))
        self.assertIn("must be finite", self.output_of("{json_encode: [.inf]}")[1])

    def test_results_are_held_to_the_limits(self):
        for function in "base64_encode", "json_encode", "yaml_encode":
            call = {function: {function: "\x01" * 1400}}
            self.assertIn("--max-value-size", self.refusal(call, "--max-value-size", "2K"))


class Ancestors(StdCase):
    def tree(self, key, team="retail"):
        """The leaf is app/web/0."""
        self.template(f"""
            resources:
              id: {{type: OS::Heat::RandomString}}
              app:
                type: app.yaml
                metadata: {{team: {team}, tier: gold, spare: 1, id: {{get_resource: id}}}}
            outputs: {{o: {{value: {{get_attr: [app, o, 0]}}}}}}
        """)
        self.template(
            """
            resources:
              web:
                type: OS::Heat::ResourceGroup
                metadata: {tier: silver, spare: null}
                properties: {count: 1, resource_def: {type: leaf.yaml, metadata: {own: 1}}}
            outputs: {o: {value: {get_attr: [web, o]}}}
            """,
            "app.yaml",
        )
        self.template(
            f"""
            plugins: [std]
            resources:
              v: {{type: OS::Heat::Value, properties: {{value: {{ancestor_metadata: {key}}}}}}}
            outputs: {{o: {{value: {{get_attr: [v, value]}}}}}}
            """,
            "leaf.yaml",
        )

    def deployed(self):
        self.deploy()
        return self.json("outputs", "demo")["o"]

    def test_the_nearest_resource_with_the_key_wins(self):
        for key, found in {
            "own": 1,
            "tier": "silver",
            "team": "retail",
            "[team, nobody]": "retail",
            "[spare, 2]": None,
            "[absent, [2]]": [2],
        }.items():
            self.tree(key)
            self.assertEqual(self.deployed(), found, key)

    def test_a_change_far_above_reaches_the_leaf(self):
        self.tree("team")
        self.deploy()
        self.tree("team", team="finance")
        self.assertIn("app/web/0/v", self.preview())
        self.assertEqual(self.deployed(), "finance")

    def test_it_waits_for_what_the_metadata_needs(self):
        self.tree("[id, none]")
        self.hearth("validate", "-t", "main.yaml")
        self.assertEqual(
            self.deployed(), self.json("show", "demo/id", "--show-secrets")["attributes"]["value"]
        )

    def test_mistakes(self):
        self.tree("absent")
        self.assertRegex(self.deploy(status=1).stderr, 'no resource above .* the key "absent"')
        self.assertEqual(self.results([{"ancestor_metadata": ["a", "in a root"]}]), ["in a root"])
        self.assert_refusals(
            "ancestor_metadata", [(1, "must be a string"), (["a"], r"KEY or \[KEY, DEFAULT\]")]
        )


class Together(StdCase):
    def test_the_examples_give_what_they_say(self):
        sources = "".join(path.read_text() for path in (SOURCE / "plugins" / "std").glob("*.c"))
        examples = [json.loads(text) for text in re.findall(r'\.example =\s*(".*"),', sources)]
        manual = (SOURCE / "docs" / "std.md").read_text()
        rows = re.findall(r"(?m)^\| `(\{.*\})` \| `(.*)` \|$", manual)
        self.assertEqual(len(examples), 9)
        self.assertGreaterEqual(len(rows), 9)
        pairs = ", ".join(f"[{a}, {b}]" for a, b in rows + [e.split("  # ") for e in examples])
        results, warnings = self.output_of(f"[{pairs}]")
        self.assertEqual(([a for a, _ in results], warnings), ([b for _, b in results], ""))

    def test_they_need_listing(self):
        self.template("outputs: {o: {value: {'std::json_encode': 1}}}")
        self.assertIn("[unlisted-plugin]", self.hearth("validate", "-t", "main.yaml").stderr)
        self.assertEqual(self.results([{"std::json_encode": 1}]), ["1"])

    def test_they_work_in_conditions(self):
        condition = {"equals": [{"cidr_host": ["10.0.0.0/8", 1]}, {"json_decode": '"10.0.0.1"'}]}
        outputs = self.render({"o": {"if": ["c", "same", "other"]}}, conditions={"c": condition})
        self.assertEqual(outputs, {"o": "same"})

    def test_secrets_stay_secret(self):
        parameters = {"password": {"type": "string", "hidden": True}}
        for value, secret, revealing in [
            ({"base64_encode": HIDDEN}, SECRET, "aHVudGVyMg"),
            ({"base64_decode": HIDDEN}, "aHVudGVyMg==", SECRET),
            ({"json_encode": {"a": [HIDDEN]}}, SECRET, SECRET),
            ({"yaml_encode": {"a": [HIDDEN]}}, SECRET, SECRET),
            ({"json_decode": HIDDEN}, f'{{"{SECRET}": 1}}', SECRET),
            ({"yaml_decode": HIDDEN}, f"- {SECRET}", SECRET),
            ({"cidr_host": [HIDDEN, 1]}, "10.77.0.0/16", "10.77"),
        ]:
            with self.subTest(value):
                self.write_template({"o": value}, parameters=parameters)
                argv = "render", "-t", "main.yaml", "--parameter", f"password={secret}"
                masked, clear = self.hearth(*argv), self.hearth(*argv, "--show-secrets")
                self.assertNotIn(revealing, masked.stdout + masked.stderr)
                self.assertIn(revealing, clear.stdout)
        for value in {"cidr_host": [HIDDEN, 1]}, {"cidr_host": ["::/0", HIDDEN]}:
            errors = self.refusal(value, "--parameter", f"password={SECRET}", parameters=parameters)
            self.assertRegex(errors, r"cidr_host: .*not \*{6}")

    def test_a_result_waits_for_an_unknown(self):
        self.write_template(resources={"v": value_resource("old")})
        self.deploy()
        for call, certain in [
            ({"json_encode": [UNKNOWN]}, False),
            ({"cidr_subnet": [UNKNOWN, 8, 1]}, False),
            ({"ancestor_metadata": [UNKNOWN, 1]}, False),
            ({"json_encode": [1]}, True),
        ]:
            self.write_template(resources={"new": value_resource(1), "v": value_resource(call)})
            steps = self.json("preview", "demo", "-t", "main.yaml")["steps"]
            self.assertEqual([step["certain"] for step in steps if step["path"] == "v"], [certain])
