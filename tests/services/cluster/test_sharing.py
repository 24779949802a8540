"""How a tree spreads over workers."""

import json
import shutil
import signal

from effects import attr, group, param, ref, resource, thing
from harness import BUILD
from test_terminal import Terminal
from workers import DEPLOY, ClusterCase


class Sharing(ClusterCase):
    def test_three_workers_share_a_tree(self):
        names = ["x", "y", "z"]
        self.stack("leaf.yaml", ["name"], {"said": attr("it", "name")}, it=thing(param("name")))
        leaves = {name: resource("leaf.yaml", name=name) for name in names}
        self.stack(outputs={"all": [attr(name, "said") for name in names]}, **leaves)
        for _ in names:
            self.worker("--slots", 1)
        deploy = self.start_until([f"create {name}" for name in names])
        self.assertEqual(len({self.holder(f"demo/{name}") for name in names}), 3)
        self.assertEqual(self.status()[0], "CREATE_IN_PROGRESS")
        self.assertIn("is being changed by", self.deploy(status=1).stderr)

        self.release(*(f"create {name}" for name in names))
        shown = self.finish(deploy)
        for name in names:
            self.assertRegex(shown, rf"(?s)IN_PROGRESS +{name}/it\n.*CREATE_COMPLETE +{name}/it\n")
        self.assert_whole(names)
        self.assertEqual(self.json("outputs", "demo"), {"all": names})
        (made,) = self.json("history", "demo")
        self.assertEqual(made["steps"]["create"], 6)
        self.assertEqual(self.sql("SELECT id FROM units"), [])
        self.assertEqual(self.sql("SELECT number FROM unit_messages"), [])
        self.converges(names)

    def test_one_slot_finishes_a_tree_20_deep(self):
        self.stack("20.yaml", outputs={"said": attr("it", "name")}, it=thing("20"))
        for level in range(20):
            self.stack(
                f"{level}.yaml" if level else "main.yaml",
                outputs={"said": attr("inner", "said")},
                it=thing(str(level)),
                inner=resource(f"{level + 1}.yaml"),
            )
        worker = self.worker("--slots", 1)
        self.assertEqual(self.json(*DEPLOY)["outputs"], {"said": "20"})
        self.assertEqual(worker.taken(), ["demo" + "/inner" * level for level in range(21)])
        self.assert_whole(map(str, range(21)))

    def test_only_stacks_with_effects_to_take_are_handed_off(self):
        self.stack("leaf.yaml", ["name", "value"], it=thing(param("name"), value=param("value")))
        self.stack("pure.yaml", it=resource("OS::Heat::Value", value=1))
        self.stack("through.yaml", leaf=resource("leaf.yaml", name="deep"))
        self.stack(
            parameters=["value"],
            pure=resource("pure.yaml"),
            through=resource("through.yaml"),
            many=group(2, resource("leaf.yaml", name="m%index%", value=param("value"))),
        )
        worker = self.worker()
        self.deploy()
        members = ["demo/many/0", "demo/many/1"]
        self.assertCountEqual(worker.taken(), ["demo", "demo/through/leaf", *members])
        self.deploy("--parameter", "value=new")
        self.assertCountEqual(worker.taken()[4:], ["demo", *members])
        self.assert_whole(["deep=", "m0=new", "m1=new"])

    def test_what_a_branch_replaces_or_drops_is_deleted_at_the_end(self):
        self.worker()
        self.stack("child.yaml", a=thing("a"), b=thing("b"), c=thing("c"))
        self.given(child=resource("child.yaml"), z=thing("z", value=1, depends_on="child"))
        self.stack("child.yaml", a=thing("a2"), c=thing("c"))
        self.stack(child=resource("child.yaml"), z=thing("z", value=2, depends_on="child"))
        counts = self.json(*DEPLOY)["counts"]
        steps = self.effects()
        self.assertEqual(steps[:2], ["create a2", "update z"])
        self.assertCountEqual(steps[2:], ["delete a", "delete b"])
        self.assertEqual((counts["replace"], counts["delete"]), (1, 1))
        self.assert_whole(["a2", "c", "z=2"])

    def test_a_step_that_reaches_into_other_stacks_keeps_the_tree_together(self):
        worker = self.worker()
        self.stack("child.yaml", a=thing("a", "Exclusive"))
        self.given(child=resource("child.yaml"))
        self.stack("child.yaml", a=thing("a2", "Exclusive"))
        self.assertIn("child/a is deleted before it is replaced, so one", self.deploy().stderr)
        self.assertEqual(self.steps(), ["delete a", "create a2"])
        self.assertEqual(worker.taken(), ["demo", "demo/child", "demo"])

    def test_a_branch_has_the_providers_and_the_registry_of_the_stacks_above(self):
        self.env["SERVICE"] = "north"
        self.worker()
        self.template(
            """
            plugins: [service]
            resources:
              a: {type: My::Thing, properties: {label: x}}
            outputs:
              seen: {value: {get_attr: [a, seen]}}
            """,
            "leaf.yaml",
        )
        self.template("""
            plugins: [service]
            resources:
              p: {type: Service::Provider, properties: {host: outer, password: pw}}
              leaf: {type: My::Leaf}
        """)
        registry = {
            "My::Leaf": "leaf.yaml",
            "resources": {"leaf": {"a": {"My::Thing": "Service::Any::thing"}}},
        }
        self.write("env.yaml", json.dumps({"resource_registry": registry}))
        self.deploy("-e", "env.yaml")
        self.holder("demo/leaf")
        self.assertEqual(self.json("outputs", "demo/leaf"), {"seen": "x at outer of north"})
        self.assertIn("deleted x at outer of north", self.hearth("destroy", "demo").stderr)

    def test_the_caller_warns_of_its_own_changed_files(self):
        self.worker()
        self.given(a=thing("a"))
        self.stack(a=thing("b"))
        self.assertEqual(self.hearth("deploy", "demo").stderr.count("main.yaml has changed"), 1)
        self.assert_whole("a")


class TheParent(ClusterCase):
    def setUp(self):
        super().setUp()
        shutil.copy(BUILD / "examples" / "plugin" / "acme.so", self.folder)
        self.worker("--plugin-dir", self.folder)
        self.template(
            """
            plugins: [acme, effects]
            resources:
              first: {type: Effects::Thing, properties: {name: first, value: {parent_tag: team}}}
              second:
                type: Effects::Thing
                properties: {name: second, value: {parent_tag: team}}
                depends_on: first
            outputs:
              facade: {value: {resource_facade: metadata}}
            """,
            "child.yaml",
        )

    def test_functions_read_its_row_afresh(self):
        self.stack(
            outputs={"facade": attr("child", "facade")},
            child=resource("child.yaml", metadata={"team": "old"}),
        )
        deploy = self.start_until(["create first"])
        self.hearth("metadata", "demo/child", "--set", '{"team": "new"}')
        self.release("create first")
        self.finish(deploy)
        self.assertEqual(self.world(), ["first=old", "second=new"])
        self.assertEqual(self.json("outputs", "demo"), {"facade": {"team": "new"}})

    def test_a_branch_reads_none_of_its_other_resources(self):
        def rows_read_by_branch(name, siblings):
            values = {f"v{n}": resource("OS::Heat::Value", value=n) for n in range(siblings)}
            child = resource("child.yaml", metadata={"team": "a"}, depends_on=list(values))
            self.stack(child=child, last=thing("last", value=ref("child")), **values)
            deploy = self.start_until(["create last"], "deploy", name, "-t", "main.yaml")
            ((report,),) = self.sql("SELECT report FROM units WHERE parent_id > 0")
            self.release("create last")
            self.finish(deploy)
            self.steps()
            return json.loads(report)["findings"]["rows_read"]

        few, many = rows_read_by_branch("few", 1), rows_read_by_branch("many", 300)
        self.assertGreater(few, 0)
        self.assertLess(many, few + 10)  # each commit reads two, and their number varies

    def test_a_member_reaches_its_group_at_the_same_cost_among_many(self):
        self.template(
            "plugins: [std, effects]\n"
            "resources: {it: {type: Effects::Thing, properties: "
            "{name: it, value: {ancestor_metadata: team}}}}",
            "member.yaml",
        )
        self.write("env.yaml", "resource_registry: {My::Member: member.yaml}")

        def rows_read_by_member(name, siblings):
            types = ["My::Member"] + ["OS::Heat::None"] * siblings
            chain = resource("OS::Heat::ResourceChain", resources=types, concurrent=True)
            chain["metadata"] = {"team": name}
            self.stack(all=chain, last=thing("last", value=ref("all")))
            given = "-t", "main.yaml", "-e", "env.yaml"
            deploy = self.start_until(["create last"], "deploy", name, *given)
            reports = self.sql("SELECT report FROM units WHERE parent_id > 0 ORDER BY id")
            self.release("create last")
            self.finish(deploy)
            self.assertIn(f"it={name}", self.world())
            self.steps()
            return json.loads(reports[-1][0])["findings"]["rows_read"]

        few, many = rows_read_by_member("few", 1), rows_read_by_member("many", 5000)
        self.assertLess(many, few + 10)


class Stopping(ClusterCase):
    def setUp(self):
        super().setUp()
        self.family()
        self.worker("--slots", 1)
        self.worker("--slots", 1)

    def assert_stopped(self, deploy, reason):
        shown = self.finish(deploy, 1)
        self.assertIn("child/grandchild/g: gave up when cancelled", shown)
        self.assertIn(f"hearth: {reason}", shown)
        self.assertEqual(self.status(), ("CREATE_FAILED", reason))
        self.assertEqual(self.steps(), ["create a", "create c", "create g"])
        self.assertEqual(self.statuses()["child/grandchild"], "CREATE_FAILED")
        self.release("create g")
        self.converges(list("abcdgh"))

    def test_cancel_reaches_grandchildren(self):
        deploy = self.start_until(["create g"])
        self.holder("demo/child/grandchild")
        self.hearth("cancel", "demo")
        self.assert_stopped(deploy, "cancelled")

    def test_a_signal_to_the_caller_does_too(self):
        deploy = self.start_until(["create g"])
        deploy.send_signal(signal.SIGINT)
        self.assert_stopped(deploy, "cancelled")

    def test_a_timeout_does_too(self):
        self.tell("hold", "create g")
        self.assertIn("hearth: timed out", self.deploy("--timeout", "3s", status=1).stderr)
        self.assertNotIn("create h", self.steps())

    def test_a_failure_is_reported_as_it_is_locally(self):
        self.tell("fail", "create g")
        remote = self.deploy(status=1)
        stored = self.status(), self.statuses()
        self.hearth("destroy", "demo")
        self.temporal = ()
        local = self.deploy(status=1)
        self.assertIn("grandchild.yaml:", local.stderr)
        self.assertEqual(remote.stdout, local.stdout)
        self.assertEqual(remote.stderr.partition(" --temporal")[0], local.stderr.rstrip())
        self.assertEqual(stored, (self.status(), self.statuses()))

    def test_a_terminal_is_asked_before_a_delete(self):
        self.deploy()
        for answer, status, world in (b"n\n", 1, list("abcdgh")), (b"y\n", 0, []):
            terminal = Terminal(self, ["destroy", "demo", *self.temporal])
            terminal.answer(answer)
            self.assertEqual(terminal.finish(), status, terminal.screen)
            self.assertIn("child/grandchild/h", terminal.screen)
            self.assertEqual(self.world(), world)


class Secrets(ClusterCase):
    def test_none_is_stored_in_the_clear_on_its_way(self):
        self.env["HEARTH_KEY_FILE"] = str(self.write("key", "0123456789abcdef" * 4))
        worker = self.worker()
        hidden = {"word": {"type": "string", "hidden": True}}
        self.stack("child.yaml", ["word"], {"back": attr("a")}, a=thing("a", value=param("word")))
        self.stack(
            parameters=hidden,
            outputs={"back": attr("child", "back")},
            child=resource("child.yaml", word=param("word")),
        )
        deploy = self.start_until(["create a"], *DEPLOY, "--parameter", "word=hunter2")
        requests = self.sql("SELECT request FROM units")
        deploy.kill()  # so that the reports stay
        self.release("create a")
        worker.says("Finished demo.")
        reports = self.sql("SELECT report FROM units UNION ALL SELECT content FROM unit_messages")
        self.assertEqual(len(requests), 2)
        self.assertIn('"outputs"', str(reports))
        self.assertNotIn("hunter2", f"{requests} {reports} {worker.log()}")
        self.assertEqual(self.json("outputs", "demo"), {"back": "hunter2"})
        self.assertNotIn("hunter2", self.hearth("outputs", "demo").stdout)
