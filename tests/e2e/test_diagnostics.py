"""Bad input: every problem once, at its place, and never with a hidden value."""

from harness import HearthCase

HIDDEN = """
    parameters:
      password: {type: string, hidden: true, default: fallback}
      size: {type: number, default: 1}
"""


class DiagnosticCase(HearthCase):
    def problems(self, *argv, status=1):
        return self.json("validate", "-t", "main.yaml", *argv, status=status)["diagnostics"]

    def only_detail(self, *argv):
        found = self.problems(*argv)
        self.assertEqual(len(found), 1, found)
        return found[0]["detail"]


class Reports(DiagnosticCase):
    def test_the_text_has_the_place_the_line_the_path_and_a_guess(self):
        self.template("resources:\n  app: {type: child.yaml}")
        self.template(
            """
            resources:
              database: {type: OS::Heat::None}
              web:
                type: OS::Heat::None
                properties:
                  host: {get_resource: databse}
            """,
            "child.yaml",
        )
        lines = self.hearth("validate", "-t", "main.yaml", status=1).stderr.splitlines()
        self.assertEqual(
            lines[:3],
            [
                "child.yaml:7:28: error[unknown-resource]: Reference to an unknown resource",
                "   7 |       host: {get_resource: databse}",
                "     |                            ^~~~~~~",
            ],
        )
        self.assertRegex(lines[3], r'^  app/web: properties\.host.*Did you mean "database"\?$')
        self.assertEqual(lines[4:], ["hearth: 1 error was found"])

    def test_one_run_reports_every_file_in_order_and_writes_nothing(self):
        self.template("""
            parameters:
              size: {type: number}
            resources:
              a: {type: OS::Heat::Valeu}
              b: {type: child.yaml, properties: {count: many}}
              c: {type: broken.yaml}
              d: {type: absent.yaml}
              e: {type: OS::Heat::None, depends_on: f}
              f: {type: OS::Heat::None, depends_on: e}
            outputs:
              o: {value: {get_attr: [c, anything]}}
        """)
        self.template(
            "parameters:\n  count: {type: number}\n"
            "resources:\n  n: {type: OS::Heat::None, metadata: {a: {get_param: cuont}}}",
            "child.yaml",
        )
        self.template("resources: [", "broken.yaml")
        self.write("env.yaml", "parameters: {size: large}")
        self.assertEqual(
            [(each["file"], each["code"]) for each in self.problems("-e", "env.yaml")],
            [
                ("broken.yaml", "syntax"),
                ("child.yaml", "unknown-parameter"),
                ("env.yaml", "parameter"),
                ("main.yaml", "unknown-type"),
                ("main.yaml", "property"),
                ("main.yaml", "file"),
                ("main.yaml", "cycle"),
            ],
        )
        before = sorted(self.folder.iterdir())
        self.assertIn("nothing was changed", self.deploy("-e", "env.yaml", status=1).stderr)
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_a_refused_update_writes_no_row(self):
        self.template("resources:\n  a: {type: OS::Heat::None}")
        self.deploy()
        self.template("resources:\n  b: {type: OS::Heat::None}\n  c: {type: No::Such}")
        self.assertIn('"rows_written": 0,', self.deploy("--stats", status=1).stderr)
        self.assertEqual(list(self.resources()), ["a"])

    def test_a_misspelling_is_one_error(self):
        self.template("parameters:\n  colour: {type: string}", "child.yaml")
        value = "resources:\n  v: {type: OS::Heat::Value, %s}"
        number = "parameters:\n  p: {type: number, %s}"
        for meant, text in {
            "parameters": "paramters:\n  p: {type: string, default: a}\n"
            "outputs:\n  o: {value: {get_param: p}}",
            "type": "resources:\n  v: {typ: OS::Heat::None}",
            "properties": value % "propertes: {value: 1}",
            "value": value % "properties: {valeu: 1}",
            "colour": "resources:\n  c: {type: child.yaml, properties: {color: red}}",
            "default": number % "defalt: 1",
            "min": number % "default: 1, constraints: [{range: {mn: 1}}]",
        }.items():
            with self.subTest(meant):
                self.template(text)
                self.assertIn(f'Did you mean "{meant}"?', self.only_detail())

    def test_a_misspelling_outside_the_template_is_one_error(self):
        self.template("parameters:\n  colour: {type: string}")
        self.assertIn('mean "colour"?', self.only_detail("--parameter", "color=red"))
        for meant, text in {
            "parameters": "paramters: {colour: red}",
            "colour": "parameters: {color: red}",
        }.items():
            self.write("env.yaml", text)
            self.assertIn(f'mean "{meant}"?', self.only_detail("-e", "env.yaml"))

    def test_files_in_the_wrong_role(self):
        self.template(HIDDEN)
        self.assertIn("give it with -t", self.only_detail("-e", "main.yaml"))
        self.write("main.yaml", "parameter_defaults: {size: 1}")
        self.assertIn("give it with -e", self.only_detail())
        self.write("main.yaml", "heat_template_versoin: wallaby")
        self.assertIn('mean "heat_template_version"?', self.only_detail())

    def test_a_bad_value_names_where_it_was_given(self):
        self.template(HIDDEN)
        self.assertEqual(
            self.only_detail("--parameter", "size=x"), '--parameter size must be a number, not "x"'
        )

    def test_what_heat_passes_over_is_warned_of(self):
        self.template(HIDDEN + "    outputs:\n      o: {value: 1, condtion: false}")
        self.write("env.yaml", "parameter_merge_strategies: {size: add}\nparameters: {size: 2}")
        found = self.problems("-e", "env.yaml", status=0)
        self.assertEqual([each["severity"] for each in found], ["warning", "warning"])
        self.assertEqual(self.json("render", "-t", "main.yaml"), {"o": 1})

    def test_what_is_not_carried_out_is_refused(self):
        self.template("resources: {}")
        for word, text in {
            "event_sinks": "event_sinks: [{type: zaqar-queue}]",
            "is a URL": "resource_registry: {My::Type: 'https://example.invalid/a.yaml'}",
        }.items():
            self.write("env.yaml", text)
            self.assertIn(word, self.only_detail("-e", "env.yaml"))

    def test_a_missing_value_warns_in_validate_and_stops_render(self):
        self.template("parameters:\n  size: {type: number}")
        self.assertEqual([each["code"] for each in self.problems(status=0)], ["missing-parameter"])
        self.assertIn(
            "--parameter size=VALUE", self.hearth("render", "-t", "main.yaml", status=1).stderr
        )

    def test_an_output_may_refer_to_a_missing_resource_but_not_read_it(self):
        self.template("outputs: {o: {value: [{get_resource: port}]}, p: {value: 1}}")
        self.assertRegex(self.deploy().stderr, r'(?s)warning.*"port" is no resource')
        self.assertEqual(self.json("outputs", "demo"), {"o": None, "p": 1})
        for text in [
            "outputs: {o: {value: {get_attr: [port, id]}}}",
            "resources: {a: {type: OS::Heat::Value, properties: {value: {get_resource: port}}}}",
        ]:
            self.template(text)
            self.assertIn("error[unknown-resource]", self.deploy(status=1).stderr)

    def test_parameters_that_are_joined_by_semicolons(self):
        self.template("parameters: {image: {type: string}, key: {type: string, default: none}}")
        for given, warns in [
            (["image=tiny;key=mine"], True),
            (["image=tiny;size=2; key=mine"], True),
            (["image=host=a;port=1;key"], False),
            (["image=tiny;key=mine", "key=other"], False),
        ]:
            done = self.hearth("render", "-t", "main.yaml", *(f"--parameter={p}" for p in given))
            self.assertEqual("not split" in done.stderr, warns, given)
            self.assertNotIn("mine", done.stderr)


class HiddenValues(DiagnosticCase):
    def assert_masked(self, *argv):
        done = self.hearth("validate", "-t", "main.yaml", "-f", "json", *argv, status=1)
        self.assertNotIn("hunter", done.stdout + done.stderr)
        self.assertRegex(done.stderr, r"\*\*\*|:\d+:\d+: error\[(syntax|encoding)\]")

    def test_in_an_environment(self):
        self.template(HIDDEN)
        for text in [
            b"parameters: {password: hunter2, size: x}",
            b"parameter_defaults: {password: hunter2, size: x}",
            b"parameters: {password: hunter1, size: x, password: hunter2}",
            b"{parameters: {password: hunter1}, parameters: {size: x}}",
            b"parameters: {pasword: hunter2}",
            b"paramters: {password: hunter2}",
            b"password: hunter2",
            b"parameters:\n  password: *hunter2",
            b"parameters:\n  password: !hunter2",
            b'parameters:\n  password: "hunter2" x',
            b"parameters:\n  password: hunter2: x",
            b"parameters:\n  password: |\n    hunter1\n\thunter2",
            b"parameters:\n  password: |\n    hunter1\n hunter2",
            b"parameters:\n  password: |\n    hunter1\n    hunter\xe92",
            b'{"parameters": {"password": "hunter2",, "size": 1}}',
        ]:
            with self.subTest(text):
                (self.folder / "env.yaml").write_bytes(text)
                self.assert_masked("-e", "env.yaml")

    def test_in_a_template(self):
        for text in [
            "password: {type: number, hidden: true, default: hunter2}",
            "password: {type: number, hidden: true, default: hunter1, default: x}",
            "password: {type: strng, hidden: true, default: hunter2}",
            "password: {type: string, hiden: true, default: hunter2}",
            "password: {type: string, hidden: true, default: hunter2]",
            "password:\n    default: 'hunter2' x\n    type: string\n    hidden: true",
            "password:\n    hidden: true\n    default: |\n      hunter1\n\thunter2",
        ]:
            with self.subTest(text):
                self.write("main.yaml", "heat_template_version: wallaby\nparameters:\n  " + text)
                self.assert_masked()

    def test_in_a_template_of_no_known_version(self):
        self.write(
            "main.yaml",
            '{"heat_template_version": "x", '
            '"parameters": {"p": {"hidden": true, "default": "hunter2"}}}',
        )
        self.assert_masked()

    def test_on_the_way_to_a_child(self):
        self.template(HIDDEN, "child.yaml")
        for properties in ["{password: hunter2, size: x}", "{password: [hunter2]}"]:
            self.template(f"resources:\n  c: {{type: child.yaml, properties: {properties}}}")
            self.assert_masked()

    def test_from_the_command_line(self):
        self.template(
            "parameters:\n  p: {type: string, hidden: true, constraints: [{allowed_values: [a]}]}"
        )
        self.assert_masked("--parameter", "p=hunter2")

    def test_a_no_break_space_does_not_uncover_it(self):
        self.template(HIDDEN)
        self.write("env.yaml", "parameters:\n  password:\xa0hunter2")
        done = self.hearth("validate", "-t", "main.yaml", "-e", "env.yaml", status=1)
        self.assertIn("env.yaml:2:12: warning[encoding]", done.stderr)
        self.assertNotIn("hunter", done.stderr)

    def test_a_broken_environment_is_not_quoted_even_if_the_template_is_broken_too(self):
        self.template(HIDDEN + "    outputs: [")
        self.write("env.yaml", "parameters:\n  password: 'hunter2' x")
        done = self.hearth("validate", "-t", "main.yaml", "-e", "env.yaml", status=1)
        self.assertIn("env.yaml:2:23: error[syntax]", done.stderr)
        self.assertNotIn("hunter", done.stderr)

    def test_in_a_stored_template_with_a_duplicate_key_and_raised_limits(self):
        self.template(f"""
            parameters: {{p: {{type: string, hidden: true, default: hunter1, default: b}}}}
            outputs: {{deep: {{value: {"[" * 300}{"]" * 300}}}}}
        """)
        self.deploy("--max-depth", "400")
        self.assertIn("default: *******, default: *}", self.hearth("template", "demo").stdout)

    def test_a_broken_template_without_hidden_parameters_is_quoted(self):
        self.template("size: '12' x")
        done = self.hearth("validate", "-t", "main.yaml", status=1)
        self.assertIn("size: '12' x", done.stderr)
