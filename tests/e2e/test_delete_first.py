"""What goes before a delete-first replacement, what is spared, and what is checked first."""

from effects import EffectsCase, attr, group, param, ref, resource, thing

PROTECT = {"protect": True}


def base(name, **fields):
    return thing(name, "Exclusive", **fields)


class DeleteFirst(EffectsCase):
    def replace_base(self, **others):
        self.given(a=base("old", value=1), **others)
        self.stack(a=base("new", value=1), **others)

    def test_a_dependent_that_is_forced_by_its_unknown_goes_first_and_is_certain(self):
        self.stack("child.yaml", parameters=["p"], inner=thing("inner", shape=param("p")))
        self.replace_base(
            relay=resource("OS::Heat::Value", value=[ref("a"), "same"]),
            child=resource("child.yaml", p={"get_attr": ["relay", "value", 0]}),
            other=thing("other", shape={"get_attr": ["relay", "value", 1]}),
        )
        plan = self.plan()
        self.assertNotIn("other", plan)
        self.assertTrue(plan["child/inner"]["certain"])
        self.assertIn("it is deleted before a", plan["child/inner"]["reasons"][-1])
        self.deploy()
        steps = self.steps()
        self.assertEqual(steps[:3], ["delete inner", "delete old", "create new"])
        self.assertCountEqual(steps[3:], ["create inner", "read other"])

    def test_an_unknown_from_elsewhere_deletes_nothing(self):
        def parts(name, value):
            return {
                "a": base(name),
                "source": thing("source", value=value, shape="same"),
                "user": thing("user", shape=attr("source", "shape"), depends_on="a"),
            }

        self.given(**parts("old", 1))
        self.stack(**parts("new", 2))
        self.assertFalse(self.plan()["user"]["certain"])
        self.deploy()
        self.assertNotIn("delete user", self.steps())

    def test_nor_does_an_unknown_that_an_update_in_place_leaves(self):
        self.replace_base(
            middle=thing("middle", value=ref("a"), shape="same"),
            top=thing("top", shape=attr("middle", "shape")),
        )
        self.deploy()
        self.assertEqual([step for step in self.steps() if "delete" in step], ["delete old"])

    def test_a_generated_value_is_never_deleted_early(self):
        self.replace_base(password=resource("OS::Heat::RandomString", salt=attr("a")))
        before = self.ids()["password"]
        self.deploy()
        self.assertEqual(self.ids()["password"], before)

    def test_a_protected_dependent_refuses_the_run_before_any_change(self):
        self.replace_base(
            vault=thing("vault", shape=ref("a"), lifecycle=PROTECT),
            user=thing("user", shape=ref("vault")),
        )
        self.assertIn("vault: it would be replaced, but is protected", self.refused())

    def test_or_before_any_delete_if_the_replacement_was_uncertain(self):
        others = {
            "a": base("a", shape=attr("source")),
            "vault": thing("vault", shape=ref("a"), lifecycle=PROTECT),
            "user": thing("user", shape=ref("vault")),
        }
        self.given(source=thing("source", value=1), **others)
        self.stack(source=thing("source", value=2), **others)
        self.assertIn("protected", self.deploy(status=1).stderr)
        self.assertEqual(self.steps(), ["update source"])

    def test_it_does_not_wait_for_an_unrelated_step(self):
        self.given(slow=thing("slow", value=1), a=base("old"))
        self.stack(slow=thing("slow", value=2), a=base("new"))
        deploy = self.start_until(["update slow"])
        self.reach("create new done")
        self.release("update slow")
        self.finish(deploy)

    def test_it_waits_for_a_dependent_that_is_moving_away(self):
        self.given(a=base("old"), user=thing("user", value=ref("a")))
        self.stack(a=base("new"), next=thing("next"), user=thing("user", value=ref("next")))
        self.deploy()
        steps = self.steps()
        self.assertLess(steps.index("update user"), steps.index("delete old"))

    def test_a_spared_dependent_that_the_service_took_along_is_made_again(self):
        self.replace_base(child=thing("child", depends_on="a"))
        deploy = self.start_until(["delete old"])
        self.object_of("child").unlink()
        self.release("delete old")
        self.finish(deploy)
        self.assertEqual(self.world(), ["child", "new=1"])

    def test_also_if_the_run_was_killed_in_between(self):
        self.replace_base(child=thing("child", depends_on="a"))
        self.kill_in("delete old")
        self.object_of("child").unlink()
        self.assertEqual(self.preview()["child"], "create")
        self.converges(["child", "new=1"])

    def test_what_must_be_destroyed_because_of_that_needs_a_new_preview(self):
        self.replace_base(
            child=thing("child", depends_on="a"), top=thing("top", shape=ref("child"))
        )
        deploy = self.start_until(["delete old"])
        self.object_of("child").unlink()
        self.release("delete old")
        self.assertIn("the preview could not foresee", self.finish(deploy, status=1))
        self.assertNotIn("delete top", self.steps())
        self.converges(["child", "new=1", "top"])

    def test_a_stack_that_is_deleted_first_keeps_what_moves_out_of_it(self):
        self.stack("child.yaml", data=thing("data"), rest=thing("rest"))
        self.given(a=resource("child.yaml"))
        self.stack(
            a=thing("plain", lifecycle={"delete_before_replace": True}),
            data=thing("data", lifecycle={"moved_from": "a/data"}, depends_on="a"),
        )
        self.deploy()
        self.assertEqual(
            [s for s in self.steps() if "read" not in s], ["delete rest", "create plain"]
        )


class RollingUpdates(EffectsCase):
    def roll(self, member):
        policy = {"rolling_update": {"max_batch_size": 1}}
        self.given(g=group(3, member("a"), update_policy=policy))
        self.stack(g=group(3, member("b"), update_policy=policy))

    def check_order(self):
        self.deploy()
        expected = [f"{step}{index}" for index in "012" for step in ("create b", "delete a")]
        self.assertEqual(self.steps(), expected)

    def test_old_members_go_before_the_next_batch(self):
        self.roll(lambda name: thing(f"{name}%index%"))
        self.check_order()

    def test_also_inside_members_that_are_templates(self):
        self.stack("member.yaml", parameters=["name"], inner=thing(param("name")))
        self.roll(lambda name: resource("member.yaml", name=f"{name}%index%"))
        self.check_order()

    def test_a_rollback_makes_again_only_what_a_finished_batch_deleted(self):
        self.roll(lambda name: thing(f"{name}%index%"))
        before = self.ids()
        self.tell("fail", "create b1")
        self.assertIn("was rolled back", self.deploy("--enable-rollback", status=1).stderr)
        self.assertEqual(self.world(), ["a0", "a1", "a2"])
        self.assertEqual([path for path, id in self.ids().items() if id != before[path]], ["g/0"])
