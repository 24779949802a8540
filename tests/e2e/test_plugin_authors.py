"""What a plugin's author relies on: the proxy's reach, versions, names and named mistakes."""

import shutil

from harness import TEST_PLUGINS, HearthCase

NAME, METADATA, PATH = 0, 3, 23


class ChameleonCase(HearthCase):
    def setUp(self):
        super().setUp()
        (self.folder / "lib").mkdir()
        for name in "red", "blue":
            shutil.copyfile(TEST_PLUGINS / "chameleon.so", self.folder / "lib" / f"{name}.so")
        self.env["HEARTH_PLUGIN_PATH"] = "lib"

    def refusal(self, *argv):
        return self.hearth("validate", "-t", "main.yaml", *argv, status=1).stderr


class Ancestors(ChameleonCase):
    def setUp(self):
        super().setUp()
        self.template("""
            parameters: {count: {type: number, default: 2}}
            resources:
              web:
                type: OS::Heat::ResourceGroup
                metadata: {pool: one}
                properties: {count: {get_param: count}, resource_def: {type: member.yaml}}
            outputs: {seen: {value: {get_attr: [web, resource.1.seen]}}}
        """)
        self.template(
            f"""
            plugins: [red]
            parameters: {{size: {{type: number, default: 1}}}}
            outputs:
              seen:
                value: [{{lineage: {PATH}}}, {{lineage: {NAME}}}, {{lineage: {METADATA}}}]
              size: {{value: {{get_param: size}}}}
              facade: {{value: {{resource_facade: metadata}}}}
            """,
            "member.yaml",
        )

    def test_a_member_reaches_its_group(self):
        seen = {"seen": [["web/1", "web"], ["1", "web"], [{}, {"pool": "one"}]]}
        self.assertEqual(self.render(), seen)
        self.deploy()
        self.assertEqual(self.json("outputs", "demo"), seen)
        self.assertEqual(self.json("eval", "demo/web/0", f"lineage: {PATH}"), ["web/0", "web"])

    def test_the_groups_metadata_is_read_afresh(self):
        self.deploy()
        self.hearth("metadata", "demo/web", "--set", '{"pool": "two"}')
        seen = self.json("eval", "demo/web/0", f"lineage: {METADATA}")
        self.assertEqual(seen, [{}, {"pool": "two"}])

    def test_the_cost_does_not_grow_with_the_siblings(self):
        costs = []
        for count in 2, 5000:
            self.deploy("--parameter", f"count={count}")
            expression = f"[lineage: {METADATA}, path: ]"
            costs.append(self.stats("eval", "demo/web/1", expression))
        self.assertEqual(costs[0], costs[1])
        self.assertEqual(costs[0]["stacks_loaded"], 0)

    def test_a_child_is_rendered_alone_under_a_stand_in(self):
        self.write(
            "parent.yaml",
            """
            name: '7'
            metadata: {rack: b}
            properties: {size: 3}
            parent: {path: site/web, metadata: {pool: one}}
            """,
        )
        alone = "-t", "member.yaml", "--parent", "parent.yaml"
        self.hearth("validate", *alone)
        seen = [["site/web/7", "site/web"], ["7", "web"], [{"rack": "b"}, {"pool": "one"}]]
        outputs = {"seen": seen, "size": 3, "facade": {"rack": "b"}}
        self.assertEqual(self.json("render", *alone), outputs)
        self.assertEqual(self.json("render", *alone, "--parameter", "size=4")["size"], 4)

    def test_a_stand_in_with_a_mistake_is_refused(self):
        self.write("parent.yaml", "name: a\nparent: {metdata: {}}")
        message = self.refusal("--parent", "parent.yaml")
        self.assertRegex(message, r'(?s)parent.yaml:2:10: error.*Did you mean "metadata"')
        self.assertIn("nowhere.yaml", self.refusal("--parent", "nowhere.yaml"))


class Versions(ChameleonCase):
    def meets(self, version, requirement):
        self.env["red_VERSION"] = version
        self.template(f"plugins: {{red: '{requirement}'}}")
        return self.hearth("validate", "-t", "main.yaml", status=None).returncode == 0

    def test_what_a_requirement_accepts(self):
        for version, requirement, is_met in [
            ("1.2.0", "", True),
            ("1.2.0", ">=1.2", True),
            ("1.10", ">=1.2", True),
            ("1.1.9", ">=1.2", False),
            ("1.9", ">=1.2, <2", True),
            ("2.0", ">=1.2, <2", False),
            ("2.0-rc1", ">=2", False),
            ("1.2.0", "1.2", True),
            ("1.3", "!=1.3", False),
        ]:
            with self.subTest(version=version, requirement=requirement):
                self.assertEqual(self.meets(version, requirement), is_met)

    def test_a_refusal_has_its_place_and_both_versions(self):
        self.assertFalse(self.meets("1.1", ">=1.2"))
        self.assertRegex(self.refusal(), r"(?s)main.yaml:2:11: error.*\n.*\n.*\n.*1\.1")

    def test_a_plugin_without_a_version_meets_no_requirement(self):
        self.template("plugins: {red: '>=0'}")
        self.assertIn("no version", self.refusal())

    def test_a_requirement_that_is_malformed_or_a_number(self):
        self.env["red_VERSION"] = "1.1"
        for text in "'newest'", "1.10":
            self.template(f"plugins: {{red: {text}}}")
            self.assertIn(">=1.2", self.refusal())

    def test_one_plugin_is_shown_with_its_help(self):
        self.env["red_VERSION"] = "1.1"
        self.assertEqual(self.json("plugins", "red")["version"], "1.1")
        self.assertIn("Did you mean", self.hearth("plugins", "bleu", status=1).stderr)
        own = [each["name"] for each in self.json("plugins") if not each["file"]]
        helps = [h for name in own for h in self.json("plugins", name)["functions"].values()]
        self.assertGreater(len(helps), 30)
        self.assertTrue(all(each["signature"] and each["example"] for each in helps))


class Names(ChameleonCase):
    def test_two_plugins_with_one_name_share_a_tree(self):
        self.template("plugins: [blue]\noutputs: {who: {value: {who: }}}", "child.yaml")
        self.template("""
            plugins: [red]
            resources: {child: {type: child.yaml}}
            outputs: {who: {value: [who: , get_attr: [child, who]]}}
        """)
        self.assertEqual(self.render(), {"who": ["red", "blue"]})

    def test_within_a_file_the_plugin_must_be_named(self):
        self.template("plugins: [red, blue]\noutputs: {who: {value: {who: }}}")
        self.assertRegex(self.refusal(), r"(?s)main.yaml:3.*(red|blue)::who")
        self.template("plugins: [red, blue]\noutputs: {o: {value: ['red::who': , 'blue::who': ]}}")
        self.assertEqual(self.render(), {"o": ["red", "blue"]})

    def test_a_listed_plugin_wins_over_a_built_in_only_in_its_file(self):
        body = """
            resources: {v: {type: OS::Heat::Value, properties: {value: given}}, %s}
            outputs:
              o: {value: [str_split: [',', 'a,b'], get_attr: [v, value], %s]}
        """
        self.template(body % ("", ""), "child.yaml")
        more = "'hearth::str_split': [',', 'c,d'], get_attr: [child, o]"
        self.template("\n            plugins: [red]" + body % ("child: {type: child.yaml}", more))
        outputs = {"o": ["red", "red", ["c", "d"], [["a", "b"], "given"]]}
        self.assertEqual(self.render(), outputs)

    def test_a_function_is_found_at_run_time(self):
        self.template("plugins: [red]\noutputs: {o: {value: ['yaml::[1]': , 'plain::key': 2]}}")
        self.assertEqual(self.render(), {"o": [[1], {"plain::key": 2}]})

    def test_a_type_that_comes_from_another_plugin_is_replaced(self):
        resources = "resources: {lease: {type: Chameleon::Lease, properties: {address: a}}}"
        self.template(f"plugins: [red]\n{resources}")
        self.deploy()
        self.template(f"plugins: [blue]\n{resources}")
        self.assertEqual(self.preview(), {"lease": "replace"})


class Mistakes(ChameleonCase):
    def setUp(self):
        super().setUp()
        self.template("""
            plugins: [red]
            parameters: {how: {type: string}}
            resources:
              first: {type: OS::Heat::TestResource, properties: {value: {get_param: how}}}
              second:
                type: OS::Heat::TestResource
                properties: {value: {misbehave: {get_attr: [first, output]}}}
        """)

    def test_each_is_named_and_the_next_run_carries_on(self):
        for how in "crash", "abort", "exit", "hang":
            with self.subTest(how):
                argv = "--parameter", f"how={how}", "--max-function-time", "1s"
                message = self.deploy(*argv, status=1).stderr
                for part in "main.yaml:8:", "red", "misbehave":
                    self.assertIn(part, message)
                self.deploy("--parameter", "how=well")
                self.assertEqual(self.json("show", "demo")["status"], "UPDATE_COMPLETE")
                self.hearth("destroy", "demo")

    def test_a_read_that_leaves_a_property_out_keeps_it(self):
        self.template("""
            plugins: [red]
            resources: {lease: {type: Chameleon::Lease, properties: {address: a, owner: me}}}
        """)
        self.deploy()
        self.hearth("refresh", "demo")
        properties = self.json("show", "demo/lease")["properties"]
        self.assertEqual(properties, {"address": "a", "owner": "someone else"})
        self.assertEqual(self.preview(), {"lease": "update"})


class NewPlugin(HearthCase):
    def test_what_is_refused_leaves_nothing(self):
        self.write("taken/mine.c", "mine")
        for name, words in [
            ("taken", "File exists"),
            ("a/b", "cannot be a plugin's name"),
            ("std", "hearth's own"),
            ("yaql", "hearth's own"),
        ]:
            self.assertIn(words, self.hearth("plugins", "new", name, status=1).stderr)
        self.assertEqual([path.name for path in self.folder.rglob("*")], ["taken", "mine.c"])
