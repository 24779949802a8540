"""The plans that a release saved are carried out, or refused, as then. See freeze_plans.py."""

from archives import ArchiveCase
from effects import EffectsCase, thing
from freeze_plans import LARGE

APPLY = ("deploy", "demo", "--plan", "plan")
STALE = "changed since the plan was made"


class Format1(EffectsCase, ArchiveCase):
    archive = "plans-format-1.tar.xz"
    mode = "plain"

    def open_case(self, name):
        self.extract(self.archive, f"{self.mode}/{name}/")

    def assert_refused(self, cause):
        before = self.json("resources", "demo", "--all"), self.world()
        self.steps()
        self.assertRegex(self.hearth(*APPLY, status=1).stderr, cause)
        self.assertEqual((self.json("resources", "demo", "--all"), self.world()), before)
        self.assertEqual(self.effects(), [])

    def assert_settled(self):
        self.assertEqual(self.json("preview", "demo")["steps"], [])

    def test_a_new_stack(self):
        self.open_case("new")
        done = self.hearth(*APPLY)
        self.assertEqual(
            self.world(), ["inner=env", "member0", "member1", "secret=hunter2", "size=2"]
        )
        self.assertEqual((self.folder / "page").read_text(), LARGE)
        self.assertNotIn("hunter2", done.stdout + done.stderr)
        self.assertEqual(self.json("outputs", "demo", "--show-secrets"), {"secret": "hunter2"})
        self.assert_settled()
        self.assert_refused(STALE)
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), [])
        self.assertFalse((self.folder / "page").exists())

    def test_a_new_stack_beside_another(self):
        self.open_case("second_stack")
        self.hearth(*APPLY)
        self.assertEqual((self.effects(), self.world()), (["create second"], ["first", "second"]))

    def test_updates_replacements_deletes_and_a_move(self):
        self.open_case("changes")
        before = self.ids()
        self.hearth(*APPLY)
        steps, after = self.effects(), self.ids()
        expected = ["create created", "create exclusive", "create replaced"]
        expected += ["update updated", "update user"]
        expected += ["delete deleted", "delete exclusive", "delete member1", "delete replaced"]
        self.assertCountEqual(steps, expected)
        self.assertLess(steps.index("delete exclusive"), steps.index("create exclusive"))
        self.assertLess(steps.index("update user"), steps.index("delete replaced"))
        self.assertEqual(after["child/after"], before["before"])
        replaced = [path for path in before.keys() & after.keys() if before[path] != after[path]]
        self.assertCountEqual(replaced, ["exclusive", "replaced"])
        world = "created exclusive member0 moved replaced retained same updated=hunter2 user=square"
        self.assertEqual(self.world(), world.split())
        self.assert_settled()
        self.assert_refused(STALE)

    def test_targets(self):
        self.open_case("targets")
        self.hearth(*APPLY)
        updates = ["update target", "update dependent", "update member1"]
        self.assertCountEqual(self.effects(), [*updates, "create forced", "delete forced"])
        world = "dependent=new forced member0=old member1=new other=old target=new"
        self.assertEqual(self.world(), world.split())

    def test_refresh(self):
        self.open_case("refresh")
        self.hearth(*APPLY)
        self.assertCountEqual(self.effects(), ["update drifted", "create gone"])
        self.assertEqual(self.world(), ["drifted=1", "gone", "same"])

    def test_a_step_beyond_it_is_refused(self):
        self.open_case("refresh")
        self.object_of("same").unlink()
        self.assert_refused(r"(?s)\bsame\b.*not in the plan")

    def test_its_policy_still_applies(self):
        self.open_case("policy")
        self.assertIn("this value is forbidden", self.hearth(*APPLY, status=1).stderr)
        self.assertEqual(self.world(), ["source=forbidden"])

    def test_retry_interrupted(self):
        self.open_case("retry")
        self.hearth(*APPLY)
        self.assertEqual((self.effects(), self.world()), (["create blind"], ["blind"]))

    def test_its_build_is_used(self):
        self.open_case("build")
        self.hearth(*APPLY)
        self.assertEqual(self.sql("SELECT DISTINCT build FROM events"), [("1.0",)])

    def test_one_that_was_stale_already_is_refused(self):
        self.open_case("stale")
        self.assert_refused(STALE)

    def test_a_later_change_makes_it_stale(self):
        self.open_case("targets")
        self.hearth("deploy", "demo", "--parameter=p=later")
        self.assert_refused(STALE)

    def test_runs_that_change_nothing_leave_it_good(self):
        """The first of them migrates the database."""
        self.open_case("changes")
        self.stack(a=thing("other"))
        self.hearth("deploy", "other", "-t", "main.yaml")
        self.hearth("deploy", "demo")
        self.hearth("refresh", "demo")
        self.hearth(*APPLY)
        self.assertIn("user=square", self.world())


class Format1Sealed(Format1):
    mode = "sealed"

    def setUp(self):
        super().setUp()
        self.env["HEARTH_KEY_FILE"] = "key"

    def test_it_needs_its_key(self):
        self.open_case("new")
        self.assertNotIn(b"hunter2", (self.folder / "plan").read_bytes())
        self.env["HEARTH_KEY_FILE"] = self.write("wrong", "a key that is not the right one").name
        self.assertIn("key", self.hearth(*APPLY, status=1).stderr)
        del self.env["HEARTH_KEY_FILE"]
        self.assertIn("HEARTH_KEY_FILE", self.hearth(*APPLY, status=1).stderr)
        self.assertEqual(self.world(), [])
