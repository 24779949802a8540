"""What changes behind a resource, and what other people do to it."""

import json

from cloud_case import CINDER, GLANCE, KEYSTONE, NEUTRON, NOVA, PASSWORD, CloudCase, attr
from effects import ref
from test_servers import BASIC, NETWORK, NO_NETWORK

BARE = {**BASIC, "networks": NO_NETWORK}
ATTACHED = {
    "server": ("Nova::Server", BARE),
    "disk": ("Cinder::Volume", {"size": 1}),
    "mount": (
        "Cinder::VolumeAttachment",
        {"instance_uuid": ref("server"), "volume_id": ref("disk")},
    ),
}


class Attributes(CloudCase):
    def test_outputs_have_what_the_run_has_changed_behind_a_resource(self):
        self.stack(
            NETWORK | {"value": ("Heat::Value", {"value": attr("net", "subnets")})},
            {"subnets": attr("value", "value"), "whole": attr("net")},
        )
        self.deploy()
        outputs = self.json("outputs", "demo")
        self.assertEqual(
            [outputs["subnets"], outputs["whole"]["subnets"]], [[self.ids()["subnet"]]] * 2
        )
        self.assertNotIn("show", outputs["whole"])
        self.assertEqual(self.preview(), {})
        self.stack({"net": NETWORK["net"]}, {"subnets": attr("net", "subnets")})
        self.deploy()
        self.assertEqual(self.json("outputs", "demo"), {"subnets": []})

    def test_what_was_given_the_earlier_value_is_not_changed_unasked(self):
        group = "Nova::ServerGroup", {"name": {"list_join": ["-", ["g"], attr("net", "subnets")]}}
        self.stack(NETWORK | {"group": group}, {"subnets": attr("net", "subnets")})
        self.assertIn("group was given an attribute that has changed", self.deploy().stderr)
        self.assertEqual(self.preview(), {})
        self.deploy()
        self.assertEqual(self.json("outputs", "demo"), {"subnets": [self.ids()["subnet"]]})

    def test_a_childs_floating_ip_waits_for_its_parents_router_and_shows_in_its_outputs(self):
        self.stack(
            {
                "port": ("Neutron::Port", {"network": {"get_param": "net"}}),
                "server": ("Nova::Server", {**BASIC, "networks": [{"port": ref("port")}]}),
                "address": ("Neutron::FloatingIP", {"floating_network": "public"}),
                "link": (
                    "Neutron::FloatingIPAssociation",
                    {
                        "floatingip_id": ref("address"),
                        "port_id": attr("server", "addresses", "inner", 0, "port"),
                    },
                ),
            },
            {
                "all": attr("server", "networks", "inner"),
                "floating": attr("address", "floating_ip_address"),
            },
        )
        child = json.loads((self.folder / "main.yaml").read_text())
        self.write("child.yaml", json.dumps({**child, "parameters": {"net": {"type": "string"}}}))
        self.template("""
            resources:
              child: {type: child.yaml, properties: {net: {get_resource: net}}}
              net: {type: OS::Neutron::Net, properties: {name: inner}}
              subnet:
                type: OS::Neutron::Subnet
                properties: {network: {get_resource: net}, cidr: 10.2.0.0/24}
              router:
                type: OS::Neutron::Router
                properties: {external_gateway_info: {network: public}}
              link:
                type: OS::Neutron::RouterInterface
                properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
            outputs: {child: {value: {get_attr: [child]}}}
        """)
        self.deploy()
        self.assertCountEqual(
            self.resources()["child"]["depends_on"], ["net", "subnet", "router", "link"]
        )
        outputs = self.json("outputs", "demo")["child"]
        self.assertEqual(outputs["all"][1:], [outputs["floating"]])
        self.assertEqual(self.preview(), {})
        self.destroy()


class Others(CloudCase):
    def status(self, server):
        shown = self.api.get(NOVA, f"servers/{server}")
        return shown["OS-EXT-STS:task_state"] or shown["status"]

    def steps(self):
        return {
            step["path"]: step for step in self.json("preview", "demo", "-t", "main.yaml")["steps"]
        }

    def test_a_colleague_cannot_lose_a_key_pair(self):
        self.stack({"key": ("Nova::KeyPair", {"name": "key", "save_private_key": True})})
        self.deploy()
        user = self.admin.make(KEYSTONE, "users", "user", name=f"{self.name}-2", password=PASSWORD)
        (role,) = self.admin.get(KEYSTONE, "roles?name=member")
        self.admin.send(
            KEYSTONE, "PUT", f"projects/{self.api.project}/users/{user['id']}/roles/{role['id']}"
        )
        settings = json.loads((self.folder / "clouds.yaml").read_text())
        settings["clouds"]["test"]["auth"]["username"] = user["name"]
        self.write("clouds.yaml", json.dumps(settings))
        for argv in ["deploy", "demo", "--refresh"], ["destroy", "demo"]:
            self.assertIn("who cannot see it", self.hearth(*argv, status=1).stderr)
        self.assertEqual(len(self.api.get(NOVA, "os-keypairs")), 1)

    def test_a_users_own_resize_is_not_confirmed(self):
        self.stack({"server": ("Nova::Server", BARE)})
        self.deploy()
        server = self.ids()["server"]
        self.api.send(NOVA, "POST", f"servers/{server}/action", {"resize": {"flavorRef": "2"}})
        self.wait_until(lambda: self.status(server) == "VERIFY_RESIZE")
        self.stack({"server": ("Nova::Server", {**BARE, "name": "renamed"})})
        self.deploy()
        self.stack({"server": ("Nova::Server", {**BARE, "metadata": {"a": "b"}})})
        self.assertIn("somebody has resized", self.deploy(status=1).stderr)
        self.assertEqual(self.status(server), "VERIFY_RESIZE")

    def test_an_imported_server_keeps_its_disk_and_takes_its_port_along(self):
        image = self.add_image("daily")
        self.stack(NETWORK)
        self.deploy()
        ids = self.ids()
        port = self.api.make(NEUTRON, "ports", "port", network_id=ids["net"], name="server-port-0")
        server = self.api.make(
            NOVA,
            "servers",
            "server",
            name="s",
            imageRef=image,
            flavorRef="1",
            networks=[{"port": port["id"]}],
        )["id"]
        self.wait_until(lambda: self.status(server) == "ACTIVE")
        self.api.send(GLANCE, "DELETE", f"images/{image}")
        self.add_image("daily")
        properties = {**BASIC, "image": "daily", "networks": [{"subnet": ref("subnet")}]}
        self.stack(NETWORK | {"server": ("Nova::Server", properties)})
        self.assertIn(
            "no longer means",
            self.hearth("import", "demo", "-t", "main.yaml", f"--resource=server={server}").stderr,
        )
        self.assert_settled()
        self.destroy()

    def test_a_mode_changes_under_a_server_and_a_shelved_one_holds_nothing_up(self):
        self.stack(ATTACHED, {"status": attr("disk", "status")})
        self.deploy()
        self.assertEqual(self.json("outputs", "demo"), {"status": "in-use"})
        self.stack(ATTACHED | {"disk": ("Cinder::Volume", {"size": 1, "read_only": True})})
        self.assertTrue(self.steps()["disk"]["destructive"])
        self.deploy()
        ids = self.ids()
        volume = self.assert_has(CINDER, f"volumes/{ids['disk']}", status="in-use")
        self.assertEqual(volume["metadata"]["readonly"], "True")
        self.assert_settled()

        self.api.send(NOVA, "POST", f"servers/{ids['server']}/action", {"shelve": None})
        self.wait_until(lambda: self.status(ids["server"]) == "SHELVED_OFFLOADED")
        self.assert_has(CINDER, f"volumes/{ids['disk']}", status="reserved")
        self.stack(
            ATTACHED | {"disk": ("Cinder::Volume", {"size": 1, "read_only": True, "name": "new"})}
        )
        self.deploy("--timeout=2m")
        self.destroy()

    def test_rules_that_neutron_takes_for_one_cost_no_traffic(self):
        def deploy(*rules, status=0):
            self.stack({"group": ("Neutron::SecurityGroup", {"rules": rules})})
            self.deploy(status=status)
            held = self.api.get(NEUTRON, f"security-groups/{self.ids()['group']}")[
                "security_group_rules"
            ]
            return [
                (rule["port_range_min"], rule["description"] or "")
                for rule in held
                if rule["direction"] == "ingress"
            ]

        ssh = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
        self.assertEqual(deploy(ssh), [(22, "")])
        twins = {**ssh, "description": "a"}, {**ssh, "protocol": "6", "description": "b"}
        self.assertEqual(deploy(*twins), [(22, "a")])
        self.assert_settled()
        self.assertEqual(deploy({**ssh, "protocol": "nonsense"}, status=1), [(22, "a")])

    def test_a_create_that_a_leaving_port_blocks_says_how_to_go_on(self):
        port = "Neutron::Port", {"network": ref("net"), "fixed_ips": [{"ip_address": "10.2.0.7"}]}
        self.stack(NETWORK | {"old": port})
        self.deploy()
        self.stack(NETWORK | {"new": port})
        self.assertRegex(self.deploy(status=1).stderr, "old, of the same type, .*moved_from")

    def test_an_endpoint_may_lack_its_version(self):
        self.describe_cloud(
            compute_endpoint_override=f"http://127.0.0.1:{NOVA}",
            block_storage_endpoint_override=f"http://127.0.0.1:{CINDER}/",
        )
        self.stack({"disk": ATTACHED["disk"], "group": ("Nova::ServerGroup", {})})
        self.deploy()
        self.assertEqual(sorted(self.api.belongings()), ["os-server-groups", "volumes"])
        self.destroy()
