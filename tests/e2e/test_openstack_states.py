"""Objects in states that the reference cloud cannot be brought into, and lists that are long."""

import json

from effects import ref, resource
from fake_cloud import PASSWORD, Fault
from linked_cloud import LinkedCloud
from test_openstack import OpenStackCase

PORT = {"type": "OS::Neutron::Port", "properties": {"network": "net"}}
SERVER = {
    "type": "OS::Nova::Server",
    "properties": {
        "image": "debian",
        "flavor": "small",
        "networks": [{"port": {"get_resource": "port"}}],
    },
}


class States(OpenStackCase):
    def setUp(self):
        super().setUp()
        self.cloud = self.enterContext(LinkedCloud())
        self.env.update(
            OS_AUTH_URL=self.cloud.url, OS_USERNAME="me", OS_PASSWORD=PASSWORD, OS_PROJECT_NAME="a"
        )
        for collection, name in ("networks", "net"), ("images", "debian"), ("flavors", "small"):
            self.cloud.add(collection, name=name)

    def stack(self, **resources):
        self.write(
            "main.yaml", json.dumps({"heat_template_version": "wallaby", "resources": resources})
        )

    def volume(self, **properties):
        self.stack(disk={"type": "OS::Cinder::Volume", "properties": {"size": 1, **properties}})

    def test_a_cloud_need_not_have_floating_ips(self):
        self.cloud.faults.append(Fault("/floatingips", 404, times=99))
        self.stack(port=PORT, server=SERVER)
        self.deploy()
        self.assertEqual(self.cloud.count("/floatingips"), 1)

    def test_a_new_server_gets_its_tags(self):
        tagged = {**SERVER, "properties": {**SERVER["properties"], "tags": ["web"]}}
        self.stack(port=PORT, server=tagged)
        self.deploy()
        self.assertEqual(self.cloud.all("servers")[0]["tags"], ["web"])

    def test_a_failed_server_is_read_by_id_since_a_list_may_lack_its_fault(self):
        failed = {"status": "ERROR", "fault": {"message": "No valid host"}}
        page = {"servers": []}

        def fail_to_boot(server):
            server.update(failed)
            page["servers"].append({"id": server["id"], "status": "ERROR"})

        self.cloud.boot = fail_to_boot
        self.cloud.faults.append(Fault("servers/detail.limit=", 200, times=99, body=page))
        self.stack(port=PORT, a=SERVER, b=SERVER, c=SERVER)
        said = self.deploy(status=1).stderr
        self.assertGreater(self.cloud.count("servers/detail.limit="), 0)
        for name in "abc":
            self.assertIn(f"{name}: the server is in the state ERROR: No valid host", said)

    def test_a_soft_deleted_server_is_deleted_for_good(self):
        self.stack(port=PORT, server=SERVER)
        self.deploy()
        self.cloud.reclaims_later = True
        self.hearth("destroy", "demo")
        self.assertEqual((self.cloud.all("servers"), self.cloud.count("/action")), ([], 1))

    def test_a_volume_is_detached_although_nova_lists_none_for_its_server(self):
        self.cloud.newborn["servers"] = {"os-extended-volumes:volumes_attached": []}
        rest = {"port": PORT, "server": SERVER, "disk": resource("OS::Cinder::Volume", size=1)}
        ends = {"instance_uuid": ref("server"), "volume_id": ref("disk")}
        self.stack(**rest, mount=resource("OS::Cinder::VolumeAttachment", **ends))
        self.deploy()
        (volume,) = self.cloud.all("volumes")
        self.assertEqual(volume["status"], "in-use")
        self.stack(**rest)
        self.deploy()
        self.assertEqual((volume["status"], volume["attachments"]), ("available", []))

    def refresh_with_pages_answered(self, status, **answer):
        """Twelve networks, of which one is gone. Gives how many pages were asked for."""
        self.stack(**{f"n{number}": resource("OS::Neutron::Net") for number in range(12)})
        self.deploy()
        del self.cloud.objects["networks"][self.ids()["n7"]]
        self.cloud.requests.clear()
        self.cloud.faults.append(Fault("networks.limit=", status, times=999, **answer))
        drift = self.json("refresh", "demo")["drift"]
        self.assertEqual({step["path"]: step["action"] for step in drift}, {"n7": "delete"})
        return self.cloud.count("networks.limit=")

    def test_a_page_that_is_refused_is_not_asked_for_by_every_resource(self):
        self.assertIn(self.refresh_with_pages_answered(403), range(1, 6))

    def test_a_page_that_is_not_json_fails_no_resource(self):
        self.assertIn(self.refresh_with_pages_answered(200, body=b"<html>"), range(1, 6))

    def test_an_empty_page_does_not_prove_that_objects_are_gone(self):
        self.assertGreater(self.refresh_with_pages_answered(200, body={"networks": []}), 0)

    def test_a_drivers_metadata_stays_and_is_no_drift(self):
        self.volume(metadata={"a": "1", "b": "2"})
        self.cloud.driver_metadata = {"pool": "7"}
        self.deploy()
        (volume,) = self.cloud.all("volumes")
        self.assertEqual(volume["metadata"], {"a": "1", "b": "2", "pool": "7"})
        self.hearth("refresh", "demo", "--exit-code")
        self.volume(metadata={"b": "3"})
        self.deploy()
        self.assertEqual(volume["metadata"], {"b": "3", "pool": "7"})

    def test_a_volume_type_is_sought_beyond_the_first_page(self):
        fast = self.cloud.add("types", name="fast")
        link = {"rel": "next", "href": "http://inner/types?marker=a"}
        first = {"volume_types": [{"id": "a", "name": "slow"}], "volume_type_links": [link]}
        self.cloud.faults.append(Fault("/types.is_public=None$", 200, times=99, body=first))
        self.cloud.faults.append(Fault("marker=a$", 200, times=99, body={"volume_types": [fast]}))
        self.volume(volume_type="fast")
        self.deploy()
        self.assertEqual(self.cloud.all("volumes")[0]["volume_type"], fast["id"])

    def test_a_lost_server_group_is_sought_beyond_the_first_page(self):
        self.stack(group={"type": "OS::Nova::ServerGroup", "properties": {"name": "g"}})
        made = self.cloud.add("server_groups", name="g")
        self.cloud.faults += [
            Fault("POST .*groups", 504),
            Fault("groups$", 200, times=99, body={"server_groups": [{"id": "a", "name": "other"}]}),
            Fault("offset=1$", 200, body={"server_groups": []}),
            Fault("offset=1$", 200, body={"server_groups": [made]}),
        ]
        self.deploy()
        self.assertEqual(self.resources()["group"]["physical_id"], made["id"])

    def test_a_long_generated_name_keeps_its_end(self):
        self.stack(port=PORT, server=SERVER)
        self.hearth("deploy", "ab" + "c" * 250, "-t", "main.yaml")
        self.assertRegex(self.cloud.all("servers")[0]["name"], r"^ab-c{30}-server-\w{12}$")
        self.assertRegex(self.cloud.all("ports")[0]["name"], r"^ab-c{234}-port-\w{12}$")

    def test_a_wrong_name_is_found_before_anything_is_made(self):
        keyed = {**SERVER, "properties": {**SERVER["properties"], "key_name": "mine"}}
        self.stack(port=PORT, server=keyed)
        self.assertIn('no key pair with the name or id "mine"', self.deploy(status=1).stderr)
        self.assertEqual(self.cloud.all("ports"), [])
        key = {"type": "OS::Nova::KeyPair", "properties": {"name": "mine"}}
        self.stack(port=PORT, key=key, server={**keyed, "depends_on": "key"})
        self.deploy()
        self.assertEqual(self.cloud.all("servers")[0]["key_name"], "mine")

    def test_what_neutron_cannot_update_is_replaced(self):
        for kind, fixed, name, values in [
            ("Router", {}, "availability_zone_hints", (["a"], ["b"])),
            ("FloatingIP", {"floating_network": "net"}, "dns_name", ("a", "b")),
            ("FloatingIP", {"floating_network": "net"}, "dns_domain", ("a.", "b.")),
            ("Port", {"network": "net"}, "propagate_uplink_status", (True, False)),
        ]:
            for value, action in zip(values, ("create", "replace"), strict=True):
                self.stack(
                    it={"type": f"OS::Neutron::{kind}", "properties": {**fixed, name: value}}
                )
                self.assertEqual(self.preview(), {"it": action})
                self.deploy()
            self.hearth("destroy", "demo")
