"""Each step is stored with its events: what was done, why, and how the resource was before."""

import json

from effects import EffectsCase, attr, param, thing

COLUMNS = "status, action, physical_id, reasons, old_properties, new_properties, details"


class StoredSteps(EffectsCase):
    def setUp(self):
        super().setUp()
        self.edit(value="one")
        self.hearth("deploy", "s", "-t", "main.yaml")

    def edit(self, name="base", **more):
        self.stack(**{name: thing("base", **more)}, user=thing("user", value=attr(name, "value")))

    def events(self, path):
        """Those of the last deployment."""
        rows = self.sql(
            f"SELECT {COLUMNS} FROM events WHERE path = ? AND deployment_id ="
            " (SELECT max(id) FROM deployments) ORDER BY number",
            path,
        )
        return [dict(zip(COLUMNS.split(", "), row, strict=True)) for row in rows]

    def test_the_first_event_has_the_intent_and_the_last_the_outcome(self):
        self.edit(value="two")
        self.hearth("deploy", "s", "-t", "main.yaml")
        intent, outcome = self.events("user")
        self.assertEqual((intent["status"], intent["action"]), ("UPDATE_IN_PROGRESS", "update"))
        self.assertEqual(json.loads(intent["old_properties"])["value"], "one")
        self.assertEqual(json.loads(intent["new_properties"])["value"], "two")
        self.assertIn("it follows from base being updated", intent["reasons"])
        self.assertEqual((outcome["status"], outcome["action"]), ("UPDATE_COMPLETE", "update"))
        self.assertEqual(outcome["physical_id"], self.json("show", "s/user")["physical_id"])
        self.assertIsNone(outcome["old_properties"])

    def test_a_replacement_names_both_objects(self):
        old = self.json("show", "s/base")["physical_id"]
        self.hearth("deploy", "s", "--replace", "base")
        new = self.json("show", "s/base")["physical_id"]
        ends = [each for each in self.events("base") if each["status"].endswith("COMPLETE")]
        self.assertEqual(
            [(each["action"], each["physical_id"]) for each in ends],
            [("replace", new), ("delete", old)],
        )
        self.assertEqual(json.loads(ends[1]["details"]), {"replaced": True})

    def test_a_move_names_its_source(self):
        self.edit("renamed", value="one", lifecycle={"moved_from": "base"})
        self.hearth("deploy", "s", "-t", "main.yaml")
        (move,) = self.events("renamed")
        self.assertEqual(json.loads(move["details"]), {"moved_from": "base"})

    def test_an_unchanged_resource_has_no_step(self):
        self.hearth("deploy", "s")
        self.assertEqual(self.events("base"), [])

    def test_a_rollback_names_the_deployment_that_it_undoes(self):
        self.edit(value="two")
        self.tell("fail", "update user")
        self.hearth("deploy", "s", "-t", "main.yaml", "--enable-rollback", status=1)
        first, failed, rollback = self.sql(
            "SELECT id, origin_id, input_id, previous_input_id FROM deployments ORDER BY id"
        )
        self.assertEqual(failed[1], failed[0])
        self.assertEqual(rollback[1:], (failed[0], first[2], first[2]))

    def test_a_value_that_becomes_hidden_is_not_stored_in_clear_again(self):
        self.stack(base=thing("base", value=param("p")))
        template = json.loads((self.folder / "main.yaml").read_text())
        template["parameters"] = {"p": {"type": "string", "hidden": True}}
        self.write("main.yaml", json.dumps(template))
        self.hearth("deploy", "s", "-t", "main.yaml", "--parameter", "p=two")
        intent = self.events("base")[0]
        self.assertEqual(json.loads(intent["old_properties"])["value"], {"$secret": "one"})
        self.assertEqual(json.loads(intent["new_properties"])["value"], {"$secret": "two"})
