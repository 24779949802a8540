"""A stored state under another release of its provider."""

import json
import os

from fake_provider import fields, unpack
from support import ProviderCase
from test_fake import FakeCase


def identity_in(call, number):
    return call["fields"].get(number) and unpack(fields(call["fields"][number])[1])


class Fake(FakeCase):
    def install(self, **orders):
        self.order(**orders)
        self.program.touch()

    def upgraded_json(self):
        return fields(self.calls("upgrade")[0]["fields"][3])[1].decode(errors="replace")

    def test_decimals_are_exact_numbers(self):
        self.thing("name: a, size: 0.1, anything: [0.7, '0.7']")
        self.deploy()
        self.install(version=2)
        self.assertEqual(self.preview(), {})
        self.assertIn('"size":0.1,', self.upgraded_json())
        self.assertIn('"value":[0.7,"0.7"]', self.upgraded_json())

    def test_a_removed_attribute_is_left_out_only_under_the_same_version(self):
        self.thing()
        self.deploy()
        self.install(release=2)
        self.assertEqual(self.preview(), {})
        self.assertNotIn("enabled", json.loads(self.upgraded_json()))
        self.install(release=2, version=2, upgrade="crash")
        self.hearth("preview", "demo", status=1)
        self.assertIn("enabled", json.loads(self.upgraded_json()))

    def test_new_attributes_that_a_read_fills_in_are_neither_a_step_nor_drift(self):
        self.thing("name: a, rule: [{port: 80}, {port: 443}]")
        self.deploy()
        self.install(release=2, replace=[["tier"], ["rule"]])
        self.assertEqual((self.preview(), self.drift(), self.preview()), ({}, {}, {}))
        self.deploy()
        attributes = self.attributes("thing")
        self.assertEqual((attributes["tier"], attributes["rule"][0]["weight"]), ("basic", 1))
        self.assertEqual(self.calls("apply"), [])
        self.order(release=2)
        self.assertEqual(self.preview(), {})
        self.assertEqual(self.calls("upgrade") + self.calls("read"), [])

    def test_drift_is_left_for_a_refresh_which_reports_nothing_else(self):
        self.thing("name: a, note: mine")
        self.deploy()
        self.install(release=2, read={"note": "edited"}, replace=[["note"]])
        self.assertEqual(self.preview(), {})
        (step,) = self.json("refresh", "demo")["drift"]
        self.assertEqual([change["property"] for change in step["changes"]], ["note"])

    def test_an_object_whose_delete_failed_is_still_found_whole(self):
        self.thing()
        self.deploy()
        self.order(apply="fail")
        self.hearth("destroy", "demo", status=1)
        self.install(version=2)
        self.settle()
        self.assertEqual(self.calls("apply"), [])

    def test_a_new_id_reaches_what_refers_to_it(self):
        self.thing(more="outputs: {id: {value: {get_resource: thing}}}")
        self.deploy()
        self.install(version=2, upgrade={"id": "things/a"})
        self.assertEqual(self.preview(), {})
        self.assertEqual(self.ids(), {"thing": "thing-a"})
        self.deploy()
        self.assertEqual((self.ids(), self.outputs()), ({"thing": "things/a"}, {"id": "things/a"}))

    def test_an_identity_is_upgraded_once_and_one_of_a_later_version_refused(self):
        self.thing()
        self.install(identity_version=1)
        self.deploy()
        self.install(identity_version=2)
        self.deploy()
        self.assertEqual({call["fields"][2] for call in self.calls("upgrade_identity")}, {1})
        self.order(identity_version=2)
        self.assertEqual(self.preview(), {})
        self.assertEqual(self.calls("upgrade_identity"), [])
        self.assertEqual(identity_in(self.calls("plan")[0], 8), {"was": {"n": 1}})
        self.install(identity_version=1)
        self.assertIn("its identity has version 2", self.deploy(status=1).stderr)

    def test_an_identity_of_no_known_version_is_read_again(self):
        self.thing()
        self.install(identity_version=None)
        self.deploy()
        self.assertEqual(self.drift(), {})
        self.assertIsNone(identity_in(self.calls("read")[0], 6))
        self.install(identity_version=1)
        self.assertEqual(self.preview(), {})
        self.assertEqual(self.calls("upgrade_identity"), [])
        self.assertEqual(identity_in(self.calls("plan")[0], 8), {"n": "read"})


class Real(ProviderCase):
    def test_a_new_field_in_a_block_is_neither_a_step_nor_drift(self):
        self.template("""
            resources:
              key: {type: TF::tls_private_key, properties: {algorithm: ED25519}}
              certificate:
                type: TF::tls_self_signed_cert
                properties:
                  private_key_pem: {get_attr: [key, private_key_pem]}
                  subject: [{common_name: www.example.test}]
                  validity_period_hours: 1000
                  allowed_uses: [server_auth]
        """)
        self.env["HEARTH_PROVIDER_PATH"] = os.environ["OLD_PROVIDERS"]
        self.deploy()
        before = self.attributes("certificate")
        self.assertNotIn("email_address", before["subject"][0])
        self.env["HEARTH_PROVIDER_PATH"] = os.environ["PINNED_PROVIDERS"]
        self.assertEqual((self.preview(), self.drift(), self.preview()), ({}, {}, {}))
        self.settle()
        after = self.attributes("certificate")
        self.assertIn("email_address", after["subject"][0])
        self.assertEqual((after["cert_pem"], self.drift()), (before["cert_pem"], {}))
