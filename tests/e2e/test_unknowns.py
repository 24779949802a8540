"""How far unknown values spread in a preview, and what is still checked beside them."""

import json
import os
import random
from dataclasses import dataclass

from effects import value as holding
from harness import HearthCase

UNKNOWN = {"$unknown": True}


@dataclass
class Late:
    """A value that only the deployment gives."""

    value: object = "late"
    hidden: bool = False


def call(name):
    return lambda *arguments: {name: list(arguments)}


concat, unique, merge = call("list_concat"), call("list_concat_unique"), call("map_merge")
join, split, select = call("list_join"), call("str_split"), call("Fn::Select")
param, contains, remove = call("get_param"), call("contains"), call("filter")
choose, equals, map_replace = call("if"), call("equals"), call("map_replace")


def replace(template, params, name="str_replace"):
    return {name: {"template": template, "params": params}}


def repeat(template, for_each, **more):
    return {"repeat": {"template": template, "for_each": for_each, **more}}


def verdict(condition):
    return choose(condition, True, False)


def agrees(early, final):
    """Whether all that is known of `early` is just so in `final`, types and key order too."""
    if early == UNKNOWN:
        return True
    if type(early) is not type(final):
        return False
    if isinstance(early, dict):
        return list(early) == list(final) and agrees([*early.values()], [*final.values()])
    if isinstance(early, list):
        return len(early) == len(final) and all(map(agrees, early, final))
    return early == final


class UnknownCase(HearthCase):
    def write_tree(self, values, version="wallaby", given=None, resources=None):
        """A child has `values` as outputs. `given` maps more parameters to (schema, value)."""
        late = {"late": [], "hidden": []}

        def from_resource(item):
            data = [item.value, {"get_attr": ["slow", "output"]}]
            return {"yaql": {"expression": "[$.data[1], $.data[0]][1]", "data": data}}

        def from_parameter(item):
            name = "hidden" if item.hidden else "late"
            late[name].append(item)
            return param(name, len(late[name]) - 1)

        given = {
            "late": ({"type": "json"}, late["late"]),
            "hidden": ({"type": "json", "hidden": True}, late["hidden"]),
            **(given or {}),
        }
        child = {
            "heat_template_version": version,
            "parameters": {name: schema for name, (schema, _) in given.items()},
            "resources": resources or {},
            "outputs": {f"o{i}": {"value": [value]} for i, value in enumerate(values)},
        }
        self.write("child.yaml", json.dumps(child, default=from_parameter, indent=0))
        properties = {name: value for name, (_, value) in given.items()}
        main = {
            "heat_template_version": "wallaby",
            "resources": {
                "slow": {"type": "OS::Heat::TestResource"},
                "child": {"type": "child.yaml", "properties": properties},
            },
            "outputs": {
                name: {"value": {"get_attr": ["child", name]}} for name in child["outputs"]
            },
        }
        self.write("main.yaml", json.dumps(main, default=from_resource, indent=0))

    def before_and_after(self, values, **options):
        """Each value before and after the deployment: in a list, or None if it fails."""
        self.write_tree(values, **options)
        early = self.json("render", "-t", "main.yaml")
        final = self.json("deploy", "demo", "-t", "main.yaml")["outputs"]
        self.hearth("destroy", "demo")
        return [(early[f"o{i}"], final[f"o{i}"]) for i in range(len(values))]

    def check_table(self, table, **options):
        results = self.before_and_after([value for value, _ in table], **options)
        for (value, expected), (early, final) in zip(table, results, strict=True):
            with self.subTest(value):
                self.assertEqual(json.dumps(early), json.dumps([expected]))
                self.assertTrue(agrees(early, final), f"{early} became {final}")

    def check_refusal(self, message, **options):
        self.write_tree([], **options)
        self.assertIn(message, self.hearth("validate", "-t", "main.yaml", status=1).stderr)


class KnownParts(UnknownCase):
    def test_lists(self):
        a, b = {"id": "a", "ip": Late()}, {"id": "b", "ip": Late()}
        shown_a, shown_b = {"id": "a", "ip": UNKNOWN}, {"id": "b", "ip": UNKNOWN}
        self.check_table(
            [
                (concat(["a", Late()], None, ["b"]), ["a", UNKNOWN, "b"]),
                (concat(["a"], Late(["b"])), UNKNOWN),
                (unique([Late()]), [UNKNOWN]),
                (unique(["a", a], [b, "a"]), ["a", shown_a, shown_b]),
                (unique(["late"], [Late()]), UNKNOWN),
                (unique([a], [a]), UNKNOWN),
                (remove(["x", {"id": "c", "ip": 1}], [a, "x"]), [shown_a]),
                (remove([{"id": "a", "ip": "late"}], [a]), UNKNOWN),
                (remove(["a", Late()], ["a"]), []),
                (remove([Late("a")], ["a"]), UNKNOWN),
                (remove(["late"], [Late()]), UNKNOWN),
                (remove(Late(["a"]), []), []),
                (contains("a", [Late(), "a"]), True),
                (contains("a", [a, "b"]), False),
                (contains(Late(), []), False),
                (contains("late", ["a", Late()]), UNKNOWN),
                (contains(Late("a"), "abc"), UNKNOWN),
            ]
        )

    def test_maps(self):
        self.check_table(
            [
                (merge({"a": Late(), "b": Late()}, {"a": 1}), {"a": 1, "b": UNKNOWN}),
                (merge(Late({"b": 1}), {"a": 1}), UNKNOWN),
                (map_replace({"a": Late()}, {"keys": {"a": "b"}}), {"b": UNKNOWN}),
                (map_replace({"a": 1}, {"keys": {"z": Late()}}), {"a": 1}),
                (map_replace({"a": 1}, {"keys": {"a": Late()}}), UNKNOWN),
                (map_replace({"a": 1}, {"keys": Late({"a": "b"})}), UNKNOWN),
                (
                    map_replace({"a": 1, "b": "x"}, {"values": Late({"x": "y"})}),
                    {"a": 1, "b": UNKNOWN},
                ),
            ]
        )

    def test_yaql(self):
        def query(expression):
            return {"yaql": {"expression": expression, "data": {"a": ["x", Late()], "b": Late()}}}

        table = [("$.data.a[0].toUpper()", "X"), ("$.data.a", ["x", UNKNOWN])]
        table += [("$.data.a[-1]", UNKNOWN), ("$.data.b", UNKNOWN), ("'late' in $.data.a", UNKNOWN)]
        self.check_table([(query(expression), early) for expression, early in table])

    def test_repeat(self):
        self.check_table(
            [
                (repeat(["X", "b"], {"X": ["a", Late()]}), [["a", "b"], [UNKNOWN, "b"]]),
                (repeat({"X": 1}, {"X": ["a", Late()]}), [{"a": 1}, UNKNOWN]),
                (repeat(["X", Late("X")], {"X": ["a"]}), [["a", UNKNOWN]]),
                (repeat("X", {"X": {"a": Late()}}), ["a"]),
                (repeat("XY", {"X": Late(["a"]), "Y": []}), []),
                (repeat("X", {"X": ["a"], "Y": Late(None)}, permutations=False), UNKNOWN),
            ]
        )

    def test_strings(self):
        self.check_table(
            [
                (replace("a X", {"X": "b", "Y": Late()}), "a b"),
                (replace("XY", {"XY": "b", "X": [Late()]}), "b"),
                (replace("a X", {"X": [Late()]}), UNKNOWN),
                (replace("X", {"X": Late()}, "str_replace_vstrict"), UNKNOWN),
                (join(Late(), ["a"]), "a"),
                (join(Late(), ["a", ""]), UNKNOWN),
                (join(",", [[Late()]]), UNKNOWN),
                (split(Late(), None), None),
                (split(",", "a,b", Late(1)), UNKNOWN),
                ({"make_url": {"host": "h", "query": {"q": [Late()]}}}, UNKNOWN),
                ({"make_url": {"host": "h", "port": Late(1)}}, UNKNOWN),
                ({"digest": [Late("md5"), "a"]}, UNKNOWN),
            ]
        )

    def test_conditions(self):
        unsure = equals(Late(), "late")
        self.check_table(
            [
                (verdict(unsure), UNKNOWN),
                (verdict({"not": unsure}), UNKNOWN),
                (verdict({"and": [unsure, False]}), False),
                (verdict({"or": [unsure, True]}), True),
                (verdict(equals([Late()], "")), False),
                (verdict(equals(["a", Late()], ["b", "late"])), False),
                (verdict(equals({"a": Late(), "b": 1}, {"a": 1, "b": 2})), False),
                (verdict(equals({"a": Late()}, {"a": "late"})), UNKNOWN),
                (choose(True, ["a", Late()], 1), ["a", UNKNOWN]),
                (choose(unsure, {"a": 1, "b": [2]}, {"a": 1, "b": [3]}), {"a": 1, "b": [UNKNOWN]}),
                (choose(unsure, [1, 0.0, "1"], [True, -0.0, 1]), [UNKNOWN] * 3),
                (choose(unsure, {"a": 1, "b": 1}, {"b": 1, "a": 1}), UNKNOWN),
                (choose(unsure, [choose(False, 1), 2], [1, 2]), UNKNOWN),
                (choose(unsure, concat([1]), concat([1])), UNKNOWN),
            ]
        )

    def test_cloudformation_functions(self):
        self.check_table(
            [
                (select(0, ["a", Late()]), "a"),
                (select("k", {"k": ["a", Late()]}), ["a", UNKNOWN]),
                (select(2, ["a", Late()]), ""),
                (select(Late(0), ["a"]), UNKNOWN),
                (select(0, Late(["a"])), UNKNOWN),
                ({"Fn::Replace": [{"X": "a", "Y": Late()}, "X"]}, "a"),
                ({"Fn::Join": [",", ["a", Late()]]}, UNKNOWN),
                ({"Fn::Split": [",", Late()]}, UNKNOWN),
                ({"Fn::Base64": Late()}, UNKNOWN),
                ({"Fn::MemberListToMap": ["K", "V", [".member.0.K=k", Late("a=b")]]}, UNKNOWN),
            ],
            version="2013-05-23",
        )

    def test_paths(self):
        data = {"k": ["a", Late("b")]}
        for version in ["2013-05-23", "wallaby"]:
            self.check_table(
                [
                    (param("p", "k", 0), "a"),
                    (param("p", "k", 1, 0), UNKNOWN),
                    (param("p", "absent", Late()), ""),
                    (param("p", "k", Late("0")), UNKNOWN),
                    (param(Late("p"), "k"), UNKNOWN),
                    ({"get_attr": ["v", "value", "k", 0]}, "a"),
                    ({"get_attr": ["v", "value", "k", 1, 0]}, UNKNOWN),
                    ({"get_attr": ["v", "value", Late("k")]}, UNKNOWN),
                    ({"get_attr": ["v", Late("value")]}, UNKNOWN),
                    ({"get_attr": [Late("v"), "value"]}, UNKNOWN),
                ],
                version=version,
                given={"p": ({"type": "json"}, data)},
                resources={"v": holding(data)},
            )

    def test_comma_delimited_lists(self):
        listed = {"type": "comma_delimited_list", "constraints": [{"length": {"min": 2}}]}
        table = {
            "mixed": (["a", Late(), "b"], ["a", UNKNOWN, "b"]),
            "split": (["a,b,", Late(None), None, ""], ["a", "b", "", UNKNOWN, "", ""]),
            "no_known_item": ([Late("a,b")], UNKNOWN),
            "maps": ([{"a": 1}, {"b": Late()}], UNKNOWN),
        }
        self.check_table(
            [(param(name), expected) for name, (_, expected) in table.items()],
            given={name: (listed, value) for name, (value, _) in table.items()},
        )

    def test_a_secret_item_masks_a_comma_delimited_list(self):
        for hidden, items in [(True, ["hunter2"]), (False, [{"get_param": "password"}])]:
            self.write_tree(
                [param("p", 0)],
                given={"p": ({"type": "comma_delimited_list", "hidden": hidden}, [*items, Late()])},
            )
            main = json.loads((self.folder / "main.yaml").read_text())
            main["parameters"] = {
                "password": {"type": "string", "hidden": True, "default": "hunter2"}
            }
            self.write("main.yaml", json.dumps(main))
            self.assertIn("******", self.hearth("render", "-t", "main.yaml").stdout)

    def test_secrets_stay_masked(self):
        secret = param("p", 0)
        values = [
            secret,
            concat([secret, Late()], ["public"]),
            replace("X", {"X": secret, "Y": Late()}),
            join(Late(), [secret]),
            contains(secret, [Late(), "hunter2"]),
            repeat("X", {"X": [secret, Late()]}),
            unique([[secret, Late()], 1]),
            remove([1], [[secret, Late()]]),
            map_replace({"a": secret}, {"keys": {"z": Late()}}),
        ]
        hidden = {"type": "json", "hidden": True}
        self.write_tree(values, given={"p": (hidden, ["hunter2", Late()])})
        shown = self.hearth("render", "-t", "main.yaml").stdout
        self.assertNotIn("hunter2", shown)
        self.assertEqual(shown.count("******"), len(values))
        self.assertIn("public", shown)


class WrongLiterals(UnknownCase):
    def check_calls(self, table, version):
        """`table` makes pairs of a call and its error. An unknown may be secret or not."""
        for late in [Late(), Late(hidden=True)]:
            for value, message in table(late):
                with self.subTest(value):
                    self.check_refusal(message, version=version, resources={"v": holding(value)})

    def test_hot_functions(self):
        def table(late):
            return [
                (concat(late, 5), "each argument must be a list"),
                (unique([late], late, 5), "each argument must be a list"),
                (merge(late, [1]), "each argument must be a map"),
                (map_replace(late, {"kees": {}}), "must be keys or values"),
                (map_replace({}, {"keys": late, "values": 5}), "values must be a map"),
                (map_replace({"a": 1, "b": 2}, {"keys": {"a": late, "b": "a"}}), "collides"),
                (map_replace({"a": late}, {"keys": {"a": [late]}}), "a new key must be"),
                (remove(5, late), "the values to remove must be a list"),
                (remove(late, 5), "what is filtered must be a list"),
                (contains(late, 5), "what is searched must be a list"),
                (contains([late], "a"), "what is sought in a string must be"),
                (repeat("X", {"X": late, "Y": 5}), "a value of for_each must be"),
                (repeat([late, "X"], {"X": [late, 5]}), "an item of for_each must be"),
                (repeat("X", {"X": late, "Y": [5]}), "an item of for_each must be"),
                (repeat(1, {"X": late, "Y": [1], "Z": []}, permutations=False), "equally long"),
                (replace(5, late), "the template must be a string"),
                (replace(late, {"a": late, "": 1}), "at least one character"),
                (replace("XX", {"XX": late, "Y": 1}, "str_replace_strict"), "the template has no"),
                (replace(late, {"X": late, "Y": ""}, "str_replace_vstrict"), "is empty"),
                (join(5, late), "the delimiter must be a string"),
                (join(late, late, 5), "what is joined must be a list"),
                (join(",", [late, [late], 5]), "an item must be"),
                (split("", late), "at least one character"),
                (split(late, 5), "what is split must be a string"),
                (split(",", late, "x"), "the index must be an integer"),
                ({"digest": ["md9", late]}, "the algorithm must be"),
                ({"digest": [late, "\u20ac"]}, "within Latin-1"),
                ({"make_url": {"host": late, "scheme": "a:b"}}, "without a colon"),
                ({"make_url": {"port": late, "host": concat([])}}, "host must be a string"),
                (param("absent", late), "is no parameter"),
                (choose({"not": [late]}, 1, 2), "is no condition"),
                (choose({"and": [equals(late, 1), "absent"]}, 1, 2), "is no condition"),
            ]

        self.check_calls(table, "wallaby")

    def test_early_functions(self):
        def table(late):
            return [
                (replace("X", {"X": late, "Y": [1]}), "a value of params must be"),
                (join(",", [late, [1]]), "an item must be a string"),
                ({"Fn::Replace": [{"X": late, "Y": [1]}, late]}, "a value of params must be"),
                ({"Fn::Join": [late, 5]}, "what is joined must be a list"),
                ({"Fn::Split": ["", late]}, "at least one character"),
                (select("x", [late]), "a list's index must be an integer"),
                (select(late, "{"), "must be JSON"),
                (select([], late), "the index or key must be"),
                ({"Fn::Base64": [late]}, "must be a string"),
                ({"Fn::GetAZs": late}, "there is no cloud"),
                ({"Fn::MemberListToMap": ["K", "V", [late, "x"]]}, "an item must be"),
            ]

        self.check_calls(table, "2013-05-23")

    def test_a_mapping(self):
        lookup = {"Fn::FindInMap": ["m", "absent", {"Ref": "slow"}]}
        resources = {
            "slow": {"Type": "OS::Heat::TestResource"},
            "v": {"Type": "OS::Heat::Value", "Properties": {"value": lookup}},
        }
        template = {"HeatTemplateFormatVersion": "2012-12-12", "Mappings": {"m": {"a": {"b": 1}}}}
        self.write("main.yaml", json.dumps({**template, "Resources": resources}))
        self.assertIn("has no key", self.hearth("validate", "-t", "main.yaml", status=1).stderr)

    def test_an_output_of_a_nested_stack(self):
        self.template("outputs: {}", "empty.yaml")
        reader = holding({"get_attr": ["inner", "absent", Late()]})
        self.check_refusal(
            'has no output "absent"', resources={"inner": {"type": "empty.yaml"}, "v": reader}
        )

    def test_items_of_a_parameter(self):
        listed = {"type": "comma_delimited_list"}
        self.check_refusal("must be a list of strings", given={"p": (listed, [Late(), 5])})
        self.check_refusal("must be a list of maps", given={"p": (listed, [Late(), {}, "a"])})
        limited = {**listed, "constraints": [{"allowed_values": ["a"]}]}
        self.check_refusal('not "b"', given={"p": (limited, ["a", Late(), "b"])})


class Expressions:
    """Random expressions of a wanted type, in which any part may be late."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def word(self):
        return self.random.choice(["a", "b", "X", "aX", "a,b", ""])

    def key(self):
        return self.random.choice("abXY")

    def container(self, kind, item):
        items = [item() for _ in range(self.random.randrange(4))]
        return {self.key(): each for each in items} if kind == "map" else items

    def literal(self, kind):
        if kind == "any":
            kind = self.random.choice(["text", "text", "scalar", "list", "map"])
        if kind == "scalar":
            return self.random.choice([None, 0, 1, 1.0, True])
        if kind == "text":
            return self.word()
        return self.container(kind, lambda: self.literal("text" if kind == "texts" else "any"))

    def data(self, depth):
        """Without calls, as conditions need."""
        if depth and self.random.random() < 0.6:
            kind = self.random.choice(["list", "map"])
            return self.container(kind, lambda: self.data(depth - 1))
        return self.random.choice([self.word(), Late(self.literal("any"))])

    def condition(self, depth):
        forms = [
            lambda: equals(self.data(2), self.data(2)),
            lambda: contains(self.data(1), self.container("list", lambda: self.data(1))),
            lambda: {"not": self.condition(depth - 1)},
            lambda: {"and": [self.condition(depth - 1), self.condition(depth - 1)]},
            lambda: {"or": [self.condition(depth - 1), self.condition(depth - 1)]},
        ]
        return self.random.choice(forms if depth else forms[:2])()

    def make(self, kind, depth):
        if kind == "any":
            kind = self.random.choice(["text", "texts", "list", "map"])
        if not depth or self.random.random() < 0.15:
            return Late(self.literal(kind)) if self.random.random() < 0.3 else self.literal(kind)

        def part(kind):
            return self.make(kind, depth - 1)

        def plain():
            return self.container(kind, lambda: part("text" if kind == "texts" else "any"))

        def loops():
            return {"X": part("texts"), "a": part(self.random.choice(["texts", "map"]))}

        lists = [
            plain,
            plain,
            lambda: concat(part(kind), part(kind)),
            lambda: unique(part(kind), part(kind)),
            lambda: remove(part(kind), part(kind)),
            lambda: repeat(part("text" if kind == "texts" else "any"), loops()),
        ]
        forms = {
            "text": [
                lambda: join(part("text"), part("list"), part("texts")),
                lambda: replace(part("text"), part("map")),
                lambda: split(",", part("text"), self.random.choice([0, -1, Late(0)])),
                lambda: {"digest": ["md5", part("text")]},
                lambda: {"make_url": {"host": part("text"), "query": part("map")}},
            ],
            "texts": [*lists, lambda: split(",", part("text"))],
            "list": [*lists, lambda: [contains(part("any"), part("list"))]],
            "map": [
                plain,
                plain,
                lambda: merge(part("map"), part("map")),
                lambda: map_replace(part("map"), {"values": part("map")}),
                lambda: map_replace(part("map"), {"keys": {self.key(): part("text")}}),
            ],
        }[kind]
        forms.append(lambda: choose(self.condition(1), part(kind), part(kind)))
        return self.random.choice(forms)()


class RandomExpressions(UnknownCase):
    def test_what_is_known_early_is_what_the_deployment_gives(self):
        for seed in range(int(os.environ.get("UNKNOWN_SEEDS", "3"))):
            source = Expressions(seed)
            values = [source.make("any", 1 + i % 3) for i in range(1000)]
            compared = 0
            for value, (early, final) in zip(values, self.before_and_after(values), strict=True):
                if final is not None:
                    self.assertTrue(agrees(early, final), f"seed {seed}: {value}\n{early}\n{final}")
                    compared += "Late" in repr(value) and early != [UNKNOWN]
            self.assertGreater(compared, 150)
