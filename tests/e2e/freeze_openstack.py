"""Makes released/openstack-format-N.tar.xz, for test_released_openstack.py:

    cd tests/e2e && python3 -m unittest freeze_openstack

It holds a database with every OpenStack type, a saved plan, and the objects of the fake cloud.
"""

import json

from archives import PRINTED, FreezeCase
from fake_cloud import PASSWORD, Fault
from linked_cloud import LinkedCloud
from test_openstack import OpenStackCase

CHANGES = ["--parameter=flavor=large", "--parameter=gigabytes=2", "--parameter=open_port=443"]

NETWORK = """
    parameters: {open_port: {type: number}}
    resources:
      net: {type: OS::Neutron::Net, properties: {tags: [front]}}
      subnet:
        type: OS::Neutron::Subnet
        properties: {network: {get_resource: net}, cidr: 10.0.0.0/24}
      router: {type: OS::Neutron::Router, properties: {external_gateway_info: {network: public}}}
      interface:
        type: OS::Neutron::RouterInterface
        properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
      segment:
        type: OS::Neutron::ProviderNet
        properties: {network_type: flat, physical_network: rack}
      firewall:
        type: OS::Neutron::SecurityGroup
        properties:
          rules: [{protocol: tcp, port_range_min: 22, port_range_max: 22}]
      rule:
        type: OS::Neutron::SecurityGroupRule
        properties:
          security_group: {get_resource: firewall}
          port_range_min: {get_param: open_port}
          port_range_max: {get_param: open_port}
    outputs:
      net: {value: {get_resource: net}}
      subnet: {value: {get_resource: subnet}}
      firewall: {value: {get_resource: firewall}}
"""

MAIN = """
    parameters:
      flavor: {type: string, default: small, constraints: [{custom_constraint: nova.flavor}]}
      gigabytes: {type: number, default: 1}
      open_port: {type: number, default: 80}
      password: {type: string, hidden: true, default: hunter2}
    resources:
      network: {type: network.yaml, properties: {open_port: {get_param: open_port}}}
      key: {type: OS::Nova::KeyPair, properties: {name: demo, save_private_key: true}}
      placement: {type: OS::Nova::ServerGroup}
      port:
        type: OS::Neutron::Port
        properties:
          network: {get_attr: [network, net]}
          fixed_ips: [{subnet: {get_attr: [network, subnet]}, ip_address: 10.0.0.5}]
          security_groups: [{get_attr: [network, firewall]}]
      setup: {type: OS::Heat::CloudConfig, properties: {cloud_config: {hostname: web}}}
      server:
        type: OS::Nova::Server
        properties:
          flavor: {get_param: flavor}
          image: debian
          key_name: {get_resource: key}
          admin_pass: {get_param: password}
          metadata: {tier: front}
          scheduler_hints: {group: {get_resource: placement}}
          user_data_format: RAW
          user_data: {get_resource: setup}
          networks:
            - port: {get_resource: port}
            - {subnet: {get_attr: [network, subnet]}, fixed_ip: 10.0.0.6}
      address: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
      association:
        type: OS::Neutron::FloatingIPAssociation
        properties: {floatingip_id: {get_resource: address}, port_id: {get_resource: port}}
      data: {type: OS::Cinder::Volume, properties: {size: {get_param: gigabytes}}}
      mount:
        type: OS::Cinder::VolumeAttachment
        properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: data}}
    outputs:
      address: {value: {get_attr: [address, floating_ip_address]}}
      private_address: {value: {get_attr: [server, first_address]}}
      private_key: {value: {get_attr: [key, private_key]}}
"""


class LinkedCloudCase(OpenStackCase):
    """With the entry "work" in clouds.yaml, which no variable names: a stack must remember it."""

    def setUp(self):
        super().setUp()
        self.cloud = self.enterContext(LinkedCloud())
        login = {"auth_url": self.cloud.url, "username": "me", "password": PASSWORD}
        clouds = {
            name: {"auth": {**login, "project_name": project}, "region_name": "south"}
            for name, project in [("work", "a"), ("other", "b")]
        }
        self.write("clouds.yaml", json.dumps({"clouds": clouds}))


class Freeze(LinkedCloudCase, FreezeCase):
    def add_every_type(self):
        self.template(NETWORK, "network.yaml")
        self.template(MAIN)
        self.deploy("--os-cloud", "work")
        offered = {each["name"] for each in self.json("types") if each["plugin"] == "openstack"}
        self.assertLessEqual(offered, {row["type"] for row in self.resources().values()})
        self.assertEqual(self.json("preview", "demo", "--refresh")["drift"], [])
        self.hearth("preview", "demo", *CHANGES, "--out", "plan")

    def add_interrupted(self, stack, kind, collection):
        """The cloud has made the object, but hearth is killed before it learns the id."""
        self.template(f"resources: {{it: {{type: {kind}, properties: {{name: lost}}}}}}", "it.yaml")
        self.cloud.add(collection.removeprefix("os-").replace("-", "_"), name="lost")  # not ours
        hold = Fault(f"POST .*/{collection}$", 503, has_effect=True, headers={"Retry-After": "60"})
        self.cloud.faults = [hold]
        run = self.start("deploy", stack, "-t", "it.yaml", "--os-cloud", "work")
        self.wait_until(lambda: not hold.times)
        run.kill()
        run.wait()

    def test_freeze(self):
        self.cloud.add("networks", name="public")
        self.cloud.add("images", name="debian")
        for name in "small", "large":
            self.cloud.add("flavors", name=name)
        self.add_every_type()
        self.add_interrupted("marked", "OS::Neutron::Net", "networks")
        self.add_interrupted("unmarked", "OS::Nova::ServerGroup", "os-server-groups")
        self.anonymize()
        self.record_printed()
        self.write("cloud.json", json.dumps(self.cloud.objects))
        files = "hearth.db", "plan", "cloud.json", "main.yaml", "network.yaml", PRINTED
        self.pack("openstack", *files)
