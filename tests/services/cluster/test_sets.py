"""Workers and compatible sets of builds."""

import shutil
import subprocess

from effects import attr, resource, thing
from harness import SOURCE, TEST_PLUGINS
from workers import DEPLOY, ClusterCase


class Sets(ClusterCase):
    def setUp(self):
        super().setUp()
        del self.env["HEARTH_PLUGIN_PATH"]
        self.template(
            """
            plugins: [effects, versioned]
            resources:
              it: {type: Effects::Thing, properties: {name: {version: }}}
            outputs:
              version: {value: {get_attr: [it, name]}}
            """,
            "child.yaml",
        )
        self.stack(outputs={"version": attr("child", "version")}, child=resource("child.yaml"))

    def add_files(self, version):
        self.write(f"{version}/about/version", version)
        for plugin in "effects.so", "versioned.so":
            shutil.copy(TEST_PLUGINS / plugin, self.folder / version)

    def add(self, version, *argv):
        self.add_files(version)
        return self.json("build", "add", version, "--plugin-dir", version, *argv)

    def version(self, stack="demo"):
        return self.json("outputs", stack)["version"]

    def test_two_sets_run_side_by_side_on_different_builds(self):
        bundles = {"1.0": self.add("1.0")["bundle"]}
        old = self.worker("--build", "1.0", "--slots", 1)
        first = self.start_until(["create 1.0"], "deploy", "first", "-t", "main.yaml")
        backlog = self.start("deploy", "backlog", "-t", "main.yaml")
        self.wait_until(lambda: self.sql("SELECT id FROM units WHERE stack = 'backlog'"))

        bundles["2.0"] = self.add("2.0")["bundle"]
        new = self.worker("--build", "2.0")
        self.deploy()
        self.assertEqual(old.taken(), ["first", "first/child"])
        self.assertEqual(new.taken(), ["demo", "demo/child"])
        sets = self.json("build", "list")["sets"]
        self.assertEqual([len(each["workers"]) for each in sets], [1, 1])

        self.release("create 1.0")
        self.finish(first)
        self.finish(backlog)
        for stack, build in {"first": "1.0", "backlog": "1.0", "demo": "2.0"}.items():
            self.assertEqual(self.version(stack), build)
            stamps = {(each["build"], each["bundle"]) for each in self.json("events", stack)}
            self.assertEqual(stamps, {(build, bundles[build])})

        self.hearth("deploy", "first", "--build", "2.0")
        self.assertEqual(
            (self.version("first"), new.taken()[2:]), ("2.0", ["first", "first/child"])
        )

    def test_a_worker_takes_work_only_while_it_holds_the_default_bundle(self):
        self.add("1.0")
        old = self.worker("--build", "1.0")
        self.add("1.1", "--compatible-with", "1.0")
        deploy = self.start(*DEPLOY)
        self.hears(deploy, "No live worker can take this work")
        self.hears(deploy, "hearth worker --build 1.1")
        old.says("Taking no work")
        new = self.worker("--build", "1.1")
        self.finish(deploy)
        self.assertEqual((self.version(), old.taken()), ("1.1", []))
        self.assertEqual(len(list(old.folder.glob("hearth/bundles/*/about"))), 1)

        self.hearth("build", "promote", "1.0")
        self.deploy()
        self.assertEqual(self.version(), "1.0")
        self.assertEqual([old.taken(), new.taken()], [["demo", "demo/child"]] * 2)

    def test_a_worker_may_fetch_the_bundles_of_its_set(self):
        self.add("1.0")
        self.worker("--build", "1.0", "--fetch-bundles")
        self.deploy()
        self.add("1.1", "--compatible-with", "1.0")
        self.deploy()
        self.assertEqual(self.version(), "1.1")
        self.assertIn("worker", self.hearth("build", "remove", "1.0", status=1).stderr)

    def test_a_worker_without_a_build_serves_only_stacks_without_one(self):
        self.stack(a=thing("a"))
        worker = self.worker("--plugin-dir", TEST_PLUGINS)
        self.deploy()
        self.add("1.0")
        self.deploy()
        stranded = self.hearth("deploy", "new", "-t", "main.yaml", "--timeout", "1s", status=1)
        self.assertRegex(stranded.stderr, "(?s)No live worker.*timed out while no worker")
        self.assertEqual(worker.taken(), ["demo", "demo"])

    def test_a_build_shares_no_statics_with_the_one_before(self):
        source = SOURCE / "tests" / "plugins" / "statics.cc"
        for version, *argv in ("1.0",), ("1.1", "--compatible-with", "1.0"):
            self.add_files(version)
            compiler = "g++", "-shared", "-fPIC", f"-I{SOURCE}/plugins", f'-DVERSION="{version}"'
            subprocess.run(
                [*compiler, source, "-o", self.folder / version / "versioned.so"], check=True
            )
            self.hearth("build", "add", version, "--plugin-dir", version, *argv)
            if not self.workers:
                self.worker("--build", "1.0", "--fetch-bundles")
            self.deploy()
            self.assertEqual(self.version(), version)
