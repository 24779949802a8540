"""hearth template, and where `show` says that each parameter came from."""

import shutil

from effects import EffectsCase, group, param, resource


class StoredInput(EffectsCase):
    def setUp(self):
        super().setUp()
        self.text = self.template(
            """
            # a comment
            parameters:
              password: {type: string, hidden: true, default: hunter2}
              given: {type: string}
              set: {type: string}
              shared: {type: string}
            resources:
              nest: {type: My::Child, properties: {passed: {get_param: given}}}
              page:
                type: Local::File
                properties: {path: page.txt, content: {get_file: ../note.bin}}
            """,
            "src/app/main.yaml",
        ).read_text()
        self.stack(
            "src/lib/child.yaml",
            parameters=["passed", "shared", "plain"],
            many=group(1, resource("OS::Heat::Value", value=param("passed"))),
        )
        (self.folder / "src/note.bin").write_bytes(b"\xff\x00")
        self.write("src/a.yaml", "parameters: {set: early}\nparameter_defaults:\n  shared: s\n")
        self.write(
            "src/b.yaml",
            "resource_registry: {My::Child: lib/child.yaml}\nparameters:\n\n  set: late\n",
        )
        self.argv = ["-t", "src/app/main.yaml", "-e", "src/a.yaml", "-e", "src/b.yaml"]
        self.hearth("deploy", "demo", *self.argv, "--parameter", 'given=yes: "ü"\n=')

    def test_show_names_the_source_of_each_parameter(self):
        self.assertEqual(
            self.json("show", "demo")["parameter_sources"],
            {
                "password": "default",
                "given": "command line",
                "set": "src/b.yaml:4",
                "shared": "src/a.yaml:3",
            },
        )
        self.assertEqual(
            self.json("show", "demo/nest")["parameter_sources"],
            {"passed": "property", "shared": "src/a.yaml:3", "plain": "default"},
        )

    def test_a_template_is_printed_as_written_but_for_hidden_defaults(self):
        child = (self.folder / "src/lib/child.yaml").read_text()
        shutil.rmtree(self.folder / "src")
        self.assertEqual(self.hearth("template", "demo", "--show-secrets").stdout, self.text)
        self.assertEqual(
            self.hearth("template", "demo").stdout, self.text.replace("hunter2", "*" * 7)
        )
        self.assertEqual(self.json("template", "demo/nest")["content"], child)
        self.assertIn("no template", self.hearth("template", "demo/nest/many", status=1).stderr)
        self.assertIn("not a stack", self.hearth("template", "demo/page", status=1).stderr)

    def test_the_written_input_deploys_with_no_step(self):
        self.hearth("deploy", "demo", "--parameter", "given=")
        shutil.rmtree(self.folder / "src")
        for number in [2, 1]:
            self.hearth("deploy", "demo", "--at", number)
            done = self.hearth("template", "demo", "--at", number, "--out", f"out{number}")
            self.assertNotIn("warning", done.stderr)
            project = f"out{number}/hearth-project.yaml"
            preview = self.json("preview", "demo", "--project", project)
            self.assertEqual(preview, {"steps": [], "outputs": [], "parameters": [], "files": []})
        self.assertEqual(
            {path.stat().st_mode & 0o077 for path in self.folder.glob("out1/**/*")}, {0}
        )

    def test_it_overwrites_nothing(self):
        for taken in ["src", "src/a.yaml"]:
            self.assertIn(
                "not an empty folder",
                self.hearth("template", "demo", "--out", taken, status=1).stderr,
            )

    def test_it_warns_of_a_copy_that_would_not_be_read(self):
        self.given(
            a=resource("OS::Heat::Value", value={"get_file": str(self.folder / "src/a.yaml")})
        )
        self.assertIn(
            "src/a.yaml would not be read", self.hearth("template", "demo", "--out", "out").stderr
        )
