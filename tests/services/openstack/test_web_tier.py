"""The life of examples/web-tier."""

from cloud_case import DESIGNATE, NEUTRON, NOVA, OCTAVIA, CloudCase
from harness import SOURCE

EXAMPLE = SOURCE / "examples" / "web-tier" / "main.yaml"


class WebTier(CloudCase):
    def confirm(self, count):
        """The name leads to the load balancer, and that to each server. Gives the servers' ids."""
        ids = self.ids()
        record = self.api.send(DESIGNATE, "GET", f"zones/{ids['zone']}/recordsets/{ids['www']}")
        (address,) = self.api.get(NEUTRON, "floatingips")
        (balancer,) = self.api.get(OCTAVIA, "lbaas/loadbalancers")
        self.assertEqual(
            (record["name"], record["records"], address["port_id"]),
            (
                f"www.{self.name}.example.",
                [address["floating_ip_address"]],
                balancer["vip_port_id"],
            ),
        )
        self.api.await_deletions()
        servers = self.api.get(NOVA, "servers/detail")
        self.assertEqual(len(servers), count)
        self.assertCountEqual(
            [
                each["address"]
                for each in self.api.get(OCTAVIA, f"lbaas/pools/{ids['pool']}/members")
            ],
            [ports[0]["addr"] for each in servers for ports in each["addresses"].values()],
        )
        return {each["id"] for each in servers}

    def test_a_change_reaches_one_server_at_a_time(self):
        self.hearth("deploy", "demo", "-t", EXAMPLE, f"--parameter=domain={self.name}.example.")
        first = self.confirm(2)

        said = self.hearth("deploy", "demo", "--parameter=greeting=Goodbye").stderr
        self.assertEqual(self.confirm(2) & first, set())
        steps = [line.split() for line in said.splitlines()]
        self.assertEqual(
            [
                step[0]
                for step in steps
                if step[1:] and step[1].endswith("/server") and "COMPLETE" in step[0]
            ],
            ["CREATE_COMPLETE", "DELETE_COMPLETE"] * 2,
            said,
        )

        self.destroy()
        self.assertEqual(self.api.get(OCTAVIA, "lbaas/loadbalancers"), [])
        self.assertEqual(self.api.send(DESIGNATE, "GET", "zones")["zones"], [])
