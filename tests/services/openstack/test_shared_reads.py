"""Resources share their reads, and see just what a request of their own would show."""

import json
import re

from cloud_case import CINDER, NEUTRON, NOVA, CloudCase
from effects import ref

NETWORK = {
    "net": ("Neutron::Net", {}),
    "subnet": ("Neutron::Subnet", {"network": ref("net"), "cidr": "10.2.0.0/24"}),
}


def node(name):
    server = {"image": "cirros", "flavor": "m1.tiny", "networks": [{"port": ref(f"{name}_port")}]}
    ends = {"instance_uuid": ref(name), "volume_id": ref(f"{name}_disk")}
    return {
        name: ("Nova::Server", server),
        f"{name}_port": ("Neutron::Port", {"network": ref("net")}),
        f"{name}_disk": ("Cinder::Volume", {"size": 1}),
        f"{name}_mount": ("Cinder::VolumeAttachment", ends),
    }


class SharedReads(CloudCase):
    def gets(self, *argv):
        return re.findall(r"GET http://[^/]+(\S+): ", self.hearth(*argv, "--verbose").stderr)

    def shown(self, path):
        return self.json("show", f"demo/{path}")["attributes"]["show"]

    def drift(self):
        return {step["path"]: step["action"] for step in self.json("refresh", "demo")["drift"]}

    def test_three_nodes_are_read_as_one(self):
        self.stack({**NETWORK, **node("a"), **node("b"), **node("c")})
        lookups = [url for url in self.gets("deploy", "demo", "-t", "main.yaml") if "cirros" in url]
        self.assertEqual(lookups, ["/v2/images?name=cirros"])

        # For each collection one request by id at the most, and then a list.
        self.assertLessEqual(len(self.gets("refresh", "demo")), 12)
        ids = self.ids()
        self.api.compute_version = "latest"
        for name in "abc":
            for path, service, collection in (
                (name, NOVA, "servers"),
                (f"{name}_port", NEUTRON, "ports"),
                (f"{name}_disk", CINDER, "volumes"),
            ):
                real = self.api.get(service, f"{collection}/{ids[path]}")
                self.assertEqual(self.shown(path), real, path)

        self.api.send(NOVA, "DELETE", f"servers/{ids['c']}/os-volume_attachments/{ids['c_disk']}")
        self.wait_until(lambda: not self.api.get(NOVA, f"servers/{ids['c']}/os-volume_attachments"))
        self.assertEqual(self.drift(), {"c_mount": "delete"})
        self.destroy()

    def test_a_name_is_looked_up_once_unless_the_run_changes_its_meaning(self):
        addresses = {
            f"address{number}": ("Neutron::FloatingIP", {"floating_network": "public"})
            for number in range(3)
        }
        self.stack({"net": ("Neutron::Net", {"name": "inner"}), **addresses})
        sent = self.gets("deploy", "demo", "-t", "main.yaml")
        self.assertEqual([url for url in sent if "public" in url], ["/v2.0/networks?name=public"])

        self.stack(
            {
                "net": ("Neutron::Net", {"name": "former"}),
                "new": ("Neutron::Net", {"name": "inner"}),
                "port": ("Neutron::Port", {"network": "inner"}),
            }
        )
        template = json.loads((self.folder / "main.yaml").read_text())
        template["resources"]["port"]["depends_on"] = ["net", "new"]
        self.write("main.yaml", json.dumps(template))
        self.deploy()
        self.assert_has(NEUTRON, f"ports/{self.ids()['port']}", network_id=self.ids()["new"])
        self.destroy()

    def test_what_is_not_on_the_page_is_asked_for_by_id(self):
        names = [f"n{number}" for number in range(6)]
        self.stack({name: ("Neutron::Net", {"name": name}) for name in names})
        self.deploy()
        self.api.send(NEUTRON, "POST", "networks", {"networks": [{}] * 58})
        ids = self.ids()
        self.api.send(NEUTRON, "PUT", f"networks/{ids['n3']}", {"network": {"name": "other"}})
        self.api.send(NEUTRON, "DELETE", f"networks/{ids['n4']}")
        self.assertEqual(self.drift(), {"n3": "update", "n4": "delete"})
