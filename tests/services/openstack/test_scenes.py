"""The whole life of each scene, beside Heat. COMPARE names the scenes to run, or is "all"."""

import base64
import json
import os
import re
import shutil
import subprocess
import uuid
from collections import Counter
from contextlib import ExitStack, suppress

from cloud_case import (
    BARBICAN,
    HEAT,
    KEYSTONE,
    NEUTRON,
    OCTAVIA,
    PASSWORD,
    SERVICES,
    CloudCase,
    Gate,
)
from cloud_objects import UUID
from comparison import STAGES, Hearth, Heat, kept, outdated, play, unexplained
from comparison_scenes import SCENES

SAMPLE = "swift quotas"
ASKED = os.environ.get("COMPARE", SAMPLE)
CHOSEN = [each for each in SCENES if ASKED == "all" or each in ASKED.split()]


class Furnisher:
    """Makes what a scene names and cannot make. Each method gives the parameter of its name."""

    def __init__(self, case):
        self.case, self.api, self.admin = case, case.api, case.admin

    def new_id(self):
        return str(uuid.uuid4())

    def public(self):
        return self.api.get(NEUTRON, "networks?name=public")[0]["id"]

    def backup(self):
        return self.case.add_backup()

    def secret(self, payload):
        fields = {
            "payload": base64.b64encode(payload).decode(),
            "payload_content_type": "application/octet-stream",
            "payload_content_encoding": "base64",
        }
        return self.api.send(BARBICAN, "POST", "secrets", fields)["secret_ref"]

    def bundle_a(self):
        for command in (
            "req -x509 -nodes -newkey rsa:2048 -keyout key.pem -out own.pem -subj /CN=example.com",
            "pkcs12 -export -inkey key.pem -in own.pem -passout pass: -out bundle.p12",
        ):
            subprocess.run(
                ["openssl", *command.split()], cwd=self.case.folder, capture_output=True, check=True
            )
        return self.secret((self.case.folder / "bundle.p12").read_bytes())

    bundle_b = bundle_a

    def profile(self, noun, data_key):
        fields = {"name": self.case.name, "provider_name": "amphora", data_key: "{}"}
        return self.admin.make(OCTAVIA, f"lbaas/{noun.replace('_', '')}s", noun, **fields)["id"]

    def balancer_flavor(self):
        profile = self.profile("flavorprofile", "flavor_data")
        return self.admin.make(
            OCTAVIA, "lbaas/flavors", "flavor", name=self.case.name, flavor_profile_id=profile
        )["id"]

    def balancer_zone(self):
        if not self.admin.get(OCTAVIA, "lbaas/availabilityzones"):
            profile = self.profile("availability_zone_profile", "availability_zone_data")
            self.admin.make(
                OCTAVIA,
                "lbaas/availabilityzones",
                "availability_zone",
                name="zone",
                availability_zone_profile_id=profile,
            )
        return "zone"

    def far_region(self):
        """It has nothing but a second endpoint of the same Heat."""
        if "RegionTwo" not in [each["id"] for each in self.admin.get(KEYSTONE, "regions")]:
            self.admin.make(KEYSTONE, "regions", "region", id="RegionTwo")
        (heat,) = self.admin.get(KEYSTONE, "services?type=orchestration")
        url = f"http://127.0.0.1:{HEAT}/v1/%(project_id)s"
        made = self.admin.make(
            KEYSTONE,
            "endpoints",
            "endpoint",
            service_id=heat["id"],
            interface="public",
            region_id="RegionTwo",
            url=url,
        )
        self.case.addCleanup(self.admin.send, KEYSTONE, "DELETE", f"endpoints/{made['id']}")
        return "RegionTwo"

    def login(self):
        """To another project, which stands for another cloud."""
        auth = {
            "auth_url": f"http://127.0.0.1:{KEYSTONE}/v3",
            "username": "demo",
            "password": PASSWORD,
            "project_name": "demo",
            "user_domain_id": "default",
            "project_domain_id": "default",
        }
        return self.secret(json.dumps({"auth_type": "v3password", "auth": auth}).encode()).split(
            "/"
        )[-1]


class FirstWrites(Gate):
    """Keeps back the answer to the first write of each sort that succeeds."""

    def __init__(self, service):
        super().__init__(service, None)
        self.sorts, self.creates = set(), Counter()

    def holds(self, method, path, status):
        sort = method, re.sub(f"{UUID}|[0-9a-f]{{12,}}", "", path)
        self.creates[self.service, path] += method == "POST" and status < 300
        if status >= 300 or sort in self.sorts:
            return False
        self.sorts.add(sort)
        return True


class KilledHearth(Hearth):
    """Is killed at each sort of write, after the cloud has carried it out."""

    def deploy(self, template):
        self.case.write("main.yaml", json.dumps(template, indent=1))
        with ExitStack() as stack:
            gates = [stack.enter_context(FirstWrites(service)) for service in SERVICES]
            self.case.go_through(gates)
            while self.run_until_held(gates):
                pass
        self.creates = sum((gate.creates for gate in gates), Counter())
        self.case.describe_cloud()
        self.case.assertTrue(any(gate.held for gate in gates))
        self.case.deploy("--refresh")  # some attributes hold a gate's URL
        return super().deploy(template)

    def run_until_held(self, gates):
        before = [len(gate.held) for gate in gates]
        run = self.case.start("deploy", "demo", "-t", "main.yaml")
        while before == [len(gate.held) for gate in gates]:
            with suppress(subprocess.TimeoutExpired):
                said = run.communicate(timeout=0.3)[1]
                self.case.assertEqual(run.returncode, 0, said)
                return False
        run.kill()
        run.wait()
        return True


class Scenes(CloudCase):
    heats = {}

    def play(self, engine, scene, templates, *after_stage):
        self.enter_project(scene.role)
        furnisher = Furnisher(self)
        names = set(re.findall(r'"get_param": "(\w+)"', json.dumps(templates)))
        parameters = {
            name: {"type": "string", "default": getattr(furnisher, name)()} for name in names
        }
        templates = [{**each, "parameters": parameters} for each in templates]
        return play(engine(self), self.api, templates, *after_stage)

    def play_on_heat(self, name, templates):
        if name not in self.heats:
            self.heats[name] = kept(templates, lambda: self.play(Heat, SCENES[name], templates))
        return self.heats[name]

    def copy_database(self, name):
        for file in self.folder.glob("hearth.db*"):
            shutil.copy(file, self.folder / file.name.replace("hearth", name))

    def drift_in(self, name):
        found = self.json("refresh", "demo", "--db", self.folder / f"{name}.db")["drift"]
        return {step["path"]: step["action"] for step in found}

    def examine(self, scene, stage, run):
        """To a copy of the first state, the second deployment is somebody else's meddling."""
        self.assertEqual("".join(run.complaints), "")
        self.assert_settled()
        if stage == "create":
            self.copy_database("first")
            self.first = run.finder.definitions
        elif stage == "update":
            now = run.finder.definitions
            changed = {name for name in now if now[name] != self.first[name]}
            self.assertEqual(changed - set(self.drift_in("first")), set(scene.unseen))
            self.adopt("main.yaml", {name: run.finder.import_id(name) for name in now})
            self.assertEqual(self.preview(), {})
            run.identifiers = {name: row[0] for name, row in run.engine.resources().items()}

    def live(self, name):
        scene = SCENES[name]
        templates = [scene.template(stage) for stage in range(len(STAGES))]
        heats, heat_said = self.play_on_heat(name, templates)
        ours, we_said = self.play(Hearth, scene, templates, lambda *at: self.examine(scene, *at))
        if faults := unexplained(name, heats, ours) + outdated(name, heats, ours):
            self.fail("\n".join(["", *faults, *heat_said, *we_said]))
        self.assertEqual("".join(we_said), "")
        # The database from before the import still has the objects, which are gone.
        del self.env["HEARTH_DB"]
        self.copy_database("second")
        self.drift_in("second")
        self.hearth("destroy", "demo")

    def recover(self, name):
        scene = SCENES[name]
        templates = [scene.template(stage) for stage in range(len(STAGES))]
        heats, _ = self.play_on_heat(name, templates)

        def look_for_duplicates(stage, run):
            self.assert_settled()
            finder = run.finder
            owned = Counter(
                map(finder.collection_path, filter(finder.has_own_id, finder.definitions))
            )
            self.assertEqual(
                [place for place in owned if run.engine.creates[place] > owned[place]], []
            )

        ours, we_said = self.play(KilledHearth, scene, templates[:1], look_for_duplicates)
        if faults := unexplained(name, heats, ours):
            self.fail("\n".join(["", *faults, *we_said]))


for chosen in CHOSEN:
    setattr(Scenes, f"test_{chosen}", lambda self, name=chosen: self.live(name))
    setattr(Scenes, f"test_{chosen}_after_kills", lambda self, name=chosen: self.recover(name))
