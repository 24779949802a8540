"""Each type beside Heat on the same cloud. COMPARE names the cases to run, or is "all".

With COMPARE_KEEP=DIR, Heat's results are kept there and used again while a case is unchanged.
"""

import hashlib
import json
import os
import re
from pathlib import Path

from cloud_case import CINDER, HEAT, NEUTRON, CloudCase
from comparison import STAGES, Hearth, Heat, differences, play
from comparison_cases import CASES
from comparison_differences import DIFFERENCES
from harness import SOURCE

SAMPLE = "server_group qos_bandwidth_limit_rule security_group_rule"
ASKED = os.environ.get("COMPARE", SAMPLE)
CHOSEN = list(CASES) if ASKED == "all" else ASKED.split()

# Heat refuses these on any Nova from 2.57 on.
UNCOMPARED = {"OS::Nova::Server": {"personality"}}


class Coverage(CloudCase):
    role = "admin"

    def test_the_cases_have_every_property_that_both_engines_take(self):
        names = [each["name"] for each in self.json("types") if each["plugin"] == "openstack"]
        self.assertIn("OS::Nova::Server", names)
        for name in names:
            ours = self.json("types", name)["properties"]
            refused = {key for key in ours if "Not supported" in ours[key].get("description", "")}
            heats = self.api.send(HEAT, "GET", f"resource_types/{name}")["properties"]
            used = {
                key
                for case in CASES.values()
                for stage in range(len(STAGES))
                for resource in case.template(stage)["resources"].values()
                if resource["type"] == name
                for key in resource["properties"]
            }
            self.assertEqual(set(heats) - used - refused - UNCOMPARED.get(name, set()), set(), name)

    def test_the_manual_gives_the_reason_for_each_difference(self):
        page = (SOURCE / "docs" / "compatibility.md").read_text()
        self.assertEqual([words for words in DIFFERENCES.values() if words not in page], [])


class Comparison(CloudCase):
    def furnish(self, template):
        """Makes what the template names and cannot make, and gives its parameters."""
        text, parameters = json.dumps(template), {}
        if '"other"' in text:
            self.add_image("other")
        if '"type-a"' in text:
            known = [each["name"] for each in self.admin.get(CINDER, "types")]
            for name in {"type-a", "type-b"} - set(known):
                self.admin.make(CINDER, "types", "volume_type", name=name)
        if '"pool"' in text:
            self.api.make(
                NEUTRON,
                "subnetpools",
                "subnetpool",
                name="pool",
                prefixes=["10.200.0.0/16"],
                default_prefixlen=24,
            )
        if '"segmented"' in text:
            net = self.api.make(NEUTRON, "networks", "network", name="segmented")["id"]
            (segment,) = self.api.get(NEUTRON, f"segments?network_id={net}")
            self.api.send(
                NEUTRON, "PUT", f"segments/{segment['id']}", {"segment": {"name": "segment"}}
            )
            self.leftovers.append((NEUTRON, f"networks/{net}"))
        if '"snapshot_id"' in text:
            volume = self.api.make(CINDER, "volumes", "volume", size=1)["id"]
            self.wait_until(
                lambda: self.api.get(CINDER, f"volumes/{volume}")["status"] == "available"
            )
            made = self.api.make(CINDER, "snapshots", "snapshot", volume_id=volume)["id"]
            self.wait_until(
                lambda: self.api.get(CINDER, f"snapshots/{made}")["status"] == "available"
            )
            parameters["snapshot"] = {"type": "string", "default": made}
        return parameters

    def play(self, engine, case, templates):
        self.enter_project(case.role)
        self.leftovers = []
        parameters = self.furnish(templates)
        templates = [{**each, "parameters": parameters} for each in templates]
        try:
            return play(engine(self), self.api, templates)
        finally:
            for service, path in self.leftovers:
                self.api.send(service, "DELETE", path)

    def play_on_heat(self, case, templates):
        if "COMPARE_KEEP" not in os.environ:
            return self.play(Heat, case, templates)
        kept = Path(
            os.environ["COMPARE_KEEP"], hashlib.sha256(json.dumps(templates).encode()).hexdigest()
        )
        if not kept.exists():
            kept.write_text(json.dumps(self.play(Heat, case, templates)))
        return json.loads(kept.read_text())

    def compare(self, name):
        case = CASES[name]
        templates = [case.template(stage) for stage in range(len(STAGES))]
        heats, heat_said = self.play_on_heat(case, templates)
        ours, we_said = self.play(Hearth, case, templates)
        found = [(f"{name}/{path}", *values) for path, *values in differences(heats, ours)]
        unexplained = [
            f"{path}: Heat {json.dumps(heat):.200}, hearth {json.dumps(hearth):.200}"
            for path, heat, hearth in found
            if not any(re.fullmatch(pattern, path) for pattern in DIFFERENCES)
        ]
        outdated = [
            f"no longer differs: {pattern}"
            for pattern in DIFFERENCES
            if pattern.startswith(f"{name}/")
            and not any(re.fullmatch(pattern, each[0]) for each in found)
        ]
        if unexplained or outdated:
            self.fail("\n".join(["", *unexplained, *outdated, *heat_said, *we_said]))


for chosen in CHOSEN:
    setattr(Comparison, f"test_{chosen}", lambda self, name=chosen: self.compare(name))
