"""preview, and saved plans."""

import json

from effects import EffectsCase, attr, file, group, param, ref, resource, thing

UNKNOWN = {"$unknown": True}


class Preview(EffectsCase):
    def three_levels(self):
        self.stack(
            "leaf.yaml",
            parameters=["shape"],
            outputs={"id": ref("disk")},
            disk=thing("disk", shape=param("shape")),
            bystander=thing("bystander"),
        )
        self.stack(
            "middle.yaml",
            parameters=["shape"],
            outputs={"id": attr("leaf", "id")},
            leaf=resource("leaf.yaml", shape=param("shape")),
        )
        self.stack(
            parameters=["zone"],
            middle=resource("middle.yaml", shape=param("zone")),
            server=thing("server", shape=attr("middle", "id")),
        )

    def test_a_new_tree_is_shown_through_every_level_and_nothing_is_made(self):
        self.three_levels()
        paths = ["middle", "middle/leaf", "middle/leaf/disk", "middle/leaf/bystander", "server"]
        self.assertEqual(self.preview(), dict.fromkeys(paths, "create"))
        self.assertEqual(self.steps(), [])
        self.assertFalse(self.db.exists())

    def test_an_unchanged_tree_has_no_steps(self):
        self.stack("child.yaml", parameters=["p"], inner=thing("inner", value=param("p")))
        self.given(
            secret=resource("OS::Heat::RandomString"),
            page=file("page", attr("secret")),
            members=group(2, resource("child.yaml", p=ref("page"))),
            last=thing("last", shape=attr("members", "refs")),
        )
        self.assertEqual(self.preview(), {})
        self.assertIn("no changes", self.hearth("preview", "demo", "--exit-code").stdout)

    def test_exit_code_tells_of_changes_only_when_asked(self):
        self.given(a=thing("a"))
        self.stack(a=thing("a", value=1))
        self.hearth("preview", "demo", "-t", "main.yaml")
        self.hearth("preview", "demo", "-t", "main.yaml", "--exit-code", status=3)
        self.stack(a=thing("a", value=ref("absent")))
        self.hearth("preview", "demo", "-t", "main.yaml", "--exit-code", status=1)

    def test_it_writes_nothing(self):
        self.given(a=thing("a"))
        self.stack(b=thing("b"))
        self.assertEqual(self.stats("preview", "demo", "-t", "main.yaml")["rows_written"], 0)
        self.assertEqual(self.steps(), [])

    def test_a_diff_has_only_the_properties_that_change(self):
        self.given(a=thing("a", value=1, shape="round"), gone=thing("gone"))
        self.stack(a=thing("a", value=2, shape="square"))
        plan = self.plan()
        self.assertEqual(
            plan["a"]["changes"],
            [
                {"property": "value", "before": 1, "after": 2, "replaces": False},
                {"property": "shape", "before": "round", "after": "square", "replaces": True},
            ],
        )
        self.assertEqual(plan["gone"]["reasons"], ["the template no longer has it"])
        text = self.hearth("preview", "demo", "-t", "main.yaml").stdout
        self.assertIn('shape: "round" -> "square"', text)
        self.assertIn("1 to replace, 1 to delete", text)

    def test_a_replacement_names_its_property_and_the_change_upstream(self):
        self.three_levels()
        self.deploy()
        plan = self.plan("--parameter", "zone=b")
        self.assertNotIn("middle/leaf/bystander", plan)
        disk, server = plan["middle/leaf/disk"], plan["server"]
        self.assertEqual((disk["action"], disk["certain"]), ("replace", True))
        self.assertRegex(disk["reasons"][0], 'properties.shape .*forces .*the parameter "zone"$')
        self.assertEqual((server["action"], server["certain"]), ("replace", False))
        self.assertRegex(server["reasons"][0], "properties.shape may change.*from middle/leaf/disk")
        self.assertEqual(server["changes"][0]["after"], UNKNOWN)

    def test_an_edit_in_a_nested_file_is_found(self):
        self.stack("child.yaml", inner=thing("inner", value=1), old=thing("old"))
        self.given(child=resource("child.yaml"))
        self.stack("child.yaml", inner=thing("inner", value=2), new=thing("new"))
        self.assertEqual(
            self.preview(), {"child/inner": "update", "child/new": "create", "child/old": "delete"}
        )

    def test_a_removed_stack_shows_all_that_it_holds(self):
        self.stack("child.yaml", members=group(1, thing("m")))
        self.given(child=resource("child.yaml"))
        self.stack()
        paths = ["child", "child/members", "child/members/0"]
        self.assertEqual(self.preview(), dict.fromkeys(paths, "delete"))

    def test_an_uncertain_replacement_does_not_happen_if_the_value_stays(self):
        readers = {
            "of_shape": thing("of_shape", shape=attr("a", "shape")),
            "of_stable": thing("of_stable", shape=attr("a", "name")),
            "of_id": thing("of_id", shape=ref("a")),
        }
        self.given(a=thing("a", value=1, shape="round"), **readers)
        self.stack(a=thing("a", value=2, shape="round"), **readers)
        self.assertEqual(self.preview(), {"a": "update", "of_shape": "replace"})
        self.assertFalse(self.plan()["of_shape"]["certain"])
        self.deploy()
        self.assertEqual(self.steps(), ["update a"])

    def test_a_group_of_unknown_count_is_uncertain_and_deploys_in_one_run(self):
        members = group(attr("size"), thing("m%index%"))
        self.stack(size=thing("size", value=2), members=members)
        self.assertEqual(self.preview(), {"size": "create", "members": "create"})
        self.assertFalse(self.plan()["members"]["certain"])
        self.deploy()
        self.assertEqual(self.world(), ["m0", "m1", "size=2"])

        self.stack(size=thing("size", value=1), members=members)
        self.assertEqual(self.preview(), {"size": "update", "members": "update"})
        self.assertFalse(self.plan()["members"]["certain"])
        self.converges(["m0", "size=1"])

    def test_a_condition_on_an_unknown_is_uncertain(self):
        self.template(
            """
            plugins: [effects]
            parameters: {mode: {type: string}}
            resources:
              extra:
                type: Effects::Thing
                condition: {equals: [{get_param: mode}, big]}
                properties: {name: extra}
            """,
            "child.yaml",
        )
        child = resource("child.yaml", mode=attr("a"))
        self.stack(a=thing("a", value="big"), child=child)
        self.assertFalse(self.plan()["child/extra"]["certain"])
        self.deploy()
        self.assertEqual(self.world(), ["a=big", "extra"])
        self.stack(a=thing("a", value="small"), child=child)
        self.assertFalse(self.plan()["child/extra"]["certain"])
        self.converges(["a=small"])


class SavedPlans(EffectsCase):
    APPLY = ("deploy", "demo", "--plan", "plan")

    def save(self, *argv):
        self.hearth("preview", "demo", "-t", "main.yaml", "--out", "plan", *argv)

    def test_a_plan_carries_its_files_parameters_and_targets(self):
        self.stack("child.yaml", parameters=["p"], inner=thing("inner", value=param("p")))
        self.stack(parameters=["p"], child=resource("child.yaml", p=param("p")), b=thing("b"))
        self.save("--parameter", "p=planned", "--target", "child")
        self.assertEqual((self.folder / "plan").stat().st_mode & 0o777, 0o600)
        self.stack("child.yaml", parameters=["p"], edited=thing("edited"))
        (self.folder / "main.yaml").unlink()
        self.hearth(*self.APPLY)
        self.assertEqual(self.world(), ["inner=planned"])

    def test_relative_paths_are_those_of_the_preview(self):
        self.stack(page=file("page", "text"))
        self.save()
        self.hearth("deploy", "demo", "--plan", "../plan", "--db", self.db, cwd=self.objects)
        self.assertEqual((self.folder / "page").read_text(), "text")

    def test_it_is_refused_once_the_state_has_moved(self):
        moves = {
            "deploy": ("deploy", "demo", "--parameter", "p=moved"),
            "metadata": ("metadata", "demo/a", "--set", '{"k": 1}'),
            "the plan itself": self.APPLY,
            "destroy": ("destroy", "demo"),
        }
        self.given(parameters=["p"], a=thing("a", value=param("p")))
        for name, move in moves.items():
            with self.subTest(name):
                self.save("--parameter", "p=planned")
                self.hearth(*move)
                self.assertIn("changed since the plan was made", self.refused(*self.APPLY))

    def test_a_plan_to_create_is_refused_once_the_stack_exists(self):
        self.stack(a=thing("a"))
        self.save()
        self.deploy()
        self.assertIn("preview again", self.refused(*self.APPLY))

    def test_runs_that_change_nothing_leave_it_good(self):
        self.given(a=thing("a"))
        self.stack(a=thing("a", value=1))
        self.save()
        self.hearth("deploy", "demo")
        self.hearth("refresh", "demo")
        self.hearth("deploy", "other", "-t", "main.yaml")
        self.hearth(*self.APPLY)
        self.assertEqual(self.world(), ["a=1", "a=1"])

    def test_a_step_beyond_it_is_refused_before_any_change(self):
        self.given(a=thing("a"), b=thing("b"))
        self.stack(a=thing("a", value=1), b=thing("b"))
        self.save("--refresh")
        self.object_of("b").unlink()
        self.assertRegex(self.refused(*self.APPLY), r"(?s)\bb\b.*\(create\).*not in the plan")

    def test_an_update_may_not_become_a_replacement(self):
        self.given(a=thing("a"))
        self.stack(a=thing("a", value=1))
        self.save("--refresh")
        self.object_of("a").write_text(json.dumps({"name": "a", "shape": "bent"}))
        self.assertIn("(replace) that was not in the plan", self.refused(*self.APPLY))

    def test_what_lies_under_an_uncertain_step_is_allowed(self):
        self.stack(size=thing("size", value=2), members=group(attr("size"), thing("m%index%")))
        self.save()
        self.hearth(*self.APPLY)
        self.assertEqual(self.world(), ["m0", "m1", "size=2"])

    def test_a_wrong_plan_is_refused(self):
        self.given(a=thing("a"))
        self.save()
        self.assertIn("for the stack demo", self.refused("deploy", "other", "--plan", "plan"))
        self.hearth(*self.APPLY, "-t", "main.yaml", status=2)
        whole = (self.folder / "plan").read_text()
        for text in ("", "{}", whole[: len(whole) // 2]):
            self.write("plan", text)
            self.assertIn("plan is not a plan", self.refused(*self.APPLY))
