"""hearth test"""

from xml.etree import ElementTree

from harness import HearthCase


class Cases(HearthCase):
    def setUp(self):
        super().setUp()
        self.template("""
            parameters:
              text: {type: string, default: hello, constraints: [length: {max: 9}]}
              path: {type: string, default: out.txt}
              token: {type: string, default: sesame, hidden: true}
            resources:
              file:
                type: Local::File
                properties: {path: {get_param: path}, content: {get_param: text}}
              command: {type: Local::Command, properties: {create: touch ran}}
              password: {type: OS::Heat::RandomString}
            outputs:
              said: {value: {get_attr: [command, stdout]}}
              password: {value: {get_attr: [password, value]}}
              text: {value: [{get_param: text}, same]}
              token: {value: {get_param: token}}
        """)

    def cases(self, text, *argv, status=0):
        self.write("main.test.yaml", f"template: main.yaml\ncases:\n  one: {text}")
        return self.hearth("test", *argv, status=status)

    def failure(self, text):
        return self.cases(text, status=1).stdout

    def test_stand_ins_take_the_place_of_the_world_and_the_database(self):
        self.deploy("--target", "password")
        stored = self.stored_bytes()
        done = self.cases("""{
            resources: {command: {attributes: {stdout: hi}}, pass*: {attributes: {value: fixed}}},
            expect: {outputs: {said: hi, password: fixed},
                     resources: {file: {content: hello}, other: null},
                     steps: {file: create, command: create, password: create}}}""")
        self.assertEqual(done.stdout, "ok    main.test.yaml: one\n1 passed, 0 failed.\n")
        self.assertFalse((self.folder / "ran").exists() or (self.folder / "out.txt").exists())
        self.assertEqual(self.stored_bytes(), stored)

    def test_the_steps_of_an_update(self):
        self.cases("{before: {parameters: {text: old}}, expect: {steps: {file: update}}}")
        self.cases("{before: {}, expect: {steps: {}}}")
        self.assertIn(
            '-   "file": "update"\n      +   "file": "replace"',
            self.failure("{before: {parameters: {path: old}}, expect: {steps: {file: update}}}"),
        )

    def test_a_failure_shows_its_place_and_a_diff(self):
        printed = self.failure("{expect: {outputs: {text: [bye, same]}}}")
        self.assertIn('main.test.yaml:3:28: the output "text" differs', printed)
        self.assertRegex(printed, r'-   "bye",\s+\+   "hello",\s+"same"')

    def test_a_secret_is_compared_but_not_shown(self):
        self.cases("{expect: {outputs: {token: sesame}}}")
        self.assertNotIn("sesame", self.failure("{expect: {outputs: {token: other}}}"))

    def test_diagnostics_are_expected_exactly(self):
        long = "parameters: {text: far too long}"
        self.cases(f"{{{long}, expect: {{diagnostics: [{{code: parameter, message: text}}]}}}}")
        self.assertIn("error[parameter]", self.failure(f"{{{long}}}"))
        self.assertIn("no such diagnostic", self.failure("{expect: {diagnostics: [code: cycle]}}"))
        unreached = f"{{{long}, expect: {{diagnostics: [code: parameter], outputs: {{a: 1}}}}}}"
        self.assertIn("outputs were not checked", self.failure(unreached))

    def test_a_misspelt_name_fails(self):
        for text, words in [
            ("{resources: {comand: {}}}", '"comand" names no resource'),
            ("{resources: {command: {attributes: {stdot: x}}}}", 'Did you mean "stdout"'),
            ("{expect: {outputs: {sad: x}}}", 'Did you mean "said"'),
            ("{expect: {resources: {files: {}}}}", 'there is no resource "files"'),
        ]:
            self.assertIn(words, self.failure(text))

    def test_a_file_with_a_mistake_runs_no_case(self):
        for text, words in [
            ("{expects: {}}", 'Did you mean "expect"'),
            ("{expect: {outputs: }}", "outputs is empty"),
            ("{expect: {steps: {file: make}}}", "main.test.yaml:3:"),
            ("{}\n  one: {}", "duplicate-key"),
        ]:
            done = self.cases(text, status=1)
            self.assertIn(words, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_finding_no_test_is_a_failure(self):
        self.assertIn("no file NAME.test.yaml", self.hearth("test", status=1).stderr)

    def test_paths_are_relative_to_the_test_file(self):
        self.write("tests/big.yaml", "parameters: {text: big}")
        self.write(
            "tests/a.test.yaml",
            """
            template: ../main.yaml
            cases: {big: {environment: big.yaml, expect: {outputs: {text: [big, same]}}}}
            """,
        )
        for argv in [], ["tests"], ["tests/a.test.yaml"]:
            self.assertEqual(self.json("test", *argv)["passed"], 1)

    def test_another_stack_is_stood_in_for(self):
        self.template("""
            resources: {net: {type: Hearth::StackReference, properties: {stack: network}}}
            outputs: {cidr: {value: {get_attr: [net, outputs, cidr]}}}
        """)
        self.cases("""{resources: {net: {attributes: {outputs: {cidr: 10.0.0.0/8}}}},
                      expect: {outputs: {cidr: 10.0.0.0/8}}}""")

    def test_junit_xml_keeps_text_as_text(self):
        cases = '{}\n  "<b> & \\a": {expect: {outputs: {text: "]]>\\0"}}}'
        self.cases(cases, "--junit", "out.xml", status=1)
        (suite,) = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
        self.assertTrue(suite[1].get("name").startswith("<b> & "))
        self.assertIn("]]>", suite[1].find("failure").text)
