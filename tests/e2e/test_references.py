"""Hearth::StackReference: one stack reads another's outputs."""

from effects import EffectsCase, param, resource, thing

NET = ("net", "-t", "net.yaml")


def reference(stack):
    return resource("Hearth::StackReference", stack=stack)


def output(*keys):
    return {"get_attr": ["net", "outputs", *keys]}


class References(EffectsCase):
    def produce(self, **outputs):
        hidden = {"key": {"type": "string", "hidden": True, "default": "hunter2"}}
        self.stack("net.yaml", hidden, outputs, it=thing("net"))

    def setUp(self):
        super().setUp()
        self.produce(cidr="10/8", unread=1, key=param("key"))
        self.hearth("deploy", *NET)
        self.given(net=reference("net"), a=thing("a", value=output("cidr")))

    def test_a_new_value_reaches_the_consumer_when_that_is_deployed(self):
        self.produce(cidr="11/8", unread=2)
        outputs = self.json("preview", *NET)["outputs"]
        self.assertEqual(
            {each["name"]: each["consumers"] for each in outputs},
            {"cidr": ["demo/net"], "unread": [], "key": []},
        )
        self.assertIn("it is read through demo/net", self.hearth("preview", *NET).stdout)
        self.hearth("deploy", *NET)
        self.assertEqual((self.world(), self.preview()), (["a=10/8", "net"], {"a": "update"}))
        self.deploy()
        self.assertEqual(self.world(), ["a=11/8", "net"])

    def test_a_secret_stays_one(self):
        self.given(net=reference("net"), outputs={"key": output("key")})
        for argv in ("outputs", "demo"), ("show", "demo/net"), ("events", "demo"):
            self.assertNotIn("hunter2", self.hearth(*argv).stdout)
        self.assertEqual(self.json("outputs", "demo", "--show-secrets"), {"key": "hunter2"})

    def test_it_reads_the_same_few_rows_whatever_the_producers_size(self):
        small = self.stats("preview", "demo")["rows_read"]
        self.stack(
            "net.yaml",
            outputs={"cidr": "10/8"},
            **{f"v{i}": resource("OS::Heat::None") for i in range(100)},
        )
        self.hearth("deploy", *NET)
        self.assertEqual(self.stats("preview", "demo")["rows_read"], small)

    def test_a_producer_stays_while_it_has_a_consumer(self):
        for argv in (
            ("destroy", "net"),
            ("preview", "net", "--destroy"),
            ("forget", "net"),
            ("move", "net", "new"),
        ):
            self.assertIn("read its outputs: demo/net", self.refused(*argv))
        self.given(a=thing("a"))
        self.hearth("destroy", "net")

    def test_so_does_an_output_while_it_is_read(self):
        self.produce(unread=1)
        self.assertIn(
            '"cidr" would be removed, but it is read through demo/net', self.refused("deploy", *NET)
        )
        self.produce(cidr={"str_split": [",", "a", 5]}, unread=1)
        self.assertIn('"cidr" would have no value', self.refused("deploy", *NET))
        self.given(net=reference("net"), a=thing("a", value=output("unread")))
        self.hearth("deploy", *NET)

    def test_reading_the_whole_map_from_a_nested_stack_holds_every_output(self):
        self.stack("child.yaml", outputs={"all": output()}, net=reference("net"))
        self.given(child=resource("child.yaml"))
        self.produce(cidr="10/8", key=1)
        self.assertRegex(self.refused("deploy", *NET), '"unread" would be removed.*demo/child/net')

    def test_a_run_that_fails_has_noted_what_it_read(self):
        self.stack(
            net=reference("net"), b=thing("b", value=output("unread")), c=thing("c", depends_on="b")
        )
        self.tell("fail", "create c")
        self.deploy(status=1)
        self.produce(key=1)
        self.assertRegex(self.refused("deploy", *NET), '(?s)"cidr" would be.*"unread" would be')

    def test_cycles(self):
        self.stack("third.yaml", it=reference("demo"))
        self.hearth("deploy", "third", "-t", "third.yaml")
        for name in "net", "demo", "third":
            self.stack("net.yaml", outputs={"cidr": 1}, back=reference(name))
            self.assertIn("would be a cycle", self.refused("deploy", *NET))

    def test_what_is_not_there(self):
        self.stack(net=reference("nett"), a=thing("a", value=output("cidr")))
        self.assertRegex(self.refused(), 'no stack "nett".*Did you mean "net"')
        self.assertIn(
            "nor any database", self.refused("deploy", "new", "-t", "main.yaml", "--db", "new.db")
        )
        self.hearth("validate", "-t", "main.yaml")
        self.stack(net=reference("net"), a=thing("a", value=output("cird")))
        self.assertIn('has no output "cird" with a value. Did you mean "cidr"?', self.refused())

    def test_a_stack_that_is_being_destroyed_gains_no_consumer(self):
        self.hearth("destroy", "demo")
        destroy = self.start_until(["delete net"], "destroy", "net")
        self.assertIn("is being destroyed", self.deploy(status=1).stderr)
        self.release("delete net")
        self.finish(destroy)

    def test_a_saved_plan_is_held_to_the_value_that_it_showed(self):
        self.stack(net=reference("net"), b=thing("b", value=output("unread")))
        self.preview("--out", "plan")
        self.produce(cidr="10/8", unread=2)
        self.hearth("deploy", *NET)
        self.assertIn("plan", self.refused("deploy", "demo", "--plan", "plan"))
