"""Wait conditions, and the listener that hears their signals."""

import json
import signal
import socket
import subprocess
import time

from effects import attr, group, hot, ref, resource, thing
from guests import DATA, GuestCase, condition, handle, send
from loopback import is_listening


class Signals(GuestCase):
    def begin_waiting(self, *argv, **fields):
        self.stack(handle=handle(), wait=condition(**fields), outputs=DATA)
        run = self.start_deploy(*argv)
        self.await_waiting("wait")
        return run

    def data(self):
        return json.loads(self.json("outputs", "demo")["data"])

    def test_curl_cli_sends_signals_until_there_are_enough(self):
        run = self.begin_waiting(count=3)
        command = self.attributes("handle")["curl_cli"] + " --noproxy '*' --data-binary "
        for body in '{"id": "a", "data": "first"}', '{"id": "a", "data": "x"}', "":
            subprocess.run(f"{command} '{body}'", shell=True, check=True, capture_output=True)
        self.await_waiting("wait", "waiting for signals to handle: 2 of 3 received")
        self.assertEqual(self.signal("not JSON"), (200, "null"))
        self.assertIn("2 of 3 received", self.finish(run))
        self.assertEqual(self.data(), {"a": "x", "2": None, "3": None})

    def test_a_failure_gives_its_reason_as_text(self):
        run = self.begin_waiting()
        self.signal({"status": "FAILURE", "reason": "disk '; DROP TABLE x\x1b[2J"})
        errors = self.finish(run, 1)
        self.assertIn("WaitConditionFailure: disk '; DROP TABLE x", errors)
        self.assertNotIn("\x1b", errors)

    def test_a_failure_with_broken_quoting_is_no_success(self):
        run = self.begin_waiting()
        self.signal('{"status": "FAILURE", "reason": "it said "no""}')
        self.assertIn("WaitConditionFailure", self.finish(run, 1))

    def test_a_malformed_signal_is_logged_and_does_not_count(self):
        run = self.begin_waiting()
        for body in {"status": "GOOD"}, {"colour": 1}, "[1]":
            self.assertEqual(self.signal(body)[0], 200)
        self.assertEqual(self.sql("SELECT count(*) FROM messages"), [(0,)])
        self.signal()
        self.assertIn("was not carried out: a signal's status is", self.finish(run))

    def test_it_times_out(self):
        self.stack(handle=handle(), wait=condition(timeout=1))
        self.assertIn("WaitConditionTimeout: 0 of 1", self.deploy(*self.listening, status=1).stderr)

    def test_signals_and_the_handle_survive_a_kill(self):
        run = self.begin_waiting(count=2)
        before = self.attributes("handle")
        self.signal({"id": "early"})
        run.kill()
        run.wait()
        self.wait_until(lambda: not self.is_listening())
        run = self.start_deploy()
        self.await_waiting("wait", "1 of 2")
        self.assertEqual(self.attributes("handle"), before)
        self.signal({"id": "late"})
        self.finish(run)
        self.assertEqual(self.data(), {"early": None, "late": None})

    def is_listening(self):
        return is_listening(int(self.address.split(":")[1]))

    def test_waiting_holds_no_slot(self):
        self.write("one.yaml", json.dumps(hot(handle=handle(), wait=condition())))
        self.stack(many=group(3, {"type": "one.yaml"}), other=thing("other"))
        run = self.start_deploy("--parallel", 1)
        for index in range(3):
            self.await_waiting(f"many/{index}/wait")
        self.reach("create other done")
        for index in range(3):
            self.signal(path=f"many/{index}/handle")
        self.finish(run)

    def test_ctrl_c_ends_the_wait_and_the_listener(self):
        run = self.begin_waiting()
        run.send_signal(signal.SIGINT)
        self.assertIn("cancelled while waiting for signals", self.finish(run, 1))
        self.assertFalse(self.is_listening())

    def test_the_command_line_signals_a_handle_without_a_transport(self):
        self.stack(handle=handle(signal_transport="NO_SIGNAL"), wait=condition(), outputs=DATA)
        run = self.start("deploy", "demo", "-t", "main.yaml")
        self.await_waiting("wait")
        self.assertIn("takes no signals", self.hearth("signal", "demo/wait", status=1).stderr)
        refusal = self.hearth("signal", "demo/handle", "--data", '{"x": 1}', status=1)
        self.assertIn("a signal is a map with any of the keys", refusal.stderr)
        self.hearth("signal", "demo/handle", "--data", '{"data": [1]}')
        self.finish(run)
        self.assertEqual(self.data(), {"1": [1]})

    def test_cfn_signal_reaches_an_aws_handle(self):
        self.stack(
            handle=resource("AWS::CloudFormation::WaitConditionHandle"),
            wait=resource("AWS::CloudFormation::WaitCondition", Handle=ref("handle"), Timeout=600),
            outputs={"data": attr("wait", "Data")},
        )
        run = self.start_deploy()
        self.await_waiting("wait")
        url = self.json("eval", "demo", "{get_resource: handle}", "--show-secrets")
        body = {"Status": "SUCCESS", "Reason": "done", "UniqueId": "i", "Data": "d"}
        status, text = send(url.replace("/handle?", "/wait?"), body, "PUT")
        self.assertEqual((status, "<Code>AccessDenied</Code>" in text), (403, True))
        self.assertEqual(send(url, body, "PUT"), (200, ""))
        self.finish(run)
        self.assertEqual(self.data(), {"i": "d"})

    def test_each_deployment_renews_an_update_handle_and_waits_again(self):
        self.stack(handle=resource("OS::Heat::UpdateWaitConditionHandle"), wait=condition())
        body = json.dumps({"Status": "SUCCESS", "Reason": "", "UniqueId": "i", "Data": ""})
        ids = set()
        for _ in range(2):
            run = self.start_deploy()
            self.await_waiting("wait")
            ids.add(self.shown("handle")["physical_id"])
            self.hearth("signal", "demo/handle", "--data", body)
            self.finish(run)
        self.assertEqual(len(ids), 2)


class Refusals(GuestCase):
    def test_without_a_listener_nothing_is_changed(self):
        self.stack(first=thing("first"), handle=handle(depends_on="first"), wait=condition())
        self.hearth("validate", "-t", "main.yaml")
        self.assertEqual(len(self.preview()), 3)
        self.assertIn("Give --signal-listen", self.deploy(status=1).stderr)
        self.assertEqual((self.steps(), self.db.exists()), ([], False))

    def test_zaqar_is_refused_and_keystone_users_are_replaced(self):
        self.stack(handle=handle(signal_transport="ZAQAR_SIGNAL"))
        self.assertIn("needs Zaqar", self.hearth("validate", "-t", "main.yaml", status=1).stderr)
        self.stack(handle=handle(signal_transport="HEAT_SIGNAL"))
        self.assertIn("given CFN_SIGNAL instead", self.deploy(*self.listening).stderr)
        self.assertIn(
            "/v1/waitcondition/", json.loads(self.attributes("handle")["signal"])["alarm_url"]
        )

    def test_a_url_must_be_plain_and_an_address_definite(self):
        self.stack(handle=handle())
        for url in "http://a/$(reboot)", "ftp://a", "http://u@a", "http://a/?q", "http://a\n":
            self.assertIn("takes a plain URL", self.deploy("--signal-url", url, status=2).stderr)
        self.assertIn("ADDRESS:PORT", self.deploy("--signal-listen", "8000", status=1).stderr)
        self.deploy("--signal-url", "https://signals.example/heat/")
        endpoint = self.attributes("handle")["endpoint"]
        self.assertRegex(endpoint, r"^https://signals.example/heat/v1/\w+/stacks/demo/")


class Listener(GuestCase):
    def setUp(self):
        super().setUp()
        self.serve(*self.listening)
        self.url = self.create(hot(handle=handle(), other=handle()))
        self.own = self.attributes("handle")

    def test_a_token_is_good_for_one_resource_and_dies_with_it(self):
        other = self.attributes("other")
        self.assertEqual(self.signal()[0], 200)
        self.assertEqual(send(other["endpoint"], X_Auth_Token=self.own["token"])[0], 403)
        self.assertEqual(send(self.own["endpoint"], X_Auth_Token=self.own["token"][:-1])[0], 403)
        self.assertEqual(send(self.own["endpoint"])[0], 403)
        self.update(self.url, "PUT", template=hot(other=handle()))
        self.assertEqual(send(self.own["endpoint"], X_Auth_Token=self.own["token"])[0], 403)
        self.assertEqual(self.sql("SELECT count(*) FROM messages"), [(0,)])

    def test_it_offers_nothing_else(self):
        for method, path in ("GET", "/"), ("GET", "/v1/admin/stacks"), ("POST", "/v1/admin/stacks"):
            status, _ = send(
                f"http://{self.address}{path}", None, method, X_Auth_Token=self.own["token"]
            )
            self.assertEqual(status, 404, path)

    def test_bodies_are_bounded(self):
        status, _ = send(
            self.own["endpoint"],
            None,
            X_Auth_Token=self.own["token"],
            Content_Length=str(2**20 + 1),
        )
        self.assertEqual(status, 413)

    def test_idle_connections_make_way_for_a_signal(self):
        host, port = self.address.split(":")
        for _ in range(300):
            self.addCleanup(socket.create_connection((host, int(port))).close)
        time.sleep(0.1)
        self.assertEqual(self.signal()[0], 200)

    def test_tokens_stay_out_of_listings_and_logs(self):
        secret = self.own["token"].split("-")[1]
        endpoint = self.own["endpoint"].replace(self.address, self.origin[7:])
        send(f"{endpoint}?Signature={self.own['token']}")
        texts = [self.server_log.read_text(), json.dumps(self.get(f"{self.url}/resources/handle"))]
        for argv in (
            ("show", "demo/handle"),
            ("resources", "demo"),
            ("events", "demo"),
            ("history", "demo", 1),
        ):
            texts += [self.hearth(*argv).stdout, self.hearth(*argv, "-f", "json").stdout]
        self.assertEqual(self.sql("SELECT count(*) FROM messages"), [(1,)])
        self.assertNotIn(secret, "".join(texts))


class MainPort(GuestCase):
    def test_a_guest_needs_only_its_own_token_and_gets_nothing_more_with_it(self):
        self.write("token", "a-long-enough-server-token")
        self.headers = {"X-Auth-Token": "a-long-enough-server-token"}
        self.serve("--token-file", "token")
        url = self.begin(hot(handle=handle(), wait=condition(count=2)))
        self.await_waiting("wait")
        self.expect(401, "GET", url, headers={"X-Auth-Token": self.attributes("handle")["token"]})
        self.assertEqual(self.signal(), (200, "null"))
        self.assertIn("takes no signals", self.fault(400, "POST", f"{url}/resources/wait/signal"))
        self.expect(200, "POST", f"{url}/resources/handle/signal", {"reason": "by hand"})
        self.settles(url, "CREATE_COMPLETE")
