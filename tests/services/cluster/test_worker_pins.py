"""Workers are held to the hearth.lock of each input."""

from effects import resource, thing
from harness import SOURCE, TEST_PLUGINS
from workers import ClusterCase

FAKE_PROVIDER = SOURCE / "tests" / "services" / "terraform" / "fake_provider.py"


class Pins(ClusterCase):
    def install(self, folder, more):
        path = self.folder / folder / "effects.so"
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes((TEST_PLUGINS / "effects.so").read_bytes() + more)
        self.env["HEARTH_PLUGIN_PATH"] = str(path.parent)

    def test_a_worker_judges_the_code_that_it_has_loaded(self):
        self.stack("child.yaml", a=thing("a"))
        self.stack(child=resource("child.yaml"))
        self.install("theirs", b"1")
        self.worker()
        self.install("ours", b"2")
        self.hearth("lock", "-t", "main.yaml")
        self.assertRegex(self.deploy(status=1).stderr, "pins the plugin effects .*/theirs/")
        self.assertEqual(self.world(), [])
        self.deploy("--ignore-pins")
        self.assertEqual(self.world(), ["a"])
        self.install("theirs", b"2")
        self.assertIn("since this process loaded it", self.deploy(status=1).stderr)
        self.workers[0].retire()
        self.worker()
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), [])

    def test_stacks_on_one_worker_each_get_their_own_version_of_a_provider(self):
        self.env.update(
            HEARTH_PROVIDER_PATH=str(self.folder / "providers"),
            HEARTH_PROVIDER_ENV="FAKE_*",
            FAKE_FOLDER=str(self.folder),
            XDG_CACHE_HOME=str(self.folder / "cache"),
        )
        self.write("orders.json", "{}")
        starts = self.folder / "starts"
        for version in "1", "2":
            script = (
                f"#!/bin/sh\necho {version} >>{starts}\nexec /usr/bin/python3 {FAKE_PROVIDER}\n"
            )
            self.write(f"providers/terraform-provider-fake_v{version}", script).chmod(0o755)
            main = f"v{version}/main.yaml"
            self.template("resources: {it: {type: TF::fake_thing, properties: {name: a}}}", main)
            self.hearth("lock", "-t", main)
        self.worker()
        for version in "1", "2":
            starts.write_text("")
            self.hearth("deploy", f"v{version}", "-t", f"v{version}/main.yaml")
            self.assertEqual(set(starts.read_text().split()), {version})
