"""What the API shows of resources that have failed or do not exist yet, and changes to a part."""

import json

from effects import attr, group, hot, param, ref, resource, thing, value
from serving import ServingCase, effects, link

FILES = {"child.yaml": json.dumps(hot(inner=value(1)))}


class ResourcesCase(ServingCase):
    def setUp(self):
        super().setUp()
        self.serve("--allow", "effects")

    def statuses(self, url, query=""):
        listed = self.get(f"{url}/resources?{query}")["resources"]
        return {each["resource_name"]: each["resource_status"] for each in listed}

    def nested(self, url, name):
        return link(self.get(f"{url}/resources/{name}")["resource"], "nested")


class Unreached(ResourcesCase):
    def test_they_are_listed_while_a_create_runs_and_after_it_has_failed(self):
        template = effects(
            ["p"],
            a=thing("a"),
            later=value(attr("a")),
            on={**value(attr("a")), "condition": "given"},
            off={**value(1), "condition": {"not": "given"}},
        )
        template["conditions"] = {"given": {"equals": [param("p"), "yes"]}}
        waiting = {"later": "INIT_COMPLETE", "on": "INIT_COMPLETE"}
        self.tell("hold", "create a")
        url = self.begin(template, parameters={"p": "yes"})
        self.reach("create a")
        self.assertEqual(self.statuses(url), {"a": "CREATE_IN_PROGRESS", **waiting})
        self.hearth("cancel", "demo")
        self.settles(url, "CREATE_FAILED")
        self.assertEqual(self.statuses(url), {"a": "CREATE_FAILED", **waiting})
        self.assertEqual(self.statuses(url, "action=INIT&name=on"), {"on": "INIT_COMPLETE"})
        shown = self.get(f"{url}/resources/later")["resource"]
        self.assertEqual(
            (shown["resource_type"], shown["resource_status"], shown["physical_resource_id"]),
            ("OS::Heat::Value", "INIT_COMPLETE", ""),
        )
        self.assertEqual(self.get(f"{url}/resources/later/metadata"), {"metadata": {}})
        self.assertEqual(self.get(f"{url}/resources/later/events"), {"events": []})
        self.assertIn("ResourceNotFound", self.fault(404, "GET", f"{url}/resources/off"))

    def test_members_are_listed_too(self):
        template = hot(
            steps=resource(
                "OS::Heat::ResourceChain",
                resources=["OS::Heat::TestResource", "OS::Heat::None"],
                resource_properties={"fail": True},
            )
        )
        url = self.begin(template)
        self.settles(url, "CREATE_FAILED")
        self.assertEqual(
            self.statuses(url, "nested_depth=1"),
            {"steps": "CREATE_FAILED", "0": "CREATE_FAILED", "1": "INIT_COMPLETE"},
        )
        member = self.get(f"{self.nested(url, 'steps')}/resources/1")["resource"]
        self.assertEqual(member["resource_type"], "OS::Heat::None")

    def test_what_a_delete_has_taken_is_not_listed(self):
        url = self.create(effects(a=thing("a"), b=thing("b", depends_on="a")))
        self.tell("fail", "delete a")
        self.expect(204, "DELETE", url)
        self.settles(url, "DELETE_FAILED")
        self.assertEqual(self.statuses(url), {"a": "DELETE_FAILED"})


class Health(ResourcesCase):
    def check(self, url, status):
        self.expect(200, "POST", f"{url}/actions", {"check": None})
        self.settles(url, status)

    def test_a_check_judges_each_resource_and_leaves_it_as_it_was(self):
        template = effects(
            a=thing("a"), many=group(1, thing("b"), depends_on="a"), c=value(ref("many"))
        )
        self.tell("fail", "create b")
        url = self.begin(template)
        self.settles(url, "CREATE_FAILED")
        self.check(url, "CHECK_FAILED")
        self.assertEqual(
            self.get(url)["stack"]["stack_status_reason"], "many/0: it is CREATE_FAILED"
        )
        self.assertEqual(
            self.statuses(url),
            {"a": "CHECK_COMPLETE", "many": "CHECK_FAILED", "c": "INIT_COMPLETE"},
        )
        self.hearth("refresh", "demo")
        self.assertEqual(self.statuses(url)["a"], "CREATE_COMPLETE")
        self.check(url, "CHECK_FAILED")
        self.release("create b")
        self.update(url)
        self.assertEqual(self.statuses(url)["a"], "CREATE_COMPLETE")
        self.check(url, "CHECK_COMPLETE")
        self.assertEqual(set(self.statuses(url, "nested_depth=1").values()), {"CHECK_COMPLETE"})

    def test_a_resource_is_marked_by_its_name_id_or_reference(self):
        def referred_to_as(text):
            return resource("child.yaml", id=text)

        child = hot(["id"], {"OS::stack_id": param("id")})
        template = hot(
            a=value(1),
            b=referred_to_as("address"),
            c=referred_to_as("a"),
            d=referred_to_as("shared"),
            e=referred_to_as("shared"),
            word=resource(
                "OS::Heat::RandomString", character_sequences=[{"sequence": "x"}], length=3
            ),
        )
        url = self.create(template, files={"child.yaml": child})
        for word, name in ("a", "a"), (self.ids()["d"], "d"), ("address", "b"):
            self.expect(200, "PATCH", f"{url}/resources/{word}", {"mark_unhealthy": True})
            self.assertEqual(self.statuses(url, "status=FAILED"), {name: "CHECK_FAILED"})
            self.expect(200, "PATCH", f"{url}/resources/{word}", {"mark_unhealthy": False})
        mark = {"mark_unhealthy": True}
        self.assertIn("Ambiguity", self.fault(400, "PATCH", f"{url}/resources/shared", mark))
        self.fault(404, "PATCH", f"{url}/resources/xxx", mark)  # a secret


class NestedStacks(ResourcesCase):
    def test_one_is_deleted_alone_and_the_next_update_makes_it_again(self):
        names = ["a*", "ab", "used"]
        template = hot(**dict.fromkeys(names, resource("child.yaml")), user=value(ref("used")))
        url = self.create(template, files=FILES)
        self.assertIn("user: ", self.fault(400, "DELETE", self.nested(url, "used")))
        for name, left in ("a*", ["ab", "used", "user"]), ("ab", ["used", "user"]):
            nested = self.nested(url, name)
            self.expect(204, "DELETE", nested)
            self.settles(url, "UPDATE_COMPLETE")
            self.assertIsNone(self.state(nested))
            self.assertCountEqual(self.statuses(url), left)
        self.update(url)
        self.assertCountEqual(self.statuses(url), [*names, "user"])

    def test_deleting_one_does_not_cancel_its_root(self):
        self.tell("hold", "create a")
        template = effects(child=resource("child.yaml"), a=thing("a", depends_on="child"))
        url = self.begin(template, files=FILES)
        self.reach("create a")
        self.assertIn("ActionInProgress", self.fault(409, "DELETE", self.nested(url, "child")))
        self.release("create a")
        self.settles(url, "CREATE_COMPLETE")

    def test_a_preview_describes_what_one_would_hold(self):
        child = effects(a=thing("a", metadata={"k": 1}), b=thing("b", value=attr("a")))
        body = {"template": hot(top=resource("child.yaml")), "files": {"child.yaml": child}}
        found = self.expect(200, "POST", "stacks/preview", {**body, "stack_name": "demo"})
        (created,) = found["stack"]["resources"]
        found = self.expect(200, "PUT", f"{self.create(hot())}/preview?show_nested=true", body)
        for listed in created, found["resource_changes"]["added"]:
            a, b = (each for each in listed if each["resource_name"] != "top")
            self.assertEqual((a["stack_name"], a["metadata"]), ("demo-top", {"k": 1}))
            self.assertEqual((a["required_by"], b["required_by"]), (["b"], []))
            self.assertIsNone(a["attributes"]["value"])

    def test_a_preview_shows_one_that_goes_as_deleted(self):
        files = {**FILES, "middle.yaml": hot(child=resource("child.yaml"))}
        url = self.create(hot(top=resource("middle.yaml")), files=files)
        for template, expected in [
            (hot(), {"deleted": ["top", "child", "inner"]}),
            (hot(top=value(1)), {"replaced": ["top"], "deleted": ["child", "inner"]}),
        ]:
            found = self.expect(
                200, "PUT", f"{url}/preview?show_nested=true", {"template": template}
            )
            changes = {
                fate: [each["resource_name"] for each in items]
                for fate, items in found["resource_changes"].items()
                if items
            }
            self.assertEqual(changes, expected)
