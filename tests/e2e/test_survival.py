"""What is still wanted survives: renames, moves, failed deletes, ignored changes and rollbacks."""

import json

from effects import EffectsCase, attr, file, group, param, ref, resource, thing

ROLLBACK = "--enable-rollback"


def moved(path, **more):
    return {"moved_from": path, **more}


def store(**fields):
    commands = {"create": "mkdir -p data", "read": "test -d data", "delete": "rm -r data"}
    return resource("Local::Command", **commands | fields)


class Renames(EffectsCase):
    def test_one_that_may_be_the_same_object_is_refused_and_told_how(self):
        self.given(old=store())
        self.stack(new=store())
        self.assertIn('"lifecycle: {moved_from: /old}"', self.refused())
        self.stack(new=store(lifecycle=moved("/old")))
        self.deploy()
        self.assertTrue((self.folder / "data").exists())

    def test_where_nothing_told_beforehand_the_run_does_not_claim_success(self):
        self.given(old=store())
        self.stack(new=store(create="mkdir -p ./data"))
        self.assertIn("its object went when another was deleted", self.deploy(status=1).stderr)
        self.deploy()
        self.assertTrue((self.folder / "data").exists())

    def test_equal_members_of_a_group_come_and_go(self):
        member = resource("Local::Command", create="true", delete="echo gone >>deleted")
        self.given(g=group(2, member))
        self.stack(g=group(2, member, removal_policies=[{"resource_list": ["0"]}]))
        self.deploy()
        self.assertEqual((self.folder / "deleted").read_text(), "gone\n")


class Moves(EffectsCase):
    def setUp(self):
        super().setUp()
        self.given(old=thing("data"))
        self.id = self.ids()["old"]

    def test_between_types_it_is_refused(self):
        self.stack(new=thing("data", "Blind", lifecycle=moved("old")))
        self.assertIn("an object cannot change its type", self.refused())

    def test_it_mends_a_rename_that_failed(self):
        for failing in "create data", "create after":
            with self.subTest(failing):
                self.tell("fail", failing)
                self.stack(new=thing("data"), after=thing("after", depends_on="new"))
                self.deploy(status=1)
                self.release(failing)
                self.given(new=thing("data", lifecycle=moved("old")))
                self.assertEqual((self.ids(), self.world()), ({"new": self.id}, ["data"]))
                self.given(old=thing("data", lifecycle=moved("new")))

    def test_a_key_that_was_left_behind_displaces_nothing(self):
        new = thing("data", lifecycle=moved("old"))
        self.given(new=new)
        self.given(old=thing("another"), new=new)
        self.stack(new=new)
        self.assertIn("but both exist", self.refused())

    def test_it_displaces_nothing_that_is_protected(self):
        self.given(old=thing("data"), new=thing("vault", "Blind", lifecycle={"protect": True}))
        self.stack(new=thing("data", lifecycle=moved("old")))
        self.assertIn("that is protected", self.refused())

    def test_out_of_a_stack_that_changes_its_type(self):
        self.stack("child.yaml", inner=thing("data", lifecycle=moved("/old")))
        self.given(zone=resource("child.yaml"))
        self.stack("member.yaml", inner=thing("data", lifecycle=moved("/zone/inner")))
        self.given(zone=group(1, resource("member.yaml")))
        self.assertEqual(self.ids()["zone/0/inner"], self.id)

    def test_it_keeps_the_order_of_deletes_that_its_old_stack_gave_it(self):
        inner = thing("data", lifecycle=moved("/old"))
        self.stack("child.yaml", outputs={"id": ref("inner")}, inner=inner)
        self.given(user=thing("user", shape=attr("zone", "id")), zone=resource("child.yaml"))
        self.stack(data=thing("next", lifecycle=moved("zone/inner")))
        self.deploy("--parallel", 1)
        self.assertEqual(self.steps()[:3], ["create next", "delete user", "delete data"])

    def test_a_rollback_takes_it_back(self):
        self.stack(new=thing("data", lifecycle=moved("old")), bad=thing("bad", depends_on="new"))
        self.tell("fail", "create bad")
        self.deploy(ROLLBACK, status=1)
        self.assertEqual(self.ids(), {"old": self.id})


class FailedDeletes(EffectsCase):
    def setUp(self):
        super().setUp()
        self.given(a=thing("a", value=1))
        self.id = self.ids()["a"]
        self.stack()
        self.tell("fail", "delete a")
        self.deploy(status=1)
        self.release("delete a")
        self.stack(a=thing("a", value=1))
        self.steps()

    def test_one_that_is_whole_is_kept(self):
        self.assertEqual(self.preview(), {"a": "update"})
        self.deploy()
        self.assertEqual((self.ids(), set(self.steps())), ({"a": self.id}, {"read a"}))
        self.converges(["a=1"])

    def test_one_that_is_gone_is_made_again(self):
        self.object_of("a").unlink()
        self.converges(["a=1"])

    def test_one_that_cannot_be_read_is_not_deleted_on_a_guess(self):
        self.tell("fail", "read a")
        self.assertIn("told to fail", self.refused())
        self.deploy("--replace", "a")
        self.assertNotEqual(self.ids()["a"], self.id)


class IgnoredChanges(EffectsCase):
    def test_an_update_writes_back_what_the_object_has(self):
        ignoring = {"lifecycle": {"ignore_changes": ["value.owner"]}}
        self.given(a=thing("a", value={"owner": "x", "size": 1}, **ignoring))
        self.object_of("a").write_text(
            json.dumps({"name": "a", "value": {"owner": "y", "size": 1}})
        )
        self.stack(a=thing("a", value={"owner": "x", "size": 2}, **ignoring))
        self.converges(["a={'owner': 'y', 'size': 2}"])

    def test_an_import_does_not_list_them_as_coming(self):
        self.write("world/x", json.dumps({"name": "a", "value": 1, "shape": "odd"}))
        self.stack(a=thing("a", value=2, lifecycle={"ignore_changes": ["shape"]}))
        (step,) = self.json("import", "demo", "-t", "main.yaml", "--resource", "a=x")["steps"]
        self.assertEqual([change["property"] for change in step["changes"]], ["value"])


class Rollbacks(EffectsCase):
    def fail_after(self, **parts):
        self.stack(**parts, bad=thing("bad", depends_on=list(parts)))
        self.tell("fail", "create bad")
        self.assertIn("was rolled back", self.deploy(ROLLBACK, status=1).stderr)

    def test_what_a_create_only_found_stays(self):
        found = self.write("found", "text")
        self.fail_after(found=file("found", "text"), made=file("made", "text"))
        self.assertEqual((found.exists(), (self.folder / "made").exists()), (True, False))
        self.assertEqual(self.resources(), {})

    def test_an_imported_object_gets_its_content_back_and_stays(self):
        self.given(v=resource("OS::Heat::Value", value=1))
        data = self.write("data", "precious")
        self.stack(a=file("data", "precious"))
        self.hearth("import", "demo", "-t", "main.yaml", "--resource", "a=data")
        for changed in file("data", "changed"), file("elsewhere", "precious"):
            self.fail_after(a=changed)
            self.assertEqual((data.read_text(), self.pending_deletes()), ("precious", []))
        self.hearth("deploy", "demo")
        self.assertEqual(data.read_text(), "precious")

    def test_a_dependent_that_survived_is_updated_but_not_replaced(self):
        others = {"user": thing("user", value=ref("a")), "top": thing("top", shape=ref("a"))}
        self.given(a=thing("old", "Exclusive"), **others)
        self.stack(a=thing("bad", "Exclusive"), **others)
        self.tell("fail", "create bad")
        errors = self.deploy(ROLLBACK, "--target", "a", status=1).stderr
        self.assertIn("top: what it stood on was made again", errors)
        changes = self.effects()
        self.assertEqual(changes, ["delete old", "create bad", "create old", "update user"])

    def test_a_run_that_has_begun_to_clean_up_is_not_rolled_back(self):
        self.given(a=thing("old-a"), b=thing("old-b", depends_on="a"))
        self.stack(a=thing("new-a"), b=thing("new-b", depends_on="a"))
        self.tell("fail", "delete old-a")
        self.assertIn("it was not rolled back", self.deploy(ROLLBACK, status=1).stderr)
        self.assertEqual(self.world(), ["new-a", "new-b", "old-a"])


class OtherCommands(EffectsCase):
    def test_retain_on_a_stack_holds_in_a_partial_destroy(self):
        self.stack("child.yaml", data=thing("data"), other=thing("other"))
        self.given(n=resource("child.yaml", deletion_policy="Retain"))
        self.hearth("destroy", "demo", "--target", "n/data")
        self.assertEqual((self.world(), list(self.ids())), (["data", "other"], ["n", "n/other"]))

    def test_an_import_can_be_run_again_but_not_with_another_object(self):
        for name in "xyz":
            self.write(f"world/{name}", json.dumps({"name": name}))
        self.stack(a=thing("x"), b=thing("y"))
        start = "import", "demo", "-t", "main.yaml", "--resource"
        self.hearth(*start, "a=x")
        self.assertIn("exists already", self.refused(*start, "a=z"))
        self.hearth(*start, "a=x", "--resource", "b=y")
        self.assertEqual(self.ids(), {"a": "x", "b": "y"})

    def test_an_external_id_on_a_template_is_an_error(self):
        self.stack("child.yaml")
        self.stack(k=resource("child.yaml", external_id="x"))
        errors = self.hearth("validate", "-t", "main.yaml", status=1).stderr
        self.assertIn("a nested stack cannot have an external_id", errors)

    def test_outputs_that_can_be_evaluated_are_current_after_a_failure(self):
        self.stack(
            parameters={"v": {"type": "string", "immutable": True}, "w": {"type": "string"}},
            outputs={"a": attr("a"), "b": attr("b")},
            a=thing("a", value=param("w")),
            b=thing("b", value=attr("a")),
        )
        self.tell("fail", "create b", "update b")
        self.deploy("--parameter=v=typo", "--parameter=w=1", status=1)
        self.assertEqual(self.hearth("outputs", "demo", "a").stdout, "1\n")
        self.assertIn("has not been deployed", self.hearth("outputs", "demo", "b").stderr)
        self.release("create b")
        self.deploy("--parameter=v=right", "--parameter=w=2")  # it had never been complete
        self.deploy("--parameter=v=right", "--parameter=w=3", status=1)
        self.assertEqual(self.json("outputs", "demo"), {"a": "3", "b": "2"})

    def test_old_resources_of_a_stack_go_before_a_neighbour_and_new_ones_after_it(self):
        self.stack("child.yaml", parameters=["p"], old=thing("old", value=param("p")))
        self.given(n=thing("n"), child=resource("child.yaml", p=ref("n")))
        self.stack("child.yaml", outputs={"id": ref("new")}, new=thing("new"))
        self.stack(child=resource("child.yaml"), n=thing("n", value=attr("child", "id")))
        self.deploy("--exclude", "child/old")
        self.steps()
        self.hearth("destroy", "demo")
        self.assertEqual(self.steps(), ["delete old", "delete n", "delete new"])
