"""For each type, resources that give each property a value, then another, and then none."""

from dataclasses import dataclass, field

from cloud_case import network
from effects import ref

KEYS = [f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{letter * 43}" for letter in "AB"]


@dataclass
class Case:
    """A variant is a map of properties to their (first, second[, last]) values. Without a last
    value the property is taken away, which leaves that of `base`. `base` may be a function of the
    variant's number, for what two resources cannot share."""

    kind: str
    variants: dict
    base: object = field(default_factory=dict)
    context: dict = field(default_factory=dict)
    role: str = "member"
    observed: tuple = ()  # whose attributes are compared, which is slow; by default the first

    def template(self, stage):
        resources = dict(self.context)
        for number, (name, variant) in enumerate(self.variants.items(), 1):
            properties = dict(self.base(number) if callable(self.base) else self.base)
            properties.update(
                {key: values[stage] for key, values in variant.items() if values[stage:]}
            )
            resources[name] = self.kind, {k: v for k, v in properties.items() if v is not None}
        observed = self.observed or list(self.variants)[:1]
        outputs = {name: [name] for name in observed}
        outputs.update({f"{name}.show": [name, "show"] for name in observed})
        return {
            "heat_template_version": "wallaby",
            "resources": {
                name: {"type": f"OS::{kind}", "properties": properties}
                for name, (kind, properties) in resources.items()
            },
            "outputs": {name: {"value": {"get_attr": path}} for name, path in outputs.items()},
        }


def each(**properties):
    """A variant for each of these."""
    return {name: {name: values} for name, values in properties.items()}


def pair(prefix):
    return ref(f"{prefix}_a"), ref(f"{prefix}_b")


def two(prefix, kind, properties):
    return {f"{prefix}_{letter}": (kind, properties) for letter in "ab"}


def port(*addresses):
    fixed = [{"ip_address": address} for address in addresses]
    return "Neutron::Port", {"network": ref("net_a"), "fixed_ips": fixed}


def addresses(*texts):
    return tuple([{"ip_address": text}] for text in texts)


NAME = {"name": ("one", "two")}
TAGS = {"tags": (["a", "b"], ["b", "c"])}
COMMON = {**NAME, **TAGS, "admin_state_up": (False, True, False)}
PROJECT = {"get_param": "OS::project_id"}, {"get_param": "OS::project_id"}
DESCRIBING = {"description": "one"}, {"description": "two"}
DOMAINS = "one.example.", "two.example."
NETWORKS = {**network("net_a", 1), **network("net_b", 2)}
POLICIES = two("policy", "Neutron::QoSPolicy", {})
GROUPS = two("group", "Neutron::SecurityGroup", {})
ROUTED = {
    **network("net_a", 1),
    "router": ("Neutron::Router", {"external_gateway_info": {"network": "public"}}),
    "link": ("Neutron::RouterInterface", {"router": ref("router"), "subnet": ref("net_a_subnet")}),
}


def routed_port(*texts):
    kind, properties = port(*texts)
    fixed = [{**entry, "subnet": ref("net_a_subnet")} for entry in properties["fixed_ips"]]
    return kind, {**properties, "fixed_ips": fixed}


BARE = {
    "image": "cirros",
    "flavor": "m1.tiny",
    "user_data_format": "RAW",
    "networks": [{"allocate_network": "none"}],
}
DISK = "Cinder::Volume", {"size": 1}
BOOTABLE = "Cinder::Volume", {"size": 1, "image": "cirros"}
SSH = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}

CASES = {
    "net": Case(
        "Neutron::Net",
        each(
            **COMMON,
            tenant_id=PROJECT,
            shared=(True, False),
            port_security_enabled=(False, True),
            dns_domain=DOMAINS,
            availability_zone_hints=([], []),
            qos_policy=pair("policy"),
            value_specs=({"mtu": 1400}, {"mtu": 1300}),
        ),
        context=POLICIES,
        role="admin",
    ),
    "provider_net": Case(
        "Neutron::ProviderNet",
        {
            **each(
                **COMMON,
                shared=(True, False),
                port_security_enabled=(False, True),
                dns_domain=DOMAINS,
                availability_zone_hints=([], []),
                router_external=(True, False),
            ),
            "segment": {
                "network_type": ("vlan",) * 3,
                "physical_network": ("physnet1",) * 3,
                "segmentation_id": ("77", "78", "78"),
            },
        },
        {"network_type": "vxlan", "shared": False},
        role="admin",
    ),
    "subnet": Case(
        "Neutron::Subnet",
        {
            **each(
                **NAME,
                **TAGS,
                tenant_id=PROJECT,
                value_specs=DESCRIBING,
                enable_dhcp=(False, True),
                dns_nameservers=(["192.0.2.2", "192.0.2.1"], ["192.0.2.1", "192.0.2.2"]),
                host_routes=tuple(
                    [{"destination": f"192.0.{n}.0/24", "nexthop": "10.0.0.1"}] for n in (2, 3)
                ),
                network=pair("net"),
                cidr=("10.100.0.0/24", "10.101.0.0/24"),
            ),
            "network_id": {"network": (None, None), "network_id": pair("net")},
            "pools": {
                "cidr": ("10.102.0.0/24",) * 3,
                "gateway_ip": ("10.102.0.9", ""),
                "allocation_pools": tuple(
                    [{"start": "10.102.0.20", "end": f"10.102.0.{n}"}] for n in (30, 40)
                ),
            },
            "v6": {
                "cidr": ("fd00:1::/64", "fd00:2::/64", "fd00:3::/64"),
                "ip_version": (6, 6, 6),
                "ipv6_ra_mode": ("slaac", "dhcpv6-stateful"),
                "ipv6_address_mode": ("slaac", "dhcpv6-stateful"),
            },
            "pooled": {
                "network": (ref("net_c"),) * 3,
                "cidr": (None,) * 3,
                "subnetpool": ("pool",) * 3,
                "prefixlen": (25, 26),
            },
        },
        lambda number: {"network": ref("net_a"), "cidr": f"10.{number}.0.0/24"},
        {**two("net", "Neutron::Net", {}), "net_c": ("Neutron::Net", {})},
    ),
    "subnet_on_segment": Case(
        "Neutron::Subnet",
        each(segment=(None, "segment", "segment")),
        {"network": "segmented", "cidr": "10.1.0.0/24"},
        role="admin",
    ),
    "port": Case(
        "Neutron::Port",
        {
            **each(
                **COMMON,
                network=pair("net"),
                device_id=("one", "two"),
                device_owner=("one", "two"),
                fixed_ips=addresses("10.1.0.250", "10.1.0.251"),
                no_fixed_ips=(True, False),
                security_groups=([ref("group_a")], list(pair("group"))),
                dns_name=("one", "two"),
                mac_address=("02:00:00:00:00:01", "02:00:00:00:00:02"),
                replacement_policy=("AUTO", "AUTO"),
                allowed_address_pairs=addresses("10.9.0.0/24", "10.9.1.1"),
                qos_policy=pair("policy"),
                value_specs=DESCRIBING,
                propagate_uplink_status=(False, True),
            ),
            "vnic_type": {"binding:vnic_type": ("direct", "macvtap")},
            "security": {"port_security_enabled": (False, True), "security_groups": ([],) * 3},
            "network_id": {"network": (None, None), "network_id": pair("net")},
            "overridden": {"value_specs": ({"admin_state_up": False},) * 2},
        },
        {"network": ref("net_a")},
        {**NETWORKS, **GROUPS, **POLICIES},
        role="admin",
        observed=("allowed_address_pairs",),
    ),
    "router": Case(
        "Neutron::Router",
        each(
            **COMMON,
            value_specs=DESCRIBING,
            distributed=(False, False),
            ha=(False, False),
            availability_zone_hints=([], []),
            external_gateway_info=(
                {"network": "public"},
                {
                    "network": "public",
                    "enable_snat": False,
                    "external_fixed_ips": [
                        {"ip_address": "203.0.113.250", "subnet": "public-subnet"}
                    ],
                },
            ),
        ),
        role="admin",
        observed=("external_gateway_info",),
    ),
    "router_interface": Case(
        "Neutron::RouterInterface",
        {
            "subnet": {"subnet": (ref("net_a_subnet"), ref("net_b_subnet"), ref("net_b_subnet"))},
            "older": {
                "router": (None, None),
                "router_id": pair("router"),
                "subnet_id": (ref("net_c_subnet"), ref("net_d_subnet")),
                "subnet": (None, None, ref("net_d_subnet")),
            },
            "port": {
                "port": (ref("free_port"), None, None),
                "port_id": (None, ref("free_port"), ref("free_port")),
            },
        },
        {"router": ref("router_a")},
        {
            **NETWORKS,
            **network("net_c", 3),
            **network("net_d", 4),
            **network("net_e", 5),
            **two("router", "Neutron::Router", {}),
            "free_port": ("Neutron::Port", {"network": ref("net_e")}),
        },
    ),
    "security_group": Case(
        "Neutron::SecurityGroup",
        {
            **each(
                **NAME,
                description=("one", "two"),
                rules=(
                    [SSH, {"protocol": "icmp", "remote_ip_prefix": "192.0.2.0/24"}],
                    [
                        SSH,
                        {"direction": "egress", "ethertype": "IPv6"},
                        {"remote_mode": "remote_group_id"},
                    ],
                ),
            ),
            "spelling": {"rules": ([SSH], [SSH, {**SSH, "protocol": "6"}])},
            "remote": {
                "rules": tuple(
                    [{"remote_mode": "remote_group_id", "remote_group_id": group}]
                    for group in pair("group")
                )
            },
            "modeless": {"rules": ([{"remote_group_id": ref("group_a")}],) * 2},
        },
        context=GROUPS,
    ),
    "security_group_rule": Case(
        "Neutron::SecurityGroupRule",
        {
            **each(
                direction=("egress", "ingress"),
                ethertype=("IPv6", "IPv4"),
                protocol=("udp", "132"),
                remote_group=pair("group"),
                remote_ip_prefix=("192.0.2.0/24", "198.51.100.0/24"),
                security_group=pair("group"),
                description=("one", "two"),
            ),
            "range": {"port_range_min": (100, 101), "port_range_max": (200, 201)},
        },
        lambda number: {
            "security_group": ref("group_a"),
            "port_range_min": number,
            "port_range_max": number,
        },
        GROUPS,
    ),
    "floating_ip": Case(
        "Neutron::FloatingIP",
        {
            **each(
                floating_subnet=("public-subnet",) * 2,
                value_specs=DESCRIBING,
                floating_ip_address=("203.0.113.251", "203.0.113.252"),
                port_id=pair("port"),
            ),
            "older": {"floating_network": (None, None), "floating_network_id": ("public",) * 2},
            "fixed": {
                "port_id": (ref("port_c"),) * 2,
                "fixed_ip_address": ("10.1.0.7", "10.1.0.8"),
            },
            "dns": {"dns_name": ("one", "two"), "dns_domain": DOMAINS},
        },
        {"floating_network": "public"},
        {
            **ROUTED,
            "port_a": routed_port("10.1.0.5"),
            "port_b": routed_port("10.1.0.6"),
            "port_c": routed_port("10.1.0.7", "10.1.0.8"),
        },
        role="admin",
        observed=("fixed",),
    ),
    "floating_ip_association": Case(
        "Neutron::FloatingIPAssociation",
        {
            "moved": {
                "floatingip_id": (*pair("address"), ref("address_b")),
                "port_id": (ref("port_a"), ref("port_a"), ref("port_b")),
            },
            "fixed": {
                "floatingip_id": (ref("address_c"),) * 3,
                "port_id": (ref("port_c"),) * 3,
                "fixed_ip_address": ("10.1.0.7", "10.1.0.8"),
            },
        },
        context={
            **ROUTED,
            "port_a": routed_port("10.1.0.5"),
            "port_b": routed_port("10.1.0.6"),
            "port_c": routed_port("10.1.0.7", "10.1.0.8"),
            **{
                f"address_{letter}": ("Neutron::FloatingIP", {"floating_network": "public"})
                for letter in "abc"
            },
        },
    ),
    "qos_policy": Case(
        "Neutron::QoSPolicy",
        each(**NAME, description=("one", "two"), shared=(True, False), tenant_id=PROJECT),
        role="admin",
    ),
    "qos_bandwidth_limit_rule": Case(
        "Neutron::QoSBandwidthLimitRule",
        {
            "moved": {"policy": (*pair("policy"), ref("policy_b")), "tenant_id": PROJECT},
            "changed": {
                "policy": (ref("policy_c"),) * 3,
                "max_kbps": (200, 300),
                "max_burst_kbps": (20, 30),
                "direction": ("ingress", "egress"),
            },
        },
        {"max_kbps": 100},
        {**POLICIES, "policy_c": ("Neutron::QoSPolicy", {})},
        role="admin",
    ),
    "key_pair": Case(
        "Nova::KeyPair",
        {
            **each(**NAME, public_key=tuple(KEYS)),
            "private": {"save_private_key": (True, False), "public_key": (None,) * 3},
            "type": {"type": ("ssh", "x509"), "public_key": (None,) * 3},
        },
        lambda number: {"name": f"key-{number}", "public_key": KEYS[0]},
        observed=("name", "private"),
    ),
    "server_group": Case(
        "Nova::ServerGroup",
        each(
            **NAME,
            policies=(["affinity"], ["soft-affinity"]),
            rules=({"max_server_per_host": 2}, {"max_server_per_host": 3}),
        ),
    ),
    "volume": Case(
        "Cinder::Volume",
        {
            **each(
                **NAME,
                description=("one", "two"),
                size=(1, 2, 2),
                availability_zone=("nova", "nova"),
                metadata=({"a": "1", "b": "2"}, {"b": "3"}),
                read_only=(True, False),
                volume_type=("type-a", "type-b"),
                image=("cirros", "other"),
                imageRef=("cirros", "other"),
                source_volid=pair("disk"),
                scheduler_hints=({"a": "1"}, {"a": "2"}),
            ),
            "restored": {"snapshot_id": ({"get_param": "snapshot"},) * 2},
        },
        {"size": 1},
        two("disk", *DISK),
        observed=("metadata", "description"),
    ),
    "volume_attachment": Case(
        "Cinder::VolumeAttachment",
        {
            "moved": {
                "instance_uuid": (*pair("server"), ref("server_b")),
                "volume_id": (ref("disk_a"), ref("disk_a"), ref("disk_b")),
            },
            "named": {
                "instance_uuid": (ref("server_c"),) * 3,
                "volume_id": (ref("disk_c"),) * 3,
                "mountpoint": ("/dev/vdc", "/dev/vdd"),
            },
        },
        context={
            **{f"server_{letter}": ("Nova::Server", BARE) for letter in "abc"},
            **{f"disk_{letter}": DISK for letter in "abc"},
        },
    ),
    "server_in_place": Case(
        "Nova::Server",
        {
            "plain": {**NAME, **TAGS, "metadata": ({"a": 1, "b": "x"}, {"b": "y"})},
            **each(
                flavor=("m1.tiny", "m1.small", "m1.small"),
                image=("other", "cirros"),
                admin_pass=("one", "two"),
            ),
            "ignored": {"user_data": ("one", "two"), "user_data_update_policy": ("IGNORE",) * 3},
            "rebuilt": {"user_data": ("one", "two"), "user_data_update_policy": ("REBUILD",) * 3},
            "preserved": {
                "image": ("other", "other"),
                "image_update_policy": ("REBUILD_PRESERVE_EPHEMERAL",) * 2,
            },
        },
        BARE,
    ),
    "server_replaced": Case(
        "Nova::Server",
        {
            **each(
                user_data=("one", "two"),
                key_name=pair("key"),
                config_drive=(True, False),
                diskConfig=("AUTO", "MANUAL"),
                availability_zone=("nova", "nova"),
                scheduler_hints=tuple({"group": group} for group in pair("group")),
                admin_user=("one", "two"),
                user_data_format=("HEAT_CFNTOOLS", "RAW"),
            ),
            "flavor": {"flavor": ("m1.small", "m1.tiny"), "flavor_update_policy": ("REPLACE",) * 2},
            "image": {"image": ("other", "cirros"), "image_update_policy": ("REPLACE",) * 2},
        },
        BARE,
        {
            **two("group", "Nova::ServerGroup", {"policies": ["soft-affinity"]}),
            **{
                f"key_{letter}": ("Nova::KeyPair", {"name": letter, "public_key": KEYS[0]})
                for letter in "ab"
            },
        },
    ),
    "server_disks": Case(
        "Nova::Server",
        {
            "older": {
                "block_device_mapping": tuple(
                    [{"device_name": "vdb", "volume_id": disk}] for disk in pair("disk")
                )
            },
            "booted": {
                "image": (None, None),
                "block_device_mapping": tuple(
                    [{"device_name": "vda", "volume_id": disk}] for disk in pair("root")
                ),
            },
            "newer": {
                "block_device_mapping_v2": (
                    [{"volume_id": ref("disk_c"), "boot_index": -1, "disk_bus": "scsi"}],
                    [{"image": "cirros", "volume_size": 1, "delete_on_termination": True}],
                ),
                "image": ("cirros", None),
            },
        },
        BARE,
        {**two("disk", *DISK), **two("root", *BOOTABLE), "disk_c": DISK},
    ),
    "server_networks": Case(
        "Nova::Server",
        {
            "by_network": {
                "networks": (
                    [
                        {"network": ref("net_a")},
                        {"network": ref("net_b"), "fixed_ip": "10.2.0.250"},
                    ],
                    [{"network": ref("net_b"), "fixed_ip": "10.2.0.250"}],
                )
            },
            "by_port": {
                "networks": ([{"port": ref("port_a"), "tag": "first"}], [{"port": ref("port_b")}])
            },
            "by_subnet": {
                "networks": (
                    [
                        {
                            "subnet": ref("net_a_subnet"),
                            "floating_ip": ref("address"),
                            "fixed_ip": "10.1.0.250",
                        }
                    ],
                    [
                        {
                            "subnet": ref("net_b_subnet"),
                            "port_extra_properties": {"port_security_enabled": False},
                        }
                    ],
                )
            },
            "groups": {
                "networks": ([{"network": ref("net_a")}],) * 3,
                "security_groups": tuple([group] for group in pair("group")),
            },
        },
        BARE,
        {
            **ROUTED,
            **NETWORKS,
            **GROUPS,
            "port_a": port("10.1.0.251"),
            "port_b": port("10.1.0.252"),
            "address": ("Neutron::FloatingIP", {"floating_network": "public"}),
        },
        observed=("by_network", "by_subnet"),
    ),
}
