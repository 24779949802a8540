"""Nova's types."""

from cloud_case import CINDER, NEUTRON, NOVA, CloudCase, attr, present
from effects import ref

NETWORK = {
    "net": ("Neutron::Net", {"name": "inner"}),
    "subnet": ("Neutron::Subnet", {"network": ref("net"), "cidr": "10.2.0.0/24"}),
}
BASIC = {"image": "cirros", "flavor": "m1.tiny", "user_data_format": "RAW"}
NO_NETWORK = [{"allocate_network": "none"}]


class Servers(CloudCase):
    def addresses(self, server):
        ports = self.api.get(NEUTRON, f"ports?device_id={server}")
        return sorted(each["ip_address"] for port in ports for each in port["fixed_ips"])

    def user_data(self, server):
        return self.user_data_of(server).decode()

    def test_a_server_is_changed_in_place_and_then_replaced(self):
        def deploy(action, **properties):
            fixed = {
                "key_name": ref("key"),
                "config_drive": True,
                "security_groups": [ref("firewall")],
                "scheduler_hints": {"group": ref("group")},
            }
            resources = {
                **NETWORK,
                "key": ("Nova::KeyPair", {"name": "key"}),
                "group": ("Nova::ServerGroup", {"policies": ["soft-affinity"]}),
                "firewall": ("Neutron::SecurityGroup", {"name": "wall"}),
                "server": ("Nova::Server", {**BASIC, **fixed, **properties}),
            }
            self.stack(resources, {"inner": attr("server", "networks", "inner")})
            self.assertEqual(self.preview()["server"], action)
            self.deploy()
            self.assert_settled()
            return self.ids()["server"]

        by_nova = {"network": ref("net"), "fixed_ip": "10.2.0.5"}
        by_hearth = {"subnet": ref("subnet"), "fixed_ip": "10.2.0.6"}
        server = deploy(
            "create", networks=[by_nova], metadata={"a": 1}, tags=["x"], user_data="one"
        )
        path = f"servers/{server}"
        self.assert_has(
            NOVA, path, key_name="key", config_drive="True", metadata={"a": "1"}, tags=["x"]
        )
        self.assert_has(NOVA, f"os-server-groups/{self.ids()['group']}", members=[server])
        self.assertEqual((self.addresses(server), self.user_data(server)), (["10.2.0.5"], "one"))

        image = self.add_image("newer: 2")
        changes = {"name": "named", "image": "newer: 2", "networks": [by_hearth]}
        deploy(
            "update",
            **changes,
            metadata={"b": "ü"},
            user_data="two",
            user_data_update_policy="REBUILD",
        )
        shown = self.assert_has(NOVA, path, name="named", metadata={"b": "ü"}, tags=[])
        self.assertEqual(shown["image"]["id"], image)
        self.assertEqual((self.addresses(server), self.user_data(server)), (["10.2.0.6"], "two"))

        successor = deploy("replace", **changes, user_data="three")
        self.assertEqual([each["id"] for each in self.api.get(NOVA, "servers")], [successor])
        (port,) = self.api.get(NEUTRON, f"ports?network_id={self.ids()['net']}")
        self.assertEqual(port["security_groups"], [self.ids()["firewall"]])
        self.assertEqual(self.json("outputs", "demo"), {"inner": ["10.2.0.6"]})

        self.api.send(NOVA, "DELETE", f"servers/{successor}")
        self.wait_until(lambda: not self.api.get(NOVA, "servers"))
        self.hearth("watch", "demo", "--once")
        self.assertEqual(self.addresses(self.ids()["server"]), ["10.2.0.6"])
        self.destroy()

    def test_a_rollback_hands_back_what_the_replacements_took(self):
        def resources(generation, **nic):
            port = {
                "network": ref("net"),
                "fixed_ips": [{"ip_address": "10.2.0.9"}],
                "mac_address": f"fa:16:3e:00:00:0{generation}",
            }
            server = {**BASIC, "user_data": generation, "networks": [{"port": ref("port"), **nic}]}
            return {
                **NETWORK,
                "key": ("Nova::KeyPair", {"name": "key", "save_private_key": generation == 1}),
                "port": ("Neutron::Port", port),
                "server": ("Nova::Server", {**server, "key_name": ref("key")}),
            }

        self.stack(resources(1))
        self.deploy()
        ids, key = self.ids(), self.api.get(NOVA, "os-keypairs/key")["public_key"]
        doomed = ("Neutron::Port", {"network": "public", "name": ref("server")})  # a member may not
        self.stack({**resources(2), "doomed": doomed})
        self.assertIn("was rolled back", self.deploy("--enable-rollback", status=1).stderr)
        self.assertEqual(self.ids(), ids)
        self.assertEqual(self.addresses(ids["server"]), ["10.2.0.9"])
        self.assert_has(NOVA, "os-keypairs/key", public_key=key)

        # Nova takes a tag only as it attaches a port.
        self.stack(resources(1, tag="front"))
        self.deploy()
        self.assertEqual(self.ids(), ids)
        self.api.compute_version = "2.70"
        (attached,) = self.api.get(NOVA, f"servers/{ids['server']}/os-interface")
        self.assertEqual((attached["port_id"], attached["tag"]), (ids["port"], "front"))

    def test_block_device_mappings(self):
        disks = [
            {"image": "cirros", "volume_size": 1, "delete_on_termination": True},
            {"volume_id": ref("data"), "boot_index": -1},
        ]
        common = {"flavor": "m1.tiny", "networks": NO_NETWORK}
        old_form = [{"device_name": "vda", "volume_id": ref("root")}]
        self.stack(
            {
                "data": ("Cinder::Volume", {"size": 1}),
                "root": ("Cinder::Volume", {"size": 1, "image": "cirros"}),
                "new": ("Nova::Server", {**common, "block_device_mapping_v2": disks}),
                "old": ("Nova::Server", {**common, "block_device_mapping": old_form}),
            }
        )
        self.deploy()
        ids = self.ids()
        self.assertCountEqual(
            [
                (volume["attachments"][0]["server_id"], volume["bootable"])
                for volume in self.api.get(CINDER, "volumes/detail")
            ],
            [(ids["new"], "true"), (ids["new"], "false"), (ids["old"], "true")],
        )
        self.assert_settled()
        self.hearth("destroy", "demo")
        self.wait_until(lambda: not self.api.belongings())  # Nova deletes its volume afterwards

    def test_a_server_that_cannot_be_placed_fails_with_the_cause_and_is_replaced(self):
        def servers(hints):
            properties = {**BASIC, "networks": NO_NETWORK, "scheduler_hints": {"group": ref("g")}}
            second = {**properties, "name": attr("first", "name"), "scheduler_hints": hints}
            return {
                "g": ("Nova::ServerGroup", {}),
                "first": ("Nova::Server", properties),
                "second": ("Nova::Server", present(**second)),
            }

        self.stack(servers({"group": ref("g")}))
        self.assertIn("No valid host", self.deploy(status=1).stderr)
        self.stack(servers(None))
        self.deploy()
        statuses = [each["status"] for each in self.api.get(NOVA, "servers/detail")]
        self.assertEqual(statuses, ["ACTIVE", "ACTIVE"])
        self.destroy()

    def test_the_constraints(self):
        net = self.api.make(NEUTRON, "networks", "network", name="net")
        self.api.make(
            NEUTRON,
            "subnets",
            "subnet",
            network_id=net["id"],
            cidr="10.3.0.0/24",
            ip_version=4,
            name="subnet",
        )
        self.api.make(NOVA, "os-keypairs", "keypair", name="key")
        self.api.make(CINDER, "volumes", "volume", name="disk", size=1)
        names = {
            "nova.flavor": "m1.tiny",
            "nova.keypair": "key",
            "glance.image": "cirros",
            "neutron.network": net["id"],
            "neutron.subnet": "subnet",
            "neutron.security_group": "default",
            "cinder.volume": "disk",
        }
        self.template(
            "parameters:\n"
            + "".join(
                f"  {each}: {{type: string, constraints: [{{custom_constraint: {each}}}]}}\n"
                for each in names
            )
        )
        self.preview(*(f"--parameter={each}={name}" for each, name in names.items()))
        refusal = self.deploy(*(f"--parameter={each}=absent" for each in names), status=1).stderr
        for each in names:
            self.assertIn(f"fails the constraint {each}: there is no", refusal)
