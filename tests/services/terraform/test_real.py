"""The providers random, local and tls, each through its whole life in a nested stack."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

from support import EXAMPLES, ProviderCase


def program_of(name):
    (path,) = Path(os.environ["PROVIDERS"]).glob(f"*/*/{name}/*/*/terraform-provider-*")
    return path


class NestedCase(ProviderCase):
    def nest(self, text):
        """The template is the resource "app", and its outputs are the root's "all"."""
        self.template(text, "app.yaml")
        self.template("""
            resources: {app: {type: app.yaml}}
            outputs: {all: {value: {get_attr: [app]}}}
        """)

    def output(self, name):
        return self.outputs()["all"][name]


class Random(NestedCase):
    def password(self, length):
        self.nest(f"""
            resources:
              password: {{type: TF::random_password, properties: {{length: {length}}}}}
              suffix: {{type: TF::random_id, properties: {{byte_length: 4}}}}
            outputs:
              password: {{value: {{get_attr: [password, result]}}}}
              suffix: {{value: {{get_attr: [suffix, hex]}}}}
        """)

    def test_life(self):
        self.password(12)
        self.settle()
        first, suffix = self.output("password"), self.output("suffix")
        self.assertEqual(len(first), 12)
        self.assertRegex(suffix, "^[0-9a-f]{8}$")
        shown = (
            self.hearth("outputs", "demo").stdout + self.hearth("show", "demo/app/password").stdout
        )
        self.assertIn(suffix, shown)
        self.assertNotIn(first, shown)
        self.assertEqual(self.drift(), {})

        self.password(20)
        self.assertEqual(self.preview(), {"app/password": "replace"})
        self.settle()
        self.assertEqual((len(self.output("password")), self.output("suffix")), (20, suffix))
        self.destroy()

    def test_import(self):
        self.password(9)
        adopted = "--resource", "app/password=swordfish", "--resource", "app/suffix=3q2-7w"
        done = self.hearth("import", "demo", "-t", "main.yaml", *adopted)
        self.assertEqual(self.preview(), {})
        self.deploy()
        self.assertEqual(self.outputs()["all"], {"password": "swordfish", "suffix": "deadbeef"})
        self.assertNotIn("swordfish", done.stdout + done.stderr + str(self.ids()))

    def test_a_state_from_an_old_release_is_upgraded(self):
        self.password(12)
        self.env["HEARTH_PROVIDER_PATH"] = os.environ["OLD_PROVIDERS"]
        self.settle()
        password = self.output("password")
        self.assertNotIn("bcrypt_hash", self.attributes("app/password"))
        self.env["HEARTH_PROVIDER_PATH"] = os.environ["PROVIDERS"]
        self.assertEqual((self.preview(), self.drift()), ({}, {}))
        self.settle()
        upgraded = self.attributes("app/password", "--show-secrets")
        self.assertEqual((upgraded["result"], upgraded["bcrypt_hash"][:2]), (password, "$2"))
        self.env["HEARTH_PROVIDER_PATH"] = os.environ["OLD_PROVIDERS"]
        self.assertIn("use a newer release", self.deploy(status=1).stderr)

    def test_the_schema_is_printed_and_templates_are_held_to_it(self):
        described = self.json("types", "TF::random_password")
        self.assertTrue(described["properties"]["length"]["required"])
        self.assertTrue(described["attributes"]["result"]["secret"])
        self.template("""
            resources:
              a: {type: TF::random_password, properties: {lenght: 8}}
              b: {type: TF::random_password, properties: {length: 0}}
              c: {type: TF::random_pasword}
              d: {type: TF::Data::random_id}
        """)
        errors = self.hearth("validate", "-t", "main.yaml", status=1).stderr
        self.assertRegex(errors, r'(?s)main.yaml:3:47: error.*Did you mean "length"')
        self.assertRegex(errors, r"(?s)main.yaml:4:55: error.*must be at least 1")
        self.assertIn('did you mean "TF::random_password"?', errors)
        self.assertIn('has no data source random_id; did you mean "TF::random_id"?', errors)

    def test_a_packed_mirror(self):
        program = program_of("random")
        folder = self.folder / "mirror" / "example.test" / "acme" / "random"
        folder.mkdir(parents=True)
        name = f"terraform-provider-random_1.0.0_{program.parent.name}.zip"
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.write(program, program.name)
        self.env["HEARTH_PROVIDER_PATH"] = "mirror"
        self.password(12)
        self.settle()
        (folder / name).write_text("a download that was cut short")
        self.assertIn("signature not found", self.deploy(status=1).stderr)


class Local(NestedCase):
    def page(self, content):
        self.nest(f"""
            resources:
              page: {{type: TF::local_file, properties: {{filename: page.txt, content: {content}}}}}
              back:
                type: TF::Data::local_file
                properties: {{filename: {{get_attr: [page, filename]}}}}
            outputs:
              back: {{value: {{get_attr: [back, content]}}}}
        """)
        return self.folder / "page.txt"

    def test_life(self):
        page = self.page("one")
        self.settle()
        self.assertEqual((page.read_text(), self.output("back")), ("one", "one"))
        self.page("two")
        self.assertEqual(self.preview(), {"app/page": "replace", "app/back": "update"})
        self.settle()
        self.assertEqual((page.read_text(), self.output("back")), ("two", "two"))

        page.unlink()
        self.assertEqual(self.drift(), {"app/page": "delete"})
        self.settle()
        self.assertEqual(page.read_text(), "two")
        self.hearth("destroy", "demo", "--db", self.db, cwd="/")  # the path is relative
        self.assertFalse(page.exists())

    def test_watch_repairs_it(self):
        page = self.page("one")
        self.deploy()
        page.write_text("edited")
        watch = self.start("watch", "demo", "--resync", "0.1s", "--contention-interval", "0.1s")
        for _ in range(2):
            while "repaired" not in (event := watch.stdout.readline()):
                self.assertTrue(event and "failed" not in event, event)
            self.assertEqual(page.read_text(), "one")
            page.unlink()
        watch.terminate()
        self.assertEqual(watch.wait(60), 0)

    def test_the_provider_says_that_it_cannot_import(self):
        self.page("one")
        done = self.hearth(
            "import", "demo", "-t", "main.yaml", "--resource", "app/page=x", status=1
        )
        self.assertIn("Resource Import Not Implemented", done.stderr)


class Tls(ProviderCase):
    def verify(self, host):
        command = "openssl", "verify", "-CAfile", "authority.pem", "-verify_hostname", host
        subprocess.run(
            [*command, f"{host}.pem"], cwd=self.folder / "pki", check=True, capture_output=True
        )

    def test_the_example_through_its_life(self):
        shutil.copytree(
            EXAMPLES / "authority", self.folder, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
        self.folder.chmod(0o700)
        self.settle()
        self.verify("www.example.test")
        self.assertEqual(self.drift(), {})
        first = self.ids()

        sooner = "--parameter", "renewal_hours=100"
        self.assertEqual(set(self.preview(*sooner).values()), {"update"})
        self.settle(*sooner)
        self.assertEqual(self.ids(), first)

        # The provider replaces a certificate that is due, though no property has changed.
        always = "--parameter", "renewal_hours=9999"
        self.deploy(*always)
        self.assertEqual(self.preview(*always)["www/certificate"], "replace")

        moved = "--parameter", "domain=other.test"
        steps = {
            s["path"]: s for s in self.json("preview", "demo", "-t", "main.yaml", *moved)["steps"]
        }
        # The file is deleted before the authority, whatever its new content turns out to be.
        for path in "www/request", "authority_file":
            self.assertEqual((steps[path]["action"], steps[path]["certain"]), ("replace", True))
        self.settle(*moved)
        self.verify("mail.other.test")
        self.assertEqual(self.ids()["www/key"], first["www/key"])
        self.assertEqual(len(list(self.folder.glob("pki/*"))), 5)
        self.destroy()
        self.assertEqual(list(self.folder.glob("pki/*")), [])
