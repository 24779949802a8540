"""Gives each test a project of its own in the cloud that REFERENCE_CLOUD names."""

import base64
import http.client
import json
import os
import re
import subprocess
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from effects import ref
from harness import HearthCase

CLOUD = Path(os.environ["REFERENCE_CLOUD"])
BASE_PORT = int((CLOUD / "seeded").read_text())
PASSWORD = (CLOUD / "password").read_text().strip()
KEYSTONE, GLANCE, NOVA, NEUTRON, CINDER, HEAT = (BASE_PORT + each for each in (0, 1, 3, 4, 5, 6))
OCTAVIA, DESIGNATE, SWIFT, BARBICAN, AODH = (BASE_PORT + each for each in range(8, 13))
# Each service's type in the catalog, and the start of its paths.
SERVICES = {
    KEYSTONE: ("identity", "/v3"),
    GLANCE: ("image", "/v2"),
    NOVA: ("compute", "/v2.1"),
    NEUTRON: ("network", "/v2.0"),
    CINDER: ("block_storage", "/v3/{project}"),
    HEAT: ("orchestration", "/v1/{project}"),
    OCTAVIA: ("load_balancer", "/v2.0"),
    DESIGNATE: ("dns", "/v2"),
    SWIFT: ("object_store", "/v1/AUTH_{project}"),
    BARBICAN: ("key_manager", "/v1"),
    AODH: ("alarming", "/v2"),
}


def exchange(port, method, path, body, headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
    try:
        connection.request(method, path, body, headers)
        answer = connection.getresponse()
        return answer, answer.read()
    finally:
        connection.close()


class Login:
    """The services' own APIs, as the user of this name in the project of this name."""

    compute_version = "2.26"

    def __init__(self, name):
        named = {"name": name, "domain": {"id": "default"}}
        identity = {"methods": ["password"], "password": {"user": {**named, "password": PASSWORD}}}
        request = json.dumps({"auth": {"identity": identity, "scope": {"project": named}}})
        self.headers = {"Content-Type": "application/json", "Accept": "application/json"}
        answer, body = exchange(KEYSTONE, "POST", "/v3/auth/tokens", request, self.headers)
        token = json.loads(body)["token"]
        self.project, self.user = token["project"]["id"], token["user"]["id"]
        self.token = self.headers["X-Auth-Token"] = answer.getheader("X-Subject-Token")

    def root(self, service):
        return SERVICES[service][1].format(project=self.project)

    def request(self, service, method, path, body=None):
        headers = dict(self.headers)
        if service == NOVA:
            headers["OpenStack-API-Version"] = f"compute {self.compute_version}"
        if isinstance(body, bytes):
            headers["Content-Type"] = "application/octet-stream"
        elif body is not None:
            body = json.dumps(body)
        return exchange(service, method, f"{self.root(service)}/{path}", body, headers)

    def send(self, service, method, path, body=None):
        answer, text = self.request(service, method, path, body)
        assert answer.status < 300, f"{method} {path}: {answer.status} {text}"
        return json.loads(text) if text.startswith((b"{", b"[")) else None

    def get(self, service, path):
        """The object or list that the answer wraps."""
        body = self.send(service, "GET", path)
        return next(value for key, value in body.items() if not key.endswith("links"))

    def make(self, service, path, key, **fields):
        return self.send(service, "POST", path, {key: fields})[key]

    def await_deletions(self):
        """Nova lists a server for a moment after it has called it deleted."""
        while any(server["status"] == "DELETED" for server in self.get(NOVA, "servers/detail")):
            time.sleep(0.2)

    def belongings(self):
        """All that the project has made, by collection."""
        self.await_deletions()
        found = {
            path: self.get(NEUTRON, f"{path}?project_id={self.project}")
            for path in ("networks", "subnets", "ports", "routers", "floatingips")
        }
        groups = self.get(NEUTRON, f"security-groups?project_id={self.project}")
        found["security-groups"] = [group for group in groups if group["name"] != "default"]
        found["volumes"] = self.get(CINDER, "volumes")
        for path in "servers", "os-keypairs", "os-server-groups":
            found[path] = self.get(NOVA, path)
        return {path: objects for path, objects in found.items() if objects}


class Gate(ThreadingHTTPServer):
    """Stands before a service. It keeps back its answers to the writes that match `pattern`."""

    def __init__(self, service, pattern):
        super().__init__(("127.0.0.1", 0), Passage)
        self.service, self.pattern = service, pattern
        self.held = []
        self.closing = threading.Event()

    def holds(self, method, path, status):
        return re.search(self.pattern, path)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Passage(BaseHTTPRequestHandler):
    def relay(self):
        gate = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer, text = exchange(gate.service, self.command, self.path, body, dict(self.headers))
        if self.command not in ("GET", "HEAD") and gate.holds(
            self.command, self.path, answer.status
        ):
            gate.held.append(self.path)
            gate.closing.wait()
            return
        self.send_response(answer.status)
        for name, value in answer.getheaders():
            if name.lower().startswith("x-"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(text)))
        try:
            self.end_headers()
            self.wfile.write(text)
        except ConnectionError:  # hearth has been killed
            pass

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def log_message(self, *_):
        pass


class CloudCase(HearthCase):
    role = "member"

    def setUp(self):
        super().setUp()
        self.admin = Login("admin")
        self.env = {name: text for name, text in self.env.items() if not name.startswith("OS_")}
        self.env.update(OS_CLOUD="test", HOME=str(self.folder), XDG_CONFIG_HOME=str(self.folder))
        self.enter_project(self.role)

    def enter_project(self, role_name):
        self.name = f"test-{uuid.uuid4().hex[:8]}"
        project = self.admin.make(KEYSTONE, "projects", "project", name=self.name)
        user = self.admin.make(KEYSTONE, "users", "user", name=self.name, password=PASSWORD)
        (role,) = self.admin.get(KEYSTONE, f"roles?name={role_name}")
        grant = f"projects/{project['id']}/users/{user['id']}/roles/{role['id']}"
        self.admin.send(KEYSTONE, "PUT", grant)
        self.api = Login(self.name)
        self.describe_cloud()

    def add_image(self, name):
        fields = {"name": name, "disk_format": "raw", "container_format": "bare"}
        image = self.api.send(GLANCE, "POST", "images", fields)["id"]
        self.api.send(GLANCE, "PUT", f"images/{image}/file", b"not a real disk")
        return image

    def add_available(self, path, key, **fields):
        made = self.api.make(CINDER, path, key, **fields)["id"]
        self.wait_until(lambda: self.api.get(CINDER, f"{path}/{made}")["status"] == "available")
        return made

    def add_backup(self):
        volume = self.add_available("volumes", "volume", size=2)
        return self.add_available("backups", "backup", volume_id=volume)

    def describe_cloud(self, **settings):
        auth = {
            "auth_url": f"http://127.0.0.1:{KEYSTONE}/v3",
            "username": self.name,
            "password": PASSWORD,
            "project_name": self.name,
            "user_domain_name": "Default",
            "project_domain_name": "Default",
        }
        cloud = {"auth": auth, "region_name": "RegionOne", **settings}
        self.write("clouds.yaml", json.dumps({"clouds": {"test": cloud}}))

    def go_through(self, gates):
        self.describe_cloud(
            **{
                f"{SERVICES[gate.service][0]}_endpoint_override": f"http://127.0.0.1:{gate.server_port}{self.api.root(gate.service)}"
                for gate in gates
            }
        )

    def openstack(self, *commands):
        """The results of these commands, from one start of the slow client."""
        done = subprocess.run(
            ["openstack"],
            input="".join(f"{command} -f json\n" for command in commands),
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=True,
        )
        results, rest = [], done.stdout
        while rest := rest.lstrip():
            result, end = json.JSONDecoder().raw_decode(rest)
            results.append(result)
            rest = rest[end:]
        self.assertEqual(len(results), len(commands), done.stderr)
        return results

    def kill_after_writes(self, argv, *gates):
        """Kills hearth once each (service, pattern, count) has had that many unanswered writes."""
        counts = {
            self.enterContext(Gate(service, pattern)): count for service, pattern, count in gates
        }
        self.go_through(counts)
        run = self.start(*argv)
        while any(len(gate.held) < count for gate, count in counts.items()):
            with suppress(subprocess.TimeoutExpired):
                self.fail(f"it ended by itself:\n{run.communicate(timeout=0.05)[1]}")
        run.kill()
        run.wait()
        self.describe_cloud()

    def stack(self, resources, outputs=None):
        """Writes main.yaml, from a map of names to (type less "OS::", properties)."""
        template = {
            "heat_template_version": "wallaby",
            "resources": {
                name: {"type": f"OS::{kind}", "properties": properties}
                for name, (kind, properties) in resources.items()
            },
            "outputs": {name: {"value": value} for name, value in (outputs or {}).items()},
        }
        self.write("main.yaml", json.dumps(template, indent=1))

    def ids(self):
        """The physical ids of the cloud's types."""
        return {
            path: row["physical_id"]
            for path, row in self.resources().items()
            if re.match("OS::(?!Heat::)", row["type"])
        }

    def user_data_of(self, server):
        """Nova shows it only to an administrator."""
        shown = self.admin.get(NOVA, f"servers/{server}")
        return base64.b64decode(shown["OS-EXT-SRV-ATTR:user_data"])

    def assert_has(self, service, path, **wanted):
        real = self.api.get(service, path)
        self.assertEqual({key: real[key] for key in wanted}, wanted, path)
        return real

    def assert_settled(self):
        """Nothing has drifted, and nothing is left to do."""
        plan = self.json("preview", "demo", "--refresh")
        self.assertEqual((plan["drift"], plan["steps"]), ([], []))

    def destroy(self):
        self.hearth("destroy", "demo")
        self.assertEqual(self.api.belongings(), {})

    def adopt(self, template, ids, *argv):
        """Imports into a new database, which later commands use."""
        self.env["HEARTH_DB"] = str(self.folder / "imported.db")
        resources = [f"--resource={path}={each}" for path, each in ids.items()]
        self.hearth("import", "demo", "-t", template, *resources, *argv)


def attr(*path):
    return {"get_attr": list(path)}


def present(**properties):
    return {name: value for name, value in properties.items() if value is not None}


def network(name="net", number=1):
    subnet = {"network": ref(name), "cidr": f"10.{number}.0.0/24", "enable_dhcp": False}
    return {name: ("Neutron::Net", {}), f"{name}_subnet": ("Neutron::Subnet", subnet)}


def picker(stage):
    """Chooses a property's value for the stage. The last stage leaves it out."""
    return lambda first, changed, bare=None: (first, changed, bare)[stage]
