"""The OS::Heat types, in what the conformance cases cannot see: secrecy, chance and waiting."""

import collections
import email
import json
import signal

from harness import SOURCE, HearthCase


class RandomString(HearthCase):
    def setUp(self):
        super().setUp()
        self.template("""
            resources:
              password: {type: OS::Heat::RandomString}
            outputs:
              value: {value: {get_attr: [password, value]}}
              reference: {value: {get_resource: password}}
            """)

    def draw(self, properties, count):
        self.template(f"""
            resources:
              many:
                type: OS::Heat::ResourceGroup
                properties:
                  count: {count}
                  resource_def: {{type: OS::Heat::RandomString, properties: {properties}}}
            outputs:
              all: {{value: {{get_attr: [many, value]}}}}
            """)
        return self.json("render", "-t", "main.yaml")["all"]

    def test_it_is_made_once_and_is_not_its_own_id(self):
        self.deploy()
        secret = self.json("outputs", "demo")["value"]
        self.deploy()
        self.assertEqual(self.json("outputs", "demo"), {"value": secret, "reference": secret})
        self.assertNotIn(secret, json.dumps(self.resources()))

    def test_the_reference_is_secret_too(self):
        self.deploy()
        secret = self.json("outputs", "demo")["value"]
        self.assertNotIn(secret, self.hearth("outputs", "demo").stdout)

    def test_a_character_named_twice_is_no_likelier(self):
        strings = self.draw(
            "{length: 512, character_classes: [], character_sequences: [{sequence: aaaaé😀}]}", 20
        )
        counts = collections.Counter("".join(strings))
        self.assertEqual(set(counts), set("aé😀"))
        for count in counts.values():  # ten standard deviations
            self.assertAlmostEqual(count, 20 * 512 / 3, delta=480)

    def test_a_required_character_may_stand_anywhere(self):
        strings = self.draw(
            "{length: 4, character_classes: [{class: digits, min: 3}],"
            " character_sequences: [{sequence: _}]}",
            200,
        )
        self.assertEqual({string.index("_") for string in strings}, {0, 1, 2, 3})

    def test_an_empty_alphabet_is_refused_before_anything_is_made(self):
        self.template("""
            resources:
              r: {type: OS::Heat::RandomString, properties: {character_sequences: [{sequence: ''}]}}
            """)
        self.assertIn("at least one character", self.deploy(status=1).stderr)
        self.assertFalse(self.db.exists())


class Waiting(HearthCase):
    def start_waiting(self, definition, *command):
        self.template(f"resources:\n  slow: {definition}")
        if command:
            self.deploy()
        process = self.start(*(command or ("deploy", "demo", "-t", "main.yaml")))
        for line in process.stderr:
            if "IN_PROGRESS" in line and "slow" in line:
                return process
        return self.fail("it never began")

    def assert_cancelled(self, process, status):
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 1)
        self.assertEqual(self.resources()["slow"]["status"], status)

    def test_a_delay_ends_when_it_is_cancelled(self):
        process = self.start_waiting("{type: OS::Heat::Delay, properties: {min_wait: 3000}}")
        self.assert_cancelled(process, "CREATE_FAILED")

    def test_a_delay_waits_only_in_its_actions(self):
        process = self.start_waiting(
            "{type: OS::Heat::Delay, properties: {min_wait: 3000, actions: [DELETE]}}",
            "destroy",
            "demo",
        )
        self.assert_cancelled(process, "DELETE_FAILED")

    def test_a_killed_wait_leaves_nothing_to_settle(self):
        process = self.start_waiting(
            "{type: OS::Heat::TestResource, properties: {action_wait_secs: {create: -1}}}"
        )
        self.wait_until(lambda: "slow" in self.resources())
        process.kill()
        process.wait()
        self.template("resources:\n  slow: {type: OS::Heat::TestResource}")
        self.deploy()
        self.assertEqual(self.resources()["slow"]["status"], "CREATE_COMPLETE")


class Configs(HearthCase):
    def message(self, parts, status=0):
        self.template(f"""
            resources:
              script: {{type: OS::Heat::SoftwareConfig, properties: {{config: "echo é\\n"}}}}
              inner:
                type: OS::Heat::MultipartMime
                properties:
                  parts: [{{config: {{get_resource: script}}, filename: é.sh, subtype: x-sh}}]
              all: {{type: OS::Heat::MultipartMime, properties: {{parts: {parts}}}}}
            outputs:
              text: {{value: {{get_attr: [all, config]}}}}
            """)
        return self.hearth("render", "-t", "main.yaml", "-f", "json", status=status)

    def parts(self, parts):
        message = email.message_from_string(json.loads(self.message(parts).stdout)["text"])
        return [
            (part.get_content_type(), part.get_filename(), part.get_payload(decode=True).decode())
            for part in message.get_payload()
        ]

    def test_an_included_message_keeps_its_encoded_parts_readable(self):
        self.assertEqual(
            self.parts("[{config: {get_resource: inner}, type: multipart}]"),
            [("text/x-sh", "é.sh", "echo é\n")],
        )

    def test_a_message_from_elsewhere_is_taken_apart_at_every_level(self):
        self.write(
            "mail",
            "content-type: Multipart/Mixed;\r\n boundary=out\r\n\r\npreamble\r\n"
            "--out\r\n\r\none\r\n--outer\r\n"
            '--out \r\nContent-Type: multipart/mixed; boundary="in"\r\n\r\n'
            "--in\r\nContent-Type: text/X-Two; name=two.txt\r\n\r\ntwo\r\n--in--\r\n"
            "--out--\r\nepilogue\r\n",
        )
        self.assertEqual(
            self.parts("[{config: {get_file: mail}, type: multipart}]"),
            [("text/plain", None, "one\n--outer"), ("text/x-two", "two.txt", "two")],
        )

    def test_a_filename_cannot_add_a_header(self):
        done = self.message('[{config: a, filename: "a\\nX: 1"}]', status=1)
        self.assertIn("line break", done.stderr)

    def test_a_secret_stays_secret_through_both_texts(self):
        self.template("""
            parameters:
              key: {type: string, hidden: true, default: opensesame}
            resources:
              boot: {type: OS::Heat::CloudConfig, properties: {cloud_config: {k: {get_param: key}}}}
              all:
                type: OS::Heat::MultipartMime
                properties: {parts: [{config: {get_resource: boot}}]}
            outputs:
              boot: {value: {get_attr: [boot, config]}}
              all: {value: {get_attr: [all, config]}}
            """)
        self.deploy()
        self.assertIn("k: opensesame", self.json("outputs", "demo")["all"])
        self.assertNotIn("opensesame", self.hearth("outputs", "demo").stdout)
        self.assertEqual(self.preview(), {})


class Example(HearthCase):
    def test_the_nested_example_gives_each_service_its_own_metadata(self):
        self.hearth("deploy", "demo", "-t", SOURCE / "examples/nested/main.yaml")
        database = "postgresql://db.example.org:5432"
        web = "https://www.example.org:8443"
        self.assertEqual(
            self.json("outputs", "demo")["inventory"],
            [
                {"url": database, "upstreams": [], "labels": {"team": "storage"}},
                {"url": web, "upstreams": [database], "labels": {"team": "frontend"}},
            ],
        )
