"""Loading plugins, surviving their mistakes, the ABI promise, and the examples."""

import re
import shutil
import subprocess

from harness import BUILD, SOURCE, TEST_PLUGINS, HearthCase

HEADER = SOURCE / "plugins" / "hearth" / "plugin.h"
ACME = BUILD / "examples" / "plugin" / "acme.so"
FAULTY = TEST_PLUGINS / "faulty.so"
DESCRIPTORS = "plugin", "function", "type", "constraint", "policy"


class PluginCase(HearthCase):
    def install(self, library, name):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        shutil.copyfile(library, path)
        return path

    def refusal(self, *argv):
        """Why the deployment is refused, having written nothing."""
        message = self.deploy(*argv, status=1).stderr
        self.assertFalse(self.db.exists())
        return message


class Finding(PluginCase):
    def setUp(self):
        super().setUp()
        self.template("plugins: [acme]\noutputs: {tag: {value: {parent_tag: team}}}")

    def test_a_missing_file_is_named_with_the_folders_tried(self):
        self.install(ACME, "lib/acne.so")
        message = self.refusal("--plugin-dir", "lib")
        self.assertIn("main.yaml:2:11: error", message)
        self.assertIn(f"acme.so was not found on the plugin path ({self.folder}/lib, ", message)
        self.assertIn('Did you mean "acne"?', message)

    def test_a_file_that_is_no_library(self):
        for text in "", "#!/bin/sh\n" * 100:
            path = self.write("lib/acme.so", text)
            message = self.refusal("--plugin-dir", "lib")
            self.assertRegex(message, f"{path} is not a plugin that can be loaded: \\w")

    def test_a_library_that_was_cut_short(self):
        path = self.install(ACME, "lib/acme.so")
        path.write_bytes(ACME.read_bytes()[:2000])
        self.assertIn(f"{path} is not a plugin", self.refusal("--plugin-dir", "lib"))

    def test_a_library_without_the_entry_point(self):
        path = self.install(TEST_PLUGINS / "pinned.so", "lib/acme.so")
        self.assertIn(
            f"{path} has no entry point: it does not export hearth_plugin_init",
            self.refusal("--plugin-dir", "lib"),
        )

    def test_a_plugin_cannot_link_to_the_program(self):
        self.write("acme.c", "int value_null(void); int use(void) { return value_null(); }")
        subprocess.run(
            ["cc", "-shared", "-fPIC", "acme.c", "-o", "acme.so"], cwd=self.folder, check=True
        )
        self.assertIn("undefined symbol: value_null", self.refusal("--plugin-dir", "."))

    def test_the_current_folder_is_never_searched(self):
        self.install(ACME, "acme.so")
        self.assertIn("not found", self.refusal())
        for path in "", ":", "lib::lib":
            self.env["HEARTH_PLUGIN_PATH"] = path
            self.assertIn("not found", self.refusal())
        self.assertEqual(self.render("--plugin-dir", "."), {"tag": None})

    def test_a_name_cannot_be_a_path(self):
        self.install(ACME, "acme.so")
        (self.folder / "lib").mkdir()
        for name in "../acme", self.folder / "acme", "acme.so", "Acme":
            self.template(f"plugins: ['{name}']")
            self.assertIn("cannot be a plugin's name", self.refusal("--plugin-dir", "lib"))

    def test_options_come_before_the_variable_and_each_in_its_order(self):
        copies = [self.install(ACME, f"{folder}/acme.so") for folder in "dcba"]
        self.env["HEARTH_PLUGIN_PATH"] = "b:a"
        for copy in copies:
            listed = self.json("plugins", "--plugin-dir", "d", "--plugin-dir", "c")
            self.assertEqual([p["file"] for p in listed if p["name"] == "acme"], [str(copy)])
            copy.unlink()

    def test_the_bundled_folder_comes_last(self):
        self.template("resources: {f: {type: Local::File, properties: {path: f, content: x}}}")
        self.hearth("validate", "-t", "main.yaml")
        path = self.write("lib/local.so", "")
        self.env["HEARTH_PLUGIN_PATH"] = "lib"
        self.assertIn(f"{path} is not a plugin", self.refusal())

    def test_installing_a_plugin_changes_no_template(self):
        self.template("outputs: {tag: {value: {parent_tag: team}}}")
        self.assertEqual(self.render("--plugin-dir", ACME.parent), {"tag": {"parent_tag": "team"}})

    def test_a_function_that_only_another_file_lists_gets_a_warning(self):
        self.template("outputs: {tag: {value: {parent_tag: team}}}", "child.yaml")
        self.template("""
            plugins: [acme]
            resources: {child: {type: child.yaml, metadata: {team: red}}}
            outputs: {tag: {value: {get_attr: [child, tag]}}}
        """)
        self.env["HEARTH_PLUGIN_PATH"] = str(ACME.parent)
        self.assertRegex(self.deploy().stderr, r"(?s)child.yaml:2:\d+: warning.*acme")
        self.assertEqual(self.json("outputs", "demo"), {"tag": {"parent_tag": "team"}})

    def test_a_type_is_not_looked_for_in_unlisted_plugins(self):
        self.template("resources: {thing: {type: Faulty::Thing}}")
        self.assertIn("no resource type", self.refusal("--plugin-dir", TEST_PLUGINS))

    def test_listing_goes_on_past_a_broken_plugin(self):
        path = self.write("lib/broken.so", "")
        self.install(ACME, "lib/acme.so")
        done = self.hearth("plugins", "--plugin-dir", "lib")
        self.assertIn("parent_tag", done.stdout)
        self.assertIn(str(path), done.stderr)


class Vetting(PluginCase):
    def setUp(self):
        super().setUp()
        self.env["HEARTH_PLUGIN_PATH"] = f"{TEST_PLUGINS}:{ACME.parent}"
        self.template("plugins: [acme, faulty]\noutputs: {said: {value: {echo: hello}}}")

    def assert_refused(self, causes):
        for fault, cause in causes.items():
            with self.subTest(fault):
                self.env["FAULT"] = fault
                self.assertRegex(self.refusal(), f"{re.escape(str(FAULTY))}: .*{re.escape(cause)}")

    def test_another_abi(self):
        self.assert_refused(
            {"newer ABI": "ABI 2, and this hearth has ABI 1; it needs a newer", "no ABI": "ABI 0"}
        )

    def test_descriptors_that_are_too_short(self):
        self.assert_refused({f"short {kind}": "too small" for kind in DESCRIPTORS})

    def test_longer_descriptors_that_use_nothing_new_load(self):
        for kind in DESCRIPTORS:
            self.env["FAULT"] = f"long {kind}"
            self.assertEqual(self.render(), {"said": "hello"})

    def test_nothing_is_read_beyond_a_shorter_descriptor(self):
        self.env["FAULT"] = "older plugin"
        self.assertEqual(self.render(), {"said": "hello"})
        self.hearth("types", "Faulty::Thing", status=1)

    def test_whatever_is_unknown_needs_a_newer_hearth(self):
        faults = [f"{how} {kind}" for how in ("newer", "reserved") for kind in DESCRIPTORS]
        faults += ["threading", "function flag", "function format", "type flag", "type nature"]
        self.assert_refused(dict.fromkeys(faults, "needs a newer hearth"))

    def test_the_engines_own_types_cannot_be_taken_over(self):
        self.assert_refused({"group type": '"OS::Heat::ResourceGroup"'})

    def test_a_name_offered_twice(self):
        self.assert_refused({"type twice": '"Faulty::Thing"', "constraint twice": '"faulty.any"'})

    def test_incomplete_descriptors(self):
        self.assert_refused({f"nameless {kind}": f"a {kind} has no name" for kind in DESCRIPTORS})
        self.assert_refused(
            {
                "declines": "returned NULL",
                "other name": "its file must be other.so",
                "plain type name": "needs a name such as",
                "no evaluate": "has no evaluate callback",
                "no check": "has no check callback",
            }
        )

    def test_a_bad_schema(self):
        self.template("plugins: [faulty]\nresources: {thing: {type: Faulty::Thing}}")
        for schema in (
            "[",
            "[]",
            "propertys: {}",
            "properties: {a: 1}",
            "properties: {a: {typ: string}}",
            "properties: {a: {type: text}}",
            "properties: {a: {update: maybe}}",
            "properties: {a: {required: maybe}}",
            "properties: {a: {fields: []}}",
            "properties: {a: {type: integer, constraints: [{range: 1}]}}",
            "attributes: {a: 1}",
            "attributes: {a: {secert: true}}",
            "attributes: {a: {secret: 'yes'}}",
        ):
            with self.subTest(schema):
                self.db.unlink(missing_ok=True)
                self.env["SCHEMA"] = schema
                self.assertIn(f"{FAULTY}: the schema of Faulty::Thing is invalid", self.refusal())


class Misuse(PluginCase):
    CALLERS = {
        "function": "resources: {r: {type: OS::Heat::Value, properties: {value: {fumble: %s}}}}",
        "pure": "resources: {r: {type: Clumsy::Pure, properties: {mistake: %s}}}",
        "effectful": "resources: {r: {type: Clumsy::Effectful, properties: {mistake: %s}}}",
        "constraint": "parameters:\n"
        "  p: {type: string, default: %s, constraints: [custom_constraint: clumsy.check]}",
        "policy": "resources: {r: {type: OS::Heat::Value, properties: {value: %s}}}",
    }

    def commit(self, caller, mistake, status=1):
        self.template("plugins: [clumsy]\n" + self.CALLERS[caller] % mistake)
        policy = ["--policy", "clumsy"] if caller == "policy" else []
        return self.deploy("--plugin-dir", TEST_PLUGINS, *policy, status=status).stderr

    def assert_errors(self, callers, causes):
        for caller in callers:
            for mistake, cause in causes.items():
                with self.subTest(caller=caller, mistake=mistake):
                    self.assertIn(cause, self.commit(caller, mistake))

    def test_only_functions_see_the_stack(self):
        names = "parameter is_resource depend reference attribute file mappings condition omit"
        names += " argument check_argument parent"
        causes = dict.fromkeys(names.split(), "only for template functions")
        self.assert_errors(["pure", "effectful", "constraint", "policy"], causes)

    def test_only_types_have_a_resource(self):
        names = "field set record missing decide wait find"
        causes = dict.fromkeys(names.split(), "only for resource types")
        self.assert_errors(["function", "constraint", "policy"], causes)

    def test_nonsense_from_any_callback(self):
        causes = {
            "text style": "unknown text style 99",
            "not UTF-8": "not valid UTF-8",
            "huge string": "--max-value-size",
            "number as key": "key must be a string",
            "overspend": "--max-steps",
        }
        self.assert_errors(self.CALLERS, causes)

    def test_nonsense_from_a_function(self):
        causes = {
            "no result": "neither a result nor an error",
            "number as name": "must be a string",
            "number as path": "must be a list",
        }
        self.assert_errors(["function"], causes)

    def test_nonsense_from_a_type(self):
        causes = dict.fromkeys(["set the name", "set no field"], "cannot be set")
        causes |= dict.fromkeys(["number as id", "number as attributes"], "the plugin set field")
        self.assert_errors(["pure", "effectful"], causes)
        self.assert_errors(["pure"], {"wait": "asked to wait"})
        self.hearth("db", "check")
        self.hearth("destroy", "demo", "--plugin-dir", TEST_PLUGINS)

    def test_a_message_cannot_drive_the_terminal(self):
        for caller in self.CALLERS:
            message = self.commit(caller, "raw message")
            self.assertIn("[2J", message)
            self.assertNotIn("\033", message)

    def test_reading_nothing_gives_nothing(self):
        for caller in self.CALLERS:
            for mistake in "read NULL", "read null":
                self.commit(caller, mistake, status=0)


def code_of(header):
    return " ".join(re.sub(r"(?s)/\*.*?\*/", "", header.read_text()).split())


def structs_of(header):
    return dict(re.findall(r"typedef struct (\w+) \{(.*?)\} \1;", code_of(header)))


class Abi(PluginCase):
    def test_the_header_stands_alone_in_strict_c_and_cxx(self):
        strict = ["-fsyntax-only", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
        subprocess.run(["cc", "-std=c99", *strict, "-xc", HEADER], check=True)
        subprocess.run(["c++", "-std=c++11", *strict, "-xc++", HEADER], check=True)
        self.assertEqual(re.findall(r"#include <(.*?)>", code_of(HEADER)), ["stddef.h", "stdint.h"])

    def test_every_field_and_constant_is_pinned(self):
        declared = set(re.findall(r"(HEARTH_\w+) =", code_of(HEADER)))
        declared |= {"HEARTH_ABI_MAJOR", "HEARTH_WHOLE"}
        for struct, body in structs_of(HEADER).items():
            for member in body.split(";")[:-1]:
                names = re.findall(r"\(\*(\w+)\)", member) or re.findall(r"(\w+)(?:,|$)", member)
                declared |= {f"{struct}, {name}" for name in names}
        pins = (SOURCE / "tests" / "plugins" / "pinned.c").read_text()
        pinned = re.findall(r"(?m)^(?:FIELD|CONSTANT)\((Hearth\w+, \w+|\w+)", pins)
        self.assertEqual(set(pinned), declared)

    def test_structs_have_only_grown_since_they_were_frozen(self):
        today = structs_of(HEADER)
        for release in "frozen", "frozen2":
            frozen = structs_of(SOURCE / "tests" / "plugins" / release / "plugin.h")
            self.assertIn("HearthHost", frozen)
            for struct, body in frozen.items():
                self.assertEqual(today[struct][: len(body)], body)

    def test_a_plugin_built_against_the_second_frozen_header_uses_what_that_appended(self):
        self.env["HEARTH_PLUGIN_PATH"] = str(TEST_PLUGINS / "frozen2")
        self.template("""
            plugins: {appended: '>=2'}
            outputs:
              both: {value: [{from_yaml: '[1]'}, {'late::yaml': 'a: b'}]}
        """)
        self.assertIn("parsing 3 bytes", self.deploy("--verbose").stderr)
        self.assertEqual(self.json("outputs", "demo"), {"both": [[1], {"a": "b"}]})
        self.assertIn("TEXT -> value", self.hearth("plugins", "appended").stdout)

    def test_a_plugin_built_against_the_frozen_header_lives_a_whole_life(self):
        self.env["HEARTH_PLUGIN_PATH"] = str(TEST_PLUGINS / "frozen")
        self.template("""
            plugins: [frozen]
            parameters: {text: {type: string}}
            resources:
              entry: {type: Frozen::Entry, properties: {log: log, text: {get_param: text}}}
            outputs:
              texts: {value: {twice: {get_attr: [entry, text]}}}
              id: {value: {get_resource: entry}}
        """)
        for text in "one", "two":
            self.deploy("--parameter", f"text={text}")
            self.assertEqual(self.json("outputs", "demo"), {"texts": [text] * 2, "id": "entry-1"})
        self.hearth("destroy", "demo")
        self.assertEqual(
            (self.folder / "log").read_text().splitlines(),
            ["create one, was new", "update two, was one", "delete two, was two"],
        )


class Acme(PluginCase):
    def setUp(self):
        super().setUp()
        self.env["HEARTH_PLUGIN_PATH"] = str(ACME.parent)
        for name in "main.yaml", "service.yaml":
            shutil.copyfile(SOURCE / "examples" / "plugin" / name, self.folder / name)

    def test_the_example_reads_each_owner(self):
        contacts = {"shop": "retail@example.com", "ledger": "finance@example.com"}
        self.assertEqual(self.render(), {"contacts": contacts})

    def test_eval_sees_the_metadata_of_the_moment(self):
        self.deploy()
        self.assertEqual(self.json("eval", "demo/shop", "{parent_tag: team}"), "retail")
        self.hearth("metadata", "demo/shop", "--set", '{"team": ["a", "b"]}')
        self.assertEqual(self.json("eval", "demo/shop", "{parent_tag: team}"), ["a", "b"])
        self.assertIsNone(self.json("eval", "demo/shop", "{parent_tag: other}"))

    def test_the_rows_read_do_not_grow_with_the_parent(self):
        def rows_read(siblings):
            others = "".join(f"  r{i}: {{type: OS::Heat::None}}\n" for i in range(siblings))
            self.template(f"resources:\n{others}  shop: {{type: service.yaml}}")
            self.deploy()
            return self.stats("eval", "demo/shop", "{parent_tag: team}")["rows_read"]

        self.assertEqual(rows_read(1), rows_read(500))

    def test_a_key_that_is_no_string_is_refused_in_its_place(self):
        self.template("plugins: [acme]\noutputs: {tag: {value: {parent_tag: [team]}}}")
        self.assertRegex(self.refusal(), r"(?s)main.yaml:3:\d+: error.*the key must be a string")

    def test_a_secret_tag_stays_secret(self):
        self.template("""
            parameters: {team: {type: string, hidden: true, default: hunter2}}
            resources: {shop: {type: service.yaml, metadata: {team: {get_param: team}}}}
        """)
        self.deploy()
        command = "eval", "demo/shop", "{parent_tag: team}"
        self.assertNotIn("hunter2", self.hearth(*command).stdout)
        self.assertIn("hunter2", self.hearth(*command, "--show-secrets").stdout)


class Hygiene(PluginCase):
    def setUp(self):
        super().setUp()
        self.env["HEARTH_PLUGIN_PATH"] = str(BUILD / "examples" / "policy")
        shutil.copyfile(SOURCE / "examples" / "policy" / "main.yaml", self.folder / "main.yaml")
        self.key = self.folder / "service.key"

    def judge(self, *parameters, status=0):
        options = [f"--parameter={parameter}" for parameter in parameters]
        return self.deploy("--policy", "hygiene", *options, status=status).stderr

    def test_the_example_passes(self):
        self.assertNotIn("warning", self.judge())
        self.assertTrue(self.key.exists())

    def test_an_advisory_rule_warns_and_goes_on(self):
        self.assertIn("service.key looks like a key", self.judge("mode=0644"))
        self.assertTrue(self.key.exists())

    def test_a_mandatory_rule_stops_the_run_before_any_change(self):
        self.assertIn("lets everyone write", self.judge("mode=0666", status=1))
        self.assertFalse(self.key.exists())

    def test_a_mode_may_be_a_number(self):
        self.template("resources: {f: {type: Local::File, properties: {path: f, mode: 0666}}}")
        self.assertIn("lets everyone write", self.judge(status=1))

    def test_a_tree_rule_sees_every_resource(self):
        message = self.judge("key_path=service.conf", status=1)
        self.assertIn('key and settings both write "service.conf"', message)
        self.assertFalse((self.folder / "service.conf").exists())

    def test_an_unknown_mode_is_judged_once_it_is_known(self):
        self.template("""
            resources:
              mode: {type: Local::Command, properties: {create: printf 0666}}
              key:
                type: Local::File
                properties: {path: service.key, content: x, mode: {get_attr: [mode, stdout]}}
        """)
        self.hearth("preview", "demo", "-t", "main.yaml", "--policy", "hygiene")
        self.assertIn("lets everyone write", self.judge(status=1))
        self.assertFalse(self.key.exists())
