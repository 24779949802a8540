"""hearth find"""

from effects import EffectsCase, param, resource, thing


class Find(EffectsCase):
    def find(self, *argv):
        return [f"{row['stack']}/{row['path']}" for row in self.json("find", *argv)]

    def populate(self):
        nested = {"a.b": {"size": 5, "on": True}, "nets": [{"name": "x=y"}, {"name": "z"}]}
        self.stack("child.yaml", disk=resource("OS::Heat::Value", value=nested))
        self.given(
            parameters={"p": {"type": "string", "hidden": True, "default": "hunter2"}},
            web=resource("child.yaml", metadata={"tier": "front"}),
            db=thing("db", value=param("p")),
        )
        self.stack(bad=thing("bad", value="5"))
        self.tell("fail", "create bad")
        self.hearth("deploy", "another", "-t", "main.yaml", status=1)

    def test_each_filter_and_all_together(self):
        self.populate()
        disk = ["demo/web/disk"]
        for argv, found in [
            ((), ["another/bad", "demo/db", "demo/web", *disk]),
            (("--type", "Effects::*"), ["another/bad", "demo/db"]),
            (("--type", "Effects::*", "--status", "*_FAILED"), ["another/bad"]),
            (("--id", self.ids()["db"]), ["demo/db"]),
            (("--id", "%' OR 1"), []),
            (("--where", "metadata.tier=front"), ["demo/web"]),
            (("--where", "properties.value=5"), ["another/bad"]),
            (("--where", "attributes.value.a.b.size=5.0"), disk),
            (("--where", "properties.value.a.b.on=true"), disk),
            (("--where", "properties.value.nets.name=x=y"), disk),
            (("--where", "properties.value.nets.1.name=z"), disk),
            (("--where", "properties.value.nets.0.name=z"), []),
            (("--where", "metadata.tier=front", "--where", "metadata.tier=back"), []),
        ]:
            self.assertEqual(self.find(*argv), found, argv)

    def test_it_is_no_way_to_guess_a_secret(self):
        self.populate()
        self.assertEqual(self.find("--where", "properties.value=hunter2"), [])
        self.assertEqual(
            self.find("--where", "properties.value=hunter2", "--show-secrets"), ["demo/db"]
        )

    def test_it_finds_an_old_instance_that_waits_to_be_deleted(self):
        self.given(a=thing("old"))
        old = self.ids()["a"]
        self.stack(a=thing("new"))
        self.tell("fail", "delete old")
        self.deploy(status=1)
        self.assertEqual([row["pending_delete"] for row in self.json("find", "--id", old)], [True])

    def test_a_malformed_condition_is_refused_even_with_no_database(self):
        self.assertEqual(self.find(), [])
        for condition in ["size=5", "properties.size", "properties=5", "propertie.size=5"]:
            self.assertIn(
                "KEY.KEY=VALUE", self.hearth("find", "--where", condition, status=2).stderr
            )
