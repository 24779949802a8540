"""hearth.lock and --verbose, with providers."""

import hashlib
import os
import zipfile

from support import ProviderCase
from test_fake import FakeCase
from test_real import program_of
from test_verbose import SECRET, logged

OLD, NEW = os.environ["OLD_PROVIDERS"], os.environ["PROVIDERS"]


class Real(ProviderCase):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "hearth.lock"
        self.template("resources: {id: {type: TF::random_id, properties: {byte_length: 4}}}")

    def install(self, *folders):
        self.env["HEARTH_PROVIDER_PATH"] = ":".join(folders)

    def lock(self, *argv):
        (pin,) = self.json("lock", "-t", "main.yaml", *argv)["pins"]
        return pin

    def test_the_pinned_version_is_chosen_until_it_is_upgraded(self):
        self.install(OLD)
        self.assertEqual(self.lock()["version"], "3.1.0")
        with self.file.open("a") as file:
            file.write(f'      plan9_mips: "{"0" * 64}"\n')
        self.install(NEW, OLD)
        self.settle()  # any other program would have the wrong digest
        self.assertEqual(self.lock()["change"], "unchanged")
        self.assertIn("plan9_mips", self.file.read_text())
        pin = self.lock("--upgrade")
        self.assertEqual((pin["change"], pin["previous_version"]), ("changed", "3.1.0"))
        self.assertEqual(
            pin["sha256"], hashlib.sha256(program_of("random").read_bytes()).hexdigest()
        )
        self.assertNotIn("plan9_mips", self.file.read_text())
        self.settle()

    def test_there_is_a_way_forward_when_the_pinned_version_is_gone(self):
        self.install(OLD)
        self.lock()
        self.deploy()
        self.install(NEW)
        for argv in ("deploy", "demo", "-t", "main.yaml"), ("refresh", "demo"), ("destroy", "demo"):
            errors = self.hearth(*argv, status=1).stderr
            self.assertIn("pins the provider random at version 3.1.0", errors)
        self.hearth("refresh", "demo", "--ignore-pins")
        self.assertIn("(was 3.1.0)", self.hearth("lock", "-t", "main.yaml").stdout)
        self.deploy()
        self.destroy()

    def test_an_archive_has_the_digest_of_its_program(self):
        version, program = self.lock()["version"], program_of("random")
        folder = self.folder / "mirror" / "example.test" / "acme" / "random"
        folder.mkdir(parents=True)
        name = f"terraform-provider-random_{version}_{program.parent.name}.zip"
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.write(program, program.name)
        self.install("mirror")
        self.deploy()

    def test_a_provider_that_a_preview_cannot_reach_is_pinned_and_checked(self):
        self.lock()
        self.template("resources: {key: {type: TF::tls_private_key}}", "child.yaml")
        self.template("""
            resources:
              n: {type: TF::random_integer, properties: {min: 0, max: 0}}
              late:
                type: OS::Heat::ResourceGroup
                properties: {count: {get_attr: [n, result]}, resource_def: {type: child.yaml}}
            """)
        self.assertIn("does not list the provider tls", self.deploy(status=1).stderr)
        self.assertFalse(self.db.exists())
        self.template("resources: {k: {type: TF::tls_private_key, condition: false}}")
        self.assertEqual(self.lock()["name"], "tls")

    def test_each_call_is_logged_without_secrets(self):
        self.template(f"""
            parameters: {{p: {{type: string, hidden: true, default: {SECRET}}}}}
            resources:
              word:
                type: TF::random_password
                properties: {{length: 20, keepers: {{k: {{get_param: p}}}}}}
            """)
        done = self.deploy("--verbose")
        for line in (
            "terraform: GetSchema of random: answered (T)",
            "TF::random_password word: PlanResourceChange of random: answered (T)",
            "TF::random_password word: ApplyResourceChange of random: answered (T)",
            "TF::random_password word: create: done (T)",
        ):
            self.assertIn(line, logged(done))
        for secret in SECRET, self.attributes("word", "--show-secrets")["result"]:
            self.assertNotIn(secret, done.stderr)


class Fake(FakeCase):
    def test_a_program_that_does_not_match_is_never_started(self):
        self.thing()
        self.hearth("lock", "-t", "main.yaml")
        self.deploy()
        self.program.write_text("#!/bin/sh\ntouch started\n")
        for argv in ("validate", "-t", "main.yaml"), ("deploy", "demo"), ("destroy", "demo"):
            self.assertIn("pins the provider fake to", self.hearth(*argv, status=1).stderr)
        self.assertFalse((self.folder / "started").exists())
        self.hearth("destroy", "demo", "--ignore-pins", status=1)
        self.assertTrue((self.folder / "started").exists())
