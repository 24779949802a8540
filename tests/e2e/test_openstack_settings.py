"""The settings and catalogs that openstacksdk takes."""

import json
import ssl

from fake_cloud import PASSWORD, FakeCloud
from loopback import certify
from test_openstack import VOLUME, FakeCloudCase


class Settings(FakeCloudCase):
    def describe(self, auth=None, **settings):
        self.env = {name: text for name, text in self.env.items() if not name.startswith("OS_")}
        login = {
            "auth_url": self.cloud.url,
            "username": "me",
            "password": PASSWORD,
            "project_name": "a",
            **(auth or {}),
        }
        login = {name: text for name, text in login.items() if text}
        self.write("clouds.yaml", json.dumps({"clouds": {"c": {"auth": login, **settings}}}))
        self.env["OS_CLOUD"] = "c"

    def assert_made_at(self, start):
        self.deploy()
        (request,) = [
            each for each in self.cloud.requests if each.startswith("POST") and "/auth/" not in each
        ]
        self.assertEqual(request[: len(f"POST {start}")], f"POST {start}")

    def test_a_region_has_values_of_its_own(self):
        regions = ["north", {"name": "south", "values": {"interface": "internal"}}]
        self.describe(regions=regions, region_name="south", interface="public")
        self.assert_made_at("/south/internal/network/")

    def test_a_value_may_name_another_but_a_password_is_as_it_stands(self):
        override = f"{self.cloud.url}/{{region_name}}/own/network"
        self.describe(
            {"password": PASSWORD + "{username}"},
            region_name="south",
            network_endpoint_override=override,
        )
        self.assert_made_at("/south/own/network/v2.0/")
        self.assertIn("{username}", json.dumps(self.cloud.logins))

    def test_a_service_may_have_a_region_of_its_own_which_the_stack_remembers(self):
        self.describe(region_name="north", network_region_name="south")
        self.assert_made_at("/south/public/network/")
        self.describe(region_name="north")
        self.assert_refused("would look deleted", "destroy", "demo")

    def test_a_trust_is_the_scope(self):
        self.describe({"trust_id": "t"})
        self.deploy()
        self.assertEqual(self.cloud.logins[0]["scope"], {"OS-TRUST:trust": {"id": "t"}})

    def test_keystone_may_redirect(self):
        self.describe({"auth_url": f"{self.cloud.url}/old"})
        self.inject("/old/", 307, headers={"Location": f"{self.cloud.url}/v3/auth/tokens"})
        self.assert_made_at("/north/public/network/")

    def test_a_vendors_profile_comes_from_openstacksdk_or_from_its_site(self):
        profile = {"auth": {"auth_url": self.cloud.url}, "regions": ["south"]}
        vendors = ".local/lib/python3.11/site-packages/openstack/config/vendors"
        self.write(f"{vendors}/acme.json", json.dumps({"profile": profile}))
        self.write(f"{vendors}/moved.json", json.dumps({"profile": {"profile": self.cloud.url}}))
        self.inject("^GET /.well-known/openstack/api$", 200, times=99, body={"profile": profile})
        for name in "acme", "moved", self.cloud.url:
            self.describe({"auth_url": None}, profile=name)
            self.assert_made_at("/south/public/network/")
            self.hearth("destroy", "demo")
            self.cloud.requests.clear()
        self.describe({"auth_url": None}, profile="unheard-of")
        self.assertIn("neither in clouds-public.yaml", self.deploy(status=1).stderr)

    def test_a_certificate_may_be_under_the_home_folder(self):
        certify(self.folder, "own")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "own.pem", self.folder / "own.key")
        self.cloud = self.enterContext(FakeCloud(tls))
        self.describe(cacert="~/own.pem")
        self.assert_made_at("/north/public/network/")

    def test_of_two_services_of_one_type_the_first_is_taken(self):
        self.cloud.later_services = [
            {
                "type": "network",
                "endpoints": [
                    {
                        "region": "north",
                        "interface": "public",
                        "url": f"{self.cloud.url}/north/other/network",
                    }
                ],
            }
        ]
        self.assert_made_at("/north/public/network/")

    def test_an_endpoint_without_our_version_is_asked_for_its_versions(self):
        self.template(VOLUME)
        self.describe(block_storage_endpoint_override=f"{self.cloud.url}/r/i/v2/id-of-a")
        versions = [
            {"id": f"v{n}.0", "links": [{"rel": "self", "href": f"http://inner/v{n}/"}]}
            for n in (2, 3)
        ]
        self.inject("^GET /r/i/$", 300, body={"versions": versions[:1]})
        self.assertIn("does not offer the version v3", self.deploy(status=1).stderr)
        self.inject("^GET /r/i/$", 300, times=99, body={"versions": versions})
        self.assert_made_at("/r/i/v3/id-of-a/volumes")


class Project(FakeCloudCase):
    OUTPUT = "outputs: {project: {value: {get_param: OS::project_id}}}"

    def project(self):
        self.deploy()
        return self.json("outputs", "demo")["project"]

    def test_a_new_stack_has_its_clouds(self):
        self.template(
            "resources: {child: {type: child.yaml}}\n"
            "outputs: {project: {value: {get_attr: [child, project]}}}"
        )
        self.template(self.OUTPUT, "child.yaml")
        self.assertEqual([self.project(), self.project()], ["id-of-a", "id-of-a"])
        shown = self.hearth("eval", "demo/child", "{get_param: OS::project_id}").stdout
        self.assertEqual(shown.strip(), "id-of-a")

    def test_it_may_be_asked_for_only_later(self):
        self.deploy()
        self.template(f"{VOLUME}\n{self.OUTPUT}")
        self.assertEqual(self.project(), "id-of-a")

    def test_a_stack_that_began_without_a_cloud_keeps_its_value(self):
        self.template(self.OUTPUT)
        url = self.env.pop("OS_AUTH_URL")
        self.assertEqual(self.project(), "admin")
        self.env["OS_AUTH_URL"] = url
        self.template(f"{VOLUME}\n{self.OUTPUT}")
        self.assertEqual(self.project(), "admin")
