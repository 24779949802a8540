"""The order of steps: replacement, pending deletes, parallelism and batches."""

from effects import EffectsCase, file, group, param, ref, resource, thing

DELETE_FIRST = {"delete_before_replace": True}


class Replacement(EffectsCase):
    def test_it_creates_then_updates_dependents_then_deletes(self):
        user = thing("user", value=ref("a"))
        self.given(a=thing("old"), user=user)
        self.stack(a=thing("new"), user=user)
        self.deploy()
        self.assertEqual(self.steps(), ["create new", "update user", "delete old"])

    def test_the_template_or_the_type_can_ask_to_delete_first(self):
        for fields in ({"lifecycle": DELETE_FIRST}, {"kind": "Exclusive"}):
            with self.subTest(fields):
                self.given(a=thing("old", **fields))
                self.stack(a=thing("new", **fields))
                counts = self.json("deploy", "demo", "-t", "main.yaml")["counts"]
                self.assertEqual(self.steps(), ["delete old", "create new"])
                self.assertEqual((counts["replace"], sum(counts.values())), (1, 1))

    def test_deleting_first_takes_down_only_dependents_that_are_replaced(self):
        self.stack("child.yaml", parameters=["a"], inner=thing("inner", shape=param("a")))
        others = {"child": resource("child.yaml", a=ref("a")), "b": thing("b", value=ref("a"))}
        self.given(a=thing("old", "Exclusive"), **others)
        self.stack(a=thing("new", "Exclusive"), **others)
        counts = self.json("deploy", "demo", "-t", "main.yaml")["counts"]
        steps = self.steps()
        self.assertEqual(steps[:3], ["delete inner", "delete old", "create new"])
        self.assertCountEqual(steps[3:], ["create inner", "read b", "update b"])
        self.assertEqual((counts["replace"], counts["create"], counts["delete"]), (2, 0, 0))

    def test_deleting_first_respects_restricted_actions_of_dependents(self):
        user = thing("user", shape=ref("a"))
        self.given(a=thing("old", "Exclusive"), user=user)
        self.stack(a=thing("new", "Exclusive"), user=user)
        self.write(
            "env.yaml", "resource_registry: {resources: {user: {restricted_actions: replace}}}"
        )
        self.assertIn("restricted_actions", self.deploy("-e", "env.yaml", status=1).stderr)
        self.assertNotIn("delete user", self.steps())

    def test_a_nested_stack_can_be_deleted_first(self):
        self.stack("child.yaml", a=thing("a"), b=thing("b", depends_on="a"))
        self.given(child=resource("child.yaml", lifecycle=DELETE_FIRST))
        self.deploy("--replace", "child")
        self.assertEqual(self.steps(), ["delete b", "delete a", "create a", "create b"])

    def test_deleting_first_covers_the_old_twin_in_a_replaced_stack(self):
        self.stack("child.yaml", a=thing("a", "Exclusive"))
        self.given(child=resource("child.yaml"))
        self.deploy("--replace", "child")
        self.assertEqual(self.steps(), ["delete a", "create a"])

    def test_deleting_first_covers_a_pending_delete(self):
        self.given(a=thing("old"))
        self.stack(a=thing("new"))
        self.tell("fail", "create new")
        self.deploy(status=1)
        self.release("create new")
        self.stack(a=thing("new", lifecycle=DELETE_FIRST))
        self.deploy()
        self.assertEqual(self.steps(), ["create new", "delete old", "create new"])

    def test_nothing_is_deleted_first_once_the_run_has_failed(self):
        self.given(a=thing("old", "Exclusive"))
        self.stack(bad=thing("bad"), a=thing("new", "Exclusive"))
        self.tell("fail", "create bad")
        self.deploy("--parallel", 1, status=1)
        self.assertEqual(self.world(), ["old"])

    def test_a_failed_first_delete_creates_nothing(self):
        self.given(a=thing("old", "Exclusive"))
        self.stack(a=thing("new", "Exclusive"))
        self.tell("fail", "delete old")
        self.deploy(status=1)
        self.assertEqual(self.steps(), ["delete old"])
        self.release("delete old")
        self.converges(["new"])

    def test_a_property_that_may_never_change_is_refused(self):
        self.given(a=thing("a", fixed=1), b=thing("b"))
        self.stack(a=thing("a", fixed=2), b=thing("b", value=1))
        self.assertIn("properties.fixed cannot be changed", self.refused())

    def test_an_object_that_a_live_instance_holds_is_never_deleted(self):
        self.given(a=file("same", "text"))
        self.deploy("--replace", "a")
        self.assertEqual((self.folder / "same").read_text(), "text")
        self.stack(renamed=file("same", "text"))
        self.deploy()
        self.assertEqual((self.folder / "same").read_text(), "text")
        self.hearth("destroy", "demo")
        self.assertFalse((self.folder / "same").exists())


class PendingDeletes(EffectsCase):
    def setUp(self):
        super().setUp()
        self.given(a=thing("first"))
        self.first = self.ids()["a"]
        self.tell("fail", "create blocker")
        for name in ("second", "third"):
            self.stack(a=thing(name), blocker=thing("blocker", depends_on="a"))
            self.deploy(status=1)
        self.steps()

    def test_old_instances_stay_stored_until_a_run_succeeds(self):
        self.assertEqual(self.pending_deletes(), ["a", "a"])
        self.assertEqual(self.world(), ["first", "second", "third"])
        self.stack(a=thing("third"))
        self.assertRegex(self.plan()["a"]["reasons"][0], "old instance")
        self.converges(["third"])

    def test_one_that_is_wanted_again_is_revived(self):
        self.stack(a=thing("first"))
        self.deploy()
        self.assertCountEqual(self.steps(), ["delete second", "delete third"])
        self.assertEqual(self.ids(), {"a": self.first})

    def test_a_revived_one_is_updated_if_it_must_be(self):
        self.stack(a=thing("first", value=1))
        self.deploy()
        self.assertEqual(self.ids(), {"a": self.first})
        self.assertEqual(self.world(), ["first=1"])

    def test_one_that_failed_to_go_is_revived_if_it_is_whole(self):
        self.stack(a=thing("third"))
        self.tell("fail", "delete first")
        self.deploy(status=1)
        self.assertEqual(self.pending_deletes(), ["a"])
        self.release("delete first")
        self.stack(a=thing("first"))
        self.deploy()
        self.assertEqual(self.ids()["a"], self.first)
        self.assertEqual(self.world(), ["first"])

    def test_destroy_takes_them_too(self):
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), [])


class Order(EffectsCase):
    def test_deletes_are_ordered_across_nesting(self):
        self.stack("child.yaml", b=thing("b"), c=thing("c", depends_on="b"))
        self.given(
            d=thing("d", depends_on="child"),
            child=resource("child.yaml", depends_on="a"),
            a=thing("a"),
        )
        self.hearth("destroy", "demo")
        self.assertEqual(
            self.lines(), [f"delete {name}{end}" for name in "dcba" for end in ("", " done")]
        )

    def test_old_instances_go_by_the_graph_that_made_them(self):
        self.given(a=thing("a1"), b=thing("b1", depends_on="a"))
        self.stack(a=thing("a2", depends_on="b"), b=thing("b2"))
        self.deploy()
        self.assertEqual(self.steps(), ["create b2", "create a2", "delete b1", "delete a1"])
        self.hearth("destroy", "demo")
        self.assertEqual(self.steps(), ["delete a2", "delete b2"])

    def test_a_slow_step_holds_back_only_its_dependents(self):
        self.stack("child.yaml", a=thing("a"), b=thing("b", depends_on="a"))
        self.stack(
            slow=thing("slow"),
            child=resource("child.yaml"),
            c=thing("c", depends_on="child"),
            after=thing("after", depends_on="slow"),
        )
        deploy = self.start_until(["create slow"])
        self.reach("create c done")
        self.assertNotIn("create after", self.lines())
        self.release("create slow")
        self.finish(deploy)

        destroy = self.start_until(["delete after"], "destroy", "demo")
        self.reach("delete a done")
        self.assertNotIn("delete slow", self.lines())
        self.release("delete after")
        self.finish(destroy)

    def test_parallel_bounds_the_steps_of_the_whole_tree(self):
        self.stack(a=group(2, thing("a%index%")), b=group(2, thing("b%index%")))
        steps = [f"create {name}" for name in ("a0", "a1", "b0", "b1")]
        self.tell("hold", *steps)
        deploy = self.start("deploy", "demo", "-t", "main.yaml", "--parallel", 3)
        self.wait_until(lambda: len(self.lines()) >= 3)
        self.assertEqual(self.sql("SELECT count(token) FROM resources"), [(3,)])
        self.release(self.lines()[0])
        self.reach(*steps)
        self.release(*(step for step in steps if step != self.lines()[0]))
        self.finish(deploy)


class Failures(EffectsCase):
    def setUp(self):
        super().setUp()
        self.stack(
            "child.yaml",
            bad=thing("bad"),
            beside=thing("beside", depends_on="slow"),
            slow=thing("slow"),
        )
        self.stack(child=resource("child.yaml"), after=thing("after", depends_on="child"))
        self.tell("fail", "create bad")

    def fail_beside_a_slow_step(self, *argv):
        deploy = self.start_until(["create slow"], "deploy", "demo", "-t", "main.yaml", *argv)
        self.wait_until(lambda: self.statuses()["child/bad"] == "CREATE_FAILED")
        self.release("create slow")
        self.assertIn("child/bad: told to fail", self.finish(deploy, status=1))
        self.assertEqual(self.status(), ("CREATE_FAILED", "child/bad: told to fail"))
        self.assertEqual(self.statuses()["child"], "CREATE_FAILED")
        self.assertEqual(self.statuses()["child/slow"], "CREATE_COMPLETE")

    def test_running_steps_finish_and_no_new_one_starts(self):
        self.fail_beside_a_slow_step()
        self.assertEqual(self.world(), ["slow"])

    def test_continue_on_error_does_all_that_does_not_depend_on_it(self):
        self.fail_beside_a_slow_step("--continue-on-error")
        self.assertEqual(self.world(), ["beside", "slow"])

    def test_continue_on_error_keeps_what_an_undeleted_resource_needs(self):
        self.release("create bad")
        self.deploy()
        self.tell("fail", "delete beside")
        self.hearth("destroy", "demo", "--continue-on-error", "--parallel", 1, status=1)
        self.assertEqual(self.world(), ["beside", "slow"])


class Batches(EffectsCase):
    def members(self, value, count=5, **policy):
        return group(count, thing("m%index%", value=value), update_policy=policy)

    def check_batches(self, verb, *batches, argv=()):
        """Holds each batch until all of it has started, and sees that nothing else has."""
        batches = [[f"{verb} m{index}" for index in batch] for batch in batches]
        self.tell("hold", *sum(batches, []))
        deploy = self.start("deploy", "demo", "-t", "main.yaml", *argv)
        for batch in batches:
            self.reach(*batch)
            running = "SELECT name FROM resources WHERE token NOTNULL AND status LIKE '%PROGRESS'"
            self.assertEqual([f"{verb} m{name}" for (name,) in sorted(self.sql(running))], batch)
            self.release(*batch)
        self.finish(deploy)

    def test_batch_create(self):
        self.stack(g=self.members(1, batch_create={"max_batch_size": 2}))
        self.check_batches("create", [0, 1], [2, 3], [4])

    def test_a_failed_batch_stops_the_rest_and_the_retry_is_in_batches_too(self):
        self.stack(g=self.members(1, batch_create={"max_batch_size": 2}))
        self.tell("fail", "create m0", "create m1")
        self.deploy("--continue-on-error", status=1)
        self.assertCountEqual(self.steps(), ["create m0", "create m1"])
        self.release("create m0", "create m1")
        self.check_batches("create", [0, 1], [2, 3], [4])

    def test_rolling_update(self):
        self.given(g=self.members(1, rolling_update={"max_batch_size": 2}))
        self.stack(g=self.members(2, rolling_update={"max_batch_size": 2}))
        self.check_batches("update", [0, 1], [2, 3], [4])

    def test_forced_replacements_roll_too(self):
        self.given(g=self.members(1, rolling_update={"max_batch_size": 2}))
        self.check_batches("create", [0, 1], [2, 3], [4], argv=("--replace", "g/*"))

    def test_members_that_are_deleted_first_go_one_batch_at_a_time(self):
        policy = {"rolling_update": {"max_batch_size": 1}}
        self.given(g=group(2, thing("old%index%", "Exclusive"), update_policy=policy))
        self.stack(g=group(2, thing("new%index%", "Exclusive"), update_policy=policy))
        self.deploy()
        self.assertEqual(self.steps(), ["delete old0", "create new0", "delete old1", "create new1"])

    def test_an_edit_to_the_members_template_rolls_too(self):
        member = resource("member.yaml", name="m%index%")
        self.stack("member.yaml", parameters=["name"], it=thing(param("name"), value=1))
        self.given(g=group(2, member, update_policy={"rolling_update": {"max_batch_size": 1}}))
        self.stack("member.yaml", parameters=["name"], it=thing(param("name"), value=2))
        self.tell("fail", "update m0")
        self.deploy(status=1)
        self.assertEqual(self.steps(), ["update m0"])

    def test_min_in_service_brings_a_spare_for_the_time_of_the_update(self):
        policy = {"max_batch_size": 1, "min_in_service": 2}
        self.given(g=self.members(1, 2, rolling_update=policy))
        self.stack(g=self.members(2, 2, rolling_update=policy))
        self.hearth("preview", "demo", "-t", "main.yaml", "--out", "plan")
        self.hearth("deploy", "demo", "--plan", "plan")
        self.assertEqual(self.steps(), ["create m2", "update m0", "update m1", "delete m2"])

    def test_a_pause_between_batches_is_kept_and_can_be_cut_short(self):
        self.stack(g=self.members(1, batch_create={"max_batch_size": 1, "pause_time": 3600}))
        deploy = self.start("deploy", "demo", "-t", "main.yaml")
        self.reach("create m0 done")
        self.hearth("cancel", "demo")
        self.finish(deploy, status=1)
        self.assertEqual(self.world(), ["m0=1"])
