"""Makes tests/e2e/released/terraform-format-N.tar.xz, for test_released_terraform.py:

    SUITES=freeze_terraform tests/services/terraform/run

It holds a database with resources of real providers and of the fake one, the files that they made,
and a saved plan: under plain/, and under sealed/ with a key.
"""

import os

from archives import PRINTED, FreezeCase
from test_fake import FakeCase

CHANGES = ["--parameter=length=20", "--parameter=note=second", "--parameter=renewal_hours=2"]

APP = """
    parameters: {length: {type: number}, note: {type: string}}
    resources:
      password: {type: TF::random_password, properties: {length: {get_param: length}}}
      suffix: {type: TF::random_id, properties: {byte_length: 4}}
      password_file:
        type: TF::local_sensitive_file
        properties: {filename: made/password, content: {get_attr: [password, result]}}
      thing:
        type: TF::fake_thing
        properties:
          name: a
          note: {get_param: note}
          size: 18446744073709551617
          password: hunter2
          once: write-only
          zones: [x, z]
          anything: {k: [1.5, null]}
          rule: [{port: 80}, {port: 443}]
    outputs:
      password: {value: {get_attr: [password, result]}}
      suffix: {value: {get_attr: [suffix, hex]}}
"""

MAIN = """
    parameters:
      length: {type: number, default: 12}
      note: {type: string, default: first}
      renewal_hours: {type: number, default: 1}
    resources:
      settings: {type: TF::Provider::fake, properties: {region: north, key: swordfish}}
      app: {type: app.yaml, properties: {length: {get_param: length}, note: {get_param: note}}}
      key: {type: TF::tls_private_key, properties: {algorithm: ECDSA, ecdsa_curve: P256}}
      certificate:
        type: TF::tls_self_signed_cert
        properties:
          private_key_pem: {get_attr: [key, private_key_pem]}
          subject: [{common_name: www.example.test}]
          validity_period_hours: 876000
          early_renewal_hours: {get_param: renewal_hours}
          allowed_uses: [server_auth]
      page:
        type: TF::local_file
        properties: {filename: made/page, content: {get_attr: [app, suffix]}}
      read_back: {type: TF::Data::local_file, properties: {filename: {get_attr: [page, filename]}}}
    outputs:
      password: {value: {get_attr: [app, password]}}
      page: {value: {get_attr: [read_back, content]}}
      certificate: {value: {get_attr: [certificate, cert_pem]}}
"""


class PinnedCase(FakeCase):
    """With fixed releases of the providers, since a newer one may update an unchanged resource."""

    def setUp(self):
        super().setUp()
        self.env["HEARTH_PROVIDER_PATH"] += ":" + os.environ["PINNED_PROVIDERS"]


class Freeze(PinnedCase, FreezeCase):
    def freeze_case(self, archive, mode):
        self.setUp()
        self.write("key", "a key that protects nothing but this fixture\n")
        if mode == "sealed":
            self.env["HEARTH_KEY_FILE"] = "key"
        self.template(APP, "app.yaml")
        self.template(MAIN)
        self.settle()
        self.hearth("preview", "demo", *CHANGES, "--out", "plan")
        self.anonymize()
        self.record_printed()
        for name in "hearth.db", "key", "plan", "made", "main.yaml", "app.yaml", PRINTED:
            archive.add(self.folder / name, f"{mode}/{name}")

    def test_freeze(self):
        self.template("")
        self.deploy()
        with self.create_archive("terraform") as archive:
            for mode in "plain", "sealed":
                self.freeze_case(archive, mode)
