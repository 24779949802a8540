"""Files as people save them give the same result as clean ones, or a message with the cause."""

import json

from harness import HearthCase

TEMPLATE = """\
heat_template_version: wallaby
parameters:
  name: {type: string}
outputs:
  text:
    value: |
      größe
      二
  name: {value: {get_param: name}}
"""
ENVIRONMENT = "parameters:\n  name: café 🔥\n"
OUTPUTS = {"text": "größe\n二\n", "name": "café 🔥"}

SAVED = {
    "plain": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "UTF-16 as Windows writes it": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian, no mark": lambda text: text.encode("utf-16-be"),
}


class Files(HearthCase):
    def render(self, template, environment, status=0):
        (self.folder / "main.yaml").write_bytes(template)
        (self.folder / "env.yaml").write_bytes(environment)
        return self.hearth(
            "render", "-t", "main.yaml", "-e", "env.yaml", "-f", "json", status=status
        )

    def test_yaml_however_it_is_saved(self):
        for name, save in SAVED.items():
            with self.subTest(name):
                done = self.render(save(TEMPLATE), save(ENVIRONMENT))
                self.assertEqual((json.loads(done.stdout), done.stderr), (OUTPUTS, ""))

    def test_json_with_tabs_and_escapes_however_it_is_saved(self):
        template = {
            "heat_template_version": "wallaby",
            "parameters": {"name": {"type": "string"}},
            "outputs": {
                "text": {"value": OUTPUTS["text"]},
                "name": {"value": {"get_param": "name"}},
            },
        }
        environment = {"parameters": {"name": OUTPUTS["name"]}}
        for name, save in SAVED.items():
            with self.subTest(name):
                files = (save(json.dumps(each, indent="\t")) for each in (template, environment))
                self.assertEqual(json.loads(self.render(*files).stdout), OUTPUTS)

    def test_the_cause_and_the_place_of_a_fault(self):
        for text, place, cause in [
            (TEMPLATE.encode("cp1252", "replace"), "main.yaml:7:9", "save it as UTF-8"),
            (TEMPLATE.replace("  name: {t", "\tname: {t").encode(), "main.yaml:3:1", "a tab"),
            (TEMPLATE.replace("ters:", "ters:\xa0").encode(), "main.yaml:2:12", "no-break space"),
            (b"// note\n{}", "main.yaml:1:", "JSON"),
            (b"", "main.yaml", "the template is empty"),
        ]:
            with self.subTest(cause):
                errors = self.render(text, ENVIRONMENT.encode(), status=1).stderr
                self.assertIn(place, errors)
                self.assertIn(cause, errors)

    def test_lines_are_counted_alike_in_every_form(self):
        for name, save in SAVED.items():
            with self.subTest(name):
                text = TEMPLATE.replace("get_param: name", "list_join: 1234")
                self.assertIn(
                    "main.yaml:9:29: error", self.render(save(text), b"", status=1).stderr
                )

    def test_a_repeated_key_warns_and_the_last_wins(self):
        done = self.render(TEMPLATE.encode(), b"parameters:\n  name: one\n  name: two\n")
        self.assertEqual(json.loads(done.stdout)["name"], "two")
        self.assertIn("env.yaml:3:3: warning[duplicate-key]", done.stderr)

    def test_names_and_paths_beyond_ascii(self):
        self.template(
            """
            resources:
              größe: {type: "../mes modèles/子.yaml"}
            outputs:
              résultat: {value: {get_attr: [größe, text]}}
            """,
            "проект/main.yaml",
        )
        self.template("outputs:\n  text: {value: {get_file: ü.txt}}", "mes modèles/子.yaml")
        self.write("mes modèles/ü.txt", "ß")
        self.hearth("deploy", "demo", "-t", "проект/main.yaml")
        self.assertEqual(self.json("outputs", "demo"), {"résultat": "ß"})
        self.assertEqual(self.json("outputs", "demo/größe"), {"text": "ß"})

    def test_a_file_url_is_a_path_and_other_urls_are_refused(self):
        path = self.template("outputs:\n  o: {value: 1}", "a b.yaml")
        self.assertEqual(self.json("render", "-t", path.as_uri()), {"o": 1})
        done = self.hearth("render", "-t", "https://example.invalid/a.yaml", status=1)
        self.assertIn("is a URL; download it", done.stderr)

    def test_a_cloudformation_type_names_a_file_and_its_data_does_not(self):
        template = """
            HeatTemplateFormatVersion: '2012-12-12'
            Resources:
              child: {Type: child.yaml, Metadata: {Type: absent.yaml}}
            Outputs:
              o: {Value: {'Fn::GetAtt': [child, o]}}
        """
        self.write("main.yaml", template)
        refusal = self.hearth("validate", "-t", "main.yaml", status=1).stderr
        self.assertRegex(refusal, r"(?s)main.yaml:3:17: error.*child.yaml")
        self.template("outputs: {o: {value: 1}}", "child.yaml")
        self.deploy()
        self.assertEqual(self.json("outputs", "demo"), {"o": 1})
