"""hearth.lock, with plugins. tests/services/terraform has the providers."""

import hashlib
import os
import re
import shutil
import stat
import time

from effects import EffectsCase, attr, group, resource, thing
from harness import BUILD, TEST_PLUGINS
from serving import ServingCase, effects

OTHER_DIGEST = "ab" * 32


class PinningCase(EffectsCase):
    def setUp(self):
        super().setUp()
        self.plugins = self.folder / "plugins"
        self.write("plugins/about/version", "one")
        for name in "effects", "versioned", "chatty":
            shutil.copy(TEST_PLUGINS / f"{name}.so", self.plugins)
        self.env.update(
            HEARTH_PLUGIN_PATH=str(self.plugins), XDG_CACHE_HOME=str(self.folder / "cache")
        )
        self.file = self.folder / "hearth.lock"
        self.trace = self.folder / "loaded"  # of versioned.so's constructor

    def lock(self, *argv, template="main.yaml"):
        """What became of each pin."""
        result = self.json("lock", "-t", template, *argv)
        self.platform = result["platform"]
        self.trace.unlink(missing_ok=True)
        return {pin["name"]: pin["change"] for pin in result["pins"]}

    def digest(self, name):
        return hashlib.sha256((self.plugins / f"{name}.so").read_bytes()).hexdigest()

    def rebuild(self, name, more=b"\0"):
        """Installs another file that still loads."""
        path = self.plugins / f"{name}.so"
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(content + more)

    def versioned(self, name="main.yaml"):
        self.template("plugins: [versioned]\noutputs: {v: {value: {version: }}}", name)


class Writing(PinningCase):
    def test_it_pins_the_whole_tree_and_the_policies_but_nothing_bundled(self):
        self.versioned("child.yaml")
        self.template("""
            plugins: [local, chatty]
            parameters: {unset: {type: string}}
            resources:
              never: {type: child.yaml, condition: false}
              file: {type: Local::File, properties: {path: a, content: forbidden}}
            """)
        done = self.hearth("lock", "-t", "main.yaml", "--policy", "effects")
        self.assertRegex(done.stdout, r"added +plugin chatty\n")
        self.assertEqual(done.stderr, "")
        self.assertEqual(set(self.lock("--policy", "effects").values()), {"unchanged"})
        entries = "".join(
            f'  {name}:\n    sha256:\n      {self.platform}: "{self.digest(name)}"\n'
            for name in ("chatty", "effects", "versioned")
        )
        self.assertEqual(
            self.file.read_text().partition("\n")[2], f"format: 1\nplugins:\n{entries}"
        )
        self.assertFalse(self.db.exists())

    def test_it_lies_beside_the_template_with_ordinary_permissions(self):
        self.versioned("site/main.yaml")
        self.addCleanup(os.umask, os.umask(0o022))
        self.lock(template="site/main.yaml")
        self.assertEqual(stat.S_IMODE((self.folder / "site/hearth.lock").stat().st_mode), 0o644)
        self.assertFalse(self.file.exists())

    def test_other_templates_and_platforms_keep_their_pins(self):
        self.versioned("other.yaml")
        self.lock(template="other.yaml")
        self.file.write_text(self.file.read_text().replace(self.platform, "plan9_mips"))
        foreign = f'plan9_mips: "{self.digest("versioned")}"'
        self.assertIn(
            f"has no digest of the plugin versioned for {self.platform}",
            self.hearth("render", "-t", "other.yaml", status=1).stderr,
        )
        self.assertEqual(self.lock(template="other.yaml"), {"versioned": "added"})
        self.stack(a=thing("a"))
        self.assertEqual(self.lock(), {"effects": "added"})
        self.assertIn(foreign, self.file.read_text())
        self.hearth("render", "-t", "other.yaml")

    def test_a_name_that_yaml_would_take_for_something_else_survives(self):
        entry = f'{{version: "1.10", sha256: {{"1": "{"1" * 64}"}}}}'
        self.write("hearth.lock", f'\ufeffformat: 1\r\nproviders: {{"null": {entry}}}\r\n')
        self.versioned()
        self.lock()
        self.assertIn(
            '  "null":\n    version: "1.10"\n    sha256:\n      "1"', self.file.read_text()
        )
        self.hearth("render", "-t", "main.yaml")

    def test_a_tree_with_errors_writes_nothing(self):
        self.template("plugins: [versioned, absent]")
        self.assertIn("absent.so", self.hearth("lock", "-t", "main.yaml", status=1).stderr)
        self.hearth("lock", status=2)
        self.assertFalse(self.file.exists())

    def test_it_does_not_write_over_the_database(self):
        self.given(a=thing("a"))
        self.file.symlink_to(self.db)
        self.assertIn("is the database", self.refused("lock", "-t", "main.yaml"))


class Checking(PinningCase):
    def test_a_mismatch_is_refused_before_the_code_is_loaded(self):
        self.versioned()
        self.lock()
        pinned = self.digest("versioned")
        self.rebuild("versioned")
        for command in ("validate",), ("render",), ("preview", "demo"), ("deploy", "demo"):
            errors = self.hearth(*command, "-t", "main.yaml", status=1).stderr
            self.assertRegex(errors, f"{pinned}, but .*versioned.so has {self.digest('versioned')}")
        (problem,) = self.json("validate", "-t", "main.yaml", status=1)["diagnostics"]
        self.assertEqual(problem["code"], "plugin")
        self.assertFalse(self.trace.exists() or self.db.exists())
        self.assertEqual(self.lock(), {"versioned": "changed"})
        self.deploy()
        self.assertTrue(self.trace.exists())

    def test_what_is_not_listed_is_refused_even_where_a_preview_cannot_reach(self):
        self.stack(a=thing("a", shape="1"))
        self.lock()
        self.assertRegex(
            self.deploy("--policy", "versioned", status=1).stderr,
            'does not list the plugin versioned; to add it, run "hearth lock"',
        )
        self.versioned("child.yaml")
        self.stack(a=thing("a", shape="1"), late=group(attr("a", "shape"), resource("child.yaml")))
        self.assertIn("does not list the plugin versioned", self.deploy(status=1).stderr)
        self.assertFalse(self.trace.exists())
        self.assertEqual(self.world(), [])

    def test_a_stand_in_for_a_bundled_plugin_is_a_third_partys(self):
        self.template("resources: {f: {type: Local::File, properties: {path: a, content: b}}}")
        self.assertEqual(self.lock(), {})
        self.hearth("validate", "-t", "main.yaml", "--plugin-dir", BUILD / "plugins")
        shutil.copy(BUILD / "plugins" / "local.so", self.plugins)
        self.assertIn("does not list the plugin local", self.deploy(status=1).stderr)

    def test_commands_without_input_are_held_to_the_stored_file(self):
        self.given(a=thing("a"))
        self.lock()
        self.deploy()
        self.rebuild("effects")
        self.file.unlink()
        for command in "preview", "deploy", "refresh", "destroy":
            self.assertRegex(
                self.refused(command, "demo"), "the stored hearth.lock .*--ignore-pins"
            )
        self.assertIn("stored hearth.lock", self.refused("watch", "demo", "--once"))
        self.assertIn("stored hearth.lock", self.refused("eval", "demo", "1"))
        self.assertEqual(self.steps(), [])
        self.lock()
        self.deploy()
        self.hearth("destroy", "demo")

    def test_a_stack_can_be_destroyed_when_its_pinned_plugin_is_gone(self):
        self.stack(a=thing("a"))
        self.lock()
        self.deploy()
        self.rebuild("effects")
        self.assertIn("not checked", self.hearth("deploy", "demo", "--ignore-pins").stderr)
        self.refused("destroy", "demo")  # the stored input still has its pins
        self.hearth("destroy", "demo", "--ignore-pins")
        self.assertEqual(self.world(), [])

    def test_a_plugin_that_only_old_resources_need_is_checked_too(self):
        self.given(a=thing("a"))
        self.versioned()
        self.lock()
        self.assertRegex(self.refused(), "(?s)not list the plugin effects.*Only stored resources")
        self.stack("old.yaml", a=thing("a"))
        self.lock(template="old.yaml")
        self.deploy()
        self.assertEqual(self.world(), [])

    def test_a_saved_plan_is_held_to_the_file_that_it_was_made_with(self):
        self.stack(a=thing("a"))
        self.lock()
        self.hearth("preview", "demo", "-t", "main.yaml", "--out", "plan")
        self.rebuild("effects")
        self.lock()
        errors = self.hearth("deploy", "demo", "--plan", "plan", status=1).stderr
        self.assertIn("pins the plugin effects", errors)
        shutil.copy(TEST_PLUGINS / "effects.so", self.plugins)
        self.hearth("deploy", "demo", "--plan", "plan")

    def test_a_rollback_uses_the_plugins_of_the_run_that_failed(self):
        self.stack(a=thing("a"))
        self.lock()
        self.deploy()
        self.rebuild("effects")
        self.lock()
        self.stack(a=thing("a", value=1), b=thing("b", depends_on="a"))
        self.tell("fail", "create b")
        self.assertIn("was rolled back", self.deploy("--enable-rollback", status=1).stderr)
        self.assertEqual(self.world(), ["a"])

    def test_a_damaged_file_is_an_error_with_its_place(self):
        self.versioned()
        entry = f'  versioned: {{sha256: {{p: "{OTHER_DIGEST}"}}}}\n'
        head = "format: 1\nplugins:\n"
        for text, line, words in [
            (f"{head}<<<<<<< HEAD\n{entry}=======\n", r"\d", "syntax"),
            (head + entry + entry, 4, "duplicate-key"),
            (head + entry.replace("abab", "", 1), 3, "a digest is 64"),
            (head + entry.replace("sha256", "sha1"), 3, "version and sha256"),
            (head + entry.replace("{sha", "{version: 1.10, sha"), 3, "a version is text"),
            (head + "  versioned: {}\n", 3, "needs sha256"),
            (head + "  - versioned\n", 3, "a section is a map"),
            ("format: 1\nplugin: {}\n", 2, "has only format"),
            ("format: 2\n", 1, "needs a newer hearth"),
            ("plugins: {}\n", 1, "format: 1"),
        ]:
            self.file.write_text(text)
            for command in "render", "lock":
                with self.subTest(words, command=command):
                    errors = self.hearth(command, "-t", "main.yaml", status=1).stderr
                    self.assertRegex(errors, rf"(?s)hearth.lock:{line}:\d+: error.*{words}")
                    self.assertEqual(self.file.read_text(), text)
        self.file.write_text("")
        self.assertIn("hearth.lock is damaged", self.deploy(status=1).stderr)
        self.file.unlink()
        self.file.symlink_to("nowhere")
        self.assertIn("cannot read hearth.lock", self.deploy(status=1).stderr)
        self.assertFalse(self.trace.exists())

    def test_a_large_file_is_read_again_only_when_it_has_changed(self):
        self.versioned()
        self.rebuild("versioned", bytes(1 << 20))
        path = self.plugins / "versioned.so"
        before = path.stat()
        self.wait_until(lambda: time.time() > before.st_ctime + 3.1)  # a new file is never cached
        self.lock()
        (entry,) = (self.folder / "cache" / "hearth" / "digests").iterdir()
        true = entry.read_text()
        entry.write_text(true.replace(self.digest("versioned"), OTHER_DIGEST))
        self.assertIn(OTHER_DIGEST, self.deploy(status=1).stderr)
        self.assertEqual(self.lock(), {"versioned": "unchanged"})  # which trusts no cache
        self.assertEqual(entry.read_text(), true)
        with path.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            file.write(b"x")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertIn(self.digest("versioned"), self.deploy(status=1).stderr)


class OverTheApi(PinningCase, ServingCase):
    def test_a_request_is_held_only_to_a_file_that_it_sends(self):
        self.stack(a=thing("a"))
        self.lock()
        good = self.file.read_text()
        bad = re.sub("[0-9a-f]{64}", OTHER_DIGEST, good)
        self.file.write_text(bad)
        self.serve("--allow", "effects")
        template = effects(a=thing("a"))
        body = {"stack_name": "demo", "template": template, "files": {"hearth.lock": bad}}
        self.assertIn("pins the plugin effects", self.fault(400, "POST", "stacks", body))
        self.create(template, "unpinned")
        self.create(template, files={"hearth.lock": good})
        self.rebuild("effects")
        self.assertIn("stored hearth.lock", self.refused("destroy", "demo"))
