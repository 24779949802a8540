"""Autoscaling groups and their policies."""

import time

from effects import attr, hot, ref, resource, thing
from guests import GuestCase, send

MEMBER = resource("OS::Heat::TestResource", value="old")


def scaling_group(member=MEMBER, **fields):
    return resource(
        "OS::Heat::AutoScalingGroup", resource=member, **{"min_size": 1, "max_size": 9, **fields}
    )


def policy(adjustment, kind="change_in_capacity", **fields):
    return resource(
        "OS::Heat::ScalingPolicy",
        auto_scaling_group_id=ref("web"),
        adjustment_type=kind,
        scaling_adjustment=adjustment,
        **fields,
    )


OUTPUTS = {"size": attr("web", "current_size"), "refs": attr("web", "refs")}


class Scaling(GuestCase):
    def write_group(self, *arguments, more=None, **fields):
        self.stack(
            web=scaling_group(*arguments, **fields),
            up=policy(1),
            down=policy(-1),
            outputs=OUTPUTS,
            **(more or {}),
        )

    def refs(self):
        outputs = self.json("outputs", "demo")
        members = [path for path in self.resources() if path.startswith("web/")]
        self.assertEqual((outputs["size"], len(members)), (len(outputs["refs"]),) * 2)
        return outputs["refs"]

    def names(self):
        return list(self.json("eval", "demo", "{get_attr: [web, refs_map]}"))

    def test_a_scaled_size_survives_a_deploy_and_is_in_the_history(self):
        self.write_group(desired_capacity=2)
        self.deploy()
        first = self.refs()
        self.assertIn("1 created", self.hearth("signal", "demo/up").stdout)
        self.assertEqual(self.preview(), {})
        self.deploy()
        self.assertEqual((len(self.refs()), self.refs()[:2]), (3, first))
        entry = next(each for each in self.json("history", "demo") if each["command"] == "scale")
        self.assertEqual(entry["message"], "up scales web from 2 to 3")
        self.write_group(desired_capacity=5)
        self.deploy()
        self.assertEqual(len(self.refs()), 5)
        self.write_group(desired_capacity=5, min_size=5, max_size=5)
        self.deploy()
        self.assertIn("asks for no change", self.hearth("signal", "demo/up").stderr)

    def test_the_oldest_goes_first_unless_one_has_failed(self):
        self.write_group(desired_capacity=4)
        self.deploy()
        _, second, third, fourth = self.names()
        self.hearth("signal", "demo/down")
        self.sql("UPDATE resources SET status = 'CHECK_FAILED' WHERE name = ?", third)
        self.hearth("signal", "demo/down")
        self.assertEqual(self.names(), [second, fourth])
        self.assertEqual(len(self.refs()), 2)

    def test_adjustments_are_rounded_as_in_heat(self):
        percent = "percent_change_in_capacity"
        cases = {
            "a": (policy(10, percent), 5),
            "b": (policy(59, percent), 7),
            "c": (policy(-1, percent), 6),
            "d": (policy(-1, percent, min_adjustment_step=3), 3),
            "e": (policy(20, "exact_capacity"), 9),
            "f": (policy(-20), 1),
        }
        self.write_group(desired_capacity=4, more={name: each for name, (each, _) in cases.items()})
        self.deploy()
        for name, (_, size) in cases.items():
            self.hearth("signal", f"demo/{name}")
            self.assertEqual(len(self.refs()), size, name)

    def test_a_cooldown_drops_signals(self):
        self.write_group(more={"slow": policy(1, cooldown=3600)})
        self.deploy()
        self.hearth("signal", "demo/slow")
        self.assertIn("cooling down", self.hearth("signal", "demo/up").stderr)
        self.assertEqual((len(self.refs()), len(self.json("history", "demo"))), (2, 2))

    def test_attributes(self):
        self.write_group(desired_capacity=2)
        self.deploy()
        for path, wanted in (
            ("outputs_list, output", ["old"] * 2),
            ("outputs, output", dict.fromkeys(self.names(), "old")),
            ("resource.1.output", "old"),
            ("resource.1", self.refs()[1]),
        ):
            self.assertEqual(self.json("eval", "demo", f"{{get_attr: [web, {path}]}}"), wanted)
        self.assertIn(
            "has current_size",
            self.hearth("eval", "demo", "{get_attr: [web, outputs]}", status=1).stderr,
        )

    def test_sizes_must_agree(self):
        for fields, message in (
            ({"min_size": 10}, "min_size is more"),
            ({"desired_capacity": 10}, "must be between"),
        ):
            self.write_group(**fields)
            self.assertIn(message, self.hearth("validate", "-t", "main.yaml", status=1).stderr)

    def test_a_saved_plan_names_the_members_that_are_made(self):
        self.write_group(desired_capacity=2)
        self.hearth("preview", "demo", "-t", "main.yaml", "--out", "plan")
        self.hearth("deploy", "demo", "--plan", "plan")
        self.assertEqual(len(self.refs()), 2)

    def test_a_rolling_update_keeps_enough_in_service(self):
        rolling = {"desired_capacity": 3, "rolling_updates": {"min_in_service": 3}}
        self.write_group(**rolling)
        self.deploy()
        names = self.names()
        self.write_group(resource("OS::Heat::TestResource", value="new"), **rolling)
        self.deploy()
        events = [
            (each["path"], each["status"])
            for each in self.json("events", "demo")
            if "web/" in each["path"]
        ][6:]
        spare = events[0][0]
        turns = [
            (spare, "CREATE"),
            *((spare.rsplit("/", 1)[0] + f"/{name}", "UPDATE") for name in names),
            (spare, "DELETE"),
        ]
        self.assertEqual(
            events,
            [
                (path, f"{verb}_{phase}")
                for path, verb in turns
                for phase in ("IN_PROGRESS", "COMPLETE")
            ],
        )

    def test_a_rollback_returns_to_the_scaled_size(self):
        self.write_group(desired_capacity=1)
        self.deploy()
        self.hearth("signal", "demo/up")
        before = self.refs()
        self.tell("fail", "create late")
        for size in 4, 0:
            self.write_group(
                min_size=0, desired_capacity=size, more={"late": thing("late", depends_on="web")}
            )
            self.assertIn("was rolled back", self.deploy("--enable-rollback", status=1).stderr)
            self.assertEqual(self.refs(), before)

    def test_scaling_does_not_roll_out_a_failed_deployment(self):
        self.write_group(desired_capacity=2, more={"first": thing("first")})
        self.deploy()
        self.tell("fail", "create other")
        self.stack(
            other=thing("other"),
            web=scaling_group(resource("OS::Heat::TestResource", value="new"), depends_on="other"),
            up=policy(1),
        )
        self.deploy(status=1)
        self.hearth("signal", "demo/up", status=1)
        self.assertEqual(
            self.json("eval", "demo", "{get_attr: [web, outputs_list, output]}"), ["old"] * 2
        )

    def test_a_resource_that_reads_a_url_needs_a_listener(self):
        self.write_group(more={"alarm": thing("alarm", value=attr("up", "alarm_url"))})
        self.assertIn("Give --signal-listen", self.deploy(status=1).stderr)
        self.assertEqual(self.steps(), [])


class Alarms(GuestCase):
    def test_an_alarm_scales_once_however_often_it_fires_meanwhile(self):
        self.serve(*self.listening)
        slow = resource("OS::Heat::TestResource", action_wait_secs={"create": 2})
        url = self.create(hot(web=scaling_group(slow, min_size=0), up=policy(1), outputs=OUTPUTS))
        for _ in range(3):
            self.assertEqual(send(self.attributes("up")["alarm_url"]), (200, ""))
        self.settles(url, "UPDATE_COMPLETE")
        self.assertEqual(self.outputs(url)["size"], 1)
        self.assertEqual(self.json("history", "demo")[-1]["actor"], "signal")
        time.sleep(0.01)
        self.expect(200, "POST", f"{url}/resources/up/signal")
        self.settles(url, "UPDATE_COMPLETE")
        self.assertEqual(self.outputs(url)["size"], 2)
