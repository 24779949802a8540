"""examples/rust, with nothing of hearth but what `make install` gives."""

import json
import shutil

from harness import SOURCE
from installed import InstalledCase


class Example(InstalledCase):
    def test_it_builds_and_runs(self):
        for name in "Makefile", "naming.rs", "main.yaml", "server.yaml":
            shutil.copyfile(SOURCE / "examples" / "rust" / name, self.folder / name)
        self.shell("make RUSTC=clippy-driver RUSTFLAGS=-Dwarnings && rm naming.so && make")
        self.env["HEARTH_PLUGIN_PATH"] = str(self.folder)

        self.shell("hearth deploy demo -t main.yaml")
        names = json.loads(self.shell("hearth outputs demo -f json"))["names"]
        self.assertEqual(names, ["web-0.example.org", "web-1.example.org"])
        self.assertIn("DOMAIN -> string", self.shell("hearth plugins naming"))

        self.assertIn("no resource owns this stack", self.shell("hearth render -t server.yaml"))
        self.template(f"resources: {{{'X' * 64}: {{type: server.yaml}}}}")
        self.assertIn(f"{'x' * 64} is too long", self.shell("hearth render -t main.yaml"))
        self.template("plugins: [naming]\noutputs: {o: {value: {host_name: [1]}}}")
        self.assertRegex(
            self.shell("hearth render -t main.yaml"),
            "(?s)main.yaml:3:.*the domain must be a string",
        )
