"""`hearth serve` with clients that leave, do not read or have no token, and when it is full."""

import json
import os
import select
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from effects import hot, resource, thing
from harness import PROGRAM
from serving import ServingCase, effects

TOKEN = "correct-horse-battery-staple"
CANCEL = {"cancel_without_rollback": None}


def children(server):
    return Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()


class LoadCase(ServingCase):
    def send(self, method, url, body=None):
        """Gives the connection, with the reply unread."""
        text = "" if body is None else json.dumps(body)
        return self.open(
            f"{method} {url.removeprefix(self.origin)} HTTP/1.1\r\nHost: localhost\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(text)}\r\n\r\n{text}"
        )


class ClientsThatLeave(LoadCase):
    def setUp(self):
        super().setUp()
        self.server = self.serve("--allow", "effects")

    def test_their_previews_end_and_hold_up_no_cancel_or_delete_meanwhile(self):
        url = self.create(effects(a=thing("a")))
        self.tell("hold", "create b")
        busy = self.begin(effects(b=thing("b")), "busy")
        self.tell("hang", "read a")
        clients = [self.send("PATCH", f"{url}/preview", {"converge": True}) for _ in range(20)]
        self.wait_until(lambda: self.lines().count("read a") == 16)
        self.expect(200, "POST", f"{busy}/actions", CANCEL)
        self.delete(busy)
        for client in clients:
            client.close()
        self.create(hot(), "later")
        self.wait_until(lambda: not children(self.server))

    def test_an_update_that_has_not_begun_never_does(self):
        url = self.create(effects(a=thing("a")))
        self.tell("hang", "read a")
        client = self.send("PUT", url, {"template": effects(b=thing("b")), "converge": True})
        self.reach("read a")
        client.close()
        self.wait_until(lambda: not children(self.server))
        self.assertEqual((self.state(url), self.world()), ("CREATE_COMPLETE", ["a"]))

    def test_a_delete_that_has_cancelled_goes_on_to_delete(self):
        self.tell("hang", "create a")
        url = self.begin(effects(a=thing("a")))
        self.reach("create a")
        client = self.send("DELETE", url)
        self.wait_until(lambda: self.sql("SELECT 1 FROM stacks WHERE cancellations"))
        client.close()
        self.wait_until(lambda: "503 DELETE" in self.server_log.read_text())
        self.release("create a")
        self.wait_until(lambda: self.state(url) == "DELETE_COMPLETE")


class UnreadReplies(LoadCase):
    def test_they_are_bounded_in_all_and_small_ones_still_pass(self):
        self.serve("--max-file-size", "8M")
        files = {"large": "x" * 8_000_000}  # more than the kernel takes off the server's hands
        url = self.create(hot(), files=files)
        clients = [self.send("GET", f"{url}/files") for _ in range(7)]
        statuses = [client.recv(12, socket.MSG_WAITALL).split()[1] for client in clients]
        self.assertEqual(sorted(statuses), [b"200"] * 4 + [b"503"] * 3)
        self.assertIn("still unread", self.fault(503, "GET", f"{url}/files"))
        self.create(hot(), "other")
        for client in clients:
            client.close()
        self.wait_until(lambda: self.ask("GET", f"{url}/files").body == files)

    def test_one_that_is_larger_than_the_bound_goes_alone(self):
        values = {f"r{number}": resource("OS::Heat::None") for number in range(300)}
        self.write("main.yaml", json.dumps(hot(**values)))
        self.deploy()
        self.serve("--max-file-size", "1K")
        self.assertEqual(len(self.get(f"{self.url_of('demo')}/resources")["resources"]), 300)


class Strangers(LoadCase):
    def setUp(self):
        super().setUp()
        self.serve("--token-file", self.write("token", TOKEN), "--client-timeout", "1h")
        self.headers = {"X-Auth-Token": TOKEN}

    def test_no_body_of_theirs_is_read(self):
        for path in "/", "/v1":
            for framing in "Content-Length: 1000", "Transfer-Encoding: chunked":
                client = self.open(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n\r\n")
                self.assertRegex(client.recv(100), rb"^HTTP/1.1 401 ")
        self.expect(200, "GET", "/v1", {})

    def test_their_connections_give_way_when_there_are_no_others(self):
        head = f"GET /v1 HTTP/1.1\r\nHost: localhost\r\nX-Auth-Token: {TOKEN}\r\n\r\n"
        known = self.open(head)
        self.wait_until(lambda: known.recv(10000).endswith(b"}"))
        for _ in range(255):
            self.open("")
        self.create(hot())
        self.assertEqual(select.select([known], [], [], 0)[0], [])


class Full(LoadCase):
    def cancel(self, url):
        """The first lets a running step finish, and finds none if it comes early."""
        self.expect(200, "POST", f"{url}/actions", CANCEL)
        self.assertIn(self.ask("POST", f"{url}/actions", CANCEL).status, (200, 400))

    def test_cancel_and_delete_pass_when_no_operation_can_start(self):
        if b"__asan_init" in PROGRAM.read_bytes():
            self.skipTest("512 processes of a sanitizer build take too much memory")
        server = self.serve()
        waiting = hot(a=resource("OS::Heat::Delay", min_wait=3600))
        try:
            with ThreadPoolExecutor(4) as pool:
                urls = list(pool.map(lambda number: self.begin(waiting, f"s{number}"), range(512)))
            more = {"stack_name": "more", "template": waiting}
            self.assertIn("512 operations", self.fault(503, "POST", "stacks", more))
            self.cancel(urls[0])
            self.settles(urls[0], "CREATE_FAILED")
            self.wait_until(lambda: self.ask("POST", "stacks", more).status == 201)
            self.delete(urls[1])
        finally:
            for process in children(server):
                with suppress(ProcessLookupError):
                    os.kill(int(process), signal.SIGTERM)

    def test_a_cancel_needs_no_room_among_the_bodies(self):
        self.serve("--max-file-size", "1K")
        url = self.begin(hot(a=resource("OS::Heat::Delay", min_wait=3600)))
        head = "POST /v1/admin/stacks HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1024\r\n"
        for _ in range(4):
            self.open(f"{head}Content-Type: application/json\r\n\r\n{' ' * 1023}")
        self.get("build_info")  # by now the server has read what came before
        self.cancel(url)
        self.settles(url, "CREATE_FAILED")
