"""openstack.so with no cloud, and with one that fails. tests/services/openstack has a real one."""

import json
import subprocess
import time
import unittest
from email.utils import formatdate

from fake_cloud import PASSWORD, FakeCloud, Fault
from harness import BUILD, PROGRAM, SOURCE, HearthCase

NET = "resources: {net: {type: OS::Neutron::Net, properties: {name: one}}}"
VOLUME = "resources: {disk: {type: OS::Cinder::Volume, properties: {size: 1}}}"
EXAMPLE = SOURCE / "examples" / "openstack" / "main.yaml"


@unittest.skipUnless((BUILD / "plugins" / "openstack.so").exists(), "built without OpenStack")
class OpenStackCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.env = {name: text for name, text in self.env.items() if not name.startswith("OS_")}
        self.env.update(HOME=str(self.folder), XDG_CONFIG_HOME=str(self.folder / ".config"))
        self.env["no_proxy"] = "127.0.0.1"

    def assert_refused(self, words, *argv):
        self.assertIn(words, self.hearth(*argv, status=1).stderr)


class WithoutCloud(OpenStackCase):
    def problems(self, kind, properties):
        self.template(f"resources: {{it: {{type: OS::{kind}, properties: {{{properties}}}}}}}")
        found = json.loads(self.hearth("validate", "-t", "main.yaml", "-fjson", status=None).stdout)
        return [(each["severity"], each["detail"]) for each in found["diagnostics"]]

    def test_validate_and_render_list_the_constraints_that_they_leave_out(self):
        for command in "validate", "render":
            notes = self.hearth(command, "-t", EXAMPLE).stderr
            for constraint in "glance.image", "nova.flavor", "neutron.network":
                self.assertIn(f"the constraint {constraint} was not checked", notes)

    def test_a_deployment_asks_for_a_cloud_and_stores_nothing(self):
        self.template(NET)
        self.assert_refused("give --os-cloud", "deploy", "demo", "-t", "main.yaml")
        self.assertFalse(self.db.exists())

    def test_what_cannot_be_carried_out_is_refused_by_name(self):
        server = "flavor: f, image: i"
        described = "port_extra_properties: {value_specs: {description: d}}"
        for kind, properties, words in [
            ("Neutron::Net", "dhcp_agent_ids: [a]", "dhcp_agent_ids is not supported"),
            ("Neutron::Net", "value_specs: {shared: true}", 'cannot have the key "shared"'),
            ("Neutron::Port", "name: p", 'needs the key "network"'),
            ("Neutron::Port", "network: a, network_id: b", "cannot both be given"),
            ("Neutron::Port", "network: a, replacement_policy: REPLACE_ALWAYS", "replacement_pol"),
            ("Neutron::Subnet", "network: a", "cidr, subnetpool"),
            ("Neutron::Subnet", "network: a, cidr: 10.0.0.0/33", "net_cidr"),
            ("Neutron::Router", "l3_agent_ids: [a]", "l3_agent_ids is not supported"),
            ("Neutron::RouterInterface", "router: r, subnet: s, port_id: p", "cannot both"),
            ("Neutron::SecurityGroup", "name: default", "every project has"),
            ("Cinder::Volume", "image: i, backup_id: b", "cannot both be given"),
            ("Octavia::Listener", "protocol: TCP, protocol_port: 1", "loadbalancer, default_pool"),
            ("Octavia::L7Policy", "listener: l, action: REDIRECT_TO_URL", "needs redirect_url"),
            ("Designate::Zone", "name: example.com.", "needs email"),
            ("Neutron::SubnetPool", "prefixes: [10.0.0.0/8, nonsense]", "net_cidr"),
            ("Neutron::Segment", "network: n, network_type: flat", "needs physical_network"),
            ("Keystone::Group", "roles: [{role: r}]", "a project or a domain"),
            ("Nova::Quota", "project: p", "at least one limit"),
            ("Barbican::Order", "type: certificate", "no longer takes orders"),
            ("Swift::Container", 'X-Container-Read: "a\\nX-Other: b"', "cannot be a header"),
            ("Aodh::EventAlarm", "alarm_queues: [q]", "alarm_queues is not supported"),
            ("Nova::KeyPair", "name: k, user: u", "user is not supported"),
            ("Nova::Server", "flavor: f", "needs an image"),
            ("Nova::Server", f"{server}, software_config_transport: ZAQAR_MESSAGE", "needs Zaqar"),
            ("Nova::Server", f"{server}, user_data: {'x' * 50000}", "48 KiB"),
            ("Nova::Server", f"{server}, networks: [{{fixed_ip: 10.0.0.1}}]", "network, subnet"),
            ("Nova::Server", f"{server}, networks: [{{port: p}}], security_groups: [g]", "reach"),
            ("Nova::Server", f"{server}, networks: [{{network: n, {described}}}]", "hearth's mark"),
        ]:
            with self.subTest(words):
                errors = [text for how, text in self.problems(kind, properties) if how == "error"]
                self.assertEqual(len(errors), 1, errors)
                self.assertIn(words, errors[0])

    def test_a_property_without_effect_gets_a_warning(self):
        ((severity, text),) = self.problems("Cinder::Volume", "size: 1, multiattach: true")
        self.assertEqual(severity, "warning")
        self.assertIn("multiattach has no effect", text)

    def test_older_names_stand_for_the_newer_unless_a_registry_maps_them(self):
        self.assertEqual(self.problems("Quantum::Net", ""), [])
        self.assertEqual(self.problems("Neutron::LBaaS::LoadBalancer", "vip_subnet: s"), [])
        ((_, text),) = self.problems("Ceilometer::GnocchiAggregationByMetricsAlarm", "threshold: 1")
        self.assertIn("metrics", text)
        for name in "OS::Ceilometer::*", "OS::Aodh::*":
            self.write("env.yaml", f"resource_registry: {{'{name}': OS::Heat::None}}")
            self.hearth("validate", "-t", "main.yaml", "-e", "env.yaml")

    def test_a_type_that_hearth_lacks_says_so(self):
        for kind, words in [
            (
                "Trove::Instance",
                "hearth lacks this type of Heat's. The nearest is TF::openstack_db_",
            ),
            ("Quantum::Firewall", "TF::openstack_fw_group_v2"),
            ("Ceilometer::Alarm", "OS::Aodh::GnocchiAggregationByResourcesAlarm"),
            ("Zaqar::Queue", "hearth lacks this type of Heat's. An environment"),
            ("Octavia::Listner", "OS::Octavia::Listener"),
        ]:
            ((_, text),) = self.problems(kind, "")
            self.assertIn(words, text)

    def test_only_a_volume_takes_the_deletion_policy_snapshot(self):
        for resource, status in (VOLUME, 0), (NET, 1):
            self.template(resource.replace("properties", "deletion_policy: Snapshot, properties"))
            done = self.hearth("validate", "-t", "main.yaml", status=status)
        self.assertIn("does not support the deletion_policy", done.stderr)

    def test_the_manual_lists_the_types_as_they_are(self):
        script = SOURCE / "scripts" / "openstack-types"
        self.assertEqual(
            (SOURCE / "docs" / "openstack-types.md").read_text(),
            subprocess.check_output([script, PROGRAM], env=self.env, text=True),
            "run: scripts/openstack-types ./hearth >docs/openstack-types.md",
        )

    def test_what_heat_takes_is_not_refused(self):
        specs = "value_specs: {port_security_enabled: false}"
        self.assertEqual(self.problems("Neutron::Port", f"network: n, {specs}"), [])
        ((severity, text),) = self.problems("Nova::Server", "flavor: f, image: i, admin_user: me")
        self.assertEqual(severity, "warning")
        self.assertIn("admin_user has no effect", text)


class FakeCloudCase(OpenStackCase):
    def setUp(self):
        super().setUp()
        self.cloud = self.enterContext(FakeCloud())
        self.env.update(
            OS_AUTH_URL=self.cloud.url, OS_USERNAME="me", OS_PASSWORD=PASSWORD, OS_PROJECT_NAME="a"
        )
        self.template(NET)

    def inject(self, *arguments, **options):
        self.cloud.faults.append(Fault(*arguments, **options))


class Logins(FakeCloudCase):
    def use_files(self):
        self.env = {name: text for name, text in self.env.items() if not name.startswith("OS_")}
        self.write(
            ".config/openstack/clouds.yaml",
            f"""
            clouds:
              work:
                auth: &login
                  auth_url: {self.cloud.url}/v3/
                  username: me
                  user_domain_name: Staff
                  project_name: a
                region_name: south
                interface: internal
              other:
                auth: {{<<: *login, project_name: b, password: {PASSWORD}}}
                region_name: south
            """,
        )
        self.write("secure.yaml", f"clouds: {{work: {{auth: {{password: {PASSWORD}}}}}}}")

    def test_the_files_are_merged_and_choose_the_endpoint(self):
        self.use_files()
        self.deploy("--os-cloud", "work")
        user = {"name": "me", "domain": {"name": "Staff"}, "password": PASSWORD}
        self.assertEqual([a["identity"]["password"] for a in self.cloud.logins], [{"user": user}])
        self.assertEqual(self.cloud.count("^POST /south/internal/network/v2.0/networks$"), 1)

    def test_a_stack_remembers_its_cloud_and_refuses_another_place(self):
        self.use_files()
        self.deploy("--os-cloud", "work")
        for command in "refresh", "destroy", "deploy":
            self.assert_refused("would look deleted", command, "demo", "--os-cloud", "other")
        self.env["OS_REGION_NAME"] = "north"
        self.assert_refused("would look deleted", "destroy", "demo")
        self.assertEqual(len(self.cloud.all("networks")), 1)
        del self.env["OS_REGION_NAME"]
        self.hearth("destroy", "demo")
        self.assertEqual(self.cloud.all("networks"), [])

    def test_bad_settings_are_named(self):
        for variables, words in [
            ({"OS_PASSWORD": ""}, "have no password"),
            ({"OS_AUTH_TYPE": "v3oidcpassword"}, "auth_type v3oidcpassword"),
            ({"OS_REGION_NAME": "east"}, 'no network endpoint for this interface in the region "e'),
            ({"OS_CLOUD": "nope", "OS_CLIENT_CONFIG_FILE": "c.yaml"}, 'no cloud "nope" in c.yaml'),
            ({"OS_CLOUD": "c", "OS_CLIENT_CONFIG_FILE": "bad.yaml"}, "bad.yaml:2:1: "),
        ]:
            with self.subTest(words):
                self.write("c.yaml", "clouds: {}")
                self.write("bad.yaml", "clouds: [\n")
                usual, self.env = self.env, {**self.env, **variables}
                refusal = self.deploy(status=1).stderr
                self.env = usual
                self.assertIn(words, refusal)

    def test_credentials_are_neither_stored_nor_shown(self):
        done = self.deploy("--show-secrets")
        stored = "".join(path.read_text("latin-1") for path in self.folder.glob("hearth.db*"))
        self.assertIn("id-of-a", stored)
        for secret in PASSWORD, *self.cloud.tokens:
            self.assertNotIn(secret, stored + done.stdout + done.stderr)
        self.env["OS_PASSWORD"] = "mistyped-word"
        refusal = self.deploy(status=1).stderr
        self.assertIn("the login to Keystone failed: HTTP 401: refused", refusal)
        self.assertNotIn("mistyped-word", refusal)

    def test_a_refused_token_is_renewed_but_not_for_ever(self):
        self.inject("POST .*/networks", 401)
        self.deploy()
        self.assertEqual((len(self.cloud.logins), len(self.cloud.all("networks"))), (2, 1))
        self.inject("GET .*/networks", 401, times=99)
        self.assert_refused("HTTP 401", "refresh", "demo")

    def test_a_token_is_renewed_before_it_lapses(self):
        self.cloud.lifetime = "00:00:00"
        self.deploy()
        self.assertGreater(len(self.cloud.logins), self.cloud.count("/networks"))


class Faults(FakeCloudCase):
    def test_a_create_that_was_turned_away_is_sent_again(self):
        self.inject("/auth/tokens", 502)
        self.inject("POST .*/networks", 503)
        self.inject("POST .*/networks", 429, headers={"Retry-After": "1"})
        began = time.monotonic()
        self.deploy()
        self.assertGreaterEqual(time.monotonic() - began, 1)
        self.assertEqual(len(self.cloud.all("networks")), 1)

    def test_a_create_that_got_503_and_was_carried_out_is_not_repeated(self):
        self.template(VOLUME)
        self.inject("POST .*/volumes", 503, times=2, has_effect=True)
        self.deploy()
        (volume,) = self.cloud.all("volumes")
        self.assertEqual(self.resources()["disk"]["physical_id"], volume["id"])

    def test_a_duplicate_that_turns_up_after_a_repeated_create_is_deleted(self):
        self.inject("POST .*/networks", 503, has_effect=True)
        searches = 6  # all that hearth makes before it sends the create again
        self.inject(r"GET .*/networks\?", 200, times=searches, body={"networks": []})
        self.deploy()
        (kept,) = self.cloud.all("networks")
        self.assertEqual(self.cloud.count("POST .*/networks"), 2)
        self.assertEqual(self.resources()["net"]["physical_id"], kept["id"])

    def test_retry_after_may_be_a_date(self):
        self.deploy()
        later = time.time() + 3
        self.inject("GET .*/networks", 429, headers={"Retry-After": formatdate(later, usegmt=True)})
        self.hearth("refresh", "demo")
        self.assertGreater(time.time(), later - 1)

    def test_a_create_without_a_clear_answer_is_adopted_and_not_repeated(self):
        self.cloud.add("networks", name="one", description="")
        for sent, status in enumerate([None, 500, 504], 1):
            self.inject("POST .*/networks", status, has_effect=True)
            self.deploy()
            self.assertEqual(self.cloud.count("POST .*/networks"), sent)
            _, made = self.cloud.all("networks")
            self.assertEqual(self.resources()["net"]["physical_id"], made["id"])
            self.hearth("destroy", "demo")

    def test_an_object_that_appears_after_its_create_has_failed_is_deleted(self):
        self.inject("POST .*/networks", 504, has_effect=True)
        self.inject("GET .*/networks", 200, times=99, body={"networks": []})
        self.assertIn("no network has appeared", self.deploy(status=1).stderr)
        self.cloud.faults.clear()
        self.deploy()
        (kept,) = self.cloud.all("networks")
        self.assertEqual(self.resources()["net"]["physical_id"], kept["id"])

    def test_after_a_kill_a_create_that_is_still_under_way_is_waited_for(self):
        self.inject("POST .*/networks", 504, has_effect=True)
        self.inject("GET .*/networks", 503, headers={"Retry-After": "60"})
        run = self.start("deploy", "demo", "-t", "main.yaml")
        self.wait_until(lambda: self.cloud.count("GET .*/networks"))
        run.kill()
        run.wait()
        self.inject("GET .*/networks", 200, times=2, body={"networks": []})
        self.deploy()
        self.assertEqual(self.cloud.count("POST .*/networks"), 1)

    def test_a_refusal_is_quoted_and_not_repeated(self):
        self.inject("POST .*/networks", 409, body={"NeutronError": {"message": "Quota\nexceeded"}})
        self.assertIn("Neutron: HTTP 409: Quota exceeded", self.deploy(status=1).stderr)
        self.assertEqual(self.cloud.count("POST .*/networks"), 1)

    def test_reads_are_repeated_and_a_bad_answer_is_not_a_deletion(self):
        self.deploy()
        self.inject("GET .*/networks", 500, times=2)
        self.inject("GET .*/networks")
        self.hearth("refresh", "demo", "--exit-code")
        for status, body, words in [
            (500, b"", "HTTP 500"),
            (404, b"<html>no such site</html>", "HTTP 404"),
            (404, {"message": "no route matched"}, "HTTP 404"),
            (404, {"NeutronError": {"type": "HTTPNotFound"}}, "HTTP 404"),
            (200, b"<html>please log in</html>", "is not JSON"),
            (200, {"other": 1}, "not what its API describes"),
        ]:
            self.cloud.faults = [Fault("GET .*/networks", status, times=99, body=body)]
            self.assert_refused(words, "refresh", "demo")
            self.assertEqual(list(self.resources()), ["net"])

    def test_a_delete_waits_out_a_conflict_and_takes_404_for_done(self):
        self.deploy()
        self.inject("DELETE", 409, times=2)
        self.inject("DELETE", 404, has_effect=True)
        self.hearth("destroy", "demo")
        self.assertEqual((self.cloud.count("DELETE"), self.json("list")), (3, []))

    def test_a_404_to_a_delete_is_not_believed_while_the_object_is_there(self):
        self.deploy()
        self.inject("DELETE", 404, body={"message": "no route matched"})
        self.assert_refused("is still there", "destroy", "demo")
        self.assertEqual(list(self.resources()), ["net"])

    def test_an_update_waits_out_a_conflict(self):
        self.deploy()
        self.inject("PUT", 409)
        self.template(NET.replace("one", "two"))
        self.deploy()
        self.assertEqual([each["name"] for each in self.cloud.all("networks")], ["two"])

    def test_a_state_is_waited_for_until_it_changes_or_time_is_up(self):
        self.template(VOLUME)
        self.cloud.newborn["volumes"] = {"status": "creating"}
        run = self.start("deploy", "demo", "-t", "main.yaml")
        self.wait_until(lambda: self.cloud.count("GET .*/volumes/") > 1)
        self.cloud.all("volumes")[0]["status"] = "error"
        self.assertIn("the volume is in the state error", run.communicate()[1])
        self.assertIn("timed out", self.deploy("--timeout=1s", status=1).stderr)
        for volume in self.cloud.all("volumes"):
            volume["status"] = "available"
        self.hearth("destroy", "demo")
        self.assertEqual(self.cloud.all("volumes"), [])

    def test_a_name_is_sought_on_every_page_and_must_be_unique(self):
        for name in "a", "b", "c", "d", "x&y=/ü":
            last = self.cloud.add("networks", name=name)
        self.template("""
            resources:
              subnet:
                type: OS::Neutron::Subnet
                properties: {network: "x&y=/ü", cidr: 10.0.0.0/24}
        """)
        self.deploy()
        self.assertEqual(self.cloud.all("subnets")[0]["network_id"], last["id"])
        self.assertEqual(self.cloud.count(r"\?name=x%26y%3D%2F%C3%BC$"), 1)
        self.assertEqual(self.cloud.count("inner-name"), 0)
        self.cloud.add("networks", name=last["name"])
        self.hearth("refresh", "demo", "--exit-code")
        self.assert_refused("more than one network", "deploy", "demo", "--replace", "subnet")

    def test_a_hidden_value_stays_hidden_and_hides_no_id(self):
        self.template("""
            parameters: {word: {type: string, hidden: true, default: swordfish}}
            resources:
              net: {type: OS::Neutron::Net, properties: {name: {get_param: word}}}
            outputs:
              id: {value: {get_resource: net}}
              name: {value: {get_attr: [net, name]}}
              all: {value: {get_attr: [net, show]}}
        """)
        self.inject("POST .*/networks", 400, body={"error": {"message": "swordfish is bad"}})
        shown = self.deploy(status=1).stderr + self.deploy().stdout
        for argv in ["refresh", "demo"], ["show", "demo/net"], ["events", "demo"]:
            shown += self.hearth(*argv).stdout
        self.assertNotIn("swordfish", shown)
        self.assertIn(self.cloud.all("networks")[0]["id"], self.hearth("outputs", "demo").stdout)
