"""The `openstack` command, and openstacksdk."""

import json
import os
from pathlib import Path

import casefile
import openstack
from clients import ClientsCase
from effects import attr, hot, param, resource, thing, value
from loopback import certify
from serving import effects

ECHO = hot(["p"], {"echo": attr("kept")}, kept=value(param("p")))


class Command(ClientsCase):
    def test_a_nested_stack_from_creation_to_deletion(self):
        self.serve("--allow", "Local::File")
        self.template("""
            parameters:
              word: {type: string}
            resources:
              app: {type: My::App, properties: {word: {get_param: word}}}
              fixed: {type: OS::Heat::None}
            outputs:
              text: {value: {get_attr: [app, text]}}
        """)
        self.template(
            """
            parameters:
              word: {type: string}
            resources:
              text:
                type: OS::Heat::Value
                properties:
                  value:
                    str_replace: {template: {get_file: motd.txt}, params: {WORD: {get_param: word}}}
              motd:
                type: Local::File
                properties: {path: motd, content: {get_attr: [text, value]}}
            outputs:
              text: {value: {get_attr: [text, value]}}
            """,
            "parts/app.yaml",
        )
        self.write("parts/motd.txt", "hello, WORD")
        self.write("env.yaml", "resource_registry: {My::App: parts/app.yaml}")
        given = "-t", "main.yaml", "-e", "env.yaml", "demo", "--parameter"
        motd = self.folder / "motd"

        said = self.openstack("stack", "create", "--wait", "--poll", 1, *given, "word=one")
        self.assertIn("[demo]: CREATE_COMPLETE", said)
        self.assertEqual(motd.read_text(), "hello, one")

        plan = self.shown(f"stack update --dry-run --show-nested {' '.join(given)} word=two")
        fates = {item["resource_name"]: fate for fate in plan for item in json.loads(plan[fate])}
        self.assertEqual(
            fates, dict(app="updated", text="updated", motd="updated", fixed="unchanged")
        )
        self.assertEqual(motd.read_text(), "hello, one")

        self.openstack("stack", "update", "--existing", "--parameter", "word=two", "demo")
        self.settles(self.url_of("demo"), "UPDATE_COMPLETE")
        self.assertEqual(self.shown("stack output show demo text")["output_value"], "hello, two")
        self.assertEqual(self.json("outputs", "demo"), {"text": "hello, two"})

        rows = self.shown("stack resource list -n 2 demo")
        self.assertEqual(
            {row["resource_name"]: row["physical_resource_id"] for row in rows},
            {path.split("/")[-1]: physical_id for path, physical_id in self.ids().items()},
        )
        events = self.openstack("stack", "event", "list", "--nested-depth", 2, "demo")
        self.assertRegex(events, r"(?s)\.motd\]: CREATE_COMPLETE.*\.motd\]: UPDATE_COMPLETE")

        self.openstack("stack", "delete", "--wait", "--yes", "demo")
        self.assertEqual((self.json("list"), motd.exists()), ([], False))

    def test_a_failure_is_traced_to_its_resource_and_mended(self):
        self.serve()
        self.write("main.yaml", json.dumps(hot(app=resource("app.yaml"))))
        self.write("app.yaml", json.dumps(hot(part=resource("OS::Heat::TestResource", fail=True))))
        given = "--wait", "-t", "main.yaml", "demo"
        said = self.openstack("stack", "create", "--poll", 1, *given, status=1)
        self.assertIn("Stack demo CREATE_FAILED", said)
        self.assertRegex(
            self.openstack("stack", "failures", "list", "demo"),
            r"(?s)^demo\.app\.part:\n  resource_type: OS::Heat::TestResource\n.*CREATE_FAILED",
        )
        self.write("app.yaml", json.dumps(hot(part=value(attr("absent")))))
        self.assertRegex(self.openstack("stack", "update", *given, status=1), r"app\.yaml:.*absent")
        self.write("app.yaml", json.dumps(hot()))
        self.assertIn("[demo]: UPDATE_COMPLETE", self.openstack("stack", "update", *given))

    def test_cancel_waits_for_the_rollback(self):
        self.serve("--allow", "effects")
        url = self.create(hot())
        self.tell("hold", "create a")
        self.expect(202, "PUT", url, {"template": effects(a=thing("a"))})
        self.reach("create a")
        self.assertIn(
            "[demo]: ROLLBACK_COMPLETE", self.openstack("stack", "cancel", "--wait", "demo")
        )
        self.assertEqual(self.world(), [])

    def test_beyond_loopback_with_a_token_and_tls(self):
        token = os.urandom(16).hex()
        self.write("token", token)
        self.write("main.yaml", json.dumps(ECHO))
        certify(self.folder, "server")
        guards = "--token-file token --tls-cert server.pem --tls-key server.key"
        self.serve(*guards.split(), listen="0.0.0.0:0")
        self.base = self.base.replace("http:", "https:")
        self.env.update(OS_AUTH_TYPE="admin_token", OS_CACERT="server.pem", OS_TOKEN=token[::-1])
        self.assertIn("X-Auth-Token", self.openstack("stack", "list", status=1))
        self.env["OS_TOKEN"] = token
        created = self.shown("stack create -t main.yaml demo")
        self.assertEqual(created["id"], self.json("show", "demo")["id"])


class Sdk(ClientsCase):
    def test_it_finds_the_service_and_runs_a_stack(self):
        self.serve()
        cloud = openstack.connect(
            auth_type="none", auth={"endpoint": self.base}, load_yaml_config=False
        )
        api = cloud.orchestration
        stack = api.create_stack(name="demo", template=ECHO, tags=["x"])
        api.update_stack(stack.id, template=ECHO, parameters={"p": "two"}, tags=["y"])
        self.assertEqual(api.get_stack("demo").outputs[0]["output_value"], "two")
        self.assertEqual([each.name for each in api.stacks(any_tags="y,z")], ["demo"])
        self.assertEqual([each.name for each in api.stacks(project_id="admin")], ["demo"])
        self.assertEqual(list(api.stacks(username="somebody")), [])
        as_horizon = self.heat().stacks.list(limit=21, sort_dir="desc", sort_key="created_at")
        self.assertEqual([each.stack_name for each in as_horizon], ["demo"])
        self.assertEqual([each.name for each in api.resources(stack.id)], ["kept"])
        api.delete_stack(stack.id)
        self.assertIsNone(api.find_stack("demo"))


if os.environ.get("MORE_CASES"):

    class LargeTree(ClientsCase):
        def test_tripleo_deploys_as_on_heat(self):
            (case,) = casefile.read(Path(os.environ["MORE_CASES"], "standalone.cases"))
            (step,) = case.steps
            case.unpack(self.folder)
            self.serve()
            said = self.openstack("stack", "create", "--wait", "--poll", 1, *step.argv, "demo")
            self.assertIn("[demo]: CREATE_COMPLETE", said)
            got = {"ok": True, "outputs": self.outputs(self.url_of("demo"))}
            got["resources"] = casefile.fates({}, self.ids())
            expected = {key: step.expected[key] for key in got}
            self.assertIsNone(casefile.difference(expected, got, case.label))
