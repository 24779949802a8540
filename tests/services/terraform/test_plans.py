"""What a provider is asked to plan, and what is made of its answer."""

from fake_provider import unpack
from test_fake import FakeCase


class Replacing(FakeCase):
    def action(self, properties):
        self.thing(f"name: a, {properties}")
        return self.preview().get("thing")

    def begin(self, properties, **orders):
        self.order(**orders)
        self.thing(f"name: a, {properties}")
        self.settle()

    def test_a_path_into_a_dynamic_value_is_followed(self):
        paths = [["anything", "meta", "name"], ["anything", "items", 1], ["anything", "absent"]]
        self.begin("anything: {meta: {name: x}, items: [1, 2]}", replace=paths)
        for value, action in {
            "{meta: {name: x}, items: [1, 2], more: true}": "update",
            "{meta: {name: x, labels: {a: b}}, items: [0, 2, 3]}": "update",
            "{meta: {name: z}, items: [1, 2]}": "replace",
            "{meta: {name: x}, items: [1]}": "replace",
            "{meta: {name: x}, items: [1, '2']}": "replace",
            "{meta: x, items: [1, 2]}": "replace",
            "{meta: {name: x}, items: [1, 2], absent: 0}": "replace",
            "null": "replace",
        }.items():
            self.assertEqual(self.action(f"anything: {value}"), action, value)
        self.action("anything: {meta: {name: x}, items: [1, 2], more: true}")
        self.order(replace=paths)
        self.settle()
        (update,) = self.calls("apply")
        self.assertTrue(unpack(update["fields"][2]) and unpack(update["fields"][3]))

    def test_an_unknown_in_a_dynamic_value_counts_only_on_the_path(self):
        self.begin("anything: {name: x, note: z}", replace=[["anything", "name"]])
        word = "  word: {type: OS::Heat::RandomString}"
        for value, action in ("name: x, note: %s", "update"), ("name: %s, note: z", "replace"):
            self.thing(f"name: a, anything: {{{value % '{get_resource: word}'}}}", word)
            self.assertEqual(self.preview()["thing"], action)

    def test_a_number_that_becomes_a_string_is_a_change(self):
        self.begin("anything: {port: 80}")
        self.assertEqual(self.action("anything: {port: '80'}"), "update")

    def test_paths_into_maps_and_to_sets(self):
        paths = [["labels", "a"], ["route", "web", "port"], ["zones"]]
        usual = {"labels": "{a: x}", "route": "{web: {port: 1}}", "zones": "[p, q]"}

        def properties(**edits):
            return ", ".join(f"{name}: {value}" for name, value in (usual | edits).items())

        self.begin(properties(), replace=paths)
        for edit, action in [
            ({"labels": "{b: z, a: x}"}, "update"),
            ({"labels": "{b: x}"}, "replace"),
            ({"route": "{web: {port: 1}, mail: {port: 2}}"}, "update"),
            ({"route": "{web: {port: 2}}"}, "replace"),
            ({"zones": "[q, p]"}, None),
            ({"zones": "[p]"}, "replace"),
        ]:
            self.assertEqual(self.action(properties(**edit)), action, edit)

    def test_nothing_is_deleted_if_the_create_cannot_be_planned(self):
        self.begin("note: old")
        self.thing("name: b")
        self.order(plan="refuse a create")
        self.assertIn("there is no room", self.deploy(status=1).stderr)
        self.assertEqual(self.calls("apply"), [])

    def test_an_empty_path_stands_for_everything(self):
        self.begin("note: old", replace=[[]])
        self.assertEqual(self.action("note: new"), "replace")

    def test_a_path_to_an_element_of_a_set_is_refused(self):
        self.begin("rule: [{port: 80}]", replace=[["rule", 0, "port"]])
        self.thing("name: a, rule: [{port: 80}, {port: 443}]")
        self.assertIn("the provider's plan is invalid", self.deploy(status=1).stderr)
        self.assertEqual(len(self.calls("apply")), 1)

    def test_a_nested_write_only_attribute_can_force_a_replacement(self):
        self.begin("hook: [{port: 1, secret: old}]", release=2)
        self.assertIsNone(self.action("hook: [{port: 1, secret: new}]"))
        self.order(release=2, replace=[["hook", 0, "secret"]])
        self.assertEqual(self.action("hook: [{port: 1, secret: new}]"), "replace")


class Proposing(FakeCase):
    def test_removing_a_nested_attribute_that_the_provider_may_compute_is_an_update(self):
        self.order(protocol=6)
        self.thing("name: a, backup: {days: 7}")
        self.settle()
        self.thing("name: a")
        self.assertEqual(self.preview(), {"thing": "update"})
        self.order(protocol=6, apply={"backup": {"days": None, "slot": 3}})
        self.settle()  # what it has computed is proposed again
        self.assertEqual(self.attributes("thing")["backup"], {"days": None, "slot": 3})

    def test_a_block_is_not_said_to_change_because_a_field_is_computed_anew(self):
        self.thing("name: a, note: old, rule: [{port: 80}]")
        self.deploy()
        self.order(plan="recompute")
        for port, named in (80, ["note"]), (81, ["note", "rule"]):
            self.thing(f"name: a, note: new, rule: [{{port: {port}}}]")
            (step,) = self.json("preview", "demo", "-t", "main.yaml")["steps"]
            self.assertEqual(step["reasons"], [f"properties.{name} changes" for name in named])

    def test_decimals_are_exact(self):
        for written, sent in {
            "0.1": "0.1",
            "1.5": 1.5,
            "1.0e+23": "1e+23",
            "0.30000000000000004": "0.30000000000000004",
            "'0.10000000000000000001'": "0.10000000000000000001",
            "'0.10'": "0.1",
        }.items():
            self.order()
            self.thing(f"name: a, size: {written}")
            self.settle()
            (apply,) = self.calls("apply")
            self.assertEqual(unpack(apply["fields"][4])["size"], sent)
        self.assertEqual(self.attributes("thing")["size"], 0.1)

    def test_a_double_in_a_state_is_the_decimal_that_was_written(self):
        self.thing("name: a, size: 0.1")
        self.order(apply={"size": 0.1}, read={"size": 0.1})
        self.settle()
        self.assertEqual((self.drift(), self.preview()), ({}, {}))
        plan = self.calls("plan")[-1]["fields"]
        self.assertEqual([unpack(plan[number])["size"] for number in (2, 4)], ["0.1", "0.1"])

    def test_a_block_that_is_read_as_null_is_no_change(self):
        self.thing()
        self.deploy()
        self.order(read=dict.fromkeys(("rule", "route", "limits")), replace=[["rule"]])
        self.assertEqual((self.drift(), self.preview()), ({}, {}))
