"""Unmodified cloud-init, os-collect-config and cfn-signal talk back, from the user data in Nova."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from cloud_case import NOVA, SWIFT, CloudCase, attr
from effects import ref
from loopback import free_port

SERVER = {"image": "cirros", "flavor": "m1.tiny", "networks": [{"allocate_network": "none"}]}
# It stops halfway until the test lets it go on.
GREETING = """#!/bin/sh
echo "$name" >>/opt/runs
until [ -e /opt/go-on ]; do sleep 0.1; done
printf 'Hello, %s' "$name" >"$heat_outputs_path.greeting"
echo printed
[ "$name" != nobody ] || { echo 'no such user' >&2; exit 3; }
"""


def script(text, **words):
    return {"str_replace": {"template": f"#!/bin/sh\n{text}\n", "params": words}}


class GuestCase(CloudCase):
    def setUp(self):
        super().setUp()
        self.port = free_port()
        self.listening = ("--signal-listen", f"127.0.0.1:{self.port}")
        self.disk = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start_deploy(self, *argv):
        return self.start("deploy", "demo", "-t", "main.yaml", *argv)

    def await_file(self, path):
        self.wait_until(lambda: (self.disk / path).exists())

    def user_data(self):
        self.wait_until(lambda: self.api.get(NOVA, "servers"))
        (server,) = self.api.get(NOVA, "servers")
        return self.user_data_of(server["id"])

    def boot(self, port):
        """The guest can reach that port, and nothing else."""
        (self.disk / "user-data").write_bytes(self.user_data())
        program = Path(__file__).with_name("guest")
        packages = os.environ["GUEST_PACKAGES"]
        guest = subprocess.Popen([program, self.disk, packages, self.disk / "user-data", str(port)])
        self.addCleanup(guest.wait)
        self.addCleanup(guest.terminate)
        self.await_file("booted")

    def finish(self, run, status=0):
        said = run.communicate(timeout=200)[1]
        self.assertEqual(run.returncode, status, said + (self.disk / "console.log").read_text())
        return said

    def greeter(self, name, handle, condition, polling, signalling):
        self.stack(
            {
                "handle": (handle, {}),
                "server": (
                    "Nova::Server",
                    {
                        **SERVER,
                        "user_data_format": "SOFTWARE_CONFIG",
                        "software_config_transport": polling,
                        "user_data": script(
                            """SIGNAL --data-binary '{"id": "early", "data": "one"}'\n"""
                            """SIGNAL --data-binary '{"id": "late", "data": "twö"}'""",
                            SIGNAL=attr("handle", "curl_cli"),
                        ),
                    },
                ),
                "wait": (condition, {"handle": ref("handle"), "count": 2, "timeout": 600}),
                "config": (
                    "Heat::SoftwareConfig",
                    {
                        "group": "script",
                        "config": GREETING,
                        "inputs": [{"name": "name"}],
                        "outputs": [{"name": "greeting"}],
                    },
                ),
                "job": (
                    "Heat::SoftwareDeployment",
                    {
                        "server": ref("server"),
                        "config": ref("config"),
                        "input_values": {"name": name},
                        "signal_transport": signalling,
                    },
                ),
            },
            {
                "data": attr("wait", "data"),
                "greeting": attr("job", "greeting"),
                "printed": attr("job", "deploy_stdout"),
            },
        )

    def kill_during_the_job(self, port, *argv):
        run = self.start_deploy(*argv)
        self.boot(port)
        self.await_file("opt/runs")
        run.kill()
        run.wait()

    def assert_greeted(self, *names):
        outputs = self.json("outputs", "demo")
        self.assertEqual(json.loads(outputs.pop("data")), {"early": "one", "late": "twö"})
        self.assertEqual(outputs, {"greeting": f"Hello, {names[-1]}", "printed": "printed\n"})
        self.assertEqual((self.disk / "opt/runs").read_text().split(), list(names))


class OverTheListener(GuestCase):
    def test_a_wait_condition_and_a_deployment_outlive_a_kill(self):
        types = "Heat::WaitConditionHandle", "Heat::WaitCondition", "POLL_SERVER_CFN", "CFN_SIGNAL"
        self.greeter("Ada", *types)
        self.kill_during_the_job(self.port, *self.listening)
        run = self.start_deploy(*self.listening)
        self.wait_until(lambda: "to run its CREATE" in run.stderr.readline())
        (self.disk / "opt/go-on").touch()
        self.finish(run)
        self.assert_greeted("Ada")

        self.greeter("nobody", *types)
        self.assertIn("no such user", self.finish(self.start_deploy(*self.listening), status=1))
        self.destroy()

    def test_cfn_init_and_cfn_signal(self):
        commands = "set -e\ncfn-init\ncfn-signal -e 0 --id web --data $(cat /opt/motto) 'URL'"
        files = {"/opt/motto": {"content": "onwards", "mode": "000644"}}
        resources = {
            "handle": {"type": "AWS::CloudFormation::WaitConditionHandle"},
            "server": {
                "type": "OS::Nova::Server",
                "metadata": {"AWS::CloudFormation::Init": {"config": {"files": files}}},
                "properties": {**SERVER, "user_data": script(commands, URL=ref("handle"))},
            },
            "wait": {
                "type": "AWS::CloudFormation::WaitCondition",
                "properties": {"Handle": ref("handle"), "Timeout": 600},
            },
        }
        template = {
            "heat_template_version": "wallaby",
            "resources": resources,
            "outputs": {"data": {"value": attr("wait", "Data")}},
        }
        self.write("main.yaml", json.dumps(template))
        run = self.start_deploy(*self.listening)
        self.boot(self.port)
        self.assertTrue((self.disk / "var/lib/heat-cfntools/provision-finished").exists())
        self.finish(run)
        self.assertEqual(self.json("outputs", "demo"), {"data": '{"web": "onwards"}'})
        self.destroy()


class Unheard(GuestCase):
    def test_user_data_stays_raw_and_a_listener_later_replaces_nothing(self):
        self.stack({"server": ("Nova::Server", {**SERVER, "user_data": "as it is"})})
        self.assertIn("passed on as it is", self.deploy().stderr)
        before = self.ids()
        self.deploy(*self.listening)
        self.assertEqual((self.ids(), self.user_data()), (before, b"as it is"))
        self.destroy()


class OverSwift(GuestCase):
    def test_the_guest_answers_while_no_hearth_runs(self):
        types = "Heat::SwiftSignalHandle", "Heat::SwiftSignal", "POLL_TEMP_URL", "TEMP_URL_SIGNAL"
        self.greeter("Ada", *types)
        self.kill_during_the_job(SWIFT)
        (self.disk / "opt/go-on").touch()
        self.wait_until(lambda: "status 0 signal" in (self.disk / "console.log").read_text())
        self.finish(self.start_deploy())
        self.assert_greeted("Ada")

        self.greeter("Grace", *types)
        self.finish(self.start_deploy())
        self.assert_greeted("Ada", "Grace")
        self.destroy()
        self.assertEqual(self.api.send(SWIFT, "GET", "?format=json"), [])
