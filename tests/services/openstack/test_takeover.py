"""import --from-heat, on stacks that the real Heat has made."""

import json
import time

from cloud_case import GLANCE, HEAT, NEUTRON, NOVA, SWIFT, attr
from effects import param, ref
from guests import inputs_of, send
from takeover_case import TakeoverCase

PASSWORD = "--parameter=password=hunter2"


def hot(resources, outputs=None, **parameters):
    return {
        "heat_template_version": "2018-08-31",
        "parameters": {name: {"type": "string", **more} for name, more in parameters.items()},
        "resources": {
            name: {"type": kind, "properties": properties}
            for name, (kind, properties) in resources.items()
        },
        "outputs": {name: {"value": value} for name, value in (outputs or {}).items()},
    }


def group(count, kind, **more):
    return "OS::Heat::ResourceGroup", {"count": count, "resource_def": {"type": kind}, **more}


RANDOM = "OS::Heat::RandomString"
LEAF = hot(
    {"token": (RANDOM, {}), "net": ("OS::Neutron::Net", {})},
    {"token": attr("token", "value"), "stack": [param("OS::stack_name"), param("OS::stack_id")]},
)
LEAF_URL = "file:///home/user/leaf.yaml"


def site(removed=()):
    """The leaves are three stacks below the root."""
    tier = hot(
        {"leaves": group(1, "My::Leaf", removal_policies=[{"resource_list": list(removed)}])},
        {"leaves": attr("leaves", "attributes", "token"), "names": attr("leaves", "stack")},
    )
    server = {
        "image": "cirros",
        "flavor": "m1.tiny",
        "key_name": ref("key"),
        "networks": [{"subnet": ref("subnet")}],
        "metadata": {"rev": param("rev")},
        "user_data_format": "RAW",
        "user_data": {"list_join": [" ", [param("password"), attr("salt", "value")]]},
    }
    scaled = {"min_size": 1, "max_size": 4, "resource": {"type": RANDOM}}
    grow = {
        "auto_scaling_group_id": ref("scaled"),
        "adjustment_type": "change_in_capacity",
        "scaling_adjustment": 1,
    }
    root = hot(
        {
            "net": ("OS::Neutron::Net", {}),
            "subnet": ("OS::Neutron::Subnet", {"network": ref("net"), "cidr": "10.3.0.0/24"}),
            "key": ("OS::Nova::KeyPair", {"name": "key", "save_private_key": True}),
            "salt": (RANDOM, {}),
            "server": ("OS::Nova::Server", server),
            "tier": ("file:///home/user/tier.yaml", {}),
            "scaled": ("OS::Heat::AutoScalingGroup", scaled),
            "grow": ("OS::Heat::ScalingPolicy", grow),
            "alarm": ("OS::Heat::TestResource", {"value": attr("grow", "alarm_url")}),
        },
        {
            "id": param("OS::stack_id"),
            "key": attr("key", "private_key"),
            "salt": ref("salt"),
            "tier": [ref("tier"), attr("tier", "leaves"), attr("tier", "names")],
            "scaled": attr("scaled", "outputs", "value"),
            "url": attr("grow", "alarm_url"),
        },
        rev={"default": "one"},
        password={"hidden": True},
    )
    return {
        "template": root,
        "files": {"file:///home/user/tier.yaml": json.dumps(tier), LEAF_URL: json.dumps(LEAF)},
        "environment": {"resource_registry": {"My::Leaf": LEAF_URL}},
        "parameters": {"password": "hunter2"},
        "tags": "web",
    }


class Site(TakeoverCase):
    def grow_in_heat(self):
        before = len(self.heats_outputs()["scaled"])
        self.api.send(HEAT, "POST", f"{self.path}/resources/grow/signal")
        self.wait_until(lambda: len(self.heats_outputs()["scaled"] or ()) > before)
        time.sleep(2)  # Heat's times are in whole seconds

    def test_a_nested_stack_moves_in_whole_and_outlives_heats(self):
        self.in_heat("POST", site())
        self.in_heat("PUT", site(removed=["0"]))
        self.grow_in_heat()
        objects, outputs = self.api.belongings(), self.heats_outputs()

        self.assertIn('hidden parameter "password"', self.take_over(status=1).stderr)
        mistyped = self.take_over("--parameter=password=hunter3", status=1).stderr
        self.assertIn('another value of the parameter "password"', mistyped)
        self.assertNotIn("hunter", mistyped)
        cut_short = self.take_over("--parameter=password=hunter", "--dry-run").stderr
        self.assertIn("user_data is not what Heat deployed", cut_short)
        rehearsal = self.take_over(PASSWORD, "--dry-run", "--release").stdout
        self.assertIn("import tier/leaves/1/net", rehearsal)
        self.assertFalse(self.db.exists())

        self.assertNotIn("warning", self.take_over(PASSWORD).stderr)
        self.assert_settled()
        self.assertEqual(self.json("outputs", "demo"), outputs)
        self.assertNotIn(outputs["salt"], self.hearth("show", "demo/salt").stdout)
        held = self.hearth("preview", "demo", "--parameter=rev=two").stderr
        self.assertIn("Heat still holds this stack", held)

        kills, report = self.release_with_kills()
        self.assertEqual(kills, 11)  # an update and a delete of each stack, and the group's mark
        self.assertEqual(sorted(report["points_at_heat"]), ["alarm", "grow"])
        self.assertEqual((self.heats_stacks(), self.api.belongings()), ([], objects))
        self.take_over("--release")

        # From files on the disk, as if the stack had always been hearth's.
        self.hearth("template", "demo", "--out", "mine")
        project = "--project=mine/hearth-project.yaml"
        self.assertEqual(self.json("preview", "demo", project)["steps"], [])

        self.hearth("signal", "demo/grow")
        said = self.hearth("deploy", "demo", "--parameter=rev=two").stderr
        self.assertNotIn("warning", said)
        (server,) = self.api.get(NOVA, "servers/detail")
        self.assertEqual(
            (server["id"], server["metadata"]), (objects["servers"][0]["id"], {"rev": "two"})
        )
        scaled = self.json("outputs", "demo")["scaled"]
        self.assertEqual((len(scaled), scaled | outputs["scaled"]), (3, scaled))

        self.hearth("deploy", "demo", "--signal-url=http://hearth.example", "--replace=grow")
        self.assertEqual(
            self.json("import", "demo", "--from-heat", "--release")["points_at_heat"], {}
        )
        self.destroy()


class Refusals(TakeoverCase):
    def test_what_cannot_be_managed_is_listed(self):
        resources = {
            "policy": ("OS::Heat::AccessPolicy", {"AllowedResources": []}),
            "user": ("AWS::IAM::User", {}),
            "value": ("OS::Heat::Value", {"value": 1}),
        }
        self.assertIn("Heat has no stack demo", self.take_over(status=1).stderr)
        self.in_heat("POST", {"template": hot(resources)})
        said = self.take_over(status=1).stderr
        self.assertIn("OS::Heat::AccessPolicy", said)
        self.assertIn("AWS::IAM::User", said)
        self.api.send(HEAT, "PATCH", f"{self.path}/resources/value", {"mark_unhealthy": True})
        self.assertIn("it is CHECK_FAILED in Heat", self.take_over(status=1).stderr)
        self.assertFalse(self.db.exists())

    def test_a_stack_that_heat_has_changed_since_is_not_released(self):
        hooks = {"resource_registry": {"resources": {"a": {"hooks": ["pre-delete"]}}}}
        nets = {name: ("OS::Neutron::Net", {"name": name}) for name in "ab"}
        self.in_heat("POST", {"template": hot({"a": nets["a"]}), "environment": hooks})
        self.take_over()
        self.assertIn("taken over already", self.take_over(status=1).stderr)
        larger = hot(nets)
        (public,) = self.api.get(NEUTRON, "networks?name=public")
        larger["resources"]["public"] = {"type": "OS::Neutron::Net", "external_id": public["id"]}
        self.in_heat("PATCH", {"template": larger})
        self.assertIn("Heat has changed the stack", self.take_over("--release", status=1).stderr)
        self.hearth("forget", "demo")
        self.take_over("--release")
        names = [each["name"] for each in self.api.belongings()["networks"]]
        self.assertEqual((self.heats_stacks(), sorted(names)), ([], ["a", "b"]))

    def test_a_name_that_has_a_new_meaning_changes_nothing_even_without_events(self):
        server = {"image": "mine", "flavor": "m1.tiny", "networks": [{"allocate_network": "none"}]}
        first = self.add_image("mine")
        self.in_heat("POST", {"template": hot({"server": ("OS::Nova::Server", server)})})
        self.api.send(GLANCE, "DELETE", f"images/{first}")
        self.take_over()
        self.assertIn("mine", self.take_over("--release", status=1).stderr)
        self.add_image("mine")
        self.purge_heats_events()
        self.take_over("--release")
        (shown,) = self.api.get(NOVA, "servers/detail")
        self.assertEqual((shown["image"]["id"], self.heats_stacks()), (first, []))
        self.assert_settled()
        self.destroy()


class Guests(TakeoverCase):
    """The test plays the guests. Heat 19's own SwiftSignal fails under Python 3."""

    def template(self):
        server = {
            "image": "cirros",
            "flavor": "m1.tiny",
            "networks": [{"allocate_network": "none"}],
            "user_data_format": "SOFTWARE_CONFIG",
            "software_config_transport": "POLL_TEMP_URL",
            "user_data": ref("parts"),
        }
        script = {"list_join": [" ", [attr("handle", "curl_cli"), ref("aws")]]}
        config = {"group": "script", "config": "true", "outputs": [{"name": "word"}]}
        component = {"configs": [{"tool": "script", "config": "true"}]}
        job = {"server": ref("server"), "signal_transport": "TEMP_URL_SIGNAL"}
        quiet = {"config": ref("component"), "signal_transport": "NO_SIGNAL"}
        return hot(
            {
                "handle": ("OS::Heat::WaitConditionHandle", {}),
                "wait": ("OS::Heat::WaitCondition", {"handle": ref("handle"), "timeout": 600}),
                "aws": ("AWS::CloudFormation::WaitConditionHandle", {}),
                "mailbox": ("OS::Heat::SwiftSignalHandle", {}),
                "boot": ("OS::Heat::SoftwareConfig", {"config": script}),
                "parts": ("OS::Heat::MultipartMime", {"parts": [{"config": ref("boot")}]}),
                "server": ("OS::Nova::Server", server),
                "config": ("OS::Heat::SoftwareConfig", config),
                "job": (
                    "OS::Heat::SoftwareDeployment",
                    {**job, "config": ref("config"), "input_values": {"rev": param("rev")}},
                ),
                "machine": ("OS::Heat::DeployedServer", {}),
                "component": ("OS::Heat::SoftwareComponent", component),
                "quiet": ("OS::Heat::SoftwareDeployment", {**quiet, "server": ref("server")}),
                "many": (
                    "OS::Heat::SoftwareDeploymentGroup",
                    {**quiet, "servers": {"one": ref("machine")}},
                ),
                "chain": ("OS::Heat::ResourceChain", {"resources": ["OS::Heat::TestResource"]}),
                "pause": ("OS::Heat::Delay", {}),
            },
            {
                "data": [attr("wait", "data"), ref("mailbox")],
                "word": attr("job", "word"),
                "rest": [attr("chain", "attributes", "output"), ref("pause"), ref("config")],
            },
            rev={"default": "one"},
        )

    def shown(self, name, part=""):
        return self.api.get(HEAT, f"{self.path}/resources/{name}{part}")

    def polled(self):
        return json.loads(send(self.polling_url, None, "GET")[1])["deployments"]

    def answer_job(self, word):
        for config in self.polled():
            url = inputs_of(config).get("deploy_signal_id")
            if url and config["id"] not in self.answered:
                send(url, {"deploy_status_code": 0, "word": word}, "PUT")
                self.answered.add(config["id"])

    def play_guests(self):
        listed = self.api.get(HEAT, f"{self.path}/resources")
        done = {
            each["resource_name"] for each in listed if each["resource_status"] == "CREATE_COMPLETE"
        }
        if "handle" in done and "wait" not in done:
            self.api.send(
                HEAT, "POST", f"{self.path}/resources/handle/signal", {"id": "a", "data": 1}
            )
        if "server" in done:
            settings = self.shown("server", "/metadata")["os-collect-config"]
            self.polling_url = settings["request"]["metadata_url"]
            self.answer_job("first")

    def test_nothing_runs_again_and_a_guest_that_polls_swift_goes_on(self):
        self.answered = set()
        self.in_heat("POST", {"template": self.template()}, self.play_guests)
        outputs, jobs = self.heats_outputs(), self.polled()
        report = self.json("import", "demo", "--from-heat", "--release")
        self.assertEqual(sorted(report["points_at_heat"]), ["aws", "handle", "machine"])
        self.assertEqual((self.heats_stacks(), self.polled()), ([], jobs))
        self.assert_settled()
        self.assertEqual(self.json("outputs", "demo"), outputs)

        run = self.start("deploy", "demo", "--parameter=rev=two")
        self.wait_until(lambda: self.answer_job("second") or run.poll() is not None)
        self.assertEqual(run.returncode, 0, run.communicate()[1])
        self.assertEqual(self.json("outputs", "demo"), {**outputs, "word": "second"})
        kept = [each for each in self.polled() if each in jobs]
        self.assertEqual([each["group"] for each in kept], ["component"])

        self.destroy()
        self.assertEqual(self.api.send(SWIFT, "GET", "?format=json"), [])
