"""Neutron's and Cinder's types, and logging in."""

import json
import ssl

from cloud_case import CINDER, KEYSTONE, NEUTRON, NOVA, PASSWORD, CloudCase, attr, picker, present
from effects import ref
from fake_cloud import FakeCloud
from loopback import certify
from test_openstack import FakeCloudCase

FIRST, CHANGED, BARE = range(3)
PAIR = {"ip_address": "10.1.0.99", "mac_address": "fa:16:3e:00:00:99"}
ROUTE = {"destination": "10.9.0.0/16", "nexthop": "10.1.0.9"}


def every_network_type(stage, policy, outer):
    pick = picker(stage)
    common = {"name": pick("one", "two & ü"), "tags": pick(["a"], ["b", "c"])}
    switch = {"admin_state_up": pick(True, False), **common}
    net = present(
        **switch,
        port_security_enabled=pick(True, False),
        tenant_id={"get_param": "OS::project_id"},
        dns_domain=pick("one.example.", "two.example."),
        qos_policy=pick(None, policy),
        value_specs=pick({"mtu": 1400}, {"mtu": 1300}),
    )
    subnet = present(
        **common,
        network_id=ref("net"),
        cidr="10.1.0.0/24",
        dns_nameservers=pick(["10.1.0.53"], ["10.1.0.54", "10.1.0.53"]),
        enable_dhcp=pick(True, False),
        allocation_pools=[{"start": "10.1.0.10", "end": pick("10.1.0.20", *["10.1.0.30"] * 2)}],
        host_routes=pick(None, [ROUTE]),
    )
    six = present(
        network=ref("net"),
        cidr="2001:DB8:0::/64",
        ip_version=6,
        allocation_pools=[{"start": "2001:DB8::A", "end": "2001:db8:0::ff"}],
        gateway_ip=pick("", "2001:db8::1"),
    )
    port = present(
        **switch,
        network=ref("net"),
        fixed_ips=[{"subnet_id": ref("subnet"), "ip_address": pick("10.1.0.5", *["10.1.0.6"] * 2)}],
        mac_address="fa:16:3e:00:00:01",
        port_security_enabled=True,
        security_groups=pick([ref("group")], []),
        allowed_address_pairs=pick([{"ip_address": "10.1.0.64/28"}], [PAIR]),
        device_id=pick(None, "gadget"),
        device_owner=pick(None, "workshop"),
        dns_name=pick("one", "two"),
        qos_policy=pick(None, policy),
        **{"binding:vnic_type": pick(None, "direct")},
    )
    rules = pick(
        [{"protocol": "icmp", "remote_ip_prefix": "0.0.0.0/0"}, {"remote_mode": "remote_group_id"}],
        [{"protocol": "udp", "direction": "egress", "port_range_min": 1, "port_range_max": 65535}],
    )
    group = present(name=common["name"], description=pick("first", "second"), rules=rules)
    address = present(
        floating_network="public",
        floating_subnet=outer,
        port_id=pick(None, ref("port")),
    )
    plain = {"network": ref("net"), "fixed_ips": [{"subnet": ref("subnet")}]}
    target = ref(pick("left", "right", "right"))
    return {
        "net": ("Neutron::Net", net),
        "subnet": ("Neutron::Subnet", subnet),
        "six": ("Neutron::Subnet", six),
        "port": ("Neutron::Port", port),
        "left": ("Neutron::Port", {**plain, "port_security_enabled": False}),
        "right": ("Neutron::Port", {**plain, "mac_address": "FA:16:3E:00:00:0A"}),
        "router": ("Neutron::Router", {"external_gateway_info": {"network": "public"}}),
        "spare": (
            "Neutron::Router",
            present(**switch, external_gateway_info=pick(None, {"network": "public"})),
        ),
        "interface": (
            "Neutron::RouterInterface",
            {"router_id": ref("router"), "subnet_id": ref("subnet")},
        ),
        "group": ("Neutron::SecurityGroup", group),
        "rule": (
            "Neutron::SecurityGroupRule",
            {"security_group": ref("group"), "port_range_min": 22, "port_range_max": 22},
        ),
        "moving": ("Neutron::FloatingIP", {"floating_network_id": "public"}),
        "link": (
            "Neutron::FloatingIPAssociation",
            {"floatingip_id": ref("moving"), "port_id": target},
        ),
        "address": ("Neutron::FloatingIP", address),
    }


class Networks(CloudCase):
    def confirm(self, stage, ids, policy):
        pick = picker(stage)

        def confirm(collection, name, **wanted):
            return self.assert_has(NEUTRON, f"{collection}/{ids[name]}", **wanted)

        up, qos = pick(True, False, True), pick(None, policy)
        net = confirm(
            "networks",
            "net",
            admin_state_up=up,
            port_security_enabled=pick(True, False, False),
            dns_domain=pick("one.example.", "two.example.", ""),
            qos_policy_id=qos,
            mtu=pick(1400, 1300, 1300),
        )
        subnet = confirm(
            "subnets",
            "subnet",
            dns_nameservers=pick(["10.1.0.53"], ["10.1.0.54", "10.1.0.53"], []),
            enable_dhcp=up,
            allocation_pools=[{"start": "10.1.0.10", "end": pick("10.1.0.20", *["10.1.0.30"] * 2)}],
            host_routes=pick([], [ROUTE], []),
        )
        confirm("subnets", "six", gateway_ip=pick(None, "2001:db8::1", "2001:db8::1"))
        (default,) = self.api.get(NEUTRON, "security-groups?name=default")
        own_pair = {"ip_address": "10.1.0.64/28", "mac_address": "fa:16:3e:00:00:01"}
        port = confirm(
            "ports",
            "port",
            admin_state_up=up,
            fixed_ips=[{"subnet_id": ids["subnet"], "ip_address": f"10.1.0.{pick(5, 6, 6)}"}],
            security_groups=pick([ids["group"]], [], [default["id"]]),
            allowed_address_pairs=pick([own_pair], [PAIR], []),
            device_id=pick("", "gadget", ""),
            device_owner=pick("", "workshop", ""),
            dns_name=pick("one", "two", ""),
            qos_policy_id=qos,
            **{"binding:vnic_type": pick("normal", "direct", "normal")},
        )
        router = confirm("routers", "spare", admin_state_up=up)
        self.assertEqual(bool(router["external_gateway_info"]), stage == CHANGED)
        for each in net, subnet, port, router:
            self.assertRegex(each["name"], pick("^one$", "^two & ü$", "^demo-"))
            self.assertCountEqual(each["tags"], pick(["a"], ["b", "c"], []))
        group = confirm("security-groups", "group", description=pick("first", "second", ""))
        out, ssh = [("egress", None, None)] * 2, ("ingress", "tcp", None)
        self.assertCountEqual(
            [
                (rule["direction"], rule["protocol"], rule["remote_group_id"])
                for rule in group["security_group_rules"]
            ],
            pick(
                [ssh, ("ingress", "icmp", None), ("ingress", None, ids["group"]), *out],
                [ssh, ("egress", "udp", None)],
                [ssh, *out],
            ),
        )
        confirm("floatingips", "moving", port_id=ids[pick("left", "right", "right")])
        confirm("floatingips", "address", port_id=pick(None, ids["port"]))

    def meddle(self, ids):
        for path, key, changes in [
            (f"networks/{ids['net']}", "network", {"name": "other", "mtu": 1200}),
            (f"subnets/{ids['subnet']}", "subnet", {"dns_nameservers": ["10.1.0.53", "10.1.0.54"]}),
            (f"ports/{ids['port']}/tags", "tags", ["other"]),
            (f"routers/{ids['spare']}", "router", {"external_gateway_info": None}),
            (f"floatingips/{ids['moving']}", "floatingip", {"port_id": None}),
        ]:
            self.api.send(NEUTRON, "PUT", path, {key: changes})
        opening = {"security_group_id": ids["group"], "direction": "ingress", "protocol": "udp"}
        self.api.make(NEUTRON, "security-group-rules", "security_group_rule", **opening)
        return ["group", "link", "net", "port", "spare", "subnet"]

    def test_properties_are_set_changed_repaired_imported_and_taken_away(self):
        policy = self.admin.make(NEUTRON, "qos/policies", "policy", name=self.name, shared=True)
        (outer,) = self.api.get(NEUTRON, "networks?name=public")[0]["subnets"]
        self.stack(every_network_type(FIRST, self.name, outer))
        self.deploy()
        ids = self.ids()
        self.confirm(FIRST, ids, policy["id"])
        self.assert_settled()

        self.stack(every_network_type(CHANGED, self.name, outer))
        self.deploy()
        self.confirm(CHANGED, ids, policy["id"])

        meddled = self.meddle(ids)
        lines = self.hearth("watch", "demo", "--once", "-f", "json").stdout.splitlines()
        events = [json.loads(line) for line in lines]
        self.assertCountEqual([e["path"] for e in events if e["event"] == "drifted"], meddled)
        self.confirm(CHANGED, ids, policy["id"])

        self.adopt("main.yaml", {**ids, "link": f"{ids['moving']}:{ids['right']}"})
        self.assertEqual(self.preview(), {})

        self.stack(every_network_type(BARE, self.name, outer))
        self.deploy()
        self.confirm(BARE, ids, policy["id"])
        self.assert_settled()
        self.destroy()

    def test_a_rule_is_replaced_by_one_that_neutron_takes_for_the_same(self):
        for text in "first", "second":
            rule = {"security_group": "default", "description": text}
            self.stack({"rule": ("Neutron::SecurityGroupRule", rule)})
            self.deploy()
            self.assert_has(NEUTRON, f"security-group-rules/{self.ids()['rule']}", description=text)


class Administration(CloudCase):
    role = "admin"

    def test_a_provider_network(self):
        for external in False, True:
            properties = {"network_type": "vxlan", "segmentation_id": 70000, "shared": False}
            self.stack(
                {"net": ("Neutron::ProviderNet", {**properties, "router_external": external})}
            )
            self.deploy()
            wanted = {"provider:segmentation_id": 70000, "router:external": external}
            self.assert_has(NEUTRON, f"networks/{self.ids()['net']}", **wanted)
        self.assert_settled()
        self.destroy()


class Volumes(CloudCase):
    def test_properties_are_set_changed_and_taken_away(self):
        self.admin.make(CINDER, "types", "volume_type", name=self.name)
        outputs = {"size": attr("disk", "size"), "bootable": attr("disk", "bootable")}
        for stage in FIRST, CHANGED, BARE:
            pick = picker(stage)
            properties = present(
                image="cirros",
                size=pick(1, 2, 2),
                name=pick("one", "two"),
                description=pick("first", "second"),
                metadata=pick({"a": 1, "b": "x"}, {"a": [2]}),
                volume_type=pick(None, self.name),
                read_only=pick(None, True),
            )
            self.stack({"disk": ("Cinder::Volume", properties)}, outputs)
            self.assertEqual(self.preview(), {"disk": pick("create", "update", "update")})
            self.deploy()
            volume = self.assert_has(
                CINDER,
                f"volumes/{self.ids()['disk']}",
                description=pick("first", "second", ""),
                volume_type=pick("__DEFAULT__", self.name, self.name),
                metadata=pick(
                    {"a": "1", "b": "x"}, {"a": "[2]", "readonly": "True"}, {"readonly": "False"}
                ),
            )
            self.assertRegex(volume["name"], pick("^one$", "^two$", "^demo-disk-"))
            self.assertEqual(
                self.json("outputs", "demo"), {"size": pick("1", "2", "2"), "bootable": "true"}
            )
            self.assert_settled()
        self.stack({"disk": ("Cinder::Volume", {"image": "cirros", "size": 1})})
        self.assertIn("cannot shrink", self.deploy(status=1).stderr)
        self.destroy()


class Interruptions(CloudCase):
    def test_what_was_made_unheard_is_adopted(self):
        self.stack(
            {
                "net": ("Neutron::Net", {}),
                "firewall": ("Neutron::SecurityGroup", {"description": "mine", "rules": [{}]}),
                "address": ("Neutron::FloatingIP", {"floating_network": "public"}),
                "disk": ("Cinder::Volume", {"size": 1, "description": "mine"}),
                "group": ("Nova::ServerGroup", {"name": "twin"}),
                "key": ("Nova::KeyPair", {"name": "key", "save_private_key": True}),
            },
            {"key": attr("key", "private_key")},
        )
        twin = {"name": "twin", "policies": ["anti-affinity"]}
        twin = self.api.make(NOVA, "os-server-groups", "server_group", **twin)
        self.kill_after_writes(
            ["deploy", "demo", "-t", "main.yaml"], (NEUTRON, "", 3), (CINDER, "", 1), (NOVA, "", 2)
        )

        def inventory():
            found = self.api.belongings()
            return sorted(each.get("id", "key") for kind in found.values() for each in kind)

        made = inventory()
        self.deploy()
        self.assertEqual(inventory(), made)
        self.assertEqual(sorted([*self.ids().values(), twin["id"]]), made)
        self.assert_has(CINDER, f"volumes/{self.ids()['disk']}", description="mine")
        self.assertIn("PRIVATE KEY", self.json("outputs", "demo")["key"])
        self.assert_settled()
        self.api.send(NOVA, "DELETE", f"os-server-groups/{twin['id']}")
        self.destroy()


class Logins(CloudCase):
    def test_each_method_reaches_the_stack_and_another_project_does_not(self):
        self.stack({"group": ("Nova::ServerGroup", {})})
        self.deploy()
        path = f"users/{self.api.user}/application_credentials"
        credential = self.api.make(KEYSTONE, path, "application_credential", name="robot")
        del self.env["OS_CLOUD"]
        plain = {**self.env, "OS_AUTH_URL": f"http://127.0.0.1:{KEYSTONE}"}
        robot = {"OS_APPLICATION_CREDENTIAL_SECRET": credential["secret"]}
        for variables in [
            {"OS_TOKEN": self.api.token, "OS_PROJECT_ID": self.api.project},
            {"OS_USERNAME": self.name, "OS_PASSWORD": PASSWORD, "OS_TENANT_NAME": self.name},
            {**robot, "OS_APPLICATION_CREDENTIAL_ID": credential["id"], "OS_INTERFACE": "internal"},
            {**robot, "OS_APPLICATION_CREDENTIAL_NAME": "robot", "OS_USER_ID": self.api.user},
        ]:
            with self.subTest(list(variables)):
                self.env = {**plain, **variables}
                self.assert_settled()
        self.env = {**plain, "OS_TOKEN": self.admin.token, "OS_PROJECT_NAME": "admin"}
        for command in "refresh", "destroy":
            self.assertIn("would look deleted", self.hearth(command, "demo", status=1).stderr)
        self.assertEqual(list(self.ids()), ["group"])


class Certificates(FakeCloudCase):
    """Against the fake, since the real services speak only plain HTTP."""

    def test_a_certificate_must_come_from_a_trusted_authority(self):
        certify(self.folder, "ca")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "ca.pem", self.folder / "ca.key")
        cloud = self.enterContext(FakeCloud(tls))
        self.env["OS_AUTH_URL"] = cloud.url
        self.assertIn("certificate", self.deploy(status=1).stderr)
        self.assertEqual(cloud.requests, [])
        self.env["OS_CACERT"] = "ca.pem"
        self.deploy()
        self.assertEqual(len(cloud.all("networks")), 1)
        del self.env["OS_CACERT"]
        self.env["OS_INSECURE"] = "true"
        self.hearth("destroy", "demo")
