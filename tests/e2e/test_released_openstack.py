"""The OpenStack resources that a release stored go on. freeze_openstack.py has the templates."""

import json

from archives import ArchiveCase
from freeze_openstack import CHANGES, LinkedCloudCase

WRITES = "^(PUT|DELETE|POST) (?!/v3/auth)"


class Format1(LinkedCloudCase, ArchiveCase):
    archive = "openstack-format-1.tar.xz"

    def setUp(self):
        super().setUp()
        self.extract(self.archive)
        self.cloud.objects = json.loads((self.folder / "cloud.json").read_text())

    def tearDown(self):
        self.hearth("db", "check")

    def assert_settled(self):
        plan = self.json("preview", "demo", "--refresh")
        self.assertEqual((plan["drift"], plan["steps"]), ([], []))

    def test_it_reads_as_it_did(self):
        self.hearth("db", "check")
        self.assert_prints_what_the_release_did()

    def test_the_same_input_changes_nothing(self):
        def rows():  # a resource has come to wait for the router in a nested stack
            return {path: {**row, "depends_on": None} for path, row in self.resources().items()}

        before = rows(), self.json("outputs", "demo", "--show-secrets")
        self.assertEqual(self.preview(), {})
        self.hearth("deploy", "demo")
        self.deploy()
        self.assertEqual((rows(), self.json("outputs", "demo", "--show-secrets")), before)
        self.deploy("--refresh")
        self.assertEqual(self.json("outputs", "demo", "--show-secrets"), before[1])
        self.assertEqual(self.cloud.count(WRITES), 0)

    def test_it_remembers_what_a_name_stood_for(self):
        (image,) = self.cloud.all("images")
        image["name"] = "debian-old"
        self.cloud.add("images", name="debian")
        self.assert_settled()

    def test_it_remembers_its_project(self):
        self.assert_refused("would look deleted", "destroy", "demo", "--os-cloud", "other")
        self.assertEqual(self.cloud.count(WRITES), 0)

    def assert_updates(self, *argv):
        before = self.ids()
        self.hearth("deploy", "demo", *argv)
        after = self.ids()
        self.assertEqual([path for path in before if before[path] != after[path]], ["network/rule"])
        (server,), (volume,) = self.cloud.all("servers"), self.cloud.all("volumes")
        self.assertEqual(self.cloud.objects["flavors"][server["flavor"]["id"]]["name"], "large")
        self.assertEqual((volume["size"], volume["status"]), (2, "in-use"))
        rules = self.cloud.where("security_group_rules", direction="ingress")
        self.assertCountEqual([rule["port_range_min"] for rule in rules], [22, 443])
        self.assertEqual(self.json("outputs", "demo")["private_key"], "a private key")
        self.assert_settled()

    def test_an_update(self):
        self.assert_updates(*CHANGES)

    def test_its_saved_plan(self):
        self.assert_updates("--plan", "plan")

    def test_a_refresh_finds_drift_and_a_deploy_repairs_it(self):
        ids = self.ids()
        self.assertEqual(self.json("refresh", "demo")["drift"], [])
        server, volume = self.cloud.all("servers")[0], self.cloud.all("volumes")[0]
        server["metadata"] = {"tier": "back"}
        volume.update(status="available", attachments=[])
        drift = {step["path"]: step["action"] for step in self.json("refresh", "demo")["drift"]}
        self.assertEqual(drift, {"server": "update", "mount": "delete"})
        self.hearth("deploy", "demo")
        self.assertEqual((server["metadata"], volume["status"]), ({"tier": "front"}, "in-use"))
        self.assertEqual({**self.ids(), "mount": ids["mount"]}, ids)
        self.assert_settled()

    def test_an_interrupted_create_is_adopted(self):
        for stack, collection in [("marked", "networks"), ("unmarked", "server_groups")]:
            _, made = self.cloud.where(collection, name="lost")
            self.hearth("deploy", stack)
            (row,) = self.json("resources", stack)
            self.assertEqual(row["physical_id"], made["id"])
            self.assertRegex(row["status"], "_COMPLETE$")
        self.assertEqual(self.cloud.count("^POST (?!/v3/auth)"), 0)

    def test_destroy_leaves_only_what_is_not_ours(self):
        for stack in "demo", "marked", "unmarked":
            self.hearth("destroy", stack)
        left = {
            collection: [(each.get("name"), "tenant_id" in each) for each in objects.values()]
            for collection, objects in self.cloud.objects.items()
            if objects
        }
        foreign = {
            "flavors": ["small", "large"],
            "images": ["debian"],
            "networks": ["public", "lost"],
            "server_groups": ["lost"],
        }
        self.assertEqual(left, {key: [(n, False) for n in names] for key, names in foreign.items()})
        self.assertEqual(self.json("list"), [])
