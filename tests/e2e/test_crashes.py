"""kill -9 in every kind of step, and a full disk."""

import resource as limits

from effects import EffectsCase, attr, group, resource, thing
from harness import PROGRAM

DEPLOY = ("deploy", "demo", "-t", "main.yaml")
DESTROY = ("destroy", "demo")


class Kills(EffectsCase):
    def test_work_with_no_holder_shows_as_interrupted(self):
        self.stack(g=group(1, thing("a")))
        self.kill_in("create a")
        self.assertEqual(self.status(), ("CREATE_FAILED", "interrupted"))
        self.assertEqual(
            [(row["status"], row["status_reason"]) for row in self.resources().values()],
            [("CREATE_FAILED", "interrupted")] * 2,
        )
        self.deploy()
        history = self.json("history", "demo")
        self.assertEqual([each["status_reason"] for each in history], ["interrupted", None])

    def test_a_create_is_found_and_adopted(self):
        self.stack(a=thing("a"), b=thing("b", depends_on="a"))
        self.kill_in("create a")
        self.assertEqual(self.preview(), {"b": "create"})
        self.deploy()
        self.assertEqual(self.steps(), ["create b"])
        self.converges(["a", "b"])

    def test_generated_data_is_stored_before_anything_uses_it(self):
        self.stack(key=resource("OS::Heat::RandomString"), a=thing("a", value=attr("key")))
        self.kill_in("create a")
        self.converges(self.world())

    def test_a_create_that_made_nothing_is_run_again(self):
        self.stack(a=thing("a"))
        self.kill_in("create a")
        next(self.objects.iterdir()).unlink()
        self.converges(["a"])

    def test_destroy_finds_an_interrupted_create(self):
        self.stack(a=thing("a"))
        self.kill_in("create a")
        self.hearth(*DESTROY)
        self.assertEqual(self.world(), [])

    def test_an_id_that_was_recorded_early_is_cleaned_up(self):
        self.stack(a=thing("a", "Recorded"))
        self.kill_in("create a")
        self.deploy()
        self.assertEqual(self.steps(), ["create a", "delete a"])
        self.assertEqual(self.world(), ["a"])

    def test_an_update_is_run_again_even_if_the_template_goes_back(self):
        self.given(a=thing("a", value=1))
        self.stack(a=thing("a", value=2))
        self.kill_in("update a")
        self.assertEqual(self.world(), ["a=2"])
        self.stack(a=thing("a", value=1))
        self.converges(["a=1"])

    def test_a_replacement_in_either_half(self):
        for step in ("create new", "delete old"):
            for name in ("old", "new"):
                with self.subTest(step=step, then=name):
                    self.given(a=thing("old"))
                    self.stack(a=thing("new"))
                    self.kill_in(step)
                    self.stack(a=thing(name))
                    self.converges([name])

    def test_a_destroy_can_be_finished_or_undone(self):
        self.given(g=group(1, thing("a")), b=thing("b", depends_on="g"))
        self.kill_in("delete a", *DESTROY)
        self.assertEqual(self.status(), ("DELETE_FAILED", "interrupted"))
        self.deploy()
        self.assertEqual(self.world(), ["a", "b"])
        self.kill_in("delete a", *DESTROY)
        self.hearth(*DESTROY)
        self.assertEqual((self.world(), self.json("list")), ([], []))


class InDoubt(EffectsCase):
    """The type cannot say whether its interrupted create made anything."""

    def setUp(self):
        super().setUp()
        self.stack("child.yaml", a=thing("a", "Blind"))
        self.stack(base=thing("base"), child=resource("child.yaml", depends_on="base"))
        self.kill_in("create a")
        (self.made,) = set(self.objects.iterdir()) - {self.object_of("base")}

    def test_no_command_makes_it_twice_or_forgets_it(self):
        dependents = ("--target", "base", "--target-dependents")
        for command in (
            DEPLOY,
            DESTROY,
            (*DEPLOY, *dependents),
            (*DESTROY, *dependents),
            (*DEPLOY, "--target", "child", "--replace", "child"),
        ):
            with self.subTest(command):
                errors = self.refused(*command)
                self.assertIn("child/a: its creation was interrupted, so it may exist", errors)
                self.assertIn("hearth import demo --resource child/a=ID", errors)
                self.assertIn("--retry-interrupted", errors)

    def test_other_resources_can_still_be_worked_on(self):
        self.hearth("refresh", "demo")
        self.stack(base=thing("base", value=1), child=resource("child.yaml", depends_on="base"))
        self.deploy("--target", "base")
        self.assertIn("may exist", self.refused())

    def test_retry_interrupted_settles_it(self):
        self.made.unlink()
        self.converges(["a", "base"], "--retry-interrupted")

    def test_the_import_that_is_advised_settles_it(self):
        self.hearth("import", "demo", "--resource", f"child/a={self.made.name}")
        self.converges(["a", "base"])


class FullDisk(EffectsCase):
    def deploy_within(self, size):
        return self.execute(
            PROGRAM,
            *DEPLOY,
            "--parallel=2",
            status=None,
            preexec_fn=lambda: limits.setrlimit(limits.RLIMIT_FSIZE, (size, size)),
        )

    def test_it_loses_nothing_wherever_it_strikes(self):
        names = [f"new{index}" for index in range(6)]
        stopped_midway = 0
        for kibibytes in (8, *range(40, 200, 16)):
            with self.subTest(kibibytes=kibibytes):
                self.given(g=group(6, thing("old%index%")))
                self.stack(g=group(6, thing("new%index%")))
                done = self.deploy_within(kibibytes * 1024)
                if done.returncode:
                    self.assertEqual(done.returncode, 1, done.stderr)
                    self.assertIn("hearth.db", done.stderr)
                    stopped_midway += bool(self.lines())
                self.converges(names)
                made = [step for step in self.steps() if step.startswith("create")]
                self.assertCountEqual(made, [f"create {name}" for name in names])
        self.assertGreater(stopped_midway, 0)

    def test_a_database_that_could_not_be_created_is_no_obstacle(self):
        self.stack(a=thing("a"))
        for kibibytes in (1, 8, 40):
            self.assertEqual(self.deploy_within(kibibytes * 1024).returncode, 1)
        self.converges(["a"])


class Commands(EffectsCase):
    """The real thing: each command does its work, says so, and waits while there is a hold."""

    def setUp(self):
        super().setUp()
        wait = "echo $0 a >> log; while [ -e hold-$0-a ]; do sleep 0.01; done"
        self.made = self.folder / "made"
        self.stack(
            a=resource(
                "Local::Command",
                create=["sh", "-c", f"echo once >> made; {wait}", "create"],
                delete=["sh", "-c", f"rm -f made; {wait}", "delete"],
            )
        )

    def test_an_interrupted_command_is_not_run_again_unasked(self):
        self.kill_in("create a")
        self.assertIn("may exist", self.refused())
        self.hearth("import", "demo", "--resource", "a=by-hand")
        self.deploy()
        self.assertEqual(self.made.read_text(), "once\n")
        self.hearth(*DESTROY)
        self.assertFalse(self.made.exists())

    def test_an_interrupted_delete_is_finished_before_it_is_made_again(self):
        self.deploy()
        self.kill_in("delete a", *DESTROY)
        self.deploy()
        self.assertEqual(self.steps(), ["delete a", "create a"])
        self.assertTrue(self.made.exists())
