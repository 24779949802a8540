"""What the tests of terraform.so share."""

import os

from harness import SOURCE, HearthCase

EXAMPLES = SOURCE / "examples" / "terraform"


class ProviderCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.env["HEARTH_PROVIDER_PATH"] = os.environ["PROVIDERS"]
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")

    def outputs(self):
        return self.json("outputs", "demo")

    def settle(self, *argv):
        """Deploys, after which there must be nothing left to do."""
        done = self.deploy(*argv)
        self.hearth("preview", "demo", "-t", "main.yaml", "--exit-code", *argv)
        return done

    def drift(self):
        return {step["path"]: step["action"] for step in self.json("refresh", "demo")["drift"]}

    def attributes(self, path, *argv):
        return self.json("show", f"demo/{path}", *argv)["attributes"]

    def destroy(self):
        self.hearth("destroy", "demo")
        self.assertEqual(self.json("list"), [])
