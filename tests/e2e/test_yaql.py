"""What the conformance cases cannot show of yaql: messages, limits, secrets and large data."""

import json

from harness import HearthCase


def yaql(expression, data=None):
    return {"yaql": {"expression": expression, "data": data}}


class YaqlCase(HearthCase):
    def write_json(self, version="wallaby", **sections):
        self.write(
            "main.yaml", json.dumps({"heat_template_version": version, **sections}, indent=1)
        )

    def value(self, expression, data=None):
        self.write_json(outputs={"it": {"value": yaql(expression, data)}})
        return self.json("render", "-t", "main.yaml")["it"]

    def refusal(self, expression, *argv, command="render"):
        resource = {"type": "OS::Heat::Value", "properties": {"value": yaql(expression)}}
        self.write_json(resources={"it": resource})
        return self.hearth(command, "-t", "main.yaml", *argv, status=1).stderr


class Messages(YaqlCase):
    def test_a_syntax_error_is_refused_by_validate_with_its_position(self):
        for expression, position, problem in [
            ("1 +", 4, "the expression ends where a value is expected"),
            ("'é' 2", 5, "an operator is expected"),
            ("[1, 2)", 6, "',' or ']' is expected"),
            ("f(a => 1, 2)", 12, "'=>' is expected"),
            ("1 + 'a", 5, "this string has no closing quote"),
            ("a @ b", 3, "this character has no meaning"),
            (r"'\ud800'", 1, "an escape in this string is not the code of a character"),
            ("(" * 100_000, 501, "it is nested more than 500 deep"),
        ]:
            with self.subTest(expression[:20]):
                self.assertIn(
                    f"at character {position} of the expression: {problem}",
                    self.refusal(expression, command="validate"),
                )

    def test_an_error_says_what_and_where(self):
        for expression, message in [
            ("[1].average()", "there is no function or method 'average' (at character 5 "),
            ("where([1], $)", "'where' is a method, not a function"),
            ("1.str()", "'str' is a function, not a method"),
            ("a + 1", "the operator + does not take (string, integer) (at character 3 "),
            ("[1].take(a)", "(list, string); it takes (collection:collection count:int)"),
            ("[0].select(1 / $)", "division by zero (at character 14 "),
            ("[1].groupBy($, $, $.nope())", "there is no function or method 'nope'"),
            ("timespan()", "the result holds a timespan"),
            (7, "the expression must be a string, not 7"),
        ]:
            with self.subTest(expression):
                self.assertIn(message, self.refusal(expression))

    def test_conditions_have_it_from_pike_on(self):
        sections = {
            "conditions": {"many": yaql("$.data.len() > 1", [1, 2])},
            "outputs": {"it": {"value": {"if": ["many", "yes", "no"]}}},
        }
        self.write_json("pike", **sections)
        self.assertEqual(self.json("render", "-t", "main.yaml"), {"it": "yes"})
        self.write_json("ocata", **sections)
        self.assertIn("yaql", self.hearth("validate", "-t", "main.yaml", status=1).stderr)


class Limits(YaqlCase):
    def test_runaway_work_is_refused(self):
        doubled = "range(99).aggregate([$1, $1], x)"
        for expression in [
            "1.repeat().len()",
            "def(f, switch($ > 0 => f($ - 1) + f($ - 1), true => 1)) -> f(99)",
            "pow(9, pow(9, 9))",
            "shiftBitsLeft(1, pow(10, 30))",
            "[1] * pow(10, 30)",
            f"{doubled} = {doubled}",
            f"str({doubled})",
            "('a' * 40 + '!') =~ '(a+)+$'",
            "sequence().select(('a' * 10 + '!') =~ '(a+)+$').len()",
            r"('a' * 10000) =~ `\w*\d`",
            r"('a' * 100000) =~ `a*+\d`",
            "[1].groupBy($, $, 1.repeat().len())",
        ]:
            with self.subTest(expression):
                self.assertIn("--max-steps", self.refusal(expression, "--max-steps", "100000"))

    def test_runaway_memory_is_refused(self):
        for expression in [
            "x * pow(10, 30)",
            "range(99).aggregate($1 + $1, x)",
            "range(99).aggregate([$1, $1], x)",
            "'{:99999999999999999999}'.format(1)",
            "sequence()",
        ]:
            with self.subTest(expression):
                self.assertIn(
                    "--max-value-size", self.refusal(expression, "--max-value-size", "1M")
                )

    def test_deep_recursion_is_refused(self):
        nested = "range(5000).aggregate([$1], x)"
        for expression in [
            "def(f, f()) -> f()",
            "1" + " + 1" * 5000,
            nested,
            f"set({nested}, 1, 2, 3, 4, 5, 6, 7, 8, 9).len()",
            f"{nested}.flatten()",
            "range(5000).aggregate($1.select($), [1])",
            "range(5000).aggregate($1.orderBy($), [1])",
        ]:
            with self.subTest(expression[:50]):
                self.assertIn("nested more than 2000 deep", self.refusal(expression))

    def test_large_collections_fit_the_default_limits(self):
        names = [f"name{i}" for i in range(20_000)]
        for expression in [
            "($.data + $.data).distinct().len()",
            "$.data.toSet().intersect($.data.toSet()).len()",
            "$.data.groupBy($).len()",
            "$.data.toDict($).mergeWith($.data.toDict($)).len()",
            "let(root => $) -> $.data.where($ in $root.data).len()",
            "$.data.select([$]).sum().len()",
            "$.data.orderBy($).count()",
            "regex(name).searchAll($.data.sum()).len()",
        ]:
            with self.subTest(expression):
                self.assertEqual(self.value(expression, names), len(names))


class RegularExpressions(YaqlCase):
    def test_a_long_text_beyond_ascii_is_searched_in_linear_time(self):
        self.assertEqual(self.value("regex(a).searchAll('éa' * 40000).len()"), 40000)

    def test_positions_are_in_characters_and_minus_one_for_a_group_that_is_unset(self):
        found = self.value(
            "regex('(b)(x)?(c)(y)?').search('ébc', [$2, $3, $4, $5].select($.start))"
        )
        self.assertEqual(found, [1, -1, 2, -1])

    def test_an_error_quotes_the_pattern_as_it_was_written(self):
        self.assertIn('unmatched closing parenthesis in "a)(b"', self.refusal("ab =~ 'a)(b'"))


class Differences(YaqlCase):
    def test_each_is_as_documented(self):
        for expression, result in [
            ("[set(c, a, b), set(300, -1, 2)]", [["c", "a", "b"], [-1, 2, 300]]),
            ("range(1, 3).unpack() -> [$1, $2]", [1, 2]),
            ("def(my_f, 1) -> my_f()", 1),
            ("[a, a].select($.split()).distinct()", [["a"]]),
            ("{a => 1}.keys().union(set(b))", ["a", "b"]),
            ("characters(letters => true).len()", 52),
        ]:
            with self.subTest(expression):
                self.assertEqual(self.value(expression), result)


class Secrets(YaqlCase):
    def shown(self, expression):
        data = {"open": "plain", "key": {"get_param": "key"}}
        self.write_json(
            parameters={"key": {"type": "string", "hidden": True, "default": "hunter2"}},
            outputs={"it": {"value": yaql(expression, data)}},
        )
        done = self.hearth("render", "-t", "main.yaml")
        self.assertNotIn("hunter", (done.stdout + done.stderr).lower())
        return done.stdout + done.stderr

    def test_a_secret_that_passes_through_does_not_spread(self):
        shown = self.shown("$.data.values().where($ != null).append($.data.open.toUpper())")
        self.assertIn("plain", shown)
        self.assertIn("PLAIN", shown)

    def test_what_is_made_of_a_secret_is_secret(self):
        for expression in ["$.data.key.toUpper()", "str($.data)", "{$.data.key => 1}"]:
            with self.subTest(expression):
                self.assertIn("***", self.shown(expression))

    def test_an_error_masks_it(self):
        self.assertIn("cannot be made", self.shown("int($.data.key)"))
        self.assertIn("assertion failed", self.shown("1.assert(false, $.data.key)"))
