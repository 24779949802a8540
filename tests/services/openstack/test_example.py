"""The life of examples/openstack, as the `openstack` client sees it."""

from cloud_case import NEUTRON, NOVA, CloudCase
from harness import SOURCE

EXAMPLE = SOURCE / "examples" / "openstack" / "main.yaml"
SERVERS = ["web/0/server", "web/1/server"]
CHANGES = ["--parameter=flavor=m1.small", "--parameter=gigabytes=2", "--parameter=open_port=443"]
GREETING = "--parameter=greeting=Goodbye"


class Example(CloudCase):
    def confirm(self, flavor, gigabytes, open_port):
        """The cloud has what the stack says, joined as the template says. Gives the ids."""
        ids, outputs = self.ids(), self.json("outputs", "demo")
        servers, ports, (address,), (volume,), rules = self.openstack(
            "server list",
            "port list --long",
            "floating ip list",
            "volume list",
            f"security group rule list --ingress {ids['network/firewall']}",
        )
        self.assertCountEqual(
            [(each["ID"], each["Name"], each["Status"], each["Flavor"]) for each in servers],
            [(ids[path], f"demo-web-{i}", "ACTIVE", flavor) for i, path in enumerate(SERVERS)],
        )
        self.assertCountEqual(
            [
                (each["ID"], each["Fixed IP Addresses"][0]["ip_address"])
                for each in ports
                if each["Device Owner"] != "network:router_interface"
            ],
            [(ids[f"web/{i}/port"], ip) for i, ip in enumerate(outputs["private_addresses"])],
        )
        for i, path in enumerate(SERVERS):
            (attached,) = self.api.get(NOVA, f"servers/{ids[path]}/os-interface")
            self.assertEqual(attached["port_id"], ids[f"web/{i}/port"])
        self.assertEqual(
            (address["Floating IP Address"], address["Port"]),
            (outputs["address"], ids["web/0/port"]),
        )
        self.assertEqual(
            (volume["ID"], volume["Size"], [each["server_id"] for each in volume["Attached to"]]),
            (ids["data"], gigabytes, [ids["web/0/server"]]),
        )
        self.assertCountEqual(
            [rule["Port Range"] for rule in rules], ["22:22", f"{open_port}:{open_port}"]
        )
        return ids

    def changed(self, before, after):
        return sorted(path for path in before if before[path] != after[path])

    def test_from_creation_to_destruction(self):
        self.hearth("deploy", "demo", "-t", EXAMPLE)
        created = self.confirm("m1.tiny", 1, 80)
        self.assertIn("PRIVATE KEY", self.hearth("outputs", "demo", "private_key").stdout)
        self.assertNotIn("PRIVATE KEY", self.hearth("show", "demo/key").stdout)

        self.hearth("deploy", "demo", *CHANGES)
        self.assertEqual(self.confirm("m1.small", 2, 443), created)

        # Nova makes both new servers, but hearth never hears of them.
        self.kill_after_writes(["deploy", "demo", GREETING], (NOVA, "/servers$", 2))
        made = {server["ID"] for server in self.openstack("server list")[0]} - {*created.values()}
        self.hearth("deploy", "demo", GREETING)
        replaced = self.confirm("m1.small", 2, 443)
        self.assertEqual(self.changed(created, replaced), SERVERS)
        self.assertEqual({replaced[path] for path in SERVERS}, made)

        self.api.send(NEUTRON, "DELETE", f"ports/{replaced['web/0/port']}")
        self.hearth("deploy", "demo", "--refresh")
        repaired = self.confirm("m1.small", 2, 443)
        self.assertEqual(self.changed(replaced, repaired), ["web/0/port"])
        self.assert_settled()

        mount = f"{repaired['web/0/server']}:{repaired['data']}"
        self.adopt(EXAMPLE, {**repaired, "mount": mount}, *CHANGES, GREETING)
        self.hearth("deploy", "demo")
        self.assertEqual(self.changed(repaired, self.confirm("m1.small", 2, 443)), ["mount"])

        self.hearth("destroy", "demo")
        kinds = "server", "keypair", "volume", "floating ip", "port", "router"
        *left, networks, groups = self.openstack(
            *(f"{kind} list" for kind in kinds), "network list", "security group list"
        )
        self.assertEqual(left, [[] for _ in kinds])
        self.assertEqual([each["Name"] for each in networks], ["public"])
        self.assertEqual([each["Name"] for each in groups], ["default"])

        # For the first database, everything is gone already.
        del self.env["HEARTH_DB"]
        self.hearth("destroy", "demo")
        self.assertEqual(self.json("list"), [])
