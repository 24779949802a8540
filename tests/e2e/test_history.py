"""What the history says of each change: who made it and why, its steps, and its events."""

import getpass
import json
import time
from datetime import UTC, datetime

from effects import EffectsCase, attr, file, param, resource, thing, value


def changes(step, key="changes"):
    return {each["property"]: (each["before"], each["after"]) for each in step[key]}


class HistoryCase(EffectsCase):
    def history(self, *keys, stack="demo"):
        return [tuple(entry[key] for key in keys) for entry in self.json("history", stack)]

    def steps_of(self, number, stack="demo"):
        return {step["path"]: step for step in self.json("history", stack, number)["steps"]}

    def events(self, path, *argv):
        return [(row["path"], row["status"]) for row in self.json("events", path, *argv)]


class Entries(HistoryCase):
    def test_every_command_that_changes_the_state_has_an_actor_and_a_message(self):
        self.stack(a=file("a.txt", "one"), b=value(1), c=value(2))
        commands = [
            ("deploy", "demo", "-t", "main.yaml"),
            ("refresh", "demo"),
            ("metadata", "demo/b", "--set", '{"k": 1}'),
            ("metadata", "demo/b", "--unset"),
            ("watch", "demo", "--once"),
            ("move", "demo/b", "demo/d"),
            ("forget", "demo/c"),
            ("destroy", "demo"),
        ]
        for number, command in enumerate(commands):
            if command[0] == "watch":
                self.write("a.txt", "scribble")
            self.hearth(*command, "--actor", f"ci {number}", "--message", f"it's {number}")
        names = [command[0].replace("watch", "repair") for command in commands]
        self.assertEqual(
            self.history("number", "command", "actor", "message"),
            [(i + 1, name, f"ci {i}", f"it's {i}") for i, name in enumerate(names)],
        )

    def test_the_actor_is_the_user_by_default(self):
        self.given(a=value(1))
        self.assertEqual(
            self.history("actor", "message", "commit"), [(getpass.getuser(), None, None)]
        )

    def test_without_a_stack_it_lists_all_of_them_in_order(self):
        self.assertEqual(self.json("history"), [])
        self.given(a=value(1))
        self.hearth("deploy", "another", "-t", "main.yaml")
        self.hearth("destroy", "demo")
        self.assertEqual(
            [(entry["stack"], entry["number"]) for entry in self.json("history")],
            [("demo", 1), ("another", 1), ("demo", 2)],
        )

    def test_a_message_stays_text_on_a_terminal(self):
        self.stack(a=value(1))
        self.deploy("--message", "\x1b[2Jtwo\nlines")
        for command in [("history", "demo"), ("history", "demo", 1)]:
            self.assertNotIn("\x1b", self.hearth(*command).stdout)
        self.assertEqual(self.history("message"), [("\x1b[2Jtwo\nlines",)])

    def test_a_message_with_nothing_to_store_is_refused(self):
        self.given(a=value(1))
        self.hearth("metadata", "demo/a", "--message", "why", status=2)
        self.hearth("metadata", "demo/a", "--set", "{}", "--unset", status=2)
        self.hearth("preview", "demo", "--message", "why", status=2)

    def test_metadata_set_during_a_run_leaves_the_run_its_status(self):
        self.given(a=value(1))
        self.stack(a=value(1), b=thing("b"))
        deploy = self.start_until(["create b"])
        self.hearth("metadata", "demo/a", "--set", '{"k": 1}')
        self.assertEqual(self.status(), ("UPDATE_IN_PROGRESS", None))
        self.release("create b")
        self.finish(deploy)
        self.assertEqual(
            self.history("command", "status")[1:],
            [("deploy", "UPDATE_COMPLETE"), ("metadata", "UPDATE_COMPLETE")],
        )
        self.assertEqual(self.json("metadata", "demo/a"), {"k": 1})

    def test_metadata_does_not_hide_a_failure(self):
        self.stack(a=value(1), b=thing("b", depends_on="a"))
        self.kill_in("create b")
        self.hearth("metadata", "demo/a", "--set", '{"k": 1}')
        self.assertEqual(self.status(), ("CREATE_FAILED", "interrupted"))
        self.deploy()
        self.assertEqual(
            self.sql("SELECT status FROM deployments ORDER BY id LIMIT 1"), [("CREATE_FAILED",)]
        )


class Commits(HistoryCase):
    def commit(self):
        self.git("add", "main.yaml", "sub dir")
        self.git("commit", "--quiet", "--allow-empty", "--message", "a change")
        return self.git("rev-parse", "HEAD")

    def last(self):
        return self.history("commit", "dirty")[-1]

    def setUp(self):
        super().setUp()
        self.git("init", "--quiet")
        self.write("sub dir/a note.txt", "one")
        self.stack(parameters=["p"], a=value({"get_file": "sub dir/a note.txt"}))

    def test_it_is_dirty_only_if_a_file_of_the_input_differs(self):
        self.deploy()
        self.assertEqual(self.last(), (None, None))
        commit = self.commit()
        self.write("unrelated.txt", "")
        self.deploy()
        self.assertEqual(self.last(), (commit, False))
        self.write("extra/env.yaml", "parameters: {p: x}")
        self.deploy("-e", "extra/env.yaml")
        self.assertEqual(self.last(), (commit, True))
        self.write("sub dir/a note.txt", "two")
        self.deploy()
        self.assertEqual(self.last(), (commit, True))

    def test_a_stored_input_and_a_saved_plan_keep_the_commit_that_they_were_read_at(self):
        first = self.commit()
        self.deploy()
        self.write("sub dir/a note.txt", "two")
        second = self.commit()
        self.hearth("deploy", "demo", "--parameter", "p=x")
        self.hearth("refresh", "demo")
        self.hearth("preview", "demo", "-t", "main.yaml", "--out", "plan")
        self.commit()
        self.hearth("deploy", "demo", "--plan", "plan")
        self.hearth("deploy", "demo", "--at", 1)
        self.assertEqual(
            self.history("commit"), [(first,), (first,), (first,), (second,), (first,)]
        )


class Steps(HistoryCase):
    def test_a_step_has_its_reasons_values_ids_and_times(self):
        self.given(a=thing("a", value="1"), b=thing("b"), c=thing("c"))
        before = self.ids()
        self.given(a=thing("a", value="2"), b=thing("b2"), d=thing("d"))
        after = self.ids()
        steps = self.json("history", "demo", 2)["steps"]
        found = {(step["path"], step["action"]): step for step in steps}
        self.assertEqual(
            {key: (step["old_physical_id"], step["physical_id"]) for key, step in found.items()},
            {
                ("a", "update"): (before["a"], before["a"]),
                ("b", "replace"): (before["b"], after["b"]),
                ("b", "delete"): (before["b"], before["b"]),
                ("c", "delete"): (before["c"], before["c"]),
                ("d", "create"): (None, after["d"]),
            },
        )
        self.assertEqual(changes(found["a", "update"]), {"value": ("1", "2")})
        self.assertEqual(changes(found["c", "delete"])["name"], ("c", None))
        self.assertIn("forces a replacement", found["b", "replace"]["reasons"][0])
        for step in steps:
            self.assertTrue(step["reasons"], step)
            self.assertLessEqual(step["started"], step["finished"])
        self.assertIn('value: "1" -> "2"', self.hearth("history", "demo", 2).stdout)

    def test_a_failed_step_and_an_interrupted_one(self):
        self.stack(a=thing("a"))
        self.tell("fail", "create a")
        self.deploy(status=1)
        self.release("create a")
        self.steps()
        self.kill_in("create a")
        failed, cut = self.steps_of(1)["a"], self.steps_of(2)["a"]
        self.assertEqual(failed["status"], "CREATE_FAILED")
        self.assertEqual((cut["status_reason"], cut["finished"]), ("interrupted", None))

    def test_drift_is_stored_with_its_values(self):
        self.given(a=file("a.txt", "hello"), b=file("b.txt"))
        self.write("a.txt", "edited")
        (self.folder / "b.txt").unlink()
        self.hearth("refresh", "demo")
        steps = self.steps_of(2)
        self.assertEqual((steps["a"]["action"], steps["b"]["action"]), ("drift", "vanish"))
        self.assertEqual(changes(steps["a"]), {"content": ("hello", "edited")})
        self.assertIn("1 drifted, 1 vanished", self.hearth("history", "demo").stdout)

    def test_a_rollback_undoes_no_drift(self):
        self.given(a=file("a.txt", "hello"))
        (self.folder / "a.txt").unlink()
        self.stack(a=file("a.txt", "hello"), b=thing("b", depends_on="a"))
        self.tell("fail", "create b")
        self.deploy("--refresh", "--enable-rollback", "--message", "try", status=1)
        self.assertEqual(self.history("status", "message")[-1], ("ROLLBACK_COMPLETE", "try"))

    def test_metadata_has_its_old_and_new_values(self):
        self.given(a=value(1, metadata={"zone": "a"}))
        self.hearth("metadata", "demo/a", "--set", '{"zone": "b"}')
        self.assertEqual(self.json("metadata", "demo/a", "--unset"), {"zone": "a"})
        self.given(a=value(1, metadata={"zone": "c"}))
        self.assertEqual(
            [changes(self.steps_of(n)["a"], "metadata_changes") for n in (2, 3, 4)],
            [{"zone": ("a", "b")}, {"zone": ("b", "a")}, {"zone": ("a", "c")}],
        )

    def test_old_secrets_are_masked(self):
        hidden = {"p": {"type": "string", "hidden": True}}
        self.stack(parameters=hidden, outputs={"o": param("p")}, a=value(param("p")))
        for secret in ["hunter1", "hunter2", "hunter3"]:
            self.deploy("--parameter", f"p={secret}")
        for command in ["history demo 2", "diff demo 1 2", "show demo/a --at 1"]:
            for form in ["text", "json"]:
                self.assertNotIn("hunter", self.hearth(*command.split(), "-f", form).stdout)
            self.assertIn("hunter1", self.hearth(*command.split(), "--show-secrets").stdout)

    def test_what_is_no_deployment_is_refused_with_the_cause(self):
        self.given(a=value(1))
        for given, status, cause in [
            ("2", 1, "its last is 1"),
            ("2001-01-01", 1, "does not go back"),
            ("0", 2, "number from 1"),
            ("yesterday", 2, "number from 1"),
        ]:
            for command in ["history demo", "diff demo", "show demo --at", "deploy demo --at"]:
                self.assertIn(cause, self.hearth(*command.split(), given, status=status).stderr)


class Events(HistoryCase):
    def test_they_outlive_their_resource(self):
        self.given(a=value(1), ab=value(2))
        self.given(ab=value(2))
        self.assertEqual(
            self.events("demo/a"), [("a", "CREATE_COMPLETE"), ("a", "DELETE_COMPLETE")]
        )
        self.assertIn('mean "ab"', self.hearth("events", "demo/abb", status=1).stderr)

    def test_they_follow_a_resource_through_moves_and_into_another_stack(self):
        self.stack("child.yaml", inner=value(1), beside=value(2))
        self.given(old=resource("child.yaml"))
        self.given(new=resource("child.yaml", lifecycle={"moved_from": "old"}), old2=value(0))
        self.stack("empty.yaml")
        self.hearth("deploy", "other", "-t", "empty.yaml")
        self.hearth("move", "demo/new/inner", "demo/flat")
        self.hearth("move", "demo/flat", "other/last")
        self.given(flat=value("a later one of that name"))
        self.hearth("destroy", "demo")
        rows = self.json("events", "other/last")
        self.assertEqual(
            list(dict.fromkeys((row["stack"], row["path"]) for row in rows)),
            [("demo", "old/inner"), ("demo", "new/inner"), ("demo", "flat"), ("other", "last")],
        )
        self.assertEqual([row["status"] for row in rows].count("CREATE_COMPLETE"), 1)

    def test_since_a_deployment_or_a_time(self):
        self.given(a=value(1))
        time.sleep(0.01)
        between = datetime.now(UTC).isoformat()
        self.given(a=value(2))
        for since in [2, between]:
            self.assertEqual(self.events("demo/a", "--since", since), [("a", "UPDATE_COMPLETE")])
        self.assertEqual(len(self.events("demo/a", "--since", "1h")), 2)
        self.assertEqual(self.events("demo/a", "--since", "2999-01-01 10:00"), [])

    def test_follow_gives_each_once_until_the_stack_is_destroyed(self):
        self.given(a=thing("a"))
        follower = self.start("events", "demo", "--follow", "-f", "json")
        lines = [follower.stdout.readline()]
        self.stack(a=thing("a"), b=thing("b"))
        deploy = self.start_until(["create b"])
        self.hearth("metadata", "demo/a", "--set", "{}")
        while '"b"' not in lines[-1]:
            lines.append(follower.stdout.readline())
        self.release("create b")
        self.finish(deploy)
        self.hearth("destroy", "demo")
        lines += follower.stdout.readlines()
        self.assertEqual(follower.wait(), 0)
        self.assertCountEqual(map(json.loads, lines), self.json("events", "demo"))

    def test_follow_ends_with_its_reader(self):
        self.given(a=value(1))
        follower = self.start("events", "demo", "--follow")
        self.assertIn("CREATE_IN_PROGRESS", follower.stdout.readline())
        follower.stdout.close()
        self.assertEqual(follower.wait(60), 0)


class Past(HistoryCase):
    def setUp(self):
        super().setUp()
        self.write("note.txt", "one")
        self.stack("child.yaml", parameters=["v"], leaf=value(param("v")))
        self.given(
            parameters=["p"],
            outputs={"o": attr("kept")},
            kept=value("1"),
            renamed=value(0),
            replaced=thing("x"),
            dropped=value({"get_file": "note.txt"}),
            nest=resource("child.yaml", v=param("p")),
        )
        self.stack(
            parameters=["p"],
            outputs={"o": attr("kept")},
            kept=value("2"),
            new_name=value(0, lifecycle={"moved_from": "renamed"}),
            replaced=thing("y"),
            added=value(0),
            nest=resource("child.yaml", v=param("p")),
        )
        self.deploy("--parameter", "p=x")

    def diff(self, *numbers):
        return {
            step["path"]: step["action"] for step in self.json("diff", "demo", *numbers)["steps"]
        }

    def test_diff_tells_the_net_change_in_either_direction(self):
        both = {"kept": "update", "replaced": "replace", "nest": "update", "nest/leaf": "update"}
        forward = {**both, "new_name": "move", "added": "create", "dropped": "delete"}
        self.assertEqual(self.diff(1, 2), forward)
        self.assertEqual(self.diff(1), forward)
        self.assertEqual(
            self.diff(2, 1), {**both, "renamed": "move", "added": "delete", "dropped": "create"}
        )
        diff = self.json("diff", "demo", 1)
        self.assertEqual(
            [
                (each["name"], each["before"], each["after"])
                for each in diff["parameters"] + diff["outputs"]
            ],
            [("p", "", "x"), ("o", "1", "2")],
        )
        self.assertEqual(
            diff["files"],
            [{"path": "main.yaml", "action": "update"}, {"path": "note.txt", "action": "delete"}],
        )
        self.assertEqual(self.hearth("diff", "demo", 2).stdout, "No differences.\n")

    def test_a_time_names_the_last_deployment_that_had_begun(self):
        self.sql("UPDATE deployments SET started_at = 1000000000000 + number * 60000")
        self.env["TZ"] = "Etc/GMT-2"
        for when, shown in [("2001-09-09T01:47:40Z", "1"), ("2001-09-09 03:48", "1"), ("1s", "2")]:
            self.assertEqual(self.json("outputs", "demo", "o", "--at", when), shown)

    def test_deploy_at_goes_back_with_no_file_at_hand_and_whatever_the_project_says(self):
        for name in ["main.yaml", "child.yaml", "note.txt"]:
            (self.folder / name).unlink()
        self.write(
            "hearth-project.yaml", "stacks: {demo: {template: main.yaml, parameter: {p: y}}}"
        )
        preview = self.json("preview", "demo", "--at", 1)
        self.assertIn({"path": "note.txt", "action": "create"}, preview["files"])
        self.assertEqual(self.world(), ["y"])
        self.assertNotIn("has gone", self.hearth("deploy", "demo", "--at", 1).stderr)
        self.assertEqual(self.world(), ["x"])
        diff = self.json("diff", "demo", 1)
        self.assertEqual([diff[key] for key in ["parameters", "outputs", "files"]], [[], [], []])

    def test_going_back_can_be_saved_and_passes_the_gate(self):
        self.given(precious=thing("z", lifecycle={"protect": True}))
        self.assertIn("protect", self.hearth("deploy", "demo", "--at", 1, status=1).stderr)
        self.given(precious=thing("z"))
        self.hearth("preview", "demo", "--at", 2, "--out", "plan")
        self.hearth("deploy", "demo", "--plan", "plan")
        self.assertEqual(self.world(), ["y"])

    def test_at_takes_no_other_input(self):
        for more in [("-t", "main.yaml"), ("--existing",), ("--at", 2)]:
            self.hearth("deploy", "demo", "--at", 1, *more, status=2)
