"""Stacks of types that belong together. Each property has a value, then another, and then none."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from cloud_case import KEYSTONE, attr, network, picker, present
from effects import ref

PROJECT = {"get_param": "OS::project_id"}
LATER = "2099-01-01T00:00:00"
IMAGE_ID = "12345678-1234-4234-8234-123456789012"
# Those whose attributes the cases compare, which is slow.
BACKDROP = "Neutron::Net", "Neutron::Subnet", "Neutron::Port", "Neutron::Router", "Nova::Server"
WITHOUT_SHOW = (
    "Quota",
    "RoleAssignment",
    "Association",
    "Gateway",
    "Interface",
    "Route",
    "RouteSet",
    "Stack",
)


@dataclass
class Scene:
    resources: Callable
    role: str = "member"
    unseen: tuple = ()  # their changes at the second stage are of a sort that no refresh can see

    def template(self, stage):
        resources = self.resources(picker(stage))
        observed = [name for name, (kind, _) in resources.items() if kind not in BACKDROP]
        outputs = {name: attr(name) for name in observed}
        for name in observed:
            if resources[name][0] == "Barbican::Order":  # Heat fails on those that it lacks
                outputs[name] = {key: attr(name, key) for key in ("status", "order_ref")}
            if not resources[name][0].endswith(WITHOUT_SHOW):
                outputs[f"{name}.show"] = attr(name, "show")
        return {
            "heat_template_version": "wallaby",
            "resources": {
                name: {"type": f"OS::{kind}", "properties": present(**properties)}
                for name, (kind, properties) in resources.items()
            },
            "outputs": {name: {"value": value} for name, value in outputs.items()},
        }


def given(name):
    """Something that test_scenes.py makes beforehand."""
    return {"get_param": name}


def labels(pick, name):
    return {"name": pick(f"{name}-one", f"{name}-two"), "description": pick("first", "sécond")}


def port(address):
    fixed = [{"subnet": ref("net_subnet"), "ip_address": address}]
    return "Neutron::Port", {"network": ref("net"), "fixed_ips": fixed}


def swift(pick):
    return {
        "plain": ("Swift::Container", {}),
        "named": ("Swift::Container", {"name": pick("one", "two")}),
        "shared": (
            "Swift::Container",
            {
                "X-Container-Read": pick(".r:*, .rlistings", ".referrer:example.com"),
                "X-Container-Write": pick("a:b", "c:d"),
                "X-Container-Meta": pick({"Web-Index": "index.html", "n": 1}, {"n": 2}),
                "X-Account-Meta": pick({"Colour": "red"}, {"Colour": "blue"}),
                "PurgeOnDelete": pick(True, False),
            },
        ),
    }


def octavia(pick):
    switch = {"admin_state_up": pick(True, False)}
    pool = {"protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN"}
    return {
        **network(),
        "balancer": (
            "Octavia::LoadBalancer",
            {
                **labels(pick, "balancer"),
                "vip_subnet": ref("net_subnet"),
                "vip_address": "10.1.0.9",
                "provider": "amphora",
                "admin_state_up": pick(False, True),
            },
        ),
        "listener": (
            "Octavia::Listener",
            {
                **labels(pick, "listener"),
                **switch,
                "loadbalancer": ref("balancer"),
                "protocol": "HTTP",
                "protocol_port": 80,
                "connection_limit": pick(10, 20),
                "tenant_id": PROJECT,
                "allowed_cidrs": pick(["10.0.0.0/8"], ["192.0.2.0/24", "10.0.0.0/8"]),
            },
        ),
        "pool": (
            "Octavia::Pool",
            {
                **labels(pick, "pool"),
                **switch,
                **pool,
                "listener": ref("listener"),
                "lb_algorithm": pick("ROUND_ROBIN", "SOURCE_IP", "SOURCE_IP"),
                "session_persistence": pick(
                    {"type": "APP_COOKIE", "cookie_name": "a"}, {"type": "HTTP_COOKIE"}
                ),
                "tls_enabled": pick(False, True),
            },
        ),
        "spare": ("Octavia::Pool", {**pool, "loadbalancer": ref("balancer")}),
        "by_pool": (
            "Octavia::Listener",
            {
                "loadbalancer": ref("balancer"),
                "default_pool": ref("spare"),
                "protocol": "HTTP",
                "protocol_port": pick(81, 82, 82),
            },
        ),
        "member": (
            "Octavia::PoolMember",
            {
                **switch,
                "pool": ref("pool"),
                "address": "10.1.0.20",
                "protocol_port": 80,
                "subnet": ref("net_subnet"),
                "monitor_address": "10.1.0.21",
                "monitor_port": 8080,
                "weight": pick(2, 3),
                "tags": pick(["a"], ["b"]),
            },
        ),
        "moved": (
            "Octavia::PoolMember",
            {"pool": ref("pool"), "address": "10.1.0.30", "protocol_port": pick(80, 81, 81)},
        ),
        "monitor": (
            "Octavia::HealthMonitor",
            {
                **switch,
                "pool": ref("pool"),
                "type": "HTTP",
                "tenant_id": PROJECT,
                "delay": pick(5, 6, 6),
                "timeout": pick(3, 4, 4),
                "max_retries": pick(2, 3, 3),
                "http_method": pick("HEAD", "POST"),
                "url_path": pick("/a", "/b"),
                "expected_codes": pick("201", "200-204"),
            },
        ),
        "policy": (
            "Octavia::L7Policy",
            {
                **labels(pick, "policy"),
                **switch,
                "listener": ref("listener"),
                "position": 1,
                "action": pick("REDIRECT_TO_URL", "REDIRECT_TO_POOL", "REJECT"),
                "redirect_url": pick("http://www.example.com/", None),
                "redirect_pool": pick(None, ref("spare")),
            },
        ),
        "rule": (
            "Octavia::L7Rule",
            {
                **switch,
                "l7policy": ref("policy"),
                "type": pick("HEADER", "COOKIE", "PATH"),
                "compare_type": pick("EQUAL_TO", "CONTAINS", "CONTAINS"),
                "key": pick("a", "b"),
                "value": pick("x", "y", "y"),
                "invert": pick(False, True),
            },
        ),
    }


def octavia_tls(pick):
    return {
        **network(),
        "balancer": (
            "Octavia::LoadBalancer",
            {
                "vip_subnet": ref("net_subnet"),
                "tenant_id": PROJECT,
                "flavor": given("balancer_flavor"),
                "availability_zone": given("balancer_zone"),
            },
        ),
        "listener": (
            "Octavia::Listener",
            {
                "loadbalancer": ref("balancer"),
                "protocol": "TERMINATED_HTTPS",
                "protocol_port": 443,
                "default_tls_container_ref": given(pick("bundle_a", "bundle_b", "bundle_b")),
                "sni_container_refs": pick([given("bundle_b")], [given("bundle_a")]),
            },
        ),
    }


def designate(pick):
    texts = {"description": pick("first", "sécond"), "ttl": pick(300, 600)}
    return {
        "zone": (
            "Designate::Zone",
            {
                **texts,
                "name": "scene.example.",
                "type": "PRIMARY",
                "email": pick("a@example.com", *["b@example.com"] * 2),
            },
        ),
        "copy": (
            "Designate::Zone",
            {
                "name": "copy.example.",
                "type": "SECONDARY",
                "primaries": [f"127.0.0.{pick(2, 3, 3)}"],
            },
        ),
        "older": (
            "Designate::Zone",
            {
                "name": pick("a.example.", *["b.example."] * 2),
                "type": "SECONDARY",
                "masters": ["127.0.0.2"],
            },
        ),
        "www": (
            "Designate::RecordSet",
            {
                **texts,
                "zone": ref("zone"),
                "name": "www.scene.example.",
                "type": "A",
                "records": pick(["10.0.0.1"], *[["10.0.0.2", "10.0.0.1"]] * 2),
            },
        ),
        "relative": (
            "Designate::RecordSet",
            {
                "zone": ref("zone"),
                "name": pick("a", "b", "b"),
                "type": "MX",
                "records": ["10 www.scene.example."],
            },
        ),
        "nameless": (
            "Designate::RecordSet",
            {"zone": ref("zone"), "type": "TXT", "records": ['"a b"']},
        ),
    }


def routing(pick):
    def route(number):
        return {"destination": f"10.{number}.0.0/16", "nexthop": "10.1.0.9"}

    return {
        **network(),
        "router": ("Neutron::Router", {}),
        "interface": (
            "Neutron::RouterInterface",
            {"router": ref("router"), "subnet": ref("net_subnet")},
        ),
        "gateway": (
            "Neutron::RouterGateway",
            {"router_id": ref("router"), "network": given("public")},
        ),
        "route": ("Neutron::ExtraRoute", {"router_id": ref("router"), **route(pick(20, 21, 21))}),
        "routes": (
            "Neutron::ExtraRouteSet",
            {
                "router": ref("router"),
                "routes": pick([route(30), route(31)], [route(31), route(32)]),
            },
        ),
        "port_a": port("10.1.0.5"),
        "port_b": port("10.1.0.6"),
        "address": ("Neutron::FloatingIP", {"floating_network": "public"}),
        "forward": (
            "Neutron::FloatingIPPortForward",
            {
                "floating_ip": ref("address"),
                "protocol": pick("tcp", "udp", "udp"),
                "external_port": pick(80, 81, 81),
                "internal_port_number": pick(8080, 8081, 8081),
                "internal_port": ref(pick("port_a", "port_b", "port_b")),
                "internal_ip_address": f"10.1.0.{pick(5, 6, 6)}",
            },
        ),
    }


def older_addresses(pick):
    def server(address):
        return "Nova::Server", {
            "flavor": "m1.tiny",
            "image": "cirros",
            "networks": [{"port": ref(address)}],
            "user_data_format": "RAW",
        }

    return {
        **network(),
        "router": ("Neutron::Router", {"external_gateway_info": {"network": "public"}}),
        "interface": (
            "Neutron::RouterInterface",
            {"router": ref("router"), "subnet": ref("net_subnet")},
        ),
        "port_a": port("10.1.0.5"),
        "port_b": port("10.1.0.6"),
        "server_a": server("port_a"),
        "server_b": server("port_b"),
        "address": ("Nova::FloatingIP", {"pool": "public"}),
        "link": (
            "Nova::FloatingIPAssociation",
            {
                "floating_ip": ref("address"),
                "server_id": ref(pick("server_a", "server_b", "server_b")),
            },
        ),
    }


def trunks(pick):
    def sub_port(name, number):
        return {"port": ref(name), "segmentation_type": "vlan", "segmentation_id": number}

    return {
        **network(),
        "parent": port("10.1.0.5"),
        "port_a": port("10.1.0.6"),
        "port_b": port("10.1.0.7"),
        "trunk": (
            "Neutron::Trunk",
            {
                **labels(pick, "trunk"),
                "port": ref("parent"),
                "admin_state_up": pick(False, True),
                "sub_ports": pick(
                    [sub_port("port_a", 10)], [sub_port("port_a", 11), sub_port("port_b", 10)]
                ),
            },
        ),
    }


def addressing(pick):
    rule = {"policy": ref("policy"), "tenant_id": PROJECT}
    direction = {"direction": pick("ingress", "egress")}
    return {
        "scope": (
            "Neutron::AddressScope",
            {"name": pick("one", "two"), "tenant_id": PROJECT, "ip_version": 4, "shared": False},
        ),
        "pool": (
            "Neutron::SubnetPool",
            {
                "name": pick("one", "two"),
                "tags": pick(["a"], ["b"]),
                "tenant_id": PROJECT,
                "prefixes": pick(["10.8.0.0/16"], *[["10.8.0.0/16", "10.9.0.0/16"]] * 2),
                "address_scope": pick(ref("scope"), ref("scope")),
                "is_default": False,
                "shared": False,
                "default_quota": pick(512, 1024, 1024),
                "default_prefixlen": pick(24, 25, 25),
                "min_prefixlen": pick(20, 21, 21),
                "max_prefixlen": pick(28, 29, 29),
            },
        ),
        "net": ("Neutron::Net", {}),
        "segment": (
            "Neutron::Segment",
            {
                **labels(pick, "segment"),
                "description": pick("first", "second", ""),
                "network": ref("net"),
                "network_type": "vlan",
                "physical_network": "physnet1",
                "segmentation_id": 77,
            },
        ),
        "policy": ("Neutron::QoSPolicy", {}),
        "mark": ("Neutron::QoSDscpMarkingRule", {**rule, "dscp_mark": pick(8, 10, 10)}),
        "floor": (
            "Neutron::QoSMinimumBandwidthRule",
            {**rule, **direction, "min_kbps": pick(1, 2, 2)},
        ),
        "rate": (
            "Neutron::QoSMinimumPacketRateRule",
            {**rule, **direction, "min_kpps": pick(1, 2, 2)},
        ),
        "share": (
            "Neutron::RBACPolicy",
            {
                "object_type": "network",
                "object_id": ref("net"),
                "action": "access_as_shared",
                "target_tenant": pick("someone", "another", "another"),
                "tenant_id": PROJECT,
            },
        ),
    }


def quotas(pick):
    def limits(names):
        first, *rest = names.split()
        return {
            "project": PROJECT,
            first: pick(11, 12, 13),
            **{name: pick(101, 102) for name in rest},
        }

    return {
        "compute": (
            "Nova::Quota",
            limits(
                "cores instances ram key_pairs metadata_items server_groups server_group_members"
            ),
        ),
        "network": (
            "Neutron::Quota",
            limits(
                "network subnet subnetpool port router floatingip security_group "
                "security_group_rule rbac_policy"
            ),
        ),
        "volume": ("Cinder::Quota", limits("volumes gigabytes snapshots backups backup_gigabytes")),
    }


def sizes(pick):
    specs = pick({"a": "1", "b": "2"}, {"b": "3", "c": "4"})
    allowed = pick([PROJECT], [PROJECT, ref("project")])
    return {
        "project": ("Keystone::Project", {}),
        "flavor": (
            "Nova::Flavor",
            {
                "name": "scene",
                "flavorid": "scene-id",
                "ram": 64,
                "vcpus": 1,
                "disk": 1,
                "swap": 8,
                "ephemeral": 1,
                "rxtx_factor": 2.0,
                "is_public": False,
                "tenants": allowed,
                "extra_specs": specs,
            },
        ),
        "plain": ("Nova::Flavor", {"ram": pick(64, 128, 128), "vcpus": 1}),
        "aggregate": (
            "Nova::HostAggregate",
            {
                "name": pick("one", "two", "two"),
                "hosts": pick(["reference"], [], ["reference"]),
                "metadata": specs,
            },
        ),
        "zone": (
            "Nova::HostAggregate",
            {"name": "zone", "availability_zone": pick("one", "two", "two")},
        ),
        "type": (
            "Cinder::VolumeType",
            {
                **labels(pick, "type"),
                "name": pick("one", "two", "two"),
                "is_public": False,
                "metadata": specs,
                "projects": allowed,
            },
        ),
        "opened": ("Cinder::VolumeType", {"name": "opened", "is_public": pick(False, True)}),
    }


def keystone(pick):
    def roles(role):
        on_project = {"role": ref(role), "project": ref("project")}
        return pick(
            [on_project],
            [{"role": ref(role), "domain": ref("domain")}, {**on_project, "project": ref("child")}],
        )

    switch = {"enabled": pick(False, True)}
    inside = {"domain": ref("domain")}
    return {
        "domain": ("Keystone::Domain", {**labels(pick, "domain"), "enabled": True}),
        "project": (
            "Keystone::Project",
            {**labels(pick, "project"), **inside, "tags": pick(["a"], ["b"])},
        ),
        "child": ("Keystone::Project", {**inside, **switch, "parent": ref("project")}),
        "role_a": ("Keystone::Role", {"name": pick("role-one", "role-two")}),
        "role_b": ("Keystone::Role", {}),
        "local_role": ("Keystone::Role", inside),
        "group": ("Keystone::Group", {**labels(pick, "group"), **inside, "roles": roles("role_a")}),
        "other": ("Keystone::Group", {}),
        "user": (
            "Keystone::User",
            {
                **labels(pick, "user"),
                **inside,
                **switch,
                "roles": roles("role_a"),
                "email": pick("a@example.com", "b@example.com"),
                "password": pick("first", "second"),
                "default_project": pick(ref("project"), ref("child")),
                "groups": pick([ref("group")], [ref("other")]),
            },
        ),
        "user_roles": (
            "Keystone::UserRoleAssignment",
            {"user": ref("user"), "roles": roles("role_b")},
        ),
        "group_roles": (
            "Keystone::GroupRoleAssignment",
            {"group": ref("group"), "roles": roles("role_b")},
        ),
    }


def catalog(pick):
    switch = {"enabled": pick(False, True)}
    return {
        "outer": ("Keystone::Region", {}),
        "region": (
            "Keystone::Region",
            {
                **switch,
                "id": "scene",
                "description": pick("first", "second"),
                "parent_region": pick(None, ref("outer"), ref("outer")),
            },
        ),
        "service": (
            "Keystone::Service",
            {**labels(pick, "service"), **switch, "type": pick("one", "two", "two")},
        ),
        "endpoint": (
            "Keystone::Endpoint",
            {
                **switch,
                "name": pick("one", "two"),
                "service": ref("service"),
                "region": ref(pick("outer", "region", "region")),
                "interface": pick("admin", "internal", "internal"),
                "url": f"http://{pick('a', 'b', 'b')}.example/",
            },
        ),
    }


def barbican(pick):
    key = {"algorithm": "aes", "bit_length": 256, "mode": "cbc", "expiration": LATER}
    binary = "application/octet-stream"
    refs = {"private_key_ref": ref("key"), "private_key_passphrase_ref": ref("phrase")}
    return {
        "phrase": (
            "Barbican::Secret",
            {
                "name": "phrase",
                "payload": pick("first", *["sécond"] * 2),
                "payload_content_type": "text/plain",
            },
        ),
        "key": (
            "Barbican::Secret",
            {
                **key,
                "name": "key",
                "secret_type": "symmetric",
                "payload": "YWJj",
                "payload_content_type": binary,
                "payload_content_encoding": "base64",
            },
        ),
        "third": ("Barbican::Secret", {"payload": "third", "payload_content_type": "text/plain"}),
        "fourth": ("Barbican::Secret", {"payload": "fourth"}),
        "order": (
            "Barbican::Order",
            {**key, "name": pick("one", "two"), "type": "key", "payload_content_type": binary},
        ),
        "pair": (
            "Barbican::Order",
            {
                "name": "pair",
                "type": "asymmetric",
                "algorithm": "rsa",
                "bit_length": 1024,
                "pass_phrase": pick("phrase", "phrase"),
            },
        ),
        "generic": (
            "Barbican::GenericContainer",
            {"name": pick("one", "two"), "secrets": [{"name": "a", "ref": ref("key")}]},
        ),
        "rsa": ("Barbican::RSAContainer", {**refs, "name": "rsa", "public_key_ref": ref("third")}),
        "certificate": (
            "Barbican::CertificateContainer",
            {
                **refs,
                "name": "certificate",
                "certificate_ref": ref("third"),
                "intermediates_ref": ref("fourth"),
            },
        ),
    }


def glance(pick):
    image = {
        "location": f"http://127.0.0.1:{KEYSTONE}/v3",
        "disk_format": "raw",
        "container_format": "bare",
    }
    return {
        "image": (
            "Glance::WebImage",
            {
                **image,
                "name": "image",
                "min_disk": 1,
                "min_ram": 2,
                "owner": PROJECT,
                "tags": pick(["a"], ["b"]),
                "architecture": pick("x86_64", "aarch64"),
                "os_distro": pick("debian", "ubuntu"),
                "os_version": pick("1", "2"),
                "kernel_id": IMAGE_ID,
                "ramdisk_id": IMAGE_ID,
                "extra_properties": pick({"a": "1", "b": "2"}, {"b": "3", "c": "4"}),
            },
        ),
        "shared": (
            "Glance::WebImage",
            {
                **image,
                "id": given("new_id"),
                "visibility": pick("shared", "shared"),
                "members": pick(["one"], ["two"]),
            },
        ),
        "resting": ("Glance::WebImage", {**image, "active": pick(True, False)}),
        "guarded": (
            "Glance::WebImage",
            {**image, "name": "guarded", "protected": pick(False, True)},
        ),
        "renamed": ("Glance::WebImage", {**image, "name": pick("one", "two", "two")}),
    }


def aodh(pick):
    urls = pick(["http://a.example/"], ["http://b.example/", "trust+http://c.example/"])
    common = {
        "description": pick("first", "sécond"),
        "enabled": pick(True, False),
        "repeat_actions": pick(True, False),
        "severity": pick("moderate", "critical"),
        "alarm_actions": urls,
        "ok_actions": urls,
        "insufficient_data_actions": urls,
        "time_constraints": [
            {
                "name": "night",
                "description": "dark",
                "start": "0 23 * * *",
                "duration": 60,
                "timezone": "UTC",
            }
        ],
    }
    threshold = {
        "threshold": pick(1, 2.5, 2.5),
        "comparison_operator": pick("gt", "lt"),
        "aggregation_method": pick("mean", "max", "max"),
        "evaluation_periods": pick(2, 3),
        "granularity": pick(300, 600),
    }
    metric = {"metric": pick("cpu", "memory", "memory"), "resource_type": "instance"}
    rules = [
        {
            "type": "gnocchi_aggregation_by_metrics_threshold",
            "metrics": [name],
            "threshold": 1,
            "aggregation_method": "mean",
        }
        for name in "ab"
    ]
    return {
        "event": (
            "Aodh::EventAlarm",
            {
                **common,
                "event_type": pick("a.*", "b.*"),
                "query": pick(
                    *[[{"field": "traits.state", "op": "eq", "value": each}] for each in "ab"]
                ),
            },
        ),
        "one": (
            "Aodh::GnocchiResourcesAlarm",
            {**common, **threshold, **metric, "resource_id": pick("a", "b", "b")},
        ),
        "metrics": (
            "Aodh::GnocchiAggregationByMetricsAlarm",
            {**common, **threshold, "metrics": pick(["a"], *[["b", "c"]] * 2)},
        ),
        "many": (
            "Aodh::GnocchiAggregationByResourcesAlarm",
            {
                **common,
                **threshold,
                **metric,
                "query": json.dumps({"=": {"server_group": pick("a", "b", "b")}}),
            },
        ),
        "composite": (
            "Aodh::CompositeAlarm",
            {**common, "composite_rule": {"operator": pick("or", "and", "and"), "rules": rules}},
        ),
    }


def backups(pick):
    return {
        "disk": (
            "Cinder::Volume",
            {
                "backup_id": given("backup"),
                "name": pick("one", "two", "two"),
                "description": "mine",
            },
        )
    }


def remote_stacks(pick):
    template = json.dumps(
        {
            "heat_template_version": "2018-08-31",
            "parameters": {"word": {"type": "string", "default": "none"}},
            "outputs": {"said": {"value": [pick(1, 2, 2), {"get_param": "word"}]}},
        }
    )
    stack = {"template": template, "parameters": pick({"word": "one"}, {"word": "two"})}
    return {
        "here": ("Heat::Stack", {**stack, "timeout": pick(5, 6, 6)}),
        "moved": (
            "Heat::Stack",
            {**stack, "context": {"region_name": pick("RegionOne", *[given("far_region")] * 2)}},
        ),
        "abroad": ("Heat::Stack", {**stack, "context": {"credential_secret_id": given("login")}}),
    }


SCENES = {
    "swift": Scene(swift),
    "octavia": Scene(octavia),
    "octavia_tls": Scene(octavia_tls),
    "designate": Scene(designate),
    "routing": Scene(routing),
    "older_addresses": Scene(older_addresses),
    "trunks": Scene(trunks),
    "addressing": Scene(addressing, "admin"),
    "quotas": Scene(quotas, "admin"),
    "sizes": Scene(sizes, "admin"),
    "keystone": Scene(keystone, "admin"),
    "catalog": Scene(catalog, "admin"),
    "barbican": Scene(barbican),
    "glance": Scene(glance, "admin"),
    "aodh": Scene(aodh),
    "backups": Scene(backups),
    "remote_stacks": Scene(remote_stacks, unseen=("here", "abroad")),
}
