"""Nested stacks in which nothing can have changed are skipped, and no result shows it."""

import json
import os
import random
import shutil

import lifecycle_model
import random_trees
from effects import group, value
from harness import BUILD, TEST_PLUGINS, HearthCase

INPUT = ("demo", "-t", "main.yaml")
SEQUENCES = int(os.environ.get("SKIPPING_SEQUENCES", "25"))
REV = {"get_param": "rev"}


def nested(name, **properties):
    return {"type": f"{name}.yaml", "properties": properties}


def file(path, **more):
    return {"type": "Local::File", "properties": {"path": path, "content": "text"}, **more}


class SkippingCase(HearthCase):
    def stack(self, name, resources, **sections):
        document = {
            "heat_template_version": "wallaby",
            "parameters": {"rev": {"type": "string", "default": "a"}},
            "resources": resources,
        }
        self.write(f"{name}.yaml", json.dumps(document | sections))

    def same_preview(self, *options):
        """Gives the result of a preview, which must be that of a full one."""
        results = []
        for more in ["--stats"], ["--stats", "--full"]:
            done = self.hearth("preview", *INPUT, "-f", "json", *options, *more, status=None)
            *messages, stats = done.stderr.splitlines()
            shown = json.loads(done.stdout or "{}")
            shown.get("steps", []).sort(key=json.dumps)  # independent steps come in any order
            results.append((done.returncode, shown, sorted(messages), json.loads(stats)))
        self.assertEqual(results[0][:3], results[1][:3])
        self.loaded, self.stored = (stats["stacks_loaded"] for *_, stats in results)
        return {step["path"]: step["action"] for step in results[0][1].get("steps", [])}

    def assert_settled(self, *options):
        """A full deployment finds nothing to write."""
        query = "SELECT id, revision, footprint FROM stacks"
        before = self.sql(query)
        self.deploy("--full", *options)
        self.assertEqual(self.sql(query), before)


class Skipped(SkippingCase):
    def tree(self, leaf):
        self.stack("leaf", {"v": value(REV), **leaf}, outputs={"rev": {"value": REV}})
        self.stack("branch", {"a": nested("leaf"), "b": nested("leaf", rev=REV)})
        self.stack("other", {"g": group(2, nested("leaf"))})
        self.top = {"a": nested("branch"), "b": nested("branch", rev=REV), "c": nested("other")}
        self.stack("main", self.top)
        self.deploy()

    def test_no_change_reads_the_root_alone(self):
        self.tree({})
        self.assertEqual((self.same_preview(), self.loaded, self.stored), ({}, 1, 11))
        self.assertEqual(self.stats("deploy", "demo")["stacks_loaded"], 1)
        self.assert_settled()

    def test_one_change_reads_the_stacks_on_its_way(self):
        for leaf in {}, {"t": {"type": "OS::Heat::TestResource"}}:
            self.tree(leaf)
            steps = self.same_preview("--parameter", "rev=b")
            self.assertEqual(steps, {"b": "update", "b/b": "update", "b/b/v": "update"})
            stats = self.stats("deploy", *INPUT, "--parameter", "rev=b")
            self.assertEqual(stats["stacks_loaded"], 3)
            self.assertEqual(self.json("outputs", "demo/b/b"), {"rev": "b"})
            self.assert_settled("--parameter", "rev=b")

    def test_a_change_may_reach_many_stacks(self):
        """Enough of them that a server is asked for the rest in one batch."""
        self.stack("leaf", {"v": value(REV), "t": {"type": "OS::Heat::TestResource"}})
        self.stack("main", {"g": group(80, nested("leaf", rev=REV)), "same": nested("leaf")})
        self.deploy()
        self.assertEqual(len(self.same_preview("--parameter", "rev=b")), 161)
        self.deploy("--parameter", "rev=b")
        self.assert_settled("--parameter", "rev=b")

    def test_an_edit_reaches_only_the_stacks_that_use_the_file(self):
        self.tree({})
        self.stack("other", {"g": group(2, nested("leaf")), "new": value(1)})
        self.assertEqual((self.same_preview(), self.loaded), ({"c/new": "create"}, 3))

    def test_so_does_an_edit_of_a_file_that_is_only_read(self):
        self.write("text.txt", "old")
        self.tree({"text": value({"get_file": "text.txt"})})
        self.write("text.txt", "new")
        self.assertEqual(list(self.same_preview().values()), ["update"] * 6)

    def test_a_change_of_environment_reaches_every_stack(self):
        self.tree({})
        self.write("env.yaml", "parameter_defaults: {}")
        self.deploy("-e", "env.yaml")
        self.write("env.yaml", "parameter_defaults: {rev: z}")
        self.assertEqual(self.same_preview("-e", "env.yaml")["c/g/1/v"], "update")

    def test_what_is_inside_can_still_be_read(self):
        self.tree({})
        inside = {"get_attr": ["c", "resource.g.resource.1.rev"]}
        self.stack("main", self.top, outputs={"deep": {"value": inside}})
        self.same_preview()
        self.deploy()
        self.assertEqual(self.json("outputs", "demo"), {"deep": "a"})

    def test_a_secret_mark_is_a_change(self):
        self.tree({})
        hidden = {"rev": {"type": "string", "default": "a", "hidden": True}}
        self.stack("main", self.top, parameters=hidden)
        self.deploy()
        self.assertEqual(self.json("show", "demo/b/b/v")["properties"]["value"], "******")

    def test_skipped_resources_count_towards_the_limit(self):
        self.tree({})
        self.stack("main", self.top | {"more": value(1)})
        self.assertIn("--max-resources", self.deploy("--max-resources", 16, status=1).stderr)
        self.deploy("--max-resources", 17)

    def test_any_other_writer_ends_the_trust(self):
        self.tree({})
        self.hearth("forget", "demo/c/g/0/v", "--yes")
        self.assertEqual(self.same_preview(), {"c/g/0/v": "create"})
        self.deploy("--target", "a")
        self.assertEqual(self.same_preview(), {"c/g/0/v": "create"})
        self.deploy()
        self.assertEqual((self.same_preview(), self.loaded), ({}, 1))


class WholeTree(SkippingCase):
    """Whatever destroys or moves is decided on every row."""

    def test_protection_holds_in_a_stack_that_was_not_read(self):
        self.stack("leaf", {"vault": file("vault", lifecycle={"protect": True})})
        self.stack("branch", {"leaf": nested("leaf")})
        self.stack("main", {"a": nested("branch"), "b": nested("branch")})
        self.deploy()
        for instead in {}, {"a": value(1)}:
            self.stack("main", {"b": nested("branch"), **instead})
            self.assertIn("a/leaf/vault", self.deploy(status=1).stderr)

    def test_an_object_that_a_skipped_stack_holds_too_is_kept(self):
        self.stack("leaf", {"f": file("shared")})
        self.stack("main", {"leaf": nested("leaf"), "f": file("shared")})
        self.deploy()
        self.stack("main", {"leaf": nested("leaf")})
        self.deploy()
        self.assertTrue((self.folder / "shared").exists())

    def test_nothing_is_moved_out_of_a_skipped_stack(self):
        self.stack("leaf", {"f": file("f")})
        self.stack("main", {"leaf": nested("leaf")})
        self.deploy()
        thief = file("f", lifecycle={"moved_from": "leaf/f"}, depends_on="leaf")
        self.stack("main", {"leaf": nested("leaf"), "thief": thief})
        self.assertIn("the template still has", self.deploy(status=1).stderr)


class NeverSkipped(SkippingCase):
    def is_skipped(self, resources, **sections):
        self.db.unlink(missing_ok=True)
        self.stack("leaf", resources, **sections)
        self.stack("branch", {"leaf": nested("leaf")})
        self.stack("main", {"branch": nested("branch")})
        self.deploy()
        return self.stats("preview", *INPUT)["stacks_loaded"] == 1

    def test_the_clock_and_chance(self):
        for expression in "1 + 1", "now().year", "random()", "random(1, 9)", "localtz().hours":
            skipped = self.is_skipped(
                {"v": value({"yaql": {"expression": expression, "data": {}}})}
            )
            self.assertEqual(skipped, expression == "1 + 1", expression)

    def test_what_sees_beyond_its_parameters(self):
        for resource in (
            value({"resource_facade": "metadata"}),
            {"type": "OS::Heat::SoftwareConfig", "properties": {"config": "found by its id"}},
            group(1, value(1), removal_policies=[{"resource_list": ["0"]}]),
        ):
            self.assertFalse(self.is_skipped({"r": resource}), resource)

    def test_a_reference_to_another_stack(self):
        self.stack("shared", {}, outputs={"rev": {"value": REV}})
        self.hearth("deploy", "shared", "-t", "shared.yaml")
        reference = {"type": "Hearth::StackReference", "properties": {"stack": "shared"}}
        self.stack("leaf", {"r": reference, "v": value({"get_attr": ["r", "outputs", "rev"]})})
        self.stack("main", {"leaf": nested("leaf")})
        self.deploy()
        self.hearth("deploy", "shared", "--parameter", "rev=b")
        self.assertEqual(self.same_preview()["leaf/v"], "update")

    def test_a_hook_on_a_stack_further_in(self):
        self.stack("leaf", {})
        self.stack("branch", {"leaf": nested("leaf")})
        self.stack("main", {"branch": nested("branch"), "v": value(REV)})
        hooks = {"branch": {"leaf": {"hooks": "pre-update"}}}
        self.write("env.yaml", json.dumps({"resource_registry": {"resources": hooks}}))
        self.deploy("-e", "env.yaml")
        deploy = self.start("deploy", "demo", "--parameter", "rev=b")
        clear = "signal", "demo/branch/leaf", "--clear-hook", "pre-update"
        self.assertTrue(any("Paused at a hook" in line for line in deploy.stderr))
        self.hearth(*clear)
        self.assertEqual(deploy.wait(60), 0)

    def test_a_warning_is_repeated(self):
        self.assertFalse(self.is_skipped({}, outputs={"o": {"value": {"get_param": "none"}}}))
        self.assertIn("none", self.deploy("--strict", status=1).stderr)

    def test_a_function_that_has_not_declared_itself_pure(self):
        shutil.copy(TEST_PLUGINS / "versioned.so", self.folder)
        self.env["HEARTH_PLUGIN_PATH"] = str(self.folder)
        self.write("about/version", "1")
        self.assertFalse(self.is_skipped({"v": value({"version": None})}, plugins=["versioned"]))
        self.write("about/version", "2")
        self.assertEqual(self.same_preview(), {"branch/leaf/v": "update"})

    def test_a_pure_function_whose_plugin_has_changed(self):
        shutil.copy(BUILD / "examples" / "plugin" / "acme.so", self.folder)
        self.env["HEARTH_PLUGIN_PATH"] = str(self.folder)
        self.assertTrue(self.is_skipped({"v": value({"base64_encode": "a"})}, plugins=["std"]))
        os.utime(self.folder / "acme.so", (0, 0))
        self.assertEqual((self.same_preview(), self.loaded), ({}, 3))


class Seeded(SkippingCase):
    def play(self, seed):
        """Tells how many previews left something unread."""
        rng = random.Random(seed)
        editor = lifecycle_model.Editor(rng, rng.sample(lifecycle_model.FEATURES, seed % 3))
        tree = random_trees.new_stack(rng)
        for name in rng.sample(random_trees.NAMES, 2):
            tree[name] = random_trees.Resource("nested", inside=random_trees.new_stack(rng, 1))
        editor.equip(tree)
        skips = 0
        for _ in range(8):
            stack, _ = rng.choice(list(random_trees.stacks_in(tree)))
            if stack and rng.random() < 0.6:  # most other edits destroy, and so skip nothing
                rng.choice(list(stack.values())).label = rng.randrange(4)
            else:
                random_trees.edit(rng, tree)
                editor.edit(tree)
            for name, template in lifecycle_model.templates_of(tree).items():
                self.write(name, json.dumps(template))
            self.same_preview()
            skips += self.loaded < self.stored
            if self.deploy(status=None).returncode == 0:
                self.assert_settled()
        return skips

    def test_every_preview_is_that_of_a_full_run(self):
        skips = 0
        for seed in range(SEQUENCES):
            self.setUp()
            (self.folder / "world").mkdir()
            self.env.update(WORLD=str(self.folder / "world"), HEARTH_PLUGIN_PATH=str(TEST_PLUGINS))
            with self.subTest(seed=seed):
                skips += self.play(seed)
        self.assertGreater(skips, SEQUENCES // 2)
