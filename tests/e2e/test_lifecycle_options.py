"""lifecycle: protect, ignore_changes and moved_from."""

from effects import EffectsCase, attr, group, param, ref, resource, thing

PROTECT = {"protect": True}


def moved(path):
    return {"moved_from": path}


class Protect(EffectsCase):
    def setUp(self):
        super().setUp()
        self.stack("child.yaml", vault=thing("vault", lifecycle=PROTECT))

    def test_a_certain_replacement_or_deletion_is_refused_before_any_change(self):
        self.given(first=thing("first"), a=thing("a", lifecycle=PROTECT, depends_on="first"))
        self.assertIn("protected", self.refused("destroy", "demo"))
        self.assertIn("protected", self.refused("deploy", "demo", "--replace", "a"))
        self.stack(first=thing("first", value=1), a=thing("b", lifecycle=PROTECT))
        self.assertIn("a: it would be replaced, but is protected", self.refused())
        self.stack(first=thing("first", value=1))
        self.assertIn("a: it would be deleted, but is protected", self.refused())

    def test_it_holds_from_inside_a_nested_stack(self):
        self.given(child=resource("child.yaml"))
        self.assertIn("child/vault", self.refused("destroy", "demo"))
        self.assertIn("child/vault", self.refused("deploy", "demo", "--replace", "child"))
        self.stack(child=thing("no-longer-nested"))
        self.assertIn("child/vault", self.refused())

    def test_on_a_group_it_covers_the_members(self):
        self.given(g=group(2, thing("m"), lifecycle=PROTECT))
        self.assertIn("protected", self.refused("destroy", "demo", "--target", "g/*"))
        self.assertIn("protected", self.refused("deploy", "demo", "--replace", "g/0"))
        self.stack(g=group(1, thing("m"), lifecycle=PROTECT))
        self.assertIn("g/1: it would be deleted, but is protected", self.refused())
        self.stack(g=group(1, thing("m")))
        self.converges(["m"])

    def test_an_update_is_allowed(self):
        self.given(a=thing("a", lifecycle=PROTECT))
        self.stack(a=thing("a", value=1, lifecycle=PROTECT))
        self.deploy()
        self.assertEqual(self.steps(), ["update a"])

    def test_it_counts_even_if_the_update_fails(self):
        self.given(a=thing("a"))
        self.stack(a=thing("a", value=1, lifecycle=PROTECT))
        self.tell("fail", "update a")
        self.deploy(status=1)
        self.assertIn("protected", self.refused("destroy", "demo"))

    def test_an_uncertain_replacement_is_stopped_before_its_step(self):
        vault = thing("vault", shape=attr("a"), lifecycle=PROTECT)
        self.given(a=thing("a", value=1), vault=vault)
        self.stack(a=thing("a", value=2), vault=vault)
        self.assertIn("vault: it would be replaced, but is protected", self.deploy(status=1).stderr)
        self.assertEqual(self.steps(), ["update a"])

    def test_deleting_first_does_not_take_a_protected_dependent(self):
        vault = thing("vault", shape=ref("a"), lifecycle=PROTECT)
        self.given(a=thing("old", "Exclusive"), vault=vault)
        self.stack(a=thing("new", "Exclusive"), vault=vault)
        self.assertIn("protected", self.deploy(status=1).stderr)
        self.assertNotIn("delete vault", self.steps())

    def test_deploying_without_it_lifts_it(self):
        self.given(a=thing("a", lifecycle=PROTECT), b=thing("b", lifecycle=PROTECT))
        self.stack(a=thing("a"), b=thing("b2"))
        self.converges(["a", "b2"])

    def test_a_misspelt_option_is_refused(self):
        self.stack(a=thing("a", lifecycle={"protcet": True}))
        self.assertIn('"protect"', self.deploy(status=1).stderr)


class IgnoreChanges(EffectsCase):
    def ignoring(self, *paths, **properties):
        return thing("a", lifecycle={"ignore_changes": paths}, **properties)

    def test_ignored_properties_keep_their_value_through_an_update(self):
        self.given(a=self.ignoring("shape", shape="first", value=1))
        self.stack(a=self.ignoring("shape", shape="second", value=1))
        self.assertEqual(self.preview(), {})
        self.stack(a=self.ignoring("shape", shape="second", value=2))
        self.deploy()
        self.assertEqual(self.steps(), ["read a", "update a"])
        self.assertIn('"first"', self.object_of("a").read_text())

    def test_a_path_reaches_into_a_map(self):
        self.given(a=self.ignoring("value.owner", value={"owner": "x", "size": 1}))
        self.stack(a=self.ignoring("value.owner", value={"owner": "y", "size": 2}))
        self.converges(["a={'owner': 'x', 'size': 2}"])

    def test_a_path_reaches_into_a_list(self):
        old, new = ([{"a": n, "b": n}, {"a": n, "b": n}] for n in (1, 2))
        for paths, kept in [
            (["value.0.a", "value[0].a"], [1, 2, 2, 2]),
            (["value.a", "value.*.a", "value[*].a"], [1, 2, 1, 2]),
            (["value.1", "value[1].*"], [2, 2, 1, 1]),
            (["value.2.a"], [2, 2, 2, 2]),
        ]:
            for path in paths:
                self.given(a=self.ignoring(path, value=old))
                self.stack(a=self.ignoring(path, value=new))
                self.converges([f"a={[dict(a=kept[0], b=kept[1]), dict(a=kept[2], b=kept[3])]}"])

    def test_a_star_ignores_all_and_a_replacement_takes_the_new_values(self):
        self.given(a=self.ignoring("*", value=1))
        self.stack(a=self.ignoring("*", value=2, shape="round"))
        self.assertEqual(self.preview(), {})
        self.converges(["a=2"], "--replace", "a")

    def test_on_a_nested_stack_it_holds_a_parameter(self):
        self.stack("child.yaml", parameters=["p"], inner=thing("inner", value=param("p")))
        self.given(child=resource("child.yaml", p="1", lifecycle={"ignore_changes": ["p"]}))
        self.stack(child=resource("child.yaml", p="2", lifecycle={"ignore_changes": ["p"]}))
        self.converges(["inner=1"])

    def test_a_property_that_the_type_lacks_is_refused(self):
        self.stack(a=self.ignoring("vaule"))
        self.assertIn('"value"', self.deploy(status=1).stderr)


class MovedFrom(EffectsCase):
    def check_moves(self, old, new, *argv):
        """The object keeps its id, no type is called, and the option can stay in the template."""
        before = self.ids()[old]
        self.deploy(*argv)
        self.assertEqual(self.steps(), [])
        self.assertEqual(self.ids()[new], before)
        self.assertNotIn(old, self.ids())
        self.converges(self.world())

    def test_a_rename_leaves_dependents_alone(self):
        self.given(a=thing("a", lifecycle=PROTECT), user=thing("user", shape=ref("a")))
        self.stack(b=thing("a", lifecycle=moved("a")), user=thing("user", shape=ref("b")))
        self.assertEqual(self.preview(), {"b": "update"})
        self.assertIn("it is moved from a", self.plan()["b"]["reasons"])
        self.check_moves("a", "b")

    def test_into_a_new_nested_stack(self):
        self.given(a=thing("a"))
        self.stack("child.yaml", a=thing("a", lifecycle=moved("../a")))
        self.stack(child=resource("child.yaml"))
        self.check_moves("a", "child/a")

    def test_out_of_a_stack_that_goes(self):
        self.stack("child.yaml", a=thing("a"))
        self.given(child=resource("child.yaml"))
        self.stack(a=thing("a", lifecycle=moved("child/a")))
        self.check_moves("child/a", "a")

    def test_between_siblings_in_either_order(self):
        self.stack("empty.yaml")
        self.stack("full.yaml", a=thing("a"))
        for left, right in (({"depends_on": "right"}, {}), ({}, {"depends_on": "left"})):
            with self.subTest(left=left):
                self.given(
                    left=resource("full.yaml", **left), right=resource("empty.yaml", **right)
                )
                self.stack("taker.yaml", a=thing("a", lifecycle=moved("/left/a")))
                self.stack(
                    left=resource("empty.yaml", **left), right=resource("taker.yaml", **right)
                )
                self.check_moves("left/a", "right/a")

    def test_a_whole_nested_stack(self):
        self.stack("child.yaml", g=group(2, thing("m%index%")))
        self.given(child=resource("child.yaml"))
        self.stack("outer.yaml", inner=resource("child.yaml", lifecycle=moved("/child")))
        self.stack(outer=resource("outer.yaml"))
        self.check_moves("child/g/1", "outer/inner/g/1")

    def test_a_resource_can_be_wrapped_in_a_stack_of_its_name(self):
        self.given(a=thing("a"))
        before = self.ids()["a"]
        self.stack("child.yaml", inner=thing("a", lifecycle=moved("/a")))
        self.stack(a=resource("child.yaml"))
        self.deploy()
        self.assertEqual((self.steps(), self.ids()["a/inner"]), ([], before))

    def test_a_resource_can_take_the_name_of_the_stack_that_held_it(self):
        self.stack("child.yaml", inner=thing("a"))
        self.given(a=resource("child.yaml"))
        self.stack(a=thing("a", lifecycle=moved("a/inner")))
        self.check_moves("a/inner", "a")

    def test_with_a_target(self):
        self.given(a=thing("a"))
        self.stack(b=thing("a", lifecycle=moved("a")))
        self.check_moves("a", "b", "--target", "b")

    def test_targeting_the_old_name_does_not_delete_it(self):
        self.given(a=thing("a"))
        self.stack(b=thing("a", lifecycle=moved("a")))
        self.deploy("--exclude", "b")
        self.assertEqual(self.steps(), [])

    def test_a_move_and_a_change_in_one_run(self):
        self.given(a=thing("a"))
        self.stack(b=thing("a", value=1, lifecycle=moved("a")))
        self.deploy()
        self.assertEqual(self.steps(), ["update a"])

    def test_a_move_takes_the_order_of_deletion_along(self):
        self.given(a=thing("a"), b=thing("b", depends_on="a"))
        self.stack("child.yaml", a=thing("a", lifecycle=moved("../a")))
        self.stack(child=resource("child.yaml"), b=thing("b", depends_on="child"))
        self.deploy()
        self.hearth("destroy", "demo", "--parallel", 1)
        self.assertEqual(self.steps(), ["delete b", "delete a"])

    def test_a_source_that_the_template_still_has_is_refused(self):
        self.stack("child.yaml", a=thing("inner"))
        self.given(a=thing("a"), child=resource("child.yaml"))
        for source in ("a", "child/a"):
            with self.subTest(source):
                taker = thing("b", lifecycle=moved(source))
                self.stack(b=taker, a=thing("a"), child=resource("child.yaml"))
                self.assertIn("still has", self.refused())

    def test_two_resources_cannot_take_one(self):
        self.given(a=thing("a"))
        self.stack(b=thing("a", lifecycle=moved("a")), c=thing("a", lifecycle=moved("a")))
        self.assertIn("moved_from", self.refused())
