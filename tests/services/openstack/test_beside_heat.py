"""Each type beside Heat on the same cloud. COMPARE names the cases to run, or is "all".

With COMPARE_KEEP=DIR, Heat's results are kept there and used again while a case is unchanged.
"""

import json
import os
import re

from cloud_case import CINDER, HEAT, NEUTRON, CloudCase
from comparison import STAGES, Hearth, Heat, kept, outdated, play, unexplained
from comparison_cases import CASES
from comparison_differences import DIFFERENCES, OTHER_UPDATES
from comparison_scenes import SCENES
from harness import SOURCE

SAMPLE = "server_group qos_bandwidth_limit_rule security_group_rule"
ASKED = os.environ.get("COMPARE", SAMPLE)
CHOSEN = list(CASES) if ASKED == "all" else [each for each in ASKED.split() if each not in SCENES]

# Heat cannot send these to a Nova that has the microversion 2.57. test_guests.py has the transport.
UNCOMPARED = {
    "OS::Nova::Server": {"personality", "software_config_transport", "deployment_swift_data"},
    "OS::Nova::Quota": {
        "injected_files",
        "injected_file_content_bytes",
        "injected_file_path_bytes",
        "fixed_ips",
        "floating_ips",
        "security_groups",
        "security_group_rules",
    },
}


class Coverage(CloudCase):
    role = "admin"

    def setUp(self):
        super().setUp()
        self.names = [each["name"] for each in self.json("types") if each["plugin"] == "openstack"]
        self.offered = self.api.get(HEAT, "resource_types")  # not those whose service is missing
        self.assertIn("OS::Nova::Server", self.names)

    def schemas(self):
        """Yields each type's name, and its properties in Heat and in hearth."""
        for name in sorted({*self.names} & {*self.offered}):
            heats = self.api.send(HEAT, "GET", f"resource_types/{name}")["properties"]
            yield name, heats, self.json("types", name)["properties"]

    def test_the_cases_have_every_property_that_both_engines_take(self):
        resources = [
            resource
            for case in [*CASES.values(), *SCENES.values()]
            for stage in range(len(STAGES))
            for resource in case.template(stage)["resources"].values()
        ]
        self.assertEqual({*self.names} - {each["type"] for each in resources}, set())
        unused = [
            f"{name}.{key}"
            for name, heats, ours in self.schemas()
            for key in heats
            if "Not supported" not in ours[key].get("description", "")
            and key not in UNCOMPARED.get(name, ())
            and not any(each["type"] == name and key in each["properties"] for each in resources)
        ]
        self.assertEqual(unused, [])

    def test_properties_change_in_place_where_they_do_in_heat(self):
        found = {
            f"{name}.{key}"
            for name, heats, ours in self.schemas()
            for key, heat in heats.items()
            if not ours[key].get("description", "").startswith(("Not supported", "No effect"))
            and (heat["update_allowed"], heat["immutable"])
            != (
                ours[key].get("update") in ("in_place", "destructive"),
                ours[key].get("update") == "never",
            )
        }
        known = {each for each in OTHER_UPDATES if each.split(".")[0] in self.offered}
        self.assertEqual(found, known)

    def test_each_of_heats_types_is_there_or_said_to_be_lacking(self):
        others = [name for name in self.offered if not name.startswith("OS::Heat::")]
        resources = {f"r{number}": {"type": name} for number, name in enumerate(others)}
        self.write(
            "main.yaml",
            json.dumps({"heat_template_version": "wallaby", "resources": resources}, indent=1),
        )
        said = self.hearth("validate", "-t", "main.yaml", status=1).stderr
        self.assertIn("hearth lacks", said)
        self.assertEqual(re.findall(r'no resource type "(.*?)"(?!; hearth lacks)', said), [])

    def test_the_manual_gives_the_reason_for_each_difference(self):
        page = (SOURCE / "docs" / "compatibility.md").read_text()
        self.assertEqual(
            [
                words
                for words in [*DIFFERENCES.values(), *OTHER_UPDATES.values()]
                if words not in page
            ],
            [],
        )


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
            volume = self.add_available("volumes", "volume", size=1)
            made = self.add_available("snapshots", "snapshot", volume_id=volume)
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

    def compare(self, name):
        case = CASES[name]
        templates = [case.template(stage) for stage in range(len(STAGES))]
        heats, heat_said = kept(templates, lambda: self.play(Heat, case, templates))
        ours, we_said = self.play(Hearth, case, templates)
        if faults := unexplained(name, heats, ours) + outdated(name, heats, ours):
            self.fail("\n".join(["", *faults, *heat_said, *we_said]))


for chosen in CHOSEN:
    setattr(Comparison, f"test_{chosen}", lambda self, name=chosen: self.compare(name))
