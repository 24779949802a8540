"""The project file, a stack's folder, and the options for unattended runs."""

import json
import shutil

from effects import EffectsCase, command, file, param, resource, thing

DEPLOY = ("deploy", "demo", "-t", "main.yaml")


class Project(EffectsCase):
    def setUp(self):
        super().setUp()
        names = ["size", "colour"]
        self.stack(
            "infra/main.yaml", names, {name: param(name) for name in names}, where=command("pwd")
        )
        self.write("infra/live.yaml", "parameters: {size: large}")
        self.write("other.yaml", "parameters: {size: other}")
        self.project("""
            db: ../hearth.db
            parameter: {colour: red}
            stacks:
              demo: {template: main.yaml, environment: [live.yaml]}
              bare:
        """)

    def project(self, text):
        self.write("infra/hearth-project.yaml", text)

    def inside(self, *argv, status=0):
        return self.hearth(*argv, status=status, cwd=self.folder / "infra")

    def test_it_gives_a_stack_its_input_its_database_and_its_folder(self):
        self.env["HEARTH_DB"] = "elsewhere.db"
        self.hearth("deploy", "demo", "--project", "infra/hearth-project.yaml")
        self.assertEqual(
            json.loads(self.inside("outputs", "demo", "-f", "json").stdout),
            {"size": "large", "colour": "red"},
        )
        self.assertIn(
            f"{self.folder}/infra",
            self.inside("eval", "demo", "{get_attr: [where, stdout]}").stdout,
        )
        self.assertEqual(list(self.folder.glob("**/elsewhere.db")), [])
        del self.env["HEARTH_DB"]

    def test_the_command_line_wins(self):
        self.env["PAINT"] = "blue"
        self.inside("deploy", "demo", "-e", "../other.yaml", "--parameter-env", "colour=PAINT")
        self.assertEqual(self.json("outputs", "demo"), {"size": "other", "colour": "blue"})
        self.inside("deploy", "demo", "--db", "own.db")
        self.assertTrue((self.folder / "infra" / "own.db").exists())

    def test_a_new_stack_must_be_listed_and_a_stored_one_need_not(self):
        for name in "preview", "deploy":
            errors = self.inside(name, "dmeo", "-t", "main.yaml", status=1).stderr
            self.assertIn('does not list it under stacks. Did you mean "demo"?', errors)
        self.assertFalse(self.db.exists())
        self.inside("deploy", "bare", "-t", "main.yaml")
        self.hearth("deploy", "old", "-t", "infra/main.yaml")
        self.inside("deploy", "old", "-t", "main.yaml")
        self.inside("destroy", "old")

    def test_a_saved_plan_and_a_destroy_take_none_of_its_input(self):
        self.inside("preview", "demo", "--out", "plan")
        self.inside("deploy", "demo", "--plan", "plan")
        self.inside("preview", "demo", "--destroy", "--out", "plan")
        self.inside("destroy", "demo", "--plan", "plan")
        self.assertEqual(self.json("list"), [])

    def test_a_stack_can_take_back_a_flag(self):
        self.write("infra/twice.yaml", "parameters: {size: a, size: b}")
        entry = "template: main.yaml, environment: twice.yaml"
        self.project(f"strict: true\nstacks: {{a: {{{entry}}}, b: {{{entry}, strict: false}}}}")
        self.inside("preview", "a", status=1)
        self.inside("preview", "b")

    def test_each_mistake_is_named_with_its_place_whatever_the_stack(self):
        for text, words in {
            "stacks: {x: {enviroment: [a]}}": '1:14: error[project].*Did you mean "environment"',
            "stack: {}": 'Did you mean "stacks"',
            "stacks: [a]": "stacks must be a map",
            "stacks: {x: main.yaml}": "must be a map of options",
            "- a": "must be a map of options",
            "timeout: 5": "takes a time with its unit",
            "lock-timeout: 0s": "above zero",
            "strict: maybe": "true or false",
            "template: [a, b]": "template takes FILE, not a list",
            "template:": "template takes FILE",
            'template: "a\\0b"': "template cannot hold a NUL",
            "parameter: [a=b]": "takes a map",
            "yes: true": "is for one run|not the name of an option",
            "release: true": "--release is for one run",
            "stacks: {x: {from-heat: true}}": "--from-heat is for one run",
            "db: [": "error[syntax]",
        }.items():
            self.project(text)
            self.assertRegex(
                self.inside("list", status=1).stderr, "(?s)" + words.replace("[", r"\["), text
            )
        self.assertIn("absent", self.hearth("list", "--project", "absent", status=1).stderr)

    def test_an_excerpt_shows_no_password(self):
        self.project("{db: 'postgresql://u:hunter2@h/d', parameter: {p: hunter2}, colour: 1}")
        self.assertNotIn("hunter2", self.inside("list", status=1).stderr)
        self.project("db: 'postgresql://u:hunter2@h/d' x")
        self.assertNotIn("hunter2", self.inside("list", status=1).stderr)


class Folders(EffectsCase):
    def setUp(self):
        super().setUp()
        self.env["HEARTH_DB"] = str(self.db)
        self.stack("one/main.yaml", ["v"], where=command("pwd >>ran", triggers=param("v")))
        shutil.copytree(self.folder / "one", self.folder / "two")
        self.at("one", *DEPLOY)

    def at(self, folder, *argv):
        return self.hearth(*argv, cwd=self.folder / folder).stderr

    def runs(self):
        return {
            each.parent.name: len(each.read_text().split()) for each in self.folder.glob("*/ran")
        }

    def test_a_run_from_another_folder_says_which_it_uses(self):
        self.assertNotIn("folder", self.at("one", *DEPLOY))
        self.assertIn(
            f"folder of demo, {self.folder}/one", self.at("two", *DEPLOY, "--parameter=v=2")
        )
        self.assertEqual(self.runs(), {"one": 2})

    def test_workdir_lasts_once_it_is_deployed(self):
        self.at("two", "preview", "demo", "--workdir", ".")
        self.assertIn("/one", self.at("two", *DEPLOY))
        self.at("two", *DEPLOY, "--workdir", ".")
        self.at("one", *DEPLOY, "--parameter=v=2")
        self.assertEqual(self.runs(), {"one": 1, "two": 1})
        self.assertIn("not a folder", self.refused("deploy", "demo", "--workdir", "absent"))

    def test_a_folder_that_is_gone_has_a_stand_in_until_it_is_back(self):
        away = (self.folder / "one").rename(self.folder / "away")
        self.assertIn("is gone", self.at("two", *DEPLOY, "--parameter=v=2"))
        away.rename(self.folder / "one")
        self.at("two", *DEPLOY, "--parameter=v=3")
        self.assertEqual(self.runs(), {"one": 2, "two": 1})

    def test_a_file_stays_where_it_was_made(self):
        self.stack("one/main.yaml", f=file("f", "first"))
        self.at("one", *DEPLOY)
        self.stack("two/main.yaml", f=file("f", "second"), g=file("g"))
        self.at("two", *DEPLOY, "--workdir", ".", "--refresh")
        self.at("two", *DEPLOY, "--refresh")
        self.assertEqual(self.ids(), {"f": f"{self.folder}/one/f", "g": f"{self.folder}/two/g"})
        self.assertEqual((self.folder / "one" / "f").read_text(), "second")


class Existing(EffectsCase):
    def declare(self, *names):
        self.stack("main.yaml", names, {name: param(name) for name in names})

    def setUp(self):
        super().setUp()
        self.declare("a", "b", "c")
        self.write("first.yaml", "parameters: {a: first}")
        self.write("second.yaml", "parameters: {a: second, c: second}")
        self.deploy("-e", "first.yaml", "--parameter", "b=given")

    def test_a_new_template_keeps_the_stored_environments_and_parameters(self):
        (self.folder / "first.yaml").unlink()
        self.declare("a", "b", "d")
        self.deploy("--existing", "--parameter", "d=new")
        self.assertEqual(self.json("outputs", "demo"), {"a": "first", "b": "given", "d": "new"})
        self.declare("a")
        self.deploy("--existing")
        self.assertEqual(self.json("outputs", "demo"), {"a": "first"})

    def test_a_new_environment_goes_on_top_of_the_stored_template(self):
        self.declare("other")
        self.hearth("deploy", "demo", "--existing", "-e", "second.yaml")
        self.assertEqual(self.json("outputs", "demo"), {"a": "second", "b": "given", "c": "second"})

    def test_an_environment_that_is_named_again_is_read_again(self):
        self.write("first.yaml", "parameters: {a: edited}")
        self.deploy("--existing", "-e", "first.yaml")
        self.assertEqual(self.json("outputs", "demo", "a"), "edited")
        (self.folder / "first.yaml").unlink()
        self.assertIn("first.yaml", self.refused(*DEPLOY, "--existing", "-e", "first.yaml"))

    def test_it_needs_a_stack(self):
        self.assertIn(
            "needs a stored stack", self.refused("deploy", "new", "-t", "main.yaml", "--existing")
        )


class Unattended(EffectsCase):
    def test_strict_stops_at_a_warning_before_any_change(self):
        self.given(a=thing("a"))
        self.stack(a=thing("a", value={"get_parm": "x"}))
        self.assertIn('Did you mean "get_param"?', self.refused(*DEPLOY, "--strict"))
        self.assertFalse(self.json("validate", "-t", "main.yaml", "--strict", status=1)["valid"])
        self.deploy()

    def test_a_run_can_wait_for_the_lock(self):
        self.stack(a=thing("a"))
        first = self.start_until(["create a"])
        self.assertIn("is being changed", self.deploy("--lock-timeout", "100ms", status=1).stderr)
        self.assertIn(
            "timed out", self.deploy("--lock-timeout=1h", "--timeout=100ms", status=1).stderr
        )
        second = self.start("destroy", "demo", "--lock-timeout", "1m")
        self.assertIn("Waiting for", second.stderr.readline())
        self.release("create a")
        self.finish(first)
        self.finish(second)
        self.assertEqual(self.steps(), ["create a", "delete a"])

    def test_progress_as_json_has_each_event_once(self):
        self.stack(v=resource("OS::Heat::Value", value=1), a=thing("a", depends_on="v"))
        lines = [json.loads(line) for line in self.deploy("--progress", "json").stderr.splitlines()]
        stored = [
            (each["path"], each["status"]) for each in self.json("events", "demo") if each["path"]
        ]
        self.assertEqual(
            [(each["path"], each["status"]) for each in lines if "path" in each], stored
        )
        self.assertIn("Created the database", lines[0]["notice"])
        self.deploy("--progress", "xml", status=2)

    def test_a_parameter_from_the_environment(self):
        self.stack(parameters=["p"], outputs={"p": param("p")})
        errors = self.deploy("--parameter-env", "p=hunter2", status=1).stderr
        self.assertEqual(errors, "hearth: --parameter-env p: its variable is not set\n")
        self.env["VALUE"] = "a=b\nc"
        self.deploy("--parameter-env", "p=VALUE")
        self.assertEqual(self.json("outputs", "demo", "p"), "a=b\nc")
