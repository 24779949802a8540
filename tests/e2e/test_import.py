"""import, external_id and deletion_policy: Retain."""

import json
import re
import shlex

from effects import EffectsCase, attr, file, group, param, ref, resource, thing

IMPORT = ("import", "demo", "-t", "main.yaml", "--resource")


class Found(EffectsCase):
    def setUp(self):
        super().setUp()
        self.write("world/x", json.dumps({"name": "a", "value": "theirs"}))


class Import(Found):
    def test_a_file_is_adopted_untouched_and_its_differences_are_shown(self):
        page = self.write("page", "theirs")
        before = page.stat()
        self.stack(page=file("page", "ours"), other=file("other"))
        self.assertIn("page", self.deploy("--target", "page", status=1).stderr)
        shown = self.hearth(*IMPORT, f"page={page}").stdout
        self.assertIn('content: "theirs" -> "ours"', shown)
        self.assertEqual(page.stat().st_ctime_ns, before.st_ctime_ns)
        self.assertEqual(self.preview(), {"page": "update", "other": "create"})
        self.hearth("deploy", "demo")
        self.assertEqual(page.read_text(), "ours")
        self.hearth("destroy", "demo")
        self.assertFalse(page.exists())

    def test_the_advice_after_a_crash_can_be_pasted_whatever_the_name(self):
        (self.objects / "x").unlink()
        for name in "a=b", "it's $(touch ran)":
            self.stack(**{name: thing("it", "Blind")})
            self.kill_in("create it")
            advice = re.search("hearth import .*=ID'?", self.deploy(status=1).stderr)[0]
            (found,) = self.objects.iterdir()
            self.hearth(*shlex.split(advice.replace("=ID", f"={found.name}"))[1:])
            self.assertEqual(self.ids(), {name: found.name})
            self.converges(["it"])
            self.steps()

    def test_an_object_that_matches_needs_no_step(self):
        self.write("page", "same")
        self.stack(page=file("page", "same"), a=thing("a", value="theirs"))
        steps = self.json(*IMPORT, "a=x", "--resource", "page=page")["steps"]
        self.assertEqual([(s["action"], s["changes"]) for s in steps], [("import", [])] * 2)
        self.assertEqual(self.preview(), {})

    def test_into_nested_stacks_that_do_not_exist_yet(self):
        self.stack("child.yaml", a=thing("a", value="ours"), b=thing("b", depends_on="a"))
        self.stack(g=group(1, resource("child.yaml")))
        self.hearth(*IMPORT, "g/0/a=x")
        self.assertEqual(self.effects(), [])
        self.assertEqual(self.ids()["g/0/a"], "x")
        self.converges(["a=ours", "b"])

    def test_it_changes_no_other_resource(self):
        self.given(kept=thing("kept"), dropped=thing("dropped"))
        before = self.rows()
        self.stack(kept=thing("kept", value=1), a=thing("a", depends_on="kept"))
        self.hearth(*IMPORT, "a=x")
        self.assertEqual({p: row for p, row in self.rows().items() if p != "a"}, before)
        self.assertEqual(self.resources()["a"]["depends_on"], ["kept"])

    def test_before_what_it_depends_on_is_deployed(self):
        self.stack(base=thing("base", value="ours"), a=thing("a", value=attr("base")))
        self.hearth(*IMPORT, "a=x")
        self.converges(["a=ours", "base=ours"])

    def test_a_generated_value_is_given_and_never_made_up(self):
        self.stack("child.yaml", parameters=["word"], a=thing("a", value=param("word")))
        self.stack(
            outputs={"word": ref("word")},
            word=resource("OS::Heat::RandomString"),
            spare=resource("OS::Heat::RandomString"),
            plain=resource("OS::Heat::Value", value=attr("word")),
            child=resource("child.yaml", word=attr("plain")),
        )
        self.assertIn("--resource word=VALUE", self.hearth(*IMPORT, "child/a=x", status=1).stderr)
        for _ in range(2):
            done = self.hearth(*IMPORT, "child/a=x", "--resource", "word=theirs")
            self.assertNotIn("theirs", done.stdout + done.stderr)
        self.assertIn("exists already", self.refused(*IMPORT, "word=another"))
        self.assertEqual(self.preview(), {"spare": "create"})
        self.assertEqual(self.json("outputs", "demo"), {"word": "theirs"})

    def test_taking_over_from_heat_takes_no_input_of_its_own(self):
        self.stack(a=thing("a"))
        self.assertIn("takes no -t", self.hearth(*IMPORT, "a=x", "--from-heat", status=2).stderr)
        for option in "--release", "--dry-run":
            self.assertIn("need --from-heat", self.hearth(*IMPORT, "a=x", option, status=2).stderr)
        self.assertFalse(self.db.exists())

    def test_an_id_that_is_owned_is_refused(self):
        self.given(owner=thing("owner"))
        owned = self.ids()["owner"]
        self.stack(owner=thing("owner"), a=thing("a"), b=thing("b"))
        self.assertIn("belongs to owner", self.refused(*IMPORT, f"a={owned}"))
        self.assertRegex(self.refused(*IMPORT, "a=x", "--resource", "b=x"), "belongs to [ab]")
        errors = self.refused("import", "other", "-t", "main.yaml", "--resource", f"a={owned}")
        self.assertIn("another stack", errors)

    def test_an_owned_file_is_refused_under_another_spelling(self):
        self.given(owner=file("page"))
        self.stack(owner=file("page"), again=file("page"))
        self.assertIn("belongs to owner", self.refused(*IMPORT, "again=./world/../page"))

    def test_what_cannot_be_adopted_is_refused_and_so_is_the_rest(self):
        self.stack("child.yaml")
        self.given(made=thing("made"))
        self.stack(
            made=thing("made"),
            a=thing("a"),
            absent=thing("absent"),
            child=resource("child.yaml"),
            plain=resource("OS::Heat::Value", value=1),
        )
        self.write("world/y", json.dumps({"name": "y"}))
        for pair, why in {
            "absent=nothing": 'no Effects::Thing with the id "nothing"',
            "made=y": "exists already",
            "child=y": "nothing to import",
            "plain=y": "nothing to import",
            "absnet=y": '"absent"',
            "abs*=y": "abs*",
        }.items():
            with self.subTest(pair):
                self.assertIn(why, self.refused(*IMPORT, "a=x", "--resource", pair))


class External(Found):
    def test_it_is_read_and_never_changed_or_deleted(self):
        self.stack(
            a=thing("a", external_id="x"), user=thing("user", value=attr("a"), shape=ref("a"))
        )
        self.assertEqual(self.preview(), {"a": "import", "user": "create"})
        self.deploy()
        self.assertEqual(self.world(), ["a=theirs", "user=theirs"])
        self.stack(a=thing("a", value="ours", external_id="x"))
        self.deploy()
        self.assertEqual(self.preview(), {})
        self.assertIn("external", self.refused("deploy", "demo", "--replace", "a"))
        self.hearth("destroy", "demo")
        self.assertEqual(self.effects(), ["create user", "delete user"])

    def test_an_object_that_is_not_there_is_refused_before_any_change(self):
        self.stack(a=thing("a", external_id="nothing"), b=thing("b"))
        self.assertIn('the id "nothing"', self.deploy(status=1).stderr)
        self.assertEqual(self.effects(), [])

    def test_a_managed_object_can_become_external_and_back(self):
        self.given(b=thing("b"))
        self.stack(b=thing("b", external_id=self.ids()["b"]))
        self.deploy()
        self.assertTrue(self.json("show", "demo/b")["external"])
        self.stack(b=thing("b"))
        self.deploy()
        self.assertEqual(self.effects(), [])
        self.hearth("destroy", "demo")
        self.assertEqual(self.effects(), ["delete b"])

    def test_refresh_reads_it_again(self):
        self.given(a=thing("a", external_id="x"), user=thing("user", value=attr("a")))
        self.write("world/x", json.dumps({"name": "a", "value": "later"}))
        self.deploy("--refresh")
        self.assertEqual(self.world(), ["a=later", "user=later"])


class Retain(EffectsCase):
    def test_it_outlives_replacement_removal_and_destroy(self):
        self.given(a=thing("a1", deletion_policy="Retain"), b=thing("b", deletion_policy="Retain"))
        self.stack(a=thing("a2", deletion_policy="Retain"))
        self.assertIn("only forgotten", self.plan()["b"]["reasons"][0])
        self.deploy()
        self.assertEqual(list(self.rows()), ["a"])
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), ["a1", "a2", "b"])

    def test_on_a_nested_stack_it_keeps_all_that_is_inside(self):
        self.stack("child.yaml", g=group(1, thing("deep")))
        self.given(child=resource("child.yaml", deletion_policy="Retain"))
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), ["deep"])

    def test_adding_it_calls_no_type(self):
        self.given(a=thing("a"))
        self.stack(a=thing("a", deletion_policy="Retain"))
        self.deploy()
        self.hearth("destroy", "demo")
        self.assertEqual(self.steps(), [])

    def test_a_retained_file_survives_another_resource_with_its_path(self):
        self.given(kept=file("page", "text", deletion_policy="Retain"))
        self.stack(kept=file("page", "text", deletion_policy="Retain"), twin=file("page", "text"))
        self.deploy()
        self.hearth("destroy", "demo")
        self.assertTrue((self.folder / "page").exists())
