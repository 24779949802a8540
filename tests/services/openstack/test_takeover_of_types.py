"""Takes over every type from Heat. COMPARE names the scenes to run, or is "all"."""

import json
import os
import re

from cloud_case import attr
from cloud_objects import Finder
from comparison import Masker, differences, without
from comparison_scenes import SCENES, Scene, network
from effects import ref
from takeover_case import TakeoverCase
from test_scenes import Furnisher

ASKED = os.environ.get("COMPARE", "all")


def basics(pick):
    """The types that only the cases of test_beside_heat.py have."""
    server = {"image": "cirros", "flavor": "m1.tiny", "user_data_format": "RAW"}
    return {
        **network(),
        "wall": ("Neutron::SecurityGroup", {"rules": [{"protocol": pick("tcp", "udp", "icmp")}]}),
        "rule": ("Neutron::SecurityGroupRule", {"security_group": ref("wall"), "protocol": "sctp"}),
        "port": (
            "Neutron::Port",
            {
                "network": ref("net"),
                "fixed_ips": [{"subnet": ref("net_subnet")}],
                "security_groups": [ref("wall")],
            },
        ),
        "router": ("Neutron::Router", {"external_gateway_info": {"network": "public"}}),
        "interface": (
            "Neutron::RouterInterface",
            {"router": ref("router"), "subnet": ref("net_subnet")},
        ),
        "address": ("Neutron::FloatingIP", {"floating_network": "public"}),
        "link": (
            "Neutron::FloatingIPAssociation",
            {"floatingip_id": ref("address"), "port_id": ref("port")},
        ),
        "key": ("Nova::KeyPair", {"name": "key", "save_private_key": True}),
        "together": ("Nova::ServerGroup", {"policies": ["soft-affinity"]}),
        "server": (
            "Nova::Server",
            {
                **server,
                "key_name": ref("key"),
                "networks": [{"port": ref("port")}, {"subnet": ref("net_subnet")}],
                "scheduler_hints": {"group": ref("together")},
                "metadata": {"size": attr("disk", "size"), "rev": pick("a", "b", "c")},
            },
        ),
        "disk": ("Cinder::Volume", {"size": 1, "name": pick("one", "two", "three")}),
        "attached": (
            "Cinder::VolumeAttachment",
            {"instance_uuid": ref("server"), "volume_id": ref("disk")},
        ),
        "provided": ("Neutron::ProviderNet", {"network_type": "vxlan", "shared": False}),
        "policy": ("Neutron::QoSPolicy", {}),
        "limit": (
            "Neutron::QoSBandwidthLimitRule",
            {"policy": ref("policy"), "max_kbps": pick(1, 2, 3)},
        ),
    }


ALL = {**SCENES, "basics": Scene(basics, "admin")}
# Heat 19 cannot create the first, and makes the second in the wrong project.
UNMADE = {"forward", "abroad"}
# Three stacks deep, the names that Heat makes up are too long for these services.
SHALLOW = {"designate", "keystone", "sizes"}


def nested(template, is_shallow):
    """As the one member of a group, which is in the root or in the root's one nested stack."""
    group = {"count": 1, "resource_def": {"type": "scene.yaml"}}
    middle = {
        "heat_template_version": "wallaby",
        "resources": {"g": {"type": "OS::Heat::ResourceGroup", "properties": group}},
    }
    root = {"heat_template_version": "wallaby", "resources": {"m": {"type": "middle.yaml"}}}
    return {
        "main.yaml": middle if is_shallow else root,
        "middle.yaml": middle,
        "scene.yaml": template,
    }


class Types(TakeoverCase):
    def test_the_scenes_have_every_type(self):
        used = {
            each["type"]
            for scene in ALL.values()
            for each in scene.template(0)["resources"].values()
        }
        names = {each["name"] for each in self.json("types") if each["plugin"] == "openstack"}
        self.assertEqual(names - used, set())

    def send_to_heat(self, method, template):
        files = {name: json.dumps(each) for name, each in nested(template, self.is_shallow).items()}
        self.in_heat(method, {"template": files.pop("main.yaml"), "files": files})

    def deploy_files(self, template):
        for name, each in nested(template, self.is_shallow).items():
            self.write(name, json.dumps(each, indent=1))
        self.deploy()

    def find(self, template):
        rows = self.resources().items()
        ids = {path.split("/")[-1]: (row["physical_id"],) for path, row in rows}
        return Finder(self.api, template, ids)

    def objects(self, finder):
        found = {name: finder.read(name) for name in filter(finder.has_object, finder.definitions)}
        return Masker({}, []).mask(found)

    def live(self, name):
        scene, self.is_shallow = ALL[name], name in SHALLOW
        self.enter_project(scene.role)
        templates = [without(scene.template(stage), UNMADE) for stage in range(3)]
        names = set(re.findall(r'"get_param": "(\w+)"', json.dumps(templates)))
        furnisher = Furnisher(self)
        given = {name: {"type": "string", "default": getattr(furnisher, name)()} for name in names}
        first, second, last = ({**each, "parameters": given, "outputs": {}} for each in templates)
        self.send_to_heat("POST", first)
        self.send_to_heat("PUT", first | {"description": "updated"})

        self.take_over()
        self.assert_settled()
        finder = self.find(first)
        before = self.objects(finder)
        self.take_over("--release")
        self.assertEqual(list(differences(before, self.objects(finder), "/")), [])
        self.assertEqual(
            [
                each
                for each in self.heats_stacks()
                if "-here-" not in each and "-moved-" not in each
            ],
            [],
        )
        self.assert_settled()

        for template in second, last:
            self.deploy_files(template)
            self.assert_settled()
        finder = self.find(last)
        self.hearth("destroy", "demo")
        self.assertEqual(
            [name for name in finder.definitions if finder.has_own_id(name) and finder.read(name)],
            [],
        )
        self.assertEqual(self.heats_stacks(), [])


for name in ALL:
    if ASKED == "all" or name in ASKED.split():
        setattr(Types, f"test_{name}", lambda self, name=name: self.live(name))
