"""Finds a stack's objects through the services' own APIs."""

import json
import re

from cloud_case import (
    AODH,
    BARBICAN,
    CINDER,
    DESIGNATE,
    GLANCE,
    HEAT,
    KEYSTONE,
    NEUTRON,
    NOVA,
    OCTAVIA,
    SWIFT,
)

UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
ALARMS = (
    "Composite Event GnocchiResources GnocchiAggregationByMetrics GnocchiAggregationByResources"
)

# Where the cloud keeps each type's object; {NAME} is a property. A link is seen in the objects that
# it joins.
COLLECTIONS = {
    **{f"Aodh::{each}Alarm": (AODH, "alarms") for each in ALARMS.split()},
    "Barbican::CertificateContainer": (BARBICAN, "containers"),
    "Barbican::GenericContainer": (BARBICAN, "containers"),
    "Barbican::Order": (BARBICAN, "orders"),
    "Barbican::RSAContainer": (BARBICAN, "containers"),
    "Barbican::Secret": (BARBICAN, "secrets"),
    "Cinder::Quota": (CINDER, "os-quota-sets"),
    "Cinder::Volume": (CINDER, "volumes"),
    "Cinder::VolumeType": (CINDER, "types"),
    "Designate::RecordSet": (DESIGNATE, "zones/{zone}/recordsets"),
    "Designate::Zone": (DESIGNATE, "zones"),
    "Glance::WebImage": (GLANCE, "images"),
    "Heat::Stack": (HEAT, "stacks"),
    "Keystone::Domain": (KEYSTONE, "domains"),
    "Keystone::Endpoint": (KEYSTONE, "endpoints"),
    "Keystone::Group": (KEYSTONE, "groups"),
    "Keystone::Project": (KEYSTONE, "projects"),
    "Keystone::Region": (KEYSTONE, "regions"),
    "Keystone::Role": (KEYSTONE, "roles"),
    "Keystone::Service": (KEYSTONE, "services"),
    "Keystone::User": (KEYSTONE, "users"),
    "Neutron::AddressScope": (NEUTRON, "address-scopes"),
    "Neutron::FloatingIP": (NEUTRON, "floatingips"),
    "Neutron::FloatingIPPortForward": (NEUTRON, "floatingips/{floating_ip}/port_forwardings"),
    "Neutron::Net": (NEUTRON, "networks"),
    "Neutron::Port": (NEUTRON, "ports"),
    "Neutron::ProviderNet": (NEUTRON, "networks"),
    "Neutron::QoSDscpMarkingRule": (NEUTRON, "qos/policies/{policy}/dscp_marking_rules"),
    "Neutron::QoSMinimumBandwidthRule": (NEUTRON, "qos/policies/{policy}/minimum_bandwidth_rules"),
    "Neutron::QoSMinimumPacketRateRule": (
        NEUTRON,
        "qos/policies/{policy}/minimum_packet_rate_rules",
    ),
    "Neutron::QoSPolicy": (NEUTRON, "qos/policies"),
    "Neutron::Quota": (NEUTRON, "quotas"),
    "Neutron::RBACPolicy": (NEUTRON, "rbac-policies"),
    "Neutron::Router": (NEUTRON, "routers"),
    "Neutron::SecurityGroup": (NEUTRON, "security-groups"),
    "Neutron::SecurityGroupRule": (NEUTRON, "security-group-rules"),
    "Neutron::Segment": (NEUTRON, "segments"),
    "Neutron::Subnet": (NEUTRON, "subnets"),
    "Neutron::SubnetPool": (NEUTRON, "subnetpools"),
    "Neutron::Trunk": (NEUTRON, "trunks"),
    "Nova::Flavor": (NOVA, "flavors"),
    "Nova::FloatingIP": (NEUTRON, "floatingips"),
    "Nova::HostAggregate": (NOVA, "os-aggregates"),
    "Nova::KeyPair": (NOVA, "os-keypairs"),
    "Nova::Quota": (NOVA, "os-quota-sets"),
    "Nova::Server": (NOVA, "servers"),
    "Nova::ServerGroup": (NOVA, "os-server-groups"),
    "Octavia::HealthMonitor": (OCTAVIA, "lbaas/healthmonitors"),
    "Octavia::L7Policy": (OCTAVIA, "lbaas/l7policies"),
    "Octavia::L7Rule": (OCTAVIA, "lbaas/l7policies/{l7policy}/rules"),
    "Octavia::Listener": (OCTAVIA, "lbaas/listeners"),
    "Octavia::LoadBalancer": (OCTAVIA, "lbaas/loadbalancers"),
    "Octavia::Pool": (OCTAVIA, "lbaas/pools"),
    "Octavia::PoolMember": (OCTAVIA, "lbaas/pools/{pool}/members"),
    "Swift::Container": (SWIFT, ""),
}

# What a service shows of an object only when it is asked apart.
PARTS = {
    "Cinder::VolumeType": {"access": (CINDER, "types/{}/os-volume-type-access")},
    "Glance::WebImage": {"members": (GLANCE, "images/{}/members")},
    "Keystone::Group": {"roles": (KEYSTONE, "role_assignments?group.id={}")},
    "Keystone::User": {
        "groups": (KEYSTONE, "users/{}/groups"),
        "roles": (KEYSTONE, "role_assignments?user.id={}"),
    },
    "Neutron::Router": {"ports": (NEUTRON, "ports?device_id={}")},
    "Nova::Flavor": {
        "access": (NOVA, "flavors/{}/os-flavor-access"),
        "extra_specs": (NOVA, "flavors/{}/os-extra_specs"),
    },
    "Nova::Server": {
        "ports": (NEUTRON, "ports?device_id={}"),
        "volumes": (NOVA, "servers/{}/os-volume_attachments"),
    },
}

# As docs/openstack.md gives them, for the types whose id is not their object's.
IMPORT_IDS = {
    "Keystone::GroupRoleAssignment": "{group}",
    "Keystone::UserRoleAssignment": "{user}",
    "Neutron::ExtraRoute": "{router_id}:{destination}:{nexthop}",
    "Neutron::ExtraRouteSet": "{router}:label",
    "Neutron::RouterGateway": "{router_id}:{network}",
    "Nova::FloatingIPAssociation": "{floating_ip}:{server_id}",
}


def unwrapped(body):
    inner = [value for key, value in body.items() if not key.endswith(("links", "schema"))]
    return inner[0] if len(inner) == 1 else body


class Finder:
    """`rows` maps each resource's name to its physical id and its status."""

    def __init__(self, api, template, rows):
        self.api, self.definitions, self.rows = api, template["resources"], rows
        self.given = {key: each["default"] for key, each in template["parameters"].items()}

    def kind(self, name):
        return self.definitions[name]["type"].removeprefix("OS::")

    def has_object(self, name):
        return self.kind(name) in COLLECTIONS

    def has_own_id(self, name):
        return self.has_object(name) and not self.kind(name).endswith("Quota")

    def value(self, written):
        match written:
            case {"get_resource": name}:
                return self.rows[name][0]
            case {"get_param": name}:
                return self.given.get(name, self.api.project)
        return written

    def filled(self, pattern, name):
        properties = self.definitions[name]["properties"]
        return re.sub(r"{(\w+)}", lambda match: self.value(properties[match[1]]), pattern)

    def id_of(self, name):
        if not self.has_own_id(name):
            return self.filled("{project}", name)
        return str(self.rows[name][0]).split("/")[-1]  # Barbican's are URLs

    def import_id(self, name):
        pattern = IMPORT_IDS.get(self.kind(name))
        return self.filled(pattern, name) if pattern else self.rows[name][0]

    def fetch(self, service, path):
        answer, text = self.api.request(service, "GET", path)
        if answer.status == 302:
            return self.fetch(
                service, answer.getheader("Location").split(f"{self.api.project}/")[1]
            )
        assert answer.status in (200, 403, 404), f"{path}: {answer.status} {text}"
        return unwrapped(json.loads(text)) if answer.status == 200 else None

    def read(self, name):
        """None if it is gone."""
        (service, collection), identifier = COLLECTIONS[self.kind(name)], self.id_of(name)
        if service == SWIFT:
            answer, _ = self.api.request(SWIFT, "HEAD", identifier)
            headers = {key.lower(): value for key, value in answer.getheaders()}
            return None if answer.status == 404 else headers
        found = self.fetch(service, f"{self.filled(collection, name)}/{identifier}")
        if not found or found.get("stack_status") == "DELETE_COMPLETE":
            return None
        for key, (service, path) in PARTS.get(self.kind(name), {}).items():
            found[key] = self.fetch(service, path.format(identifier))
        return found

    def collection_path(self, name):
        service, collection = COLLECTIONS[self.kind(name)]
        return service, f"{self.api.root(service)}/{self.filled(collection, name)}"
