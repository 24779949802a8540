"""--enable-rollback, and the way out of every failed state."""

from effects import EffectsCase, attr, group, param, ref, resource, thing

ROLLBACK = ("--enable-rollback",)


class Rollback(EffectsCase):
    def setUp(self):
        super().setUp()
        self.tell("fail", "create bad")

    def version(self, number, **more):
        self.stack(
            "child.yaml", updated=thing("updated", value=number), replaced=thing(f"r{number}")
        )
        self.stack(outputs={"number": number}, child=resource("child.yaml"), **more)

    def break_second_version(self):
        self.version(1, dropped=thing("dropped"))
        self.deploy()
        self.version(2, new=thing("new"), bad=thing("bad", depends_on=["child", "new"]))
        self.steps()

    def test_it_undoes_updates_replacements_and_creates_from_the_stored_files(self):
        self.break_second_version()
        before = self.ids(), self.world()
        errors = self.deploy(*ROLLBACK, status=1).stderr
        self.assertRegex(errors, "(?s)bad: told to fail.*the stack was rolled back")
        self.assertEqual((self.ids(), self.world()), before)
        self.assertEqual(self.status()[0], "ROLLBACK_COMPLETE")
        self.assertEqual(self.json("outputs", "demo"), {"number": 1})
        self.assertEqual(self.json("preview", "demo")["steps"], [])

    def test_a_first_deployment_rolls_back_to_nothing(self):
        self.version(1, bad=thing("bad", depends_on="child"))
        self.deploy(*ROLLBACK, status=1)
        self.assertEqual((self.world(), self.resources()), ([], {}))
        self.version(1)
        self.converges(["r1", "updated=1"])

    def test_it_restores_parameters(self):
        self.stack(parameters=["p"], a=thing("a", value=param("p")), b=thing(attr("a")))
        self.deploy("--parameter", "p=good")
        self.hearth("deploy", "demo", "--parameter", "p=bad", *ROLLBACK, status=1)
        self.assertEqual(self.world(), ["a=good", "good"])

    def test_it_keeps_what_earlier_targeted_runs_did(self):
        self.given(a=thing("a", value=1))
        self.stack(a=thing("a", value=2), b=thing("b"))
        self.deploy("--target", "a", "--target", "b")
        self.stack(a=thing("a", value=2), b=thing("b"), bad=thing("bad"))
        self.deploy(*ROLLBACK, status=1)
        self.assertIn("b", self.world())

    def test_it_leaves_alone_what_the_failed_run_did_not_touch(self):
        self.given(a=thing("a1"))
        self.stack(a=thing("a2"))
        self.deploy("--target", "a")
        before = self.ids()
        self.stack(a=thing("a2"), bad=thing("bad"))
        self.deploy(*ROLLBACK, status=1)
        self.assertEqual(self.ids(), before)

    def test_it_undoes_a_forced_replacement(self):
        self.version(1, a=thing("a"))
        self.deploy()
        before = self.ids(), self.world()
        self.version(1, a=thing("a"), bad=thing("bad", depends_on=["a", "child"]))
        self.deploy("--replace", "a", "--replace", "child", *ROLLBACK, status=1)
        self.assertEqual((self.ids(), self.world()), before)

    def test_it_keeps_what_was_imported(self):
        self.write("world/x", '{"name": "a"}')
        self.stack(a=thing("a"), bad=thing("bad", depends_on="a"))
        self.hearth("import", "demo", "-t", "main.yaml", "--resource", "a=x")
        self.deploy(*ROLLBACK, status=1)
        self.assertEqual((self.world(), self.ids()), (["a"], {"a": "x"}))

    def test_it_makes_again_what_was_deleted_first(self):
        self.given(a=thing("old", "Exclusive"))
        self.stack(a=thing("bad", "Exclusive"))
        self.deploy(*ROLLBACK, status=1)
        self.assertEqual(self.steps(), ["delete old", "create bad", "create old"])

    def test_it_undoes_a_removal_policy(self):
        self.given(g=group(3, thing("m")))
        before = self.ids()
        smaller = group(3, thing("m"), removal_policies=[{"resource_list": ["1"]}])
        self.stack(g=smaller, bad=thing("bad", depends_on="g"))
        self.deploy(*ROLLBACK, status=1)
        self.assertEqual(self.ids(), before)
        self.assertEqual(self.json("preview", "demo")["steps"], [])

    def test_it_undoes_a_move(self):
        self.given(a=thing("a"))
        before = self.ids()
        self.stack(b=thing("a", lifecycle={"moved_from": "a"}), bad=thing("bad", depends_on="b"))
        self.deploy(*ROLLBACK, status=1)
        self.assertEqual((self.ids(), self.world()), (before, ["a"]))

    def test_it_leaves_a_protected_resource_and_undoes_the_rest(self):
        self.given(a=thing("a"))
        vault = thing("vault", lifecycle={"protect": True})
        self.stack(a=thing("a", value=1), vault=vault, bad=thing("bad", depends_on=["a", "vault"]))
        self.deploy(*ROLLBACK, status=1)
        self.assertEqual(self.world(), ["a", "vault"])

    def test_a_failed_rollback_accepts_a_corrected_template(self):
        self.break_second_version()
        self.tell("fail", "delete new")
        self.assertIn("the rollback failed too", self.deploy(*ROLLBACK, status=1).stderr)
        self.assertEqual(self.status(), ("ROLLBACK_FAILED", "new: told to fail"))
        self.release("delete new")
        self.version(3)
        self.converges(["r3", "updated=3"])

    def test_a_killed_rollback_accepts_a_corrected_template(self):
        self.break_second_version()
        self.kill_in("delete new", "deploy", "demo", "-t", "main.yaml", *ROLLBACK)
        self.assertEqual(self.status(), ("ROLLBACK_FAILED", "interrupted"))
        self.version(3, new=thing("new"))
        self.converges(["new", "r3", "updated=3"])

    def test_a_cancelled_run_is_rolled_back(self):
        self.given(a=thing("a"))
        self.stack(a=thing("a"), slow=thing("slow"))
        deploy = self.start_until(["create slow"], "deploy", "demo", "-t", "main.yaml", *ROLLBACK)
        self.hearth("cancel", "demo")
        self.assertIn("cancelled; the stack was rolled back", self.finish(deploy, status=1))
        self.assertEqual(self.world(), ["a"])


class FailedStates(EffectsCase):
    """Each failure is in a nested stack; then the template goes back, or on to something else."""

    def nested(self, **resources):
        self.stack("child.yaml", outputs={"id": ref("a")}, **resources)
        self.stack(child=resource("child.yaml"), user=thing("user", shape=attr("child", "id")))

    def check_recovers(self, step, status, argv=None, **broken):
        for name in ("a", "corrected"):
            with self.subTest(name):
                self.nested(a=thing("a", value=1), b=thing("b"))
                self.deploy()
                self.nested(**broken)
                self.tell("fail", step)
                self.hearth(*(argv or ("deploy", "demo", "-t", "main.yaml")), status=1)
                self.assertEqual(self.status()[0], status)
                self.release(step)
                self.nested(a=thing(name, value=1), b=thing("b"))
                self.converges(sorted([f"{name}=1", "b", "user"]))

    def test_create(self):
        self.check_recovers("create c", "UPDATE_FAILED", a=thing("a", value=2), c=thing("c"))

    def test_update(self):
        self.check_recovers("update a", "UPDATE_FAILED", a=thing("a", value=2))

    def test_replacement(self):
        self.check_recovers("create new", "UPDATE_FAILED", a=thing("new"))

    def test_clean_up(self):
        self.check_recovers("delete b", "UPDATE_FAILED", a=thing("new"))

    def test_destroy(self):
        self.check_recovers("delete a", "DELETE_FAILED", ("destroy", "demo"))

    def test_a_delete_command_that_always_fails_can_be_corrected(self):
        self.given(a=resource("Local::Command", create="touch made", delete="false"))
        self.hearth("destroy", "demo", status=1)
        self.stack(a=resource("Local::Command", create="touch made", delete="rm made"))
        self.deploy()
        self.assertTrue((self.folder / "made").exists())
        self.hearth("destroy", "demo")
        self.assertFalse((self.folder / "made").exists())

    def test_a_failed_clean_up_is_finished_before_its_twin_is_made(self):
        def command(name):
            return resource("Local::Command", create=f"touch {name}", delete=f"cat ok && rm {name}")

        self.given(a=command("one"))
        self.stack(a=command("two"))
        self.deploy(status=1)
        self.write("ok", "")
        self.given(a=command("one"))
        self.assertTrue((self.folder / "one").exists())

    def test_the_spare_of_a_protected_group_still_goes(self):
        fields = {
            "update_policy": {"rolling_update": {"max_batch_size": 1, "min_in_service": 2}},
            "lifecycle": {"protect": True},
        }
        self.given(g=group(2, thing("m", value=1), **fields))
        self.stack(g=group(2, thing("m", value=2), **fields), last=thing("last", depends_on="g"))
        self.tell("fail", "create last")
        self.deploy(status=1)
        self.release("create last")
        self.deploy()
        self.assertEqual(self.world(), ["last", "m=2", "m=2"])

    def test_a_failed_update_is_tried_again_even_if_the_template_goes_back(self):
        self.given(a=thing("a", value=1))
        self.stack(a=thing("a", value=2))
        self.tell("fail", "update a")
        self.deploy(status=1)
        self.stack(a=thing("a", value=1))
        self.assertEqual(self.plan()["a"]["reasons"], ["it was left UPDATE_FAILED"])

    def test_a_protected_resource_whose_first_create_failed_can_be_corrected(self):
        self.stack(a=thing("bad", lifecycle={"protect": True}))
        self.tell("fail", "create bad")
        self.deploy(status=1)
        self.stack(renamed=thing("good"))
        self.converges(["good"])
