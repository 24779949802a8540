"""Faults, and what goes over the wire, with a provider that does as it is told."""

import json
import os
import pickle
import shutil
import signal
from pathlib import Path

import fake_provider
from fake_provider import PRIVATE, UNKNOWN, fields, unpack
from harness import is_running
from support import ProviderCase

MASK = "******"


class FakeCase(ProviderCase):
    def setUp(self):
        super().setUp()
        self.program = self.folder / "providers" / "terraform-provider-fake"
        self.program.parent.mkdir()
        shutil.copy(fake_provider.__file__, self.program)
        self.env.update(
            HEARTH_PROVIDER_PATH=str(self.program.parent),
            HEARTH_PROVIDER_ENV="FAKE_*",
            FAKE_FOLDER=str(self.folder),
        )
        self.order()

    def order(self, **orders):
        """Also forgets the calls so far."""
        self.write("orders.json", json.dumps(orders))
        self.write("calls", "")

    def calls(self, name=None):
        found = []
        with open(self.folder / "calls", "rb") as log:
            while log.peek():
                found.append(pickle.load(log))
        return [call for call in found if name in (None, call["name"])]

    def thing(self, properties="name: a", more=""):
        thing = f"  thing:\n    type: TF::fake_thing\n    properties: {{{properties}}}"
        self.template(f"resources:\n{thing}\n{more}")

    def status(self):
        return self.resources()["thing"]["status"]


class Values(FakeCase):
    def test_the_configuration_has_every_member_in_its_own_type(self):
        self.thing(
            "name: 7, note: null, size: '18446744073709551617', enabled: 'true', once: hush,"
            "labels: {a: true, b: 2}, zones: [x, z, x], anything: {k: [1.5, null]},"
            "rule: [{port: 80}, {port: 443}]"
        )
        self.settle()
        (apply,) = self.calls("apply")
        self.assertEqual(
            unpack(apply["fields"][4]),
            dict.fromkeys(("id", "note", "password", "token", "url", "blob", "timeouts"))
            | {
                "name": "7",
                "size": "18446744073709551617",
                "enabled": True,
                "once": "hush",
                "labels": {"a": "true", "b": "2"},
                "zones": ["x", "z"],
                "anything": [
                    b'["object",{"k":["tuple",["number","dynamic"]]}]',
                    {"k": [1.5, None]},
                ],
                "rule": [{"port": 80, "serial": None}, {"port": 443, "serial": None}],
                "limits": {"most": None},
                "route": {},
            },
        )
        attributes = self.attributes("thing", "--show-secrets")
        self.assertEqual(attributes["size"], 2**64 + 1)
        self.assertEqual(attributes["anything"], {"k": [1.5, None]})
        self.assertEqual(attributes["rule"][0], {"port": 443, "serial": 444})
        self.assertEqual(attributes["blob"], "\ufffd\0end")
        self.assertIsNone(attributes["once"])

    def test_state_private_data_and_identity_come_back_unchanged(self):
        self.thing()
        self.deploy()
        self.assertEqual(self.calls("apply")[0]["fields"][5], PRIVATE + b" planned")
        self.order()
        self.destroy()
        self.assertEqual(
            [call["name"] for call in self.calls()],
            ["configure", "read", "plan", "apply", "shutdown"],
        )
        read = self.calls("read")[0]["fields"]
        self.assertIn(b"\xa5\xff\0end", fields(read[2])[1])
        self.assertEqual(read[3], PRIVATE)
        self.assertEqual(unpack(fields(read[6])[1]), {"n": 1})

    def test_a_plan_is_made_with_unknowns_and_again_without(self):
        self.thing(
            "name: a, note: {get_attr: [first, url]}",
            "  first: {type: TF::fake_thing, properties: {name: b}}",
        )
        self.deploy()
        configs = [unpack(call["fields"][4]) for call in self.calls("plan")]
        notes = [config["note"] for config in configs if config["name"] == "a"]
        self.assertEqual(notes, [UNKNOWN, "https://None@None"])

    def test_nothing_is_asked_twice_and_what_is_stored_is_not_validated_again(self):
        def asked():
            names = [call["name"] for call in self.calls()]
            self.order()
            routine = "schema", "identity_schemas", "configure", "shutdown"
            return [name for name in names if name not in routine]

        self.thing()
        self.deploy()
        self.assertEqual(asked(), ["validate", "plan", "apply"])
        self.deploy()
        self.assertEqual(asked(), ["plan"])
        self.thing("name: a, note: new")
        self.order(validate="fail")
        self.assertIn("too low", self.deploy(status=1).stderr)
        self.assertEqual(asked(), ["validate"])

    def test_twins_do_not_share_a_plan(self):
        self.thing(more="  twin: {type: TF::fake_thing, properties: {name: a}}")
        self.deploy()
        self.assertEqual(len(self.calls("plan")), 3)

    def test_a_state_of_another_schema_is_upgraded_and_one_of_a_later_version_refused(self):
        self.thing('name: a, size: 1.5, note: "a \\"b\\"\\n"')
        self.deploy()
        self.assertEqual(self.calls("upgrade"), [])
        self.order(version=2)
        self.program.touch()
        self.assertEqual(self.preview(), {})
        request = self.calls("upgrade")[0]["fields"]
        state = json.loads(fields(request[3])[1].decode(errors="replace"))
        self.assertEqual((request[2], state["size"], state["note"]), (1, 1.5, 'a "b"\n'))
        self.order(version=0)
        self.program.touch()
        self.assertIn("its state has version 1", self.hearth("destroy", "demo", status=1).stderr)

    def test_protocol_6(self):
        self.order(protocol=6)
        more = "  echo: {type: TF::Data::fake_echo, properties: {text: hi}}\n"
        more += "  settings: {type: TF::Provider::fake}"
        self.thing("name: a, once: hush, listeners: {web: {port: 80}}", more)
        self.settle()
        attributes = self.attributes("thing", "--show-secrets")
        self.assertEqual(
            (attributes["listeners"], attributes["once"]), ({"web": {"port": 80}}, None)
        )
        self.assertEqual(self.attributes("echo")["echo"], "hi")
        self.destroy()

    def test_a_data_source_is_read_in_every_preview(self):
        self.thing(
            "name: a, note: {get_attr: [echo, echo]}",
            "  echo: {type: TF::Data::fake_echo, properties: {text: hi}}",
        )
        self.settle()
        self.order(read_data="!")
        self.assertEqual(self.preview(), {"echo": "update", "thing": "update"})
        self.deploy()
        self.assertEqual(self.attributes("thing")["note"], "hi!")


class Messages(FakeCase):
    def test_a_diagnostic_points_at_its_value_though_another_is_unknown(self):
        self.template("""
            resources:
              word: {type: OS::Heat::RandomString}
              thing:
                type: TF::fake_thing
                properties:
                  name: {get_resource: word}
                  rule:
                    - port: 80
                    - port: 0
        """)
        self.order(validate="fail")
        for command in ["validate"], ["deploy", "demo"]:
            errors = self.hearth(*command, "-t", "main.yaml", status=1).stderr
            self.assertIn("main.yaml:10:17: error", errors)
            self.assertIn("rule[1].port: too low", errors)
            self.assertIn("and another thing", errors)
        self.assertEqual(self.calls("configure"), [])

    def test_a_warning_is_shown_once(self):
        self.thing()
        self.order(validate="warn")
        self.assertEqual(self.deploy().stderr.count("name: old hat"), 1)

    def test_values_that_only_the_providers_schema_rules_out(self):
        wrong = {
            "labels: {a: [1]}": "properties.labels.a must be a string",
            "route: {a: {prot: 1}}": 'properties.route.a cannot have the key "prot"',
            "route: {a: {}}": "properties.route.a.port is required",
            "size: .nan": "properties.size must be a number",
            "provider: east": "must be the get_resource of a TF::Provider::fake",
            "provider: {regoin: x}": 'properties.provider cannot have the key "regoin"',
        }
        lines = [
            f"  r{i}: {{type: TF::fake_thing, properties: {{name: a, {each}}}}}"
            for i, each in enumerate(wrong)
        ]
        self.template("\n".join(["resources:", *lines]))
        errors = self.hearth("validate", "-t", "main.yaml", status=1).stderr
        for line, message in enumerate(wrong.values(), 3):
            self.assertIn(f"main.yaml:{line}:", errors)
            self.assertIn(message, errors)

    def test_settings_that_are_missing_invalid_or_refused(self):
        self.thing()
        self.order(schema="demanding")
        self.assertIn('needs the setting "region"', self.deploy(status=1).stderr)
        self.thing(more="  s: {type: TF::Provider::fake, properties: {region: east, key: sesame}}")
        self.order(validate_settings="fail")
        self.assertIn("region: no such region", self.deploy(status=1).stderr)
        self.order(configure="fail")
        self.assertIn(f"{{'region': 'east', 'key': '{MASK}'}}", self.deploy(status=1).stderr)
        self.order()
        self.deploy()
        self.assertEqual(self.calls("validate_settings"), [])  # they passed the last time


class Secrets(FakeCase):
    def test_only_what_is_sensitive_or_holds_a_secret_is_masked(self):
        self.thing(
            "name: a, password: swordfish",
            "  s: {type: TF::Provider::fake, properties: {region: east, key: sesame}}",
        )
        self.deploy()
        attributes = self.attributes("thing")
        masked = {name for name, value in attributes.items() if value == MASK}
        self.assertEqual(masked, {"password", "once", "token", "url"})
        self.assertEqual(self.ids()["thing"], "thing-a")

    def test_a_secret_that_the_provider_does_not_expect_hides_all_that_it_makes(self):
        self.thing(
            "name: a, labels: {x: {get_param: p}}",
            "parameters: {p: {type: string, hidden: true, default: swordfish}}",
        )
        self.settle()
        attributes = self.attributes("thing")
        self.assertEqual([attributes[name] for name in ("name", "id", "blob")], ["a", MASK, MASK])
        self.assertNotIn("swordfish", self.hearth("show", "demo/thing").stdout)
        self.assertNotEqual(self.ids()["thing"], "thing-a")

    def test_a_message_keeps_all_but_its_secrets(self):
        self.thing("name: a, note: plain, password: swordfish")
        self.order(apply="fail")
        errors = self.deploy(status=1).stderr
        self.assertIn("'note': 'plain'", errors)
        self.assertIn(f"'password': '{MASK}'", errors)
        self.assertNotIn("swordfish", errors + self.hearth("events", "demo").stdout)


class Failures(FakeCase):
    def test_a_crash_gives_the_start_of_its_report(self):
        self.thing()
        self.order(apply="crash")
        errors = self.deploy(status=1).stderr
        self.assertRegex(errors, r"the provider fake ended with status 2:\s+panic: no such luck")
        self.assertNotIn("noise", errors)
        self.order(apply="chatter")
        self.deploy()

    def test_a_malformed_answer(self):
        self.thing()
        self.order(plan="garble")
        self.assertIn("gave a malformed answer", self.deploy(status=1).stderr)

    def test_what_a_failed_create_made_is_deleted_later(self):
        self.thing()
        self.order(apply="fail")
        self.deploy(status=1)
        self.assertEqual((self.status(), self.ids()["thing"]), ("CREATE_FAILED", "thing-a"))
        self.order()
        self.deploy()
        steps = [(unpack(c["fields"][2]), unpack(c["fields"][3])) for c in self.calls("apply")]
        self.assertEqual(
            [(bool(old), bool(new)) for old, new in steps], [(True, False), (False, True)]
        )

    def test_an_unknown_in_a_result_is_a_failure(self):
        self.thing()
        self.order(apply="unfinished")
        self.assertIn("left some of its attributes unknown", self.deploy(status=1).stderr)
        self.order()
        self.destroy()
        self.assertIsNone(unpack(self.calls("apply")[0]["fields"][2])["id"])

    def test_a_failed_update_of_the_old_sdk_is_not_believed(self):
        self.thing("name: a, size: 1, note: old")
        self.deploy()
        self.thing("name: a, size: 2, note: new")
        self.order(apply="fail", read={"size": 2}, legacy=True)
        self.deploy(status=1)
        self.assertEqual(self.status(), "UPDATE_FAILED")
        self.order()
        self.deploy()
        prior = unpack(self.calls("apply")[0]["fields"][2])
        self.assertEqual((prior["id"], prior["size"], prior["note"]), ("thing-a", 2, "old"))

    def deleted_after_a_failed_rename(self, existing, **orders):
        self.order()
        self.thing("name: a")
        self.deploy()
        self.thing("name: b")
        self.order(apply="fail", replace=[], existing=existing, **orders)
        self.deploy(status=1)
        self.order(existing=existing)
        self.destroy()
        return [unpack(call["fields"][2])["name"] for call in self.calls("apply")]

    def test_an_object_that_a_failed_update_renamed_is_not_lost(self):
        for legacy in False, True:
            for read in None, "fail":
                with self.subTest(legacy=legacy, read=read):
                    deleted = self.deleted_after_a_failed_rename(["b"], legacy=legacy, read=read)
                    self.assertEqual(deleted, ["b"])

    def test_a_rename_that_failed_does_not_take_over_the_holder_of_the_name(self):
        for read in None, "fail":
            with self.subTest(read=read):
                deleted = self.deleted_after_a_failed_rename(["a", "b"], legacy=True, read=read)
                self.assertEqual(deleted, ["a"])

    def test_a_deferred_or_unfinished_answer_is_not_taken_for_the_truth(self):
        self.thing(more="  echo: {type: TF::Data::fake_echo, properties: {text: hi}}")
        self.deploy()
        before = self.attributes("thing"), self.attributes("echo")
        for command, orders, message in [
            ("deploy", {"deferred": "plan"}, "deferred its answer"),
            ("deploy", {"deferred": "read_data"}, "deferred its answer"),
            ("refresh", {"deferred": "read", "read": "gone"}, "deferred its answer"),
            ("deploy", {"read_data": "unfinished"}, "attributes unknown"),
            ("refresh", {"read": "unfinished"}, "attributes unknown"),
        ]:
            self.order(**orders)
            self.assertIn(message, self.hearth(command, "demo", status=1).stderr)
            self.assertEqual((self.attributes("thing"), self.attributes("echo")), before)

    def test_a_result_that_departs_from_the_plan_is_pointed_out(self):
        warning = "did not turn out as the provider had planned"
        rest = "zones: [x, z], rule: [{port: 80}, {port: 443}]"
        self.thing(f"name: a, size: 1, {rest}")
        self.assertNotIn(warning, self.deploy().stderr)
        self.thing(f"name: a, size: 2, {rest}")
        self.order(apply={"size": 3}, legacy=True)
        self.assertNotIn(warning, self.deploy().stderr)
        self.order(apply={"size": 4})
        self.assertIn(f"size {warning}", self.deploy().stderr)
        self.assertIn(f"size {warning}", self.deploy("--replace", "thing").stderr)

    def test_a_failed_delete_keeps_the_state_and_one_of_nothing_is_not_tried(self):
        self.thing()
        self.deploy()
        self.order(apply="fail")
        self.hearth("destroy", "demo", status=1)
        self.order(read="gone")
        self.destroy()
        self.assertEqual(unpack(self.calls("read")[0]["fields"][2])["id"], "thing-a")
        self.assertEqual(self.calls("apply"), [])

    def test_cancelling_stops_an_apply_and_keeps_what_it_made(self):
        self.thing()
        self.order(apply="hang")
        run = self.start("deploy", "demo", "-t", "main.yaml")
        self.wait_until(lambda: self.calls("apply"))
        self.hearth("cancel", "demo")
        self.assertEqual(run.wait(60), 1)
        self.assertEqual(len(self.calls("stop")), 1)
        self.assertEqual((self.status(), self.ids()["thing"]), ("CREATE_FAILED", "thing-a"))

    def test_cancelling_drops_a_plan(self):
        self.thing()
        self.order(plan="hang")
        run = self.start("deploy", "demo", "-t", "main.yaml")
        self.wait_until(lambda: self.calls("plan"))
        run.send_signal(signal.SIGINT)
        self.assertEqual(run.wait(60), 1)
        self.assertEqual(self.calls("apply") + self.calls("stop"), [])


class Processes(FakeCase):
    def test_one_process_serves_all_resources_with_the_same_settings(self):
        self.template(
            """
            parameters: {west: {type: json}}
            resources:
              nearest: {type: TF::fake_thing, properties: {name: a}}
              named: {type: TF::fake_thing, properties: {name: b, provider: {get_param: west}}}
            """,
            "leaf.yaml",
        )
        self.template(
            """
            resources:
              east: {type: TF::Provider::fake, properties: {region: east}}
              leaf: {type: leaf.yaml, properties: {west: {get_param: west}}}
              again: {type: TF::fake_thing, properties: {name: c}}
            parameters: {west: {type: json}}
            """,
            "middle.yaml",
        )
        self.template("""
            resources:
              west: {type: TF::Provider::fake, properties: {region: west}}
              middle: {type: middle.yaml, properties: {west: {get_resource: west}}}
        """)
        self.deploy()
        regions = {c["pid"]: unpack(c["fields"][2])["region"] for c in self.calls("configure")}
        applied = {unpack(c["fields"][4])["name"]: regions[c["pid"]] for c in self.calls("apply")}
        self.assertEqual(applied, {"a": "east", "b": "west", "c": "east"})
        self.assertEqual(len({call["pid"] for call in self.calls()}), 2)

    def test_new_settings_are_stored_without_touching_the_object(self):
        settings = "  s: {type: TF::Provider::fake, properties: {region: %s}}"
        self.thing(more=settings % "east")
        self.deploy()
        self.thing(more=settings % "west")
        self.order()
        self.settle()
        self.assertEqual(self.calls("apply"), [])
        self.order()
        (self.folder / "main.yaml").unlink()
        self.destroy()
        self.assertEqual(
            [unpack(c["fields"][2])["region"] for c in self.calls("configure")], ["west"]
        )

    def test_schemas_are_asked_for_once_for_each_program(self):
        def asks():
            self.order()
            self.hearth("types", "TF::fake_thing")
            return len(self.calls("schema"))

        self.assertEqual([asks(), asks()], [1, 0])
        (cached,) = (self.folder / "cache" / "hearth" / "schemas").iterdir()
        os.truncate(cached, cached.stat().st_size - 10)
        self.assertEqual(asks(), 1)
        self.program.touch()
        self.assertEqual(asks(), 1)
        self.env["XDG_CACHE_HOME"] = str(self.folder / "calls")  # no folder can be made there
        self.assertEqual(asks(), 1)

    def test_a_provider_that_needs_the_call_gets_it_despite_the_cache(self):
        self.thing()
        for _ in range(2):
            self.order(schema="needed")
            self.hearth("validate", "-t", "main.yaml")
        self.assertEqual([c["name"] for c in self.calls()], ["schema", "validate", "shutdown"])

    def test_a_schema_that_depends_on_the_environment_is_not_taken_from_the_cache(self):
        def is_required(**variables):
            self.env.update(variables)
            self.order(schema="demanding")
            region = self.json("types", "TF::Provider::fake")["properties"]["region"]
            return region.get("required", False)

        self.assertTrue(is_required())
        self.assertFalse(is_required(FAKE_REGION="swordfish", FAKE_STRICT="false"))
        (cached,) = (self.folder / "cache" / "hearth" / "schemas").iterdir()
        self.assertNotIn(b"swordfish", cached.read_bytes())
        self.assertFalse(is_required(FAKE_REGION="rotated"))
        self.assertEqual(self.calls(), [])
        self.assertTrue(is_required(FAKE_STRICT="true"))
        self.assertTrue(is_required(FAKE_REGION="", FAKE_STRICT="false"))

    def test_settings_are_validated_again_in_another_environment(self):
        self.thing(more="  s: {type: TF::Provider::fake}")
        self.env["FAKE_REGION"] = "east"
        self.hearth("validate", "-t", "main.yaml")
        del self.env["FAKE_REGION"]
        self.order(validate_settings="fail")
        self.assertIn("no such region", self.hearth("validate", "-t", "main.yaml", status=1).stderr)

    def test_it_gets_a_clean_environment_and_leaves_nothing_behind(self):
        self.thing()
        self.order(configure="spawn")
        self.env["UNRELATED"] = "1"
        self.deploy()
        (call,) = self.calls("apply")
        self.assertNotIn("UNRELATED", call["env"])
        self.assertEqual(call["env"]["TF_LOG_PROVIDER_FAKE"], "off")
        self.assertFalse(Path(call["env"]["TMPDIR"]).exists())
        self.assertFalse(is_running(call["pid"]))
        self.wait_until(lambda: not is_running((self.folder / "child").read_text()))

    def test_it_does_not_outlive_a_killed_hearth(self):
        self.thing()
        self.order(apply="hang")
        run = self.start("deploy", "demo", "-t", "main.yaml")
        self.wait_until(lambda: self.calls("apply"))
        (call,) = self.calls("apply")
        scratch = Path(call["env"]["TMPDIR"])
        self.addCleanup(shutil.rmtree, scratch)
        self.assertEqual(scratch.stat().st_mode & 0o777, 0o700)
        run.kill()
        self.wait_until(lambda: not is_running(call["pid"]))
        self.order()
        self.assertIn("its creation was interrupted", self.deploy(status=1).stderr)
