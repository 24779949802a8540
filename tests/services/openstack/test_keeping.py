"""What must outlast a delete, or go with it."""

from cloud_case import CINDER, NOVA, SWIFT, CloudCase, attr


class Backups(CloudCase):
    def disk(self, policy, properties):
        self.template(f"""
            resources:
              disk:
                type: OS::Cinder::Volume
                deletion_policy: {policy}
                properties: {{{properties}}}
        """)
        self.deploy()
        return self.ids()["disk"]

    def test_a_volume_is_backed_up_before_it_goes_and_can_come_back(self):
        volume = self.disk("Snapshot", "size: 2")
        said = self.hearth("destroy", "demo").stderr
        (backup,) = self.api.get(CINDER, "backups/detail")
        self.assertEqual((backup["volume_id"], backup["status"]), (volume, "available"))
        self.assertIn(backup["id"], said)
        self.assertEqual(self.api.belongings(), {})

        restored = self.disk("Delete", f"backup_id: {backup['id']}")
        self.assert_has(CINDER, f"volumes/{restored}", size=2, status="available")
        self.assertEqual(self.disk("Delete", "size: 2"), restored)
        self.destroy()
        self.assertEqual(len(self.api.get(CINDER, "backups")), 1)

    def test_a_volume_stays_if_its_backup_fails(self):
        volume = self.disk("Snapshot", "size: 1, name: unlucky")
        self.assertIn("the tape has snapped", self.hearth("destroy", "demo", status=1).stderr)
        self.assert_has(CINDER, f"volumes/{volume}", status="available")


class Containers(CloudCase):
    def names(self):
        return [each["name"] for each in self.api.send(SWIFT, "GET", "") or []]

    def test_objects_go_only_when_the_template_says_so(self):
        outputs = {key: attr("box", key) for key in ("DomainName", "RootURL", "WebsiteURL")}
        self.stack({"box": ("Swift::Container", {"name": "box"})}, outputs)
        self.deploy()
        root = f"http://127.0.0.1:{SWIFT}{self.api.root(SWIFT)}"
        self.assertEqual(
            self.json("outputs", "demo"),
            {"DomainName": "127.0.0.1", "RootURL": root, "WebsiteURL": f"{root}/box"},
        )
        for name in "a/b", "%C3%BC%20%3F", "..":
            self.api.send(SWIFT, "PUT", f"box/{name}", b"data")
        self.assertIn("still has objects", self.hearth("destroy", "demo", status=1).stderr)
        self.assertEqual(len(self.api.send(SWIFT, "GET", "box")), 3)
        self.stack({"box": ("Swift::Container", {"name": "box", "PurgeOnDelete": True})})
        self.deploy()
        self.hearth("destroy", "demo")
        self.assertEqual(self.names(), [])

    def test_another_container_of_the_name_is_not_taken_over(self):
        self.api.send(SWIFT, "PUT", "box")
        self.stack({"box": ("Swift::Container", {"name": "box"})})
        self.assertIn("exists already", self.deploy(status=1).stderr)
        self.hearth("destroy", "demo")
        self.assertEqual(self.names(), ["box"])

    def test_objects_that_only_share_a_name_are_told_apart(self):
        box, key = ("Swift::Container", {"name": "twin"}), ("Nova::KeyPair", {"name": "twin"})
        self.stack({"box": box})
        self.hearth("deploy", "elsewhere", "-t", "main.yaml")
        self.enter_project(self.role)
        self.stack({"box": box, "key": key})
        self.deploy()
        self.stack({"key": key})
        self.deploy()
        self.assertEqual(self.names(), [])
        self.assertEqual(len(self.api.get(NOVA, "os-keypairs")), 1)
