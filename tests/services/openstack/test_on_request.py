"""What the scenes cannot show, because Heat does otherwise. They run with COMPARE=all."""

import json

from cloud_case import GLANCE, HEAT, KEYSTONE, NOVA, OCTAVIA, SWIFT, CloudCase, Login, attr
from comparison_scenes import network
from effects import ref
from test_scenes import Furnisher


class BeyondHeat(CloudCase):
    def test_a_load_balancer_is_kept_under_its_newer_name(self):
        def deploy(prefix):
            pool = {"loadbalancer": ref("balancer"), "protocol": "TCP", "lb_algorithm": "SOURCE_IP"}
            listener = {"default_pool": ref("pool"), "protocol": "TCP", "protocol_port": 22}
            self.stack(
                {
                    **network(),
                    "balancer": (f"{prefix}::LoadBalancer", {"vip_subnet": ref("net_subnet")}),
                    "pool": (f"{prefix}::Pool", pool),
                    "listener": (f"{prefix}::Listener", listener),
                }
            )
            self.deploy()
            return self.ids()

        ids = deploy("Neutron::LBaaS")
        self.assert_has(OCTAVIA, f"lbaas/listeners/{ids['listener']}", default_pool_id=ids["pool"])
        self.assertEqual(deploy("Octavia"), ids)
        self.destroy()

    def test_a_stack_goes_where_its_secret_logs_in(self):
        template = (
            "{heat_template_version: wallaby, outputs: {at: {value: {get_param: OS::project_id}}}}"
        )
        context = {"credential_secret_id": Furnisher(self).login()}
        self.stack(
            {"far": ("Heat::Stack", {"template": template, "context": context})},
            {"at": attr("far", "outputs", "at")},
        )
        self.deploy()
        other = Login("demo")
        self.assertEqual(self.json("outputs", "demo"), {"at": other.project})
        made = self.resources()["far"]["physical_id"]
        self.assertEqual(len(other.get(HEAT, f"stacks?id={made}")), 1)

        self.stack({"far": ("Heat::Stack", {"template": template})})
        self.assertIn("its context now leads to", self.deploy(status=1).stderr)
        self.hearth("destroy", "demo")
        self.assertEqual(other.get(HEAT, f"stacks?id={made}"), [])

    def test_a_remote_stack_gives_the_reason_for_its_failure(self):
        def deploy(fails, status):
            resources = f"{{r: {{type: OS::Heat::TestResource, properties: {{fail: {fails}}}}}}}"
            template = f"{{heat_template_version: wallaby, resources: {resources}}}"
            self.stack({"far": ("Heat::Stack", {"template": template})})
            return self.deploy(status=status).stderr

        self.assertIn("Test Resource failed", deploy("true", 1))
        deploy("false", 0)
        self.assertEqual(
            [each["stack_status"][-8:] for each in self.api.get(HEAT, "stacks")], ["COMPLETE"]
        )
        self.hearth("destroy", "demo")
        self.assertEqual(self.api.get(HEAT, "stacks"), [])

    def test_an_image_that_cannot_be_downloaded_fails(self):
        location = f"http://127.0.0.1:{KEYSTONE}/nothing"
        image = {"location": location, "disk_format": "raw", "container_format": "bare"}
        self.stack({"image": ("Glance::WebImage", image)})
        self.assertIn("could not download", self.deploy(status=1).stderr)
        self.hearth("destroy", "demo")
        self.assertEqual(
            self.api.send(GLANCE, "GET", f"images?owner={self.api.project}")["images"], []
        )

    def test_constraints_ask_each_service(self):
        self.enter_project("admin")
        (plugin,) = [each for each in self.json("plugins") if each["name"] == "openstack"]
        self.assertIn("octavia.pool", plugin["constraints"])
        for constraint in plugin["constraints"]:
            with self.subTest(constraint):
                self.assertRegex(
                    self.checked(constraint, "nothing", 1), "there is no .* name or id"
                )
        for constraint, name in {
            "cinder.vtype": "__DEFAULT__",
            "keystone.region": "RegionOne",
            "keystone.service": "nova",
            "keystone.user": "demo{Default}",
            "neutron.lbaas.provider": "amphora",
            "nova.host": "reference",
        }.items():
            with self.subTest(constraint):
                self.checked(constraint, name, 0)

    def checked(self, constraint, value, status):
        self.template(
            f"parameters: {{it: {{type: string, constraints: [custom_constraint: {constraint}]}}}}"
        )
        return self.hearth(
            "preview", "demo", "-t", "main.yaml", f"--parameter=it={value}", status=status
        ).stderr


class Others(CloudCase):
    role = "admin"

    def test_entries_are_put_back_and_those_of_others_are_spared(self):
        project, name = self.api.project, self.name
        flavor = {"ram": 64, "vcpus": 1, "flavorid": name, "extra_specs": {"a": "1", "b": "2"}}
        self.stack(
            {
                "flavor": ("Nova::Flavor", flavor),
                "user": ("Keystone::User", {"roles": [{"role": "member", "project": name}]}),
                "box": ("Swift::Container", {"name": "box", "X-Container-Meta": {"a": "1"}}),
                "limits": ("Nova::Quota", {"project": name, "injected_files": 9}),
            }
        )
        self.deploy()
        roles = f"projects/{project}/users/{self.ids()['user']}/roles"
        specs = f"flavors/{name}/os-extra_specs"
        member, reader = (
            self.api.get(KEYSTONE, f"roles?name={each}")[0]["id"] for each in ("member", "reader")
        )
        self.api.send(KEYSTONE, "DELETE", f"{roles}/{member}")
        self.api.send(KEYSTONE, "PUT", f"{roles}/{reader}")
        self.api.send(NOVA, "DELETE", f"{specs}/a")
        self.api.send(NOVA, "POST", specs, {"extra_specs": {"b": "other", "c": "3"}})
        self.api.send(NOVA, "DELETE", f"os-quota-sets/{project}")
        self.api.send(SWIFT, "DELETE", "box")

        self.deploy("--refresh")
        self.assertCountEqual(
            [each["id"] for each in self.api.get(KEYSTONE, roles)], [member, reader]
        )
        self.assertEqual(self.api.get(NOVA, specs), {"a": "1", "b": "2", "c": "3"})
        self.assert_has(NOVA, f"os-quota-sets/{project}", injected_files=9)
        self.assertEqual(
            self.api.request(SWIFT, "HEAD", "box")[0].getheader("X-Container-Meta-A"), "1"
        )
        self.assert_settled()
        self.hearth("destroy", "demo")

    def test_a_domain_that_has_a_user_of_others_stays(self):
        self.stack({"domain": ("Keystone::Domain", {})})
        self.deploy()
        domain = self.ids()["domain"]
        self.api.make(KEYSTONE, "users", "user", name="guest", domain_id=domain)
        self.assertIn('still has the user "guest"', self.hearth("destroy", "demo", status=1).stderr)
        self.assert_has(KEYSTONE, f"domains/{domain}", enabled=True)

    def test_secrets_are_not_shown(self):
        secret = {"payload": "sesame-1"}
        order = {
            "type": "asymmetric",
            "algorithm": "rsa",
            "bit_length": 1024,
            "pass_phrase": "sesame-2",
        }
        self.stack(
            {
                "secret": ("Barbican::Secret", secret),
                "order": ("Barbican::Order", order),
                "user": ("Keystone::User", {"password": "sesame-3"}),
            }
        )
        self.deploy()
        self.hearth("refresh", "demo")
        for name in "secret", "order", "user":
            self.assertNotRegex(json.dumps(self.json("show", f"demo/{name}")), "sesame|PRIVATE KEY")
            self.assertIn("sesame", json.dumps(self.json("show", f"demo/{name}", "--show-secrets")))
        self.hearth("destroy", "demo")
