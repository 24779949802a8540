"""A preview for review: diffs, outputs, parameters, files, destroys, saved plans and Markdown."""

import json
import shutil
import textwrap

from effects import EffectsCase, attr, param, thing

PREVIEW = ("preview", "demo", "-t", "main.yaml")


class ReviewCase(EffectsCase):
    def text(self, *argv):
        return self.hearth(*PREVIEW, *argv).stdout


class Diffs(ReviewCase):
    def assert_shown(self, before, after, expected):
        self.given(a=thing("a", value=before))
        self.stack(a=thing("a", value=after))
        lines = [line[8:] for line in self.text().splitlines() if line.startswith(" " * 8)]
        self.assertEqual(lines, textwrap.dedent(expected).strip("\n").splitlines())

    def test_text_line_by_line_with_context(self):
        lines = [f"line {i}\n" for i in range(12)]
        self.assert_shown(
            "".join(lines),
            "".join(["new\n", *lines[1:9], *lines[10:]]),
            """
            value:
              - line 0
              + new
                line 1
                line 2
                ...
                line 7
                line 8
              - line 9
                line 10
                line 11
        """.rstrip(),
        )

    def test_a_long_line_is_not_cut(self):
        before, after = f"a {'x' * 200} b", f"c {'x' * 200} d"
        self.assert_shown(before, after, f"value:\n  - {before}\n  + {after}")

    def test_only_the_parts_of_a_large_value_that_differ(self):
        same = {"same": "x" * 90}
        self.assert_shown(
            {**same, "list": [same, {"text": "a\nb\n"}], "gone": 1},
            {**same, "list": [same, {"text": "a\nc"}], "new": None},
            """
            value.list[1].text:
                a
              - b
              + c
              (the last newline is removed)
            value.new: (absent) -> null
            value.gone: 1 -> (absent)
            """.rstrip(),
        )

    def test_text_stays_text(self):
        self.assert_shown(
            "a\nb\n", "a\r\n\x1b[2J\n", "value:\n  - a\n  - b\n  + a\\r\n  + \\x1b[2J"
        )

    def test_a_masked_change_names_its_file_and_parameter(self):
        def declare(script):
            self.write("setup.sh", script)
            value = {"list_join": [param("key"), [{"get_file": "setup.sh"}, {"get_file": "same"}]]}
            self.stack(
                parameters={"key": {"type": "string", "hidden": True}}, a=thing("a", value=value)
            )

        self.write("same", "same")
        declare("one\ntwo\n")
        self.deploy("--parameter", "key=hunter2")
        declare("one\nthree\n")
        for form in "text", "markdown", "json":
            shown = self.text("--parameter", "key=hunter3", "-f", form)
            self.assertRegex(
                shown, r'follows from the parameter \\?"key\\?" and the file setup.sh["\n]'
            )
            self.assertNotRegex(shown, "hunter|three")


class BesidesResources(ReviewCase):
    def test_outputs_and_parameters(self):
        self.given(parameters=["p"], outputs={"old": 1, "same": 2, "p": param("p")})
        self.stack(parameters=["p"], outputs={"new": 1, "same": 2, "p": param("p")})
        expected = """
            Files:
              ~ main.yaml

            Parameters:
              ~ p: "" -> "x"

            Outputs:
              + new: 1
              ~ p: "" -> "x"
              - old: 1

            demo: 3 outputs to change, and no resource.
        """
        self.assertEqual(self.text("--parameter=p=x").strip(), textwrap.dedent(expected).strip())
        outputs = self.json(*PREVIEW, "--exit-code", status=3)["outputs"]
        self.assertEqual(
            [(each["name"], each["action"]) for each in outputs],
            [("new", "create"), ("old", "delete")],
        )

    def test_an_output_that_is_not_known_yet(self):
        self.given(a=thing("a", value=1), outputs={"o": attr("a")})
        self.stack(a=thing("a", value=2), outputs={"o": attr("a")})
        (output,) = self.json(*PREVIEW)["outputs"]
        self.assertEqual((output["certain"], output["after"]), (False, {"$unknown": True}))

    def test_a_value_that_becomes_hidden_is_not_shown_as_it_was(self):
        for hidden, default in (False, "hunter2"), (True, "hunter3"):
            self.stack(
                parameters={"p": {"type": "string", "hidden": hidden, "default": default}},
                outputs={"o": param("p")},
            )
            if not hidden:
                self.deploy()
        self.assertIn("~ o: ****** -> ******", self.text())
        self.assertNotIn("hunter", self.text() + self.text("-f", "json"))

    def test_files_are_compared_by_their_paths_from_the_template(self):
        for name in "same", "edited", "dropped", "added":
            self.write(f"one/files/{name}", name)

        def declare(folder, *names):
            self.stack(
                f"{folder}/hot/main.yaml",
                outputs={"o": [{"get_file": f"../files/{name}"} for name in names]},
            )

        declare("one", "same", "edited", "dropped")
        self.hearth("deploy", "demo", "-t", "one/hot/main.yaml")
        shutil.copytree(self.folder / "one", self.folder / "two")
        self.assertEqual(self.json("preview", "demo", "-t", "two/hot/main.yaml")["files"], [])
        self.write("two/files/edited", "other")
        declare("two", "same", "edited", "added")
        files = self.json("preview", "demo", "-t", "two/hot/main.yaml")["files"]
        self.assertEqual(
            {each["path"]: each["action"] for each in files},
            {
                "main.yaml": "update",
                "../files/edited": "update",
                "../files/added": "create",
                "../files/dropped": "delete",
            },
        )

    def test_a_map_that_is_nearly_a_call(self):
        for key, meant in {
            "get_atr": "get_attr",
            "Get_Param": "get_param",
            "getresource": "get_resource",
            "list-join": "list_join",
        }.items():
            self.stack(a=thing("a", value={key: 1}))
            self.assertIn(
                f'Did you mean "{meant}"?', self.hearth("validate", "-t", "main.yaml").stderr
            )
        self.stack(
            a=thing("a", value=[{"filters": 1}, {"get_data": 1}, {"get_atr": 1, "other": 2}])
        )
        self.assertEqual(self.hearth("validate", "-t", "main.yaml").stderr, "")


class Destroys(ReviewCase):
    def setUp(self):
        super().setUp()
        self.given(a=thing("a"), b=thing("b", depends_on="a"), outputs={"o": 1})

    def test_it_shows_the_deletes_and_takes_none(self):
        shown = self.json("preview", "demo", "--destroy")
        self.assertEqual(
            [(each["path"], each["action"]) for each in shown["steps"]],
            [("b", "delete"), ("a", "delete")],
        )
        self.assertEqual([each["action"] for each in shown["outputs"]], ["delete"])
        self.assertEqual(self.world(), ["a", "b"])
        self.hearth(*PREVIEW, "--destroy", status=2)

    def test_it_is_refused_as_the_destroy_would_be(self):
        self.given(a=thing("a", lifecycle={"protect": True}))
        self.assertIn("protect", self.refused("preview", "demo", "--destroy"))

    def test_a_saved_one_keeps_its_targets_and_is_spent(self):
        self.hearth("preview", "demo", "--destroy", "--target", "b", "--out", "plan")
        self.hearth("destroy", "demo", "--plan", "plan")
        self.assertEqual(self.world(), ["a"])
        self.assertIn("has changed since", self.refused("destroy", "demo", "--plan", "plan"))
        self.hearth("preview", "demo", "--destroy", "--out", "plan")
        self.hearth("deploy", "demo", "--plan", "plan")
        self.assertEqual((self.world(), self.json("list")), ([], []))

    def test_destroy_takes_no_other_plan(self):
        self.text("--out", "plan")
        self.assertIn("is a plan to deploy", self.refused("destroy", "demo", "--plan", "plan"))


class Saved(ReviewCase):
    def setUp(self):
        super().setUp()
        self.given(a=thing("a", value="x\ny\n"), gone=thing("gone"), outputs={"o": 1})
        self.stack(
            parameters={"p": {"type": "string", "hidden": True, "default": "hunter2"}},
            outputs={"o": 2},
            a=thing("a", value="x\n```\n@team\n"),
            **{"b|`": thing("b", value=param("p"))},
        )

    def test_it_is_shown_again_as_it_was(self):
        for form in "text", "json", "markdown":
            first = self.text("--out", "plan", "--refresh", "-f", form)
            again = self.hearth(
                "preview", "demo", "--plan", "plan", "-f", form, "--db", "absent.db"
            )
            self.assertEqual((again.stdout, again.stderr), (first, ""))
            self.assertNotIn("hunter2", first)
        self.deploy()
        self.assertIn("has changed since", self.hearth("preview", "demo", "--plan", "plan").stderr)

    def test_a_damaged_one_is_refused(self):
        self.text("--out", "plan")
        text = (self.folder / "plan").read_text()
        for key in "property", "name", "type":
            self.write("bad", text.replace(json.dumps(key), '"spoilt"'))
            self.assertIn("is not a plan", self.refused("preview", "demo", "--plan", "bad"))

    def test_markdown_keeps_users_text_in_code(self):
        shown = self.text("-f", "markdown")
        self.assertTrue(shown.startswith("### `demo`: 1 to create, 1 to update, 1 to delete\n"))
        self.assertIn("| create | `` b\\|` `` | `Effects::Thing` |\n", shown)
        self.assertIn("| **delete** | `gone` |", shown)
        self.assertRegex(shown, r"(?ms)^````diff$.*^- +y\n\+ +```\n\+ +@team$.*^````$")
        self.hearth("list", "-f", "markdown", status=2)
