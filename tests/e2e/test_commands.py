"""The command line's contract, as a script meets it."""

import json
import os
import re

from harness import PROGRAM, SOURCE, HearthCase

ODD_NAME = 'x\x1b[31m\n"];<b>'


class Usage(HearthCase):
    def commands(self):
        listing = self.hearth("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split("  ")[1] for line in listing.splitlines()]

    def test_every_command_and_option_has_help_and_is_in_the_manual(self):
        manual = (SOURCE / "docs" / "cli.md").read_text(encoding="utf-8")
        self.assertIn("db backup", self.commands())
        for command in self.commands():
            text = self.hearth(*command.split(), "--help").stdout
            self.assertTrue(text.startswith(f"Usage: hearth {command} "), text)
            self.assertIn(f"`{command}", manual)
            for option in re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", text, re.MULTILINE):
                self.assertRegex(manual, option + "[ `]")

    def test_version(self):
        self.assertRegex(self.hearth("--version").stdout, r"^hearth \d+\.\d+")

    def test_a_size_that_overflows_is_refused(self):
        self.template("")
        self.hearth("validate", "-t", "main.yaml", "--max-memory", f"{2**33 - 1}G")
        done = self.hearth("validate", "-t", "main.yaml", "--max-memory", f"{2**34 + 1}G", status=2)
        self.assertIn("takes a number from 1 to", done.stderr)

    def test_wrong_usage_gives_2_and_leads_to_the_fix(self):
        for line, advice in {
            "": "hearth --help",
            "depoly": 'Did you mean "deploy"?',
            "create demo": "use deploy",
            "db": "check, backup",
            "deploy": "usage: hearth deploy STACK",
            "deploy demo --templte x": "Did you mean --template?",
            "deploy demo --dry-run": "hearth preview",
            "deploy demo main.yaml": "a template goes after -t",
            "deploy demo -f main.yaml": "a template goes after -t",
            "deploy demo -P size=2": "use --parameter",
            "deploy demo -t": "Try: hearth deploy --help",
            "deploy demo -t a -t b": "given twice",
            "deploy demo -e env.yaml": "-e needs -t",
            "deploy demo --timeout 60": "as in 90s",
            "deploy demo --parallel 0": "from 1 to",
            "deploy demo --parameter hunter2": "KEY=VALUE",
            "validate": "-t FILE",
            "validate main.yaml": "usage: hearth validate -t FILE",
            "list --target x": "list does not take --target",
            "list -f yaml": "text or json",
        }.items():
            with self.subTest(line):
                done = self.hearth(*line.split(), status=2)
                self.assertIn(advice, done.stderr)
                self.assertNotIn("hunter2", done.stderr)
                self.assertEqual(done.stdout, "")

    def test_the_option_forms_of_openstack(self):
        self.template("""
            parameters:
              p: {type: string}
              q: {type: string}
            outputs:
              o: {value: [{get_param: p}, {get_param: q}]}
        """)
        self.write("env.yaml", "parameters: {p: environment}")
        self.write("q.txt", "from a file\n")
        self.hearth(
            *["deploy", "--wait", "--template=main.yaml", "--environment", "env.yaml"],
            *["--parameter", "p=a=b;c,d", "--parameter-file", "q=q.txt", "demo"],
        )
        done = self.hearth("-fjson", "outputs", "--", "demo")
        self.assertEqual(json.loads(done.stdout), {"o": ["a=b;c,d", "from a file\n"]})

    def test_only_a_command_that_writes_makes_the_database(self):
        self.template("resources: {}")
        for line in ["list", "types", "render -t main.yaml", "preview demo -t main.yaml"]:
            self.hearth(*line.split())
        for line in ["show demo", "destroy demo", "db check", "deploy demo"]:
            self.hearth(*line.split(), status=1)
        self.assertEqual(os.listdir(self.folder), ["main.yaml"])
        self.env["HEARTH_DB"] = "variable.db"
        self.assertIn(str(self.folder / "variable.db"), self.deploy().stderr)
        self.assertIn(str(self.folder / "option.db"), self.deploy("--db", "option.db").stderr)

    def test_unknowns_and_drift_as_text(self):
        self.template("""
            resources:
              file: {type: Local::File, properties: {path: a.txt, content: one}}
              random: {type: OS::Heat::RandomString}
              user: {type: OS::Heat::Value, properties: {value: [{get_resource: random}]}}
        """)
        self.assertIn(
            "value: [(unknown)]", self.hearth("preview", "demo", "-t", "main.yaml").stdout
        )
        self.deploy()
        self.write("a.txt", "two")
        self.assertIn("~ drifted file (Local::File)", self.hearth("refresh", "demo").stdout)
        (self.folder / "a.txt").unlink()
        self.assertIn("- vanished file (Local::File)", self.hearth("refresh", "demo").stdout)

    def test_the_advice_after_a_failure_keeps_the_options_but_no_value(self):
        self.template("""
            parameters:
              p: {type: string}
            resources:
              a b: {type: OS::Heat::TestResource, properties: {fail: true}}
        """)
        done = self.deploy("--db", "x.db", "--target", "a b", "--parameter", "p=secret", status=1)
        self.assertEqual(
            done.stderr.splitlines()[-1],
            "  hearth deploy demo -t main.yaml --db x.db --target 'a b' --parameter p=...",
        )


class Deployed(HearthCase):
    def setUp(self):
        super().setUp()
        self.template(f"""
            parameters:
              password: {{type: string, hidden: true}}
              size: {{type: number, default: 1}}
            resources:
              key:
                type: OS::Heat::Value
                properties: {{value: {{get_param: password}}}}
                metadata: {{password: {{get_param: password}}}}
              app: {{type: child.yaml, depends_on: key, metadata: {{tier: web}}}}
              {json.dumps(ODD_NAME)}: {{type: OS::Heat::None}}
            outputs:
              password: {{value: {{get_attr: [key, value]}}}}
              size: {{value: {{get_param: size}}}}
              texts: {{value: ["a: b", "1", plain, "\\e"]}}
        """)
        self.template("resources:\n  inner: {type: OS::Heat::None}", "child.yaml")
        self.first = self.deploy("--parameter", "password=hunter2")

    def test_results_as_text(self):
        self.assertEqual(self.first.stdout, "demo: CREATE_COMPLETE (4 created)\n")
        for line, pattern in {
            "list": r"^NAME +STATUS.*\ndemo +CREATE_COMPLETE",
            "show demo/app": r"type: child\.yaml\n",
            "resources demo": r"\napp/inner +OS::Heat::None +CREATE_COMPLETE +\S{36}\n",
            "outputs demo size": r"\A1\n\Z",
            "events demo/app": r"app/inner +CREATE_COMPLETE",
            "history demo": r"deploy +CREATE_COMPLETE +4 created",
            "db check": "is sound",
            "db backup copy.db": "copied to copy.db",
            "plugins": "name: heat",
            "types": r"\nOS::Heat::Value +heat",
            "types OS::Heat::Value": "required: true",
            "destroy demo": r"\Ademo: DELETE_COMPLETE \(4 deleted\)\n\Z",
        }.items():
            self.assertRegex(self.hearth(*line.split()).stdout, pattern, line)

    def test_an_outline_quotes_what_yaml_would_misread(self):
        self.assertEqual(
            self.hearth("outputs", "demo").stdout,
            'password: ******\nsize: 1\ntexts:\n  - "a: b"\n  - "1"\n  - plain\n  - "\\u001b"\n',
        )

    def test_results_as_json(self):
        self.assertEqual(self.json("list")[0]["name"], "demo")
        self.assertEqual(self.json("show", "demo")["parameters"]["size"], 1)
        self.assertEqual(set(self.resources()), {"key", "app", "app/inner", ODD_NAME})
        self.assertEqual(self.json("events", "demo")[-1]["status"], "CREATE_COMPLETE")
        self.assertEqual(self.json("history", "demo")[0]["steps"]["create"], 4)
        self.assertEqual(self.json("db", "check"), {"problems": []})
        self.assertEqual(self.json("db", "backup", "copy.db"), {"backup": "copy.db"})
        self.assertIn("heat", [each["name"] for each in self.json("plugins")])
        self.assertEqual(self.json("types", "OS::Heat::Value")["nature"], "pure")
        self.assertEqual(self.json("destroy", "demo")["counts"]["delete"], 4)

    def test_unknown_names_get_a_guess(self):
        for line, meant in {
            "show dmo": "demo",
            "resources demo/ap": "app",
            "outputs demo sise": "size",
            "types OS::Heat::Valu": "OS::Heat::Value",
        }.items():
            self.assertIn(f'Did you mean "{meant}"?', self.hearth(*line.split(), status=1).stderr)

    def test_secrets_show_only_where_the_contract_says(self):
        render = "render -t main.yaml --parameter password=hunter2 --resources"
        for line, in_text, in_json in [
            ("show demo", False, False),
            ("show demo/key", False, False),
            ("metadata demo/key", False, False),
            ("eval demo {get_param:\tpassword}", False, False),
            ("preview demo --parameter password=other", False, False),
            ("outputs demo", False, True),
            (render, False, True),
            ("outputs demo password", True, True),
        ]:
            for more, shows in [("", in_text), (" -f json", in_json), (" --show-secrets", True)]:
                done = self.hearth(*(line + more).split(" "))
                self.assertEqual("hunter2" in done.stdout + done.stderr, shows, line + more)
        self.assertEqual(self.json("deploy", "demo")["outputs"]["password"], "******")

    def test_deploy_without_a_template_uses_the_stored_input(self):
        self.template("resources: {}", "child.yaml")
        done = self.hearth("deploy", "demo", "--parameter", "size=2")
        self.assertIn("Using the stored input", done.stderr)
        self.assertIn("child.yaml has changed", done.stderr)
        self.assertIn("app/inner", self.resources())
        self.assertEqual(self.json("outputs", "demo", "size"), 2)
        self.assertEqual(self.json("outputs", "demo", "password"), "hunter2")

    def test_exit_code(self):
        self.hearth("preview", "demo", "--exit-code")
        self.hearth("preview", "demo", "--exit-code", "--parameter", "password=new", status=3)

    def test_eval_and_metadata(self):
        facade = ["eval", "demo/app", "{resource_facade: metadata}"]
        self.assertEqual(self.json(*facade), {"tier": "web"})
        self.hearth("metadata", "demo/app", "--set", '{"tier": "db"}')
        self.hearth("deploy", "demo")
        self.assertEqual(self.json(*facade), {"tier": "db"})
        self.assertEqual(self.json("metadata", "demo/app"), {"tier": "db"})
        self.assertIn("a map", self.hearth("metadata", "demo/app", "--set", "1", status=1).stderr)
        self.assertEqual(self.hearth("eval", "demo", "{list_join: [-, [a, b]]}").stdout, "a-b\n")
        done = self.hearth("eval", "demo", "{get_param: sise}", status=1)
        self.assertIn("expression:1:13: error[unknown-parameter]", done.stderr)

    def test_stats_end_standard_error_even_after_a_failure(self):
        done = self.hearth("show", "demo/nothing", "--stats", status=1)
        self.assertEqual(
            list(json.loads(done.stderr.splitlines()[-1])),
            ["rows_read", "rows_written", "commits", "stacks_loaded", "templates_parsed"],
        )
        self.assertEqual(self.stats("validate", "-t", "main.yaml")["templates_parsed"], 2)

    def test_graphs(self):
        for form, label, arrow in [("dot", ' [label="', "->"), ("mermaid", '["', "-->")]:
            text = self.hearth("graph", "demo", "-f", form).stdout
            app, key = (
                re.search(rf"(n\d+){re.escape(label + n)}", text)[1] for n in ("app", "key")
            )
            self.assertEqual(re.findall(rf"(n\d+) {arrow} (n\d+)", text), [(app, key)])
            self.assertEqual(text.count('"'), 2 * len(self.resources()))
        self.assertNotIn("<b>", text)

    def test_control_characters_are_escaped(self):
        for line in ["resources demo", "events demo", "graph demo", "show demo", "destroy demo"]:
            done = self.hearth(*line.split())
            self.assertNotIn("\x1b", done.stdout + done.stderr, line)
        self.assertNotIn("\x1b", self.hearth("show", ODD_NAME, status=1).stderr)

    def run_into(self, output, *argv):
        return self.execute(PROGRAM, *argv, status=None, stdout=output, stderr=output).returncode

    def test_a_closed_pipe_stops_nothing(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.run_into(writer, "resources", "demo"), 0)
        self.assertEqual(self.run_into(writer, "deploy", "demo", "--parameter", "size=3"), 0)
        self.assertEqual(self.json("outputs", "demo", "size"), 3)

    def test_a_result_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            self.assertEqual(self.run_into(full, "outputs", "demo"), 1)
            self.assertEqual(self.run_into(full, "--help"), 1)
