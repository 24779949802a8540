"""forget and move, which change the state and no object."""

from effects import EffectsCase, resource, thing

OTHER = ("other", "-t", "other.yaml")


class EditCase(EffectsCase):
    def setUp(self):
        super().setUp()
        self.stack("child.yaml", c=thing("c"))
        self.given(
            a=thing("a"),
            child=resource("child.yaml", depends_on="a"),
            z=thing("z", depends_on="child"),
        )

    def edit(self, *argv):
        """With no plugin at hand."""
        plugins = self.env.pop("HEARTH_PLUGIN_PATH")
        result = self.json(*argv)
        self.env["HEARTH_PLUGIN_PATH"] = plugins
        self.assertEqual(self.steps(), [])
        return result


class Forget(EditCase):
    def test_a_nested_stack_goes_and_the_order_around_it_stays(self):
        self.assertEqual(
            self.edit("forget", "demo/child"), {"forgotten": ["demo/child", "demo/child/c"]}
        )
        self.assertEqual(self.resources()["z"]["depends_on"], ["a"])
        self.assertEqual(self.json("history", "demo")[-1]["command"], "forget")
        self.hearth("destroy", "demo")
        self.assertEqual((self.steps(), self.world()), (["delete z", "delete a"], ["c"]))

    def test_a_whole_stack(self):
        self.assertEqual(len(self.edit("forget", "demo")["forgotten"]), 5)
        self.assertEqual((self.json("list"), self.world()), ([], ["a", "c", "z"]))

    def test_old_instances_go_too(self):
        self.tell("fail", "delete a")
        self.deploy("--replace", "a", status=1)
        self.steps()
        self.edit("forget", "demo/a")
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), ["a", "a"])

    def test_a_watch_does_not_make_it_again_and_a_saved_plan_is_spent(self):
        self.preview("--out", "plan")
        self.edit("forget", "demo/z")
        self.hearth("watch", "demo", "--once")
        self.assertEqual(self.world(), ["a", "c", "z"])
        self.assertIn("has changed since", self.refused("deploy", "demo", "--plan", "plan"))

    def test_refusals(self):
        self.assertIn('Did you mean "child"?', self.refused("forget", "demo/chlid"))
        for path in "demo/a/b", "demo/absent/b", "demo//a", "absent":
            self.assertIn("there is no", self.refused("forget", path))
        run = self.start_until(["delete z"], "destroy", "demo")
        self.assertIn("is being changed", self.hearth("forget", "demo/a", status=1).stderr)
        self.release("delete z")
        self.finish(run)


class Move(EditCase):
    def other(self, **resources):
        self.stack("other.yaml", **resources)
        self.hearth("deploy", *OTHER)

    def test_a_stack_is_renamed_with_its_history(self):
        moved = self.edit("move", "demo", "new")["moved"]
        self.assertEqual(moved[0], {"from": "demo", "to": "new"})
        self.assertIn({"from": "demo/child/c", "to": "new/child/c"}, moved)
        self.assertEqual([each["name"] for each in self.json("list")], ["new"])
        self.assertEqual(
            [each["command"] for each in self.json("history", "new")], ["deploy", "move"]
        )
        self.assertEqual(self.json("preview", "new", "-t", "main.yaml")["steps"], [])

    def test_a_nested_stack_goes_to_another_stack_in_one_commit(self):
        self.other()
        self.assertEqual(self.stats("move", "demo/child", "other/taken")["commits"], 1)
        self.hearth("db", "check")
        self.given(a=thing("a"), z=thing("z"))
        self.other(taken=resource("child.yaml"))
        self.hearth("destroy", "demo")
        self.assertEqual((self.world(), "create c" in self.steps()), (["c"], False))
        self.hearth("destroy", "other")
        self.assertEqual(self.world(), [])

    def test_within_a_tree(self):
        self.edit("move", "demo/z", "demo/y")
        self.assertEqual(self.resources()["y"]["depends_on"], ["child"])
        self.edit("move", "demo/a", "demo/child/a")
        self.stack("child.yaml", a=thing("a"), c=thing("c"))
        self.stack(child=resource("child.yaml"), y=thing("z", depends_on="child"))
        self.assertEqual(self.preview(), {})

    def test_a_failure_halfway_leaves_both_stacks_as_they_were(self):
        self.other()
        self.sql("""
            CREATE TRIGGER spoil BEFORE UPDATE ON resources WHEN new.name = 'taken'
            BEGIN SELECT raise(ABORT, 'spoilt'); END
        """)
        history = self.json("history", "demo")
        self.assertIn("spoilt", self.refused("move", "demo/child", "other/taken"))
        self.assertEqual(self.json("history", "demo"), history)

    def test_refusals(self):
        self.other(b=thing("b"))
        for source, target, words in [
            ("demo", "other", "there is a stack other already"),
            ("demo", "1", "cannot be a stack's name"),
            ("demo", "other/x", "a stack moves to a stack's name"),
            ("demo/a", "demo/a", "is there already"),
            ("demo/a", "other/b", "there is a resource other/b already"),
            ("demo/a", "other/b/x", "is not a stack"),
            ("demo/a", "absent/a", "deploy it first"),
            ("demo/child", "demo/child/in", "into itself"),
        ]:
            self.assertIn(words, self.refused("move", source, target))
        self.tell("fail", "delete a")
        self.deploy("--replace", "a", status=1)
        self.assertIn("waits to be deleted", self.refused("move", "demo/a", "other/a"))
