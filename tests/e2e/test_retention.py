"""What the history keeps and lets go of: destroyed stacks, pruning, and keys."""

from effects import EffectsCase, attr, file, param, resource, thing

HIDDEN = {"p": {"type": "string", "hidden": True}}
PADDING = "x" * 5000  # enough for a blob


class RetentionCase(EffectsCase):
    def deploy_secrets(self, *secrets):
        """Each is in an environment, in properties small and large, and in an output."""
        large = {"list_join": ["", [param("p"), PADDING]]}
        self.stack("child.yaml", HIDDEN, leaf=resource("OS::Heat::Value", value=large))
        self.stack(
            parameters=HIDDEN,
            outputs={"secret": attr("a"), "plain": "shown"},
            a=thing("a", value=param("p"), metadata={"m": param("p")}),
            nest=resource("child.yaml", p=param("p")),
        )
        for secret in secrets:
            self.write("env.yaml", f"#{PADDING}\nparameters:\n  p: {secret}\n")
            self.deploy("-e", "env.yaml")

    def numbers(self, stack="demo"):
        return [entry["number"] for entry in self.json("history", stack)]

    def count_rows(self):
        tables = "deployments events inputs blobs blob_uses past_stacks past_resources"
        return sum(self.sql(f"SELECT count(*) FROM {table}")[0][0] for table in tables.split())


class Destroyed(RetentionCase):
    def test_it_keeps_its_history_but_no_secret(self):
        self.deploy_secrets("hunter1", "hunter2")
        self.assertIn(b"hunter1", self.stored_bytes())
        self.hearth("destroy", "demo")
        self.assertNotIn(b"hunter", self.stored_bytes())
        self.assertEqual(self.json("list"), [])
        self.assertEqual(
            [row["status"] for row in self.json("list", "--deleted")], ["DELETE_COMPLETE"]
        )
        self.assertEqual(self.numbers(), [1, 2, 3])
        self.assertEqual(
            self.json("outputs", "demo", "--at", 2), {"secret": "******", "plain": "shown"}
        )
        self.assertCountEqual(self.resources("--at", 1), ["a", "nest", "nest/leaf"])
        self.assertEqual(self.json("events", "demo/a")[-1]["status"], "DELETE_COMPLETE")
        self.assertEqual(
            {step["action"] for step in self.json("diff", "demo", 2)["steps"]}, {"delete"}
        )
        self.assertIn("its files went", self.hearth("template", "demo", "--at", 1, status=1).stderr)
        self.hearth("show", "demo", status=1)

    def test_its_name_is_free_and_its_id_still_finds_it(self):
        self.given(a=thing("a"))
        old = self.json("show", "demo")["id"]
        self.hearth("forget", "demo")
        self.given(b=thing("b"))
        self.assertEqual((self.numbers(), self.numbers(old)), ([1], [1, 2]))
        self.assertEqual(list(self.json("resources", old, "--at", 1)[0].values())[0], "a")

    def test_purge_leaves_nothing_whether_at_once_or_later(self):
        for commands in [[("--purge",)], [(), ("--purge",)]]:
            self.deploy_secrets("hunter1", "hunter2")
            for more in commands:
                self.hearth("destroy", "demo", *more)
            self.assertEqual(self.count_rows(), 0)
        self.hearth("destroy", "demo", "--purge", status=1)

    def test_a_purge_that_does_not_destroy_everything_keeps_the_history(self):
        self.given(a=thing("a"))
        self.hearth("destroy", "demo", "--purge", "--target", "a", status=2)
        self.tell("fail", "delete a")
        self.hearth("destroy", "demo", "--purge", status=1)
        self.assertEqual(self.numbers(), [1, 2])


class Pruning(RetentionCase):
    def test_by_count_it_really_removes_old_secrets(self):
        self.deploy_secrets("hunter1", "hunter2", "hunter3", "hunter4")
        self.assertEqual(
            self.json("db", "prune", "--keep", 2), {"pruned": {"deployments": 2, "stacks": 0}}
        )
        self.assertEqual(self.numbers(), [3, 4])
        self.assertEqual([n for n in range(1, 5) if b"hunter%d" % n in self.stored_bytes()], [3, 4])
        self.assertIn("has been pruned", self.hearth("show", "demo", "--at", 2, status=1).stderr)
        self.hearth("deploy", "demo", "--at", 3)
        self.assertEqual((self.world(), self.numbers()), (["a=hunter3"], [3, 4, 5]))

    def test_by_age_it_removes_destroyed_stacks_and_keeps_the_last_of_a_live_one(self):
        self.deploy_secrets("hunter1", "hunter2")
        for stack in ["old", "recent"]:
            self.hearth("deploy", stack, "-t", "main.yaml", "-e", "env.yaml")
            self.hearth("destroy", stack)
            if stack == "old":
                self.sql("UPDATE deployments SET started_at = 1, finished_at = 2")
        self.hearth("db", "prune", "--older-than", "30d")
        self.assertEqual(
            [(entry["stack"], entry["number"]) for entry in self.json("history")],
            [("demo", 2), ("recent", 1), ("recent", 2)],
        )

    def test_it_keeps_a_run_and_what_its_rollback_needs(self):
        self.given(a=thing("a", value="1"))
        self.given(a=thing("a", value="2"))
        self.stack(a=thing("a", value="3"), b=thing("b", depends_on="a"))
        deploy = self.start_until(
            ["create b"], "deploy", "demo", "-t", "main.yaml", "--enable-rollback"
        )
        self.hearth("db", "prune", "demo", "--keep", 0)
        deploy.terminate()
        self.finish(deploy, status=1)
        self.assertEqual((self.world(), self.numbers()), (["a=2"], [2, 3, 4]))

    def test_it_needs_a_bound_and_a_stack_that_is_known(self):
        self.given()
        self.hearth("db", "prune", status=2)
        self.hearth("db", "prune", "--keep", "-1", status=2)
        self.hearth("db", "prune", "dem", "--keep", 1, status=1)

    def test_repairs_do_not_grow_without_bound(self):
        self.given(a=file("a.txt", "hello"))
        sizes = []
        for number in range(104):
            self.write("a.txt", f"{number}{PADDING}")
            self.hearth("watch", "demo", "--once")
            sizes.append(self.count_rows())
        self.assertEqual(sizes[-1], sizes[-3])
        self.assertEqual(self.numbers(), [1, *range(6, 106)])
        self.assertEqual(self.json("show", "demo/a", "--at", 1)["status"], "CREATE_COMPLETE")

    def test_an_edit_of_a_large_template_costs_its_size(self):
        def size():
            return self.sql("SELECT sum(length(content)) FROM blobs")[0][0]

        texts, sizes = [], []
        for edit in range(4):
            self.stack(
                **{f"r{i}": resource("OS::Heat::Value", value=i or edit) for i in range(500)}
            )
            self.deploy()
            texts.append((self.folder / "main.yaml").read_text())
            sizes.append(size())
        self.assertLess(sizes[-1] - sizes[0], 300)
        for number, text in enumerate(texts, 1):
            self.assertEqual(self.json("template", "demo", "--at", number)["content"], text)


class Keys(RetentionCase):
    def rekey(self, name):
        self.write(name, f"{name}, which is long enough to be a key")
        self.hearth("db", "rekey", name)
        self.env["HEARTH_KEY_FILE"] = name

    def everything(self):
        commands = [
            "history demo 2",
            "diff demo 1",
            "show demo/nest/leaf --at 1",
            "template demo --at 1",
        ]
        return [self.json(*command.split(), "--show-secrets") for command in commands]

    def test_a_first_key_and_then_another_lose_nothing(self):
        self.deploy_secrets("hunter1", "hunter2")
        before = self.everything()
        for name in ["first", "second"]:
            self.rekey(name)
            self.assertNotIn(b"hunter", self.stored_bytes())
            self.assertEqual(self.everything(), before)
            self.assertEqual(self.preview("-e", "env.yaml"), {})
        self.env["HEARTH_KEY_FILE"] = "first"
        self.hearth("list", status=1)
        self.env["HEARTH_KEY_FILE"] = "second"
        self.hearth("deploy", "demo", "--at", 1)
        self.assertEqual(self.world(), ["a=hunter1"])

    def test_it_is_refused_during_a_run_and_for_a_bad_key(self):
        self.stack(a=thing("a"))
        self.write("key", "a key that is long enough")
        deploy = self.start_until(["create a"])
        self.assertIn("being changed", self.hearth("db", "rekey", "key", status=1).stderr)
        self.release("create a")
        self.finish(deploy)
        self.write("short", "short")
        for bad in ["short", "absent"]:
            self.hearth("db", "rekey", bad, status=1)
        self.deploy()

    def test_without_the_key_one_can_look_but_not_at_secrets(self):
        self.deploy_secrets("hunter1", "hunter2")
        self.rekey("key")
        commands = ["list", "resources demo", "events demo", "history", "find", "graph demo"]
        commands += ["show demo/a", "show demo/a --at 1", "metadata demo/a"]
        with_key = [self.json(*command.split()) for command in commands]
        del self.env["HEARTH_KEY_FILE"]
        self.assertEqual([self.json(*command.split()) for command in commands], with_key)
        self.assertEqual(self.json("outputs", "demo"), {"secret": "******", "plain": "shown"})
        self.assertIn("masked", self.hearth("outputs", "demo", "secret").stderr)
        self.assertEqual(self.json("show", "demo")["parameters"], {"p": "******"})
        for command in ["diff demo 1", "history demo 2"]:
            steps = self.json(*command.split())["steps"]
            self.assertEqual({step["path"] for step in steps}, {"a", "nest", "nest/leaf"})
        refused = ["show demo --show-secrets", "template demo", "preview demo", "destroy demo"]
        for command in [*refused, "metadata demo/a --set {}", "db prune --keep 1"]:
            self.assertIn("HEARTH_KEY_FILE", self.hearth(*command.split(), status=1).stderr)
        self.env["HEARTH_KEY_FILE"] = "key"
