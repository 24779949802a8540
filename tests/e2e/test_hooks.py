"""Hooks in a registry, and the API's other ways of holding a stack: suspend, stop and supersede."""

import json

from effects import group, hot, resource, thing, value
from guests import SERVER, GuestCase, config, deployment, inputs_of
from serving import effects


def registry(**hooks):
    return {"resource_registry": {"resources": hooks}}


class Hooks(GuestCase):
    def start_with(self, **hooks):
        self.write("hooks.yaml", json.dumps(registry(**hooks)))
        return self.start("deploy", "demo", "-t", "main.yaml", "-e", "hooks.yaml")

    def await_pause(self):
        self.wait_until(
            lambda: self.db.exists() and self.json("list") and self.sql("SELECT 1 FROM messages")
        )

    def clear(self, path, hook, steps):
        self.await_pause()
        self.assertEqual(self.effects(), steps)
        self.hearth("signal", f"demo/{path}", "--clear-hook", hook)

    def test_each_hook_holds_its_step_until_it_is_cleared(self):
        hooks = {
            "hooks": [
                f"{side}-{verb}"
                for side in ("pre", "post")
                for verb in ("create", "update", "delete")
            ]
        }
        self.stack(a=thing("a"), b=thing("b", depends_on="a"))
        run = self.start_with(a=hooks)
        self.clear("a", "pre-create", [])
        self.clear("a", "post-create", ["create a"])
        self.assertIn("hearth signal demo/a --clear-hook pre-create", self.finish(run))
        self.assertEqual(self.effects(), ["create b"])
        self.stack(a=thing("a", value="new"))
        run = self.start_with(a=hooks)
        self.clear("a", "pre-update", [])
        self.clear("a", "post-update", ["update a"])
        self.finish(run)
        self.steps()
        run = self.start("destroy", "demo")
        self.clear("a", "pre-delete", [])
        self.clear("a", "post-delete", ["delete a"])
        self.finish(run)

    def test_patterns_reach_into_nested_stacks_without_effects(self):
        self.stack(many=group(2, value(1)))
        run = self.start_with(**{"m*": {"1": {"hooks": "pre-create"}}})
        self.await_pause()
        wrong = self.hearth("signal", "demo/many/0", "--clear-hook", "pre-create", status=1)
        self.assertIn("many/1 is paused at pre-create", wrong.stderr)
        self.clear("many/1", "pre-create", [])
        self.finish(run)

    def test_a_killed_or_cancelled_run_leaves_nothing_cleared(self):
        self.stack(a=thing("a"))
        run = self.start_with(a={"hooks": "pre-create"})
        self.await_pause()
        run.kill()
        run.wait()
        self.assertIn(
            "is not paused",
            self.hearth("signal", "demo/a", "--clear-hook", "pre-create", status=1).stderr,
        )
        run = self.start("deploy", "demo")
        self.wait_until(lambda: self.hearth("events", "demo").stdout.count("paused until") == 2)
        self.hearth("cancel", "demo")
        self.finish(run, 1)
        self.assertEqual(self.steps(), [])

    def test_the_api_shows_and_clears_a_pause_as_heat_does(self):
        self.serve()
        url = self.begin(hot(a=value(1)), environment=registry(a={"hooks": "pre-create"}))
        self.wait_until(lambda: "paused until" in json.dumps(self.get(f"{url}/events")))
        (listed,) = self.get(f"{url}/resources")["resources"]
        self.assertEqual(
            (listed["resource_name"], listed["resource_status"]), ("a", "INIT_COMPLETE")
        )
        self.fault(400, "POST", f"{url}/resources/a/signal", {"unset_hook": "pre-update"})
        self.expect(200, "POST", f"{url}/resources/a/signal", {"unset_hook": "pre-create"})
        self.settles(url, "CREATE_COMPLETE")
        reasons = [
            each["resource_status_reason"]
            for each in self.get(f"{url}/resources/a/events?sort_dir=asc")["events"]
        ]
        self.assertEqual(
            reasons[:2],
            ["CREATE paused until Hook pre-create is cleared", "Hook pre-create is cleared"],
        )


class Suspending(GuestCase):
    def act(self, url, action, status=200):
        return self.expect(status, "POST", f"{url}/actions", {action: None})

    def test_dependents_are_suspended_first_and_nothing_changes_meanwhile(self):
        self.serve()
        url = self.create(hot(base=value(1), many=group(1, value(2), depends_on="base")))
        self.act(url, "suspend")
        self.settles(url, "SUSPEND_COMPLETE")
        self.assertIn("is suspended", self.fault(400, "PATCH", url, {}))
        self.act(url, "resume")
        self.settles(url, "RESUME_COMPLETE")
        events = self.json("events", "demo")
        for verb, order in (
            ("SUSPEND", ["many/0", "many", "base", ""]),
            ("RESUME", ["base", "many/0", "many", ""]),
        ):
            self.assertEqual(
                [
                    each["path"].removeprefix("demo").strip("/")
                    for each in events
                    if each["status"] == f"{verb}_COMPLETE"
                ],
                order,
            )
        self.assertEqual(self.json("preview", "demo")["steps"], [])
        self.act(url, "suspend")
        self.settles(url, "SUSPEND_COMPLETE")
        self.delete(url)

    def test_a_failure_is_not_hidden(self):
        self.serve()
        url = self.begin(hot(a=resource("OS::Heat::TestResource", fail=True)))
        self.settles(url, "CREATE_FAILED")
        self.assertIn("cannot be suspended", self.act(url, "suspend", 400)["explanation"])

    def test_a_deployment_runs_at_suspend(self):
        self.serve(*self.listening)
        url = self.create(hot(server=SERVER, config=config(), job=deployment(actions=["SUSPEND"])))
        self.act(url, "suspend")
        job = self.job()
        self.assertEqual(inputs_of(job)["deploy_action"], "SUSPEND")
        self.answer(job)
        self.settles(url, "SUSPEND_COMPLETE")


class Superseding(GuestCase):
    @staticmethod
    def chain(text):
        slow = resource("OS::Heat::TestResource", action_wait_secs={"create": 2})
        return effects(slow=slow, last=thing("last", value=text, depends_on="slow"))

    def test_an_update_lets_the_running_step_finish_and_takes_over(self):
        self.serve("--allow", "effects")
        url = self.begin(self.chain("old"), disable_rollback=False)
        self.wait_until(lambda: self.shown("slow"))
        self.assertIn(
            "no resource type",
            self.fault(400, "PUT", url, {"template": hot(a=resource("No::Such"))}),
        )
        self.update(url, "PUT", template=self.chain("new"))
        self.assertEqual(self.effects(), ["create last"])
        self.assertEqual(self.shown("last")["properties"]["value"], "new")
        self.assertEqual(
            [each["status"] for each in self.json("events", "demo/slow")],
            ["CREATE_IN_PROGRESS", "CREATE_COMPLETE"],
        )

    def test_cancel_without_rollback_starts_nothing_more(self):
        self.serve("--allow", "effects")
        url = self.begin(self.chain("old"), disable_rollback=False)
        self.wait_until(lambda: self.shown("slow"))
        self.expect(200, "POST", f"{url}/actions", {"cancel_without_rollback": None})
        self.assertEqual(self.state(url), "CREATE_FAILED")
        self.wait_until(lambda: self.json("show", "demo")["status"] == "CREATE_FAILED")
        self.assertEqual((self.shown("slow")["status"], self.steps()), ("CREATE_COMPLETE", []))
