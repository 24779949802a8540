"""The providers' resources that a release stored go on. freeze_terraform.py has the templates."""

import os

from archives import ArchiveCase
from fake_provider import PRIVATE, fields, unpack
from freeze_terraform import CHANGES, PinnedCase


class Format1(PinnedCase, ArchiveCase):
    archive = "terraform-format-1.tar.xz"
    mode = "plain"

    def setUp(self):
        super().setUp()
        self.extract(self.archive, f"{self.mode}/")
        self.page, self.password = self.folder / "made/page", self.folder / "made/password"
        if self.mode == "sealed":
            self.env["HEARTH_KEY_FILE"] = "key"

    def tearDown(self):
        self.hearth("db", "check")

    def test_it_reads_as_it_did(self):
        self.hearth("db", "check")
        self.assert_prints_what_the_release_did()
        self.assertNotIn(self.password.read_text(), self.hearth("show", "demo/app/password").stdout)

    def test_the_same_input_changes_nothing(self):
        before = self.resources(), self.outputs()
        self.assertEqual(self.preview(), {})
        self.hearth("deploy", "demo")
        self.deploy()
        self.assertEqual((self.resources(), self.outputs()), before)
        self.assertEqual(self.calls("apply"), [])

    def test_the_newest_providers_replace_nothing(self):
        before = self.ids(), self.outputs()
        self.env["HEARTH_PROVIDER_PATH"] = f"{self.program.parent}:{os.environ['PROVIDERS']}"
        self.settle()
        self.assertEqual((self.ids(), self.outputs()), before)

    def assert_updates(self, *argv):
        before = self.outputs()
        self.hearth("deploy", "demo", *argv)
        password = self.password.read_text()
        self.assertEqual(len(password), 20)
        self.assertEqual(self.outputs(), {**before, "password": password})
        self.assertEqual(self.attributes("certificate")["early_renewal_hours"], 2)
        (update,) = self.calls("apply")
        prior, planned = unpack(update["fields"][2]), unpack(update["fields"][3])
        for state in prior, planned:  # these are sets, which the fake provider reorders
            state["zones"].sort()
            state["rule"].sort(key=lambda rule: rule["port"])
        self.assertEqual((prior["note"], planned), ("first", {**prior, "note": "second"}))
        self.assertEqual(self.json("preview", "demo")["steps"], [])

    def test_an_update(self):
        self.assert_updates(*CHANGES)

    def test_its_saved_plan(self):
        self.assert_updates("--plan", "plan")

    def test_a_provider_gets_back_its_settings_state_and_private_data(self):
        self.assertEqual(self.drift(), {})
        settings = unpack(self.calls("configure")[-1]["fields"][2])
        self.assertEqual(settings, {"region": "north", "key": "swordfish"})
        (read,) = [call["fields"] for call in self.calls("read")]
        state = unpack(read[2])
        self.assertEqual((state["token"], state["blob"]), ("made-up-token", "\udcff\0end"))
        self.assertEqual((read[3], unpack(fields(read[6])[1])), (PRIVATE, {"n": 1}))

    def test_a_refresh_finds_drift_and_a_deploy_repairs_it(self):
        before = self.outputs()
        self.password.unlink()
        self.order(read={"note": "edited"})
        self.assertEqual(self.drift(), {"app/password_file": "delete", "app/thing": "update"})
        self.order()
        self.settle()
        self.assertEqual((self.password.read_text(), self.outputs()), (before["password"], before))
        self.assertEqual(self.attributes("app/thing")["note"], "first")

    def test_destroy(self):
        self.assertTrue(self.page.exists() and self.password.exists())
        self.destroy()
        self.assertEqual(list(self.page.parent.iterdir()), [])
        (delete,) = [call["fields"] for call in self.calls("apply")]
        self.assertEqual((unpack(delete[2])["id"], unpack(delete[3])), ("thing-a", None))


class Format1Sealed(Format1):
    mode = "sealed"
