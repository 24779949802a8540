"""What keeps `hearth serve` safe: who may ask, what templates may reach, and the bounds."""

import json
import select
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

from effects import file, group, hot, resource, thing, value
from harness import TEST_PLUGINS
from serving import ServingCase, effects, link

TOKEN = "correct-horse-battery-staple"
CREATE = "POST", "stacks", {"stack_name": "demo", "template": hot()}


class Callers(ServingCase):
    def test_it_does_not_start_unguarded_or_misconfigured(self):
        self.serve()
        self.write("token", TOKEN)
        self.write("short", "word")
        free = "--listen 127.0.0.1:0"
        for argv, cause in {
            "--listen 0.0.0.0:0": "needs --token-file",
            "--listen [::]:0": "needs --token-file",
            "--listen 0.0.0.0:0 --token-file token": "needs --token-file",
            "--listen 0.0.0.0:0 --tls-cert token --tls-key token": "needs --token-file",
            "--listen 8004": "takes ADDRESS:PORT",
            f"--listen 127.0.0.1:{self.port}": "cannot listen",
            f"{free} --token-file short": "at least 16",
            f"{free} --tls-cert token --tls-key token": "must be PEM files",
            f"{free} --allow Lcoal::File": "cannot allow",
        }.items():
            self.assertIn(cause, self.hearth("serve", *argv.split(), status=1).stderr)
        self.hearth("serve", *free.split(), "--tls-key", "token", status=2)

    def test_a_token_is_demanded(self):
        self.serve("--token-file", self.write("token", f"{TOKEN}\n"))
        for wrong in None, "", TOKEN[:-1], TOKEN + "s", TOKEN.upper():
            self.fault(401, *CREATE, headers={"X-Auth-Token": wrong})
            self.fault(401, "GET", "stacks", headers={"X-Auth-Token": wrong})
        self.expect(300, "GET", "/")
        self.expect(200, "GET", "/v1")
        proxied = {"X-Auth-Token": TOKEN, "Host": "heat.invalid", "X-Forwarded-Proto": "https"}
        stack = self.expect(201, *CREATE, headers=proxied)["stack"]
        self.assertRegex(link(stack, "self"), r"^https://heat\.invalid/v1/admin/stacks/demo/")
        self.assertNotIn(TOKEN, self.server_log.read_text())

    def test_what_a_web_page_can_send_is_refused(self):
        self.serve()
        for status, headers in [
            (403, {"Origin": "http://page.invalid"}),
            (403, {"Origin": "null"}),
            (403, {"Sec-Fetch-Site": "cross-site"}),
            (403, {"Host": f"page.invalid:{self.port}"}),
            (403, {"Host": "localhost.page.invalid"}),
            (400, {"Host": "localhost/page"}),
            (415, {"Content-Type": "text/plain"}),
            (415, {"Content-Type": "text/plain; application/json"}),
            (415, {"Content-Type": "application/x-www-form-urlencoded"}),
            (415, {"Content-Type": None}),
        ]:
            self.fault(status, *CREATE[:2], headers=headers)
        self.fault(403, "GET", "stacks", headers={"Host": "page.invalid"})
        usual = {"Host": "localhost", "Content-Type": "application/json; charset=UTF-8"}
        self.expect(201, *CREATE, headers=usual)


class Templates(ServingCase):
    def test_they_see_only_the_files_that_were_sent(self):
        self.serve()
        on_disk = self.write("private.yaml", json.dumps(hot()))
        with socket.create_server(("127.0.0.1", 0)) as bystander:
            url = f"http://127.0.0.1:{bystander.getsockname()[1]}/private.yaml"
            for name in on_disk.name, str(on_disk), on_disk.as_uri(), f"../..{on_disk}", url:
                registry = {"resource_registry": {"My::Type": name}}
                for refusal in [
                    self.refusal(hot(a=value({"get_file": name}))),
                    self.refusal(hot(a=resource(name))),
                    self.refusal(hot(a=group(1, resource(name)))),
                    self.refusal(hot(a=resource("My::Type")), environment=registry),
                    self.refusal(hot(), environment_files=[name]),
                ]:
                    self.assertIn("not among the files that were sent", refusal)
            self.fault(501, "POST", "stacks", {"stack_name": "demo", "template_url": url})
            self.assertEqual(select.select([bystander], [], [], 0)[0], [])
        template = hot(outputs={"text": {"get_file": on_disk.as_uri()}})
        stack = self.create(template, files={on_disk.as_uri(): "as sent"})
        self.assertEqual(self.outputs(stack), {"text": "as sent"})

    def test_amending_a_stack_from_the_command_line_opens_no_disk(self):
        self.write("private.yaml", json.dumps(hot()))
        self.write("main.yaml", json.dumps(hot(a=resource("child.yaml"))))
        child = self.write("child.yaml", json.dumps(hot()))
        self.deploy()
        self.serve()
        files = {child.as_uri(): json.dumps(hot(a=value({"get_file": "private.yaml"})))}
        self.assertIn(
            "private.yaml", self.fault(400, "PATCH", self.url_of("demo"), {"files": files})
        )

    def test_types_with_effects_and_plugins_are_off(self):
        self.serve()
        command = resource("Local::Command", create="touch made")
        mapped = {"resource_registry": {"OS::Heat::Value": "Local::File"}}
        for name, refusal in [
            ("Local::Command", self.refusal(hot(a=command))),
            ("Local::Command", self.refusal(hot(a=group(1, command)))),
            ("Local::File", self.refusal(hot(a=value(1)), environment=mapped)),
            ("effects", self.refusal(effects(a=thing("a")))),
        ]:
            self.assertIn(f"--allow {name} turns it on", refusal)
        stand_in = {"resource_registry": {"Local::Command": "OS::Heat::None"}}
        self.create(hot(a=command), environment=stand_in)
        self.assertEqual(
            self.get("resource_types?name=Local|Effects|OS::Nova")["resource_types"], []
        )

    def test_only_what_is_named_is_on(self):
        self.serve("--allow", "Local::F*")
        self.create(hot(a=file("made", "text")), "files")
        self.assertEqual((self.folder / "made").read_text(), "text")
        self.assertIn("is off", self.refusal(hot(a=resource("Local::Command", create="true"))))
        self.assertEqual(self.get("resource_types?name=Local")["resource_types"], ["Local::File"])

    def test_they_are_off_in_stored_stacks_too(self):
        command = resource("Local::Command", create="true", read="touch ran", delete="touch ran")
        self.write("main.yaml", json.dumps(hot(a=command)))
        self.deploy()
        self.serve()
        url = self.url_of("demo")
        rows = self.rows()
        for request in [
            ("DELETE", url),
            ("PUT", url, {"template": hot()}),
            ("PATCH", url, {"converge": True}),
            ("POST", f"{url}/actions", {"check": None}),
        ]:
            self.assertIn("is off", self.fault(400, *request))
        self.assertEqual(self.rows(), rows)
        self.assertFalse((self.folder / "ran").exists())

    def test_a_build_is_held_to_the_same_list(self):
        del self.env["HEARTH_PLUGIN_PATH"]
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")
        (self.folder / "bundle").mkdir()
        shutil.copy(TEST_PLUGINS / "effects.so", self.folder / "bundle")
        self.hearth("build", "add", "1", "--plugin-dir", "bundle")
        self.serve()
        self.assertIn("is off", self.refusal(effects(a=thing("a"))))
        self.assertIn("is off", self.refusal(hot(a=file("made"))))
        self.serve("--allow", "effects")
        self.create(effects(a=thing("a")))
        self.assertEqual(self.world(), ["a"])


class Bounds(ServingCase):
    def test_a_large_body_is_refused(self):
        self.serve("--max-file-size", "1K")
        announced = {"Content-Length": str(2**40)}
        self.assertIn("--max-file-size", self.fault(413, *CREATE[:2], headers=announced))
        self.assertIn("--max-file-size", self.fault(413, *CREATE[:2], iter([b" " * 600] * 2)))
        self.expect(201, *CREATE)

    def test_bodies_are_bounded_in_all(self):
        self.serve("--max-file-size", "1K")
        head = "POST /v1/admin/stacks HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1024\r\n"
        unfinished = f"{head}Content-Type: application/json\r\n\r\n{' ' * 1023}"
        senders = [self.open(unfinished) for _ in range(4)]
        self.get("build_info")  # by now the server has read what came before
        self.assertIn("too many large requests", self.fault(503, *CREATE))
        senders[0].sendall(b" ")
        self.assertRegex(senders[0].recv(100), rb"^HTTP/1.1 400 ")
        self.expect(201, *CREATE)

    def test_it_outlasts_the_loss_of_its_database(self):
        self.serve()
        away = self.db.rename(self.folder / "away")
        self.assertIn("hearth.db", self.fault(503, *CREATE))
        self.assertRegex(self.server_log.read_text(), r"failed: .*hearth\.db")
        away.rename(self.db)
        self.expect(201, *CREATE)

    def test_it_sends_what_it_owes_before_it_stops(self):
        server = self.serve("--allow", "effects")
        self.tell("hang", "create a")
        url = self.begin(effects(a=thing("a")))
        self.reach("create a")
        with ThreadPoolExecutor(1) as pool:
            deletion = pool.submit(self.ask, "DELETE", url)
            self.wait_until(lambda: self.sql("SELECT 1 FROM stacks WHERE cancellations"))
            server.terminate()
            self.wait_until(lambda: self.ask("GET", url).status == 503)
            self.release("create a")
            self.assertEqual(deletion.result().status, 204)
        self.assertEqual(server.wait(120), 0)
        self.wait_until(lambda: not self.json("list"))

    def test_a_client_that_dribbles_is_dropped(self):
        self.serve("--client-timeout", "0.3s")
        head = "POST /v1/admin/stacks HTTP/1.1\r\nHost: localhost\r\n"
        body = "Content-Type: application/json\r\nContent-Length: 100000\r\n\r\n"
        for connection in self.open(f"{head}X-Slow: "), self.open(head + body):
            with self.assertRaises(ConnectionError):
                for _ in range(2000):
                    connection.sendall(b"x")
                    select.select([connection], [], [], 0.05)

    def test_connections_beyond_the_limit_wait(self):
        self.serve()
        idle = [self.open("") for _ in range(256)]
        late = self.open("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        self.assertEqual(select.select([late], [], [], 0.3)[0], [])
        idle[0].close()
        self.assertRegex(late.recv(100), rb"^HTTP/1.1 300 ")

    def test_of_many_who_create_one_name_one_succeeds(self):
        self.serve()
        with ThreadPoolExecutor(20) as pool:
            statuses = pool.map(lambda _: self.ask(*CREATE).status, range(20))
        self.assertEqual(sorted(statuses), [201] + [409] * 19)
