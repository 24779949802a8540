"""The life of examples/web-tier."""

from cloud_case import AODH, DESIGNATE, NEUTRON, NOVA, OCTAVIA, CloudCase
from guests import send
from harness import SOURCE
from loopback import free_port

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

    def await_status(self, command, status):
        def last():
            entry = self.json("history", "demo")[-1]
            return entry["command"], entry["status"]

        self.wait_until(lambda: last() == (command, status))

    def act(self, origin, action, server_status):
        url = f"{origin}/v1/admin/stacks/demo/{self.json('show', 'demo')['id']}/actions"
        self.assertEqual(send(url, {action: None}, Content_Type="application/json")[0], 200)
        self.await_status(action, f"{action.upper()}_COMPLETE")
        found = {each["status"] for each in self.api.get(NOVA, "servers/detail")}
        self.assertEqual(found, {server_status})

    def test_an_alarm_scales_it_and_a_change_reaches_one_server_at_a_time(self):
        address = f"127.0.0.1:{free_port()}"
        origin = f"http://{address}"
        self.start("serve", "--listen", address, "--allow", "openstack")
        domain = f"--parameter=domain={self.name}.example."
        self.hearth("deploy", "demo", "-t", EXAMPLE, domain, "--signal-url", origin)
        self.confirm(2)

        alarm = self.api.send(AODH, "GET", f"alarms/{self.ids()['busy']}")
        self.assertEqual(send(alarm["alarm_actions"][0], {"current": "alarm"})[0], 200)
        self.await_status("scale", "UPDATE_COMPLETE")
        first = self.confirm(3)

        self.act(origin, "suspend", "SUSPENDED")
        self.act(origin, "resume", "ACTIVE")

        change = "--parameter=greeting=Goodbye"
        said = self.hearth("deploy", "demo", change, "--lock-timeout=1m").stderr
        self.assertEqual(self.confirm(3) & first, set())
        steps = [line.split() for line in said.splitlines()]
        self.assertEqual(
            [
                step[0]
                for step in steps
                if step[1:] and step[1].endswith("/server") and "COMPLETE" in step[0]
            ],
            ["CREATE_COMPLETE", "DELETE_COMPLETE"] * 3,
            said,
        )

        self.destroy()
        self.assertEqual(self.api.get(OCTAVIA, "lbaas/loadbalancers"), [])
        self.assertEqual(self.api.send(DESIGNATE, "GET", "zones")["zones"], [])
