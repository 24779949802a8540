"""What `make install` gives works away from the source and build trees."""

import json
import shutil

from harness import SOURCE
from installed import InstalledCase


class Install(InstalledCase):
    def test_the_program_uses_the_plugins_installed_with_it(self):
        self.template("resources: {f: {type: Local::File, properties: {path: f, content: hello}}}")
        self.shell("hearth deploy demo -t main.yaml")
        self.assertEqual((self.folder / "f").read_text(), "hello")
        plugins = json.loads(self.shell("hearth plugins -f json"))
        files = [plugin["file"] for plugin in plugins if plugin.get("file")]
        self.assertEqual(files, sorted(map(str, self.installed("local.so").parent.glob("*.so"))))

    def test_the_example_plugin_builds_with_pkg_config_alone(self):
        for name in "acme.c", "main.yaml", "service.yaml":
            shutil.copyfile(SOURCE / "examples" / "plugin" / name, self.folder / name)
        self.shell("cc -shared -fPIC $(pkg-config --cflags hearth-plugin) acme.c -o acme.so")
        self.assertIn("retail@example.com", self.shell("hearth render -t main.yaml --plugin-dir ."))

    def test_pkg_config_knows_the_version(self):
        version = self.shell("pkg-config --modversion hearth-plugin")
        self.assertEqual(self.shell("hearth --version"), f"hearth {version}")

    def test_a_bundled_plugin_exports_only_its_entry_point(self):
        for plugin in self.installed("local.so").parent.glob("*.so"):
            symbols = self.shell(f"nm -D --defined-only -j '{plugin}'")
            self.assertEqual(symbols.split(), ["hearth_plugin_init"], plugin)

    def test_uninstall_leaves_no_file(self):
        self.make("uninstall")
        self.assertEqual([path for path in self.root.rglob("*") if path.is_file()], [])
