"""--verbose, with plugins and with a cloud. tests/services/terraform has the providers."""

import re
from collections import Counter

import test_openstack
from effects import EffectsCase, group, param, resource, thing
from fake_cloud import PASSWORD

SECRET = "s3cr3t-word"
HIDDEN = f"parameters: {{p: {{type: string, hidden: true, default: {SECRET}}}}}\n"


def logged(done):
    """The lines of the log, without their times and durations."""
    lines = re.findall(r"(?m)^\[\d\d:\d\d:\d\d\.\d{3}Z\] (.*)$", done.stderr)
    return [re.sub(r" \(\d+\.\d ms\)", " (T)", line) for line in lines]


class Callbacks(EffectsCase):
    def test_each_callback_with_effects_is_logged_with_its_outcome(self):
        self.stack(g=group(1, thing("a")), v=resource("OS::Heat::Value", value=1))
        self.assertEqual(logged(self.deploy("--verbose")), ["Effects::Thing g/0: create: done (T)"])
        self.stack(g=group(1, thing("a", value=1)))
        self.tell("fail", "update a")
        self.assertIn(
            "Effects::Thing g/0: update: failed (T)", logged(self.deploy("--verbose", status=1))
        )
        self.release("update a")
        self.assertEqual(logged(self.deploy()), [])
        self.assertEqual(
            logged(self.hearth("destroy", "demo", "--verbose")),
            ["Effects::Thing g/0: destroy: done (T)"],
        )

    def test_reads_and_recoveries_are_logged(self):
        self.stack(a=thing("a"))
        self.kill_in("create a")
        self.assertIn("Effects::Thing a: recover: done (T)", logged(self.deploy("--verbose")))
        self.object_of("a").unlink()
        self.assertEqual(
            logged(self.hearth("refresh", "demo", "--verbose")),
            ["Effects::Thing a: read: missing (T)"],
        )
        self.assertEqual(self.json("list", "--verbose"), self.json("list"))


class FromPlugins(EffectsCase):
    def say(self, text, *argv):
        self.template(f"plugins: [chatty]\n{HIDDEN}outputs: {{o: {{value: {{say: {text}}}}}}}")
        return self.hearth("render", "-t", "main.yaml", *argv)

    def test_text_stays_text_on_one_line(self):
        self.assertEqual(self.say("hello").stderr, "")
        self.assertEqual(logged(self.say("100%s", "--verbose")), ["chatty: it says 100%s"])
        done = self.say(r'"a\e[2J\nb\r\x9b"', "--verbose")
        self.assertRegex(done.stderr, r"\A[ -~]*it says a[ -~]+b[ -~]+\n\Z")

    def test_a_secret_is_masked_even_under_show_secrets(self):
        for more in (), ("--show-secrets",):
            done = self.say(param("p"), "--verbose", *more)
            self.assertIn("it says ******", done.stderr)
            self.assertNotIn(SECRET, done.stderr)

    def test_the_lines_of_threads_do_not_mix(self):
        texts = {name: name * 3000 for name in "abcdefgh"}
        speakers = {name: resource("Chatty::Speaker", text=text) for name, text in texts.items()}
        self.template(f"plugins: [chatty]\nresources: {speakers}")
        expected = Counter()
        for name, text in texts.items():
            expected[f"Chatty::Speaker {name}: it says {text}"] = 200
            expected[f"Chatty::Speaker {name}: create: done (T)"] = 1
        self.assertTrue(Counter(logged(self.deploy("--verbose"))) == expected)


class Requests(test_openstack.FakeCloudCase):
    def test_each_attempt_is_logged_without_credentials(self):
        self.env["OS_AUTH_URL"] = self.cloud.url.replace("//", "//gate:gate-word@")
        self.inject("POST .*/networks", 503)
        done = self.deploy("--verbose")
        requests = [line for line in logged(done) if "http://" in line]
        self.assertEqual(len(requests), len(self.cloud.requests))
        url = f"{self.cloud.url}/north/public/network/v2.0/networks"
        self.assertEqual(
            [line for line in requests if f"POST {url}" in line],
            [f"OS::Neutron::Net net: POST {url}: {status} (T)" for status in (503, 201)],
        )
        for secret in PASSWORD, "gate-word", *self.cloud.tokens:
            self.assertNotIn(secret, done.stderr)

    def test_a_url_that_may_hold_a_secret_is_masked(self):
        self.cloud.add("networks", name=SECRET)
        port = resource("OS::Neutron::Port", network=param("p"))
        self.template(f"{HIDDEN}resources: {{port: {port}}}")
        done = self.deploy("--verbose")
        self.assertTrue(self.cloud.count("GET .*/networks"))
        self.assertIn("GET ******: 200 (T)", "\n".join(logged(done)))
        self.assertNotIn(SECRET, done.stderr)
