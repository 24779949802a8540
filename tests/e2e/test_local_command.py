"""Local::Command, with real processes."""

import json
import os
import signal

from harness import PROGRAM, HearthCase, is_running

# Leaves a grandchild that ignores TERM, and says which processes there are.
LINGERING = "(trap '' TERM; exec sleep 600) >/dev/null 2>&1 & echo $$ $! >new; mv new pids; wait"


class CommandCase(HearthCase):
    def command(self, **properties):
        self.template(f"""
            parameters:
              key: {{type: string, hidden: true, default: opensesame}}
            resources:
              it: {{type: Local::Command, properties: {json.dumps(properties)}}}
            outputs:
              stdout: {{value: {{get_attr: [it, stdout]}}}}
            """)

    def stdout(self, **properties):
        self.command(**properties)
        self.deploy()
        return self.json("outputs", "demo")["stdout"]

    def failure(self, **properties):
        self.command(**properties)
        return self.deploy(status=1).stderr

    def log(self):
        return (self.folder / "log").read_text().split()


class Running(CommandCase):
    def test_values_stay_text(self):
        text = "$(touch x) `touch x` '\"; * \n"
        self.assertEqual(self.stdout(create=["printf", "%s|", text, 1, True]), f"{text}|1|true|")
        self.assertEqual(self.stdout(create='printf %s "$V"', environment={"V": text}), text)
        self.assertFalse((self.folder / "x").exists())

    def test_the_environment_adds_overrides_and_unsets(self):
        self.env.update(KEPT="a", GONE="b")
        self.write("bin/tool", '#!/bin/sh\necho "$KEPT ${GONE-unset} $MAP"').chmod(0o755)
        variables = {"PATH": "bin", "GONE": None, "MAP": {"k": [1]}}
        self.assertEqual(
            self.stdout(create=["tool"], environment=variables), 'a unset {"k": [1]}\n'
        )

    def test_it_runs_in_the_folder_with_no_input_and_none_of_our_descriptors(self):
        lines = self.stdout(create="pwd; readlink /proc/$$/fd/*; true").split()
        self.assertEqual(lines[:2], [str(self.folder), "/dev/null"])
        self.assertEqual([line.split(":")[0] for line in lines[2:]], ["pipe", "pipe"])

    def test_a_failure_gives_the_status_and_the_end_of_the_errors(self):
        message = self.failure(create="seq 100000 200000 >&2; exit 7")
        self.assertIn("status 7", message)
        self.assertIn("199999", message)
        self.assertNotIn("150000", message)
        self.assertIn("signal 15", self.failure(create="kill 0"))
        self.assertIn("signal 9", self.failure(create="kill -9 0"))
        self.assertIn("status 127", self.failure(create=["./absent"]))

    def test_its_status_is_seen_though_sigchld_came_ignored(self):
        self.command(create="echo ran >>log")
        ignoring = ["bash", "-c", 'trap "" CHLD; exec "$@"', "bash"]
        self.execute(*ignoring, PROGRAM, "deploy", "demo", "-t", "main.yaml")
        self.assertEqual(self.log(), ["ran"])

    def test_it_is_outside_the_session_that_may_have_a_terminal(self):
        session = int(self.stdout(create="cut -d' ' -f6 /proc/self/stat"))
        self.assertNotEqual(session, os.getsid(0))

    def test_a_secret_is_in_neither_its_output_nor_its_failure(self):
        variables = {"KEY": {"get_param": "key"}}
        self.assertEqual(self.stdout(create="echo $KEY", environment=variables), "opensesame\n")
        self.assertNotIn("opensesame", self.hearth("outputs", "demo").stdout)
        message = self.failure(create="echo $KEY >&2; exit 3", environment=variables)
        self.assertIn("status 3", message)
        self.assertNotIn("opensesame", message + self.hearth("events", "demo").stdout)

    def test_output_is_bounded_and_made_text(self):
        self.assertEqual(self.stdout(create=r"printf 'a\377'"), "a\ufffd")
        self.assertEqual(len(self.stdout(create="yes abcdefg | head -c 17000000")), 16 << 20)

    def test_bad_properties_are_refused(self):
        for properties, complaint in (
            ({"create": []}, "create must be"),
            ({"create": None}, "create must be"),
            ({"create": "a\0b"}, "create must be"),
            ({"delete": {"a": 1}}, "delete must be"),
            ({"timeout": 0}, "timeout must be"),
            ({"timeout": "5 days"}, "timeout must be"),
            ({"environment": {"A=B": "c"}}, "name must be"),
        ):
            self.assertIn(complaint, self.failure(**{"create": "true", **properties}))
        self.assertFalse(self.db.exists())


class Changes(CommandCase):
    def change(self, value, status=0, **more):
        logging = {name: f"echo {name}-$V >>log" for name in ("create", "delete")}
        self.command(**{**logging, "environment": {"V": value}, **more})
        self.deploy(status=status)

    def test_without_update_a_change_replaces(self):
        self.change(1)
        self.change(2)
        self.change(2, triggers=["x"])
        self.assertEqual(self.log(), ["create-1", "create-2", "delete-1", "create-2", "delete-2"])

    def test_with_update_it_runs_instead(self):
        for value in (1, 1, True):
            self.change(value, update="echo update-$V >>log")
        self.hearth("destroy", "demo")
        self.assertEqual(self.log(), ["create-1", "update-true", "delete-true"])

    def test_delete_read_and_timeout_change_without_running_anything(self):
        for more in ({}, {"update": "echo update >>log"}):
            self.change(1, **more)
            self.change(1, delete="echo new >>log", read="true", timeout="5m", **more)
            self.hearth("destroy", "demo")
        self.assertEqual(self.log(), ["create-1", "new"] * 2)

    def test_a_failed_update_runs_again_when_it_is_taken_back(self):
        update = "echo update-$V >>log; test $V = 1"
        self.change(1, update=update)
        self.change(2, update=update, status=1)
        self.change(1, update=update, timeout=60)
        self.assertEqual(self.log(), ["create-1", "update-2", "update-1"])

    def test_a_delete_that_fails_can_be_corrected(self):
        self.change(1, delete="exit 9")
        self.assertIn("status 9", self.hearth("destroy", "demo", status=1).stderr)
        self.change(1, delete="true")
        self.hearth("destroy", "demo")
        self.assertEqual(self.json("list"), [])

    def test_read_tells_what_is_there(self):
        self.stdout(create="echo a | tee made", read="test ! -e broken || exit 2; cat made")
        self.assertIn("0 drifted, 0 vanished", self.hearth("refresh", "demo").stdout)
        self.write("made", "b")
        self.assertIn("1 drifted", self.hearth("refresh", "demo").stdout)
        broken = self.write("broken", "")
        self.assertIn("status 2", self.hearth("refresh", "demo", status=1).stderr)
        broken.unlink()
        (self.folder / "made").unlink()
        self.deploy("--refresh")
        self.assertEqual((self.folder / "made").read_text(), "a\n")


class Ending(CommandCase):
    def start_command(self, create):
        self.command(create=create)
        process = self.start("deploy", "demo", "-t", "main.yaml")
        self.wait_until((self.folder / "pids").exists)
        return process

    def assert_all_ended(self):
        pids = (self.folder / "pids").read_text().split()
        self.assertTrue(pids)
        self.wait_until(lambda: not any(map(is_running, pids)))

    def test_the_group_ends_with_a_killed_engine_and_is_not_run_again_unasked(self):
        process = self.start_command(LINGERING)
        process.kill()
        process.wait()
        self.assert_all_ended()
        self.assertIn("may exist", self.failure(create="true"))
        self.deploy("--retry-interrupted")

    def test_the_watchdog_survives_a_signal_to_the_group(self):
        self.start_command(f"trap '' TERM; kill 0; {LINGERING}").kill()
        self.assert_all_ended()

    def test_a_cancellation_lets_it_clear_up(self):
        process = self.start_command(f"trap 'echo cleared >log; exit' TERM; {LINGERING}")
        process.send_signal(signal.SIGINT)
        self.assertIn("create command was cancelled", process.communicate(timeout=60)[1])
        self.assertEqual(self.log(), ["cleared"])
        self.assert_all_ended()

    def test_what_ignores_a_cancellation_is_killed(self):
        process = self.start_command(f"trap '' TERM; {LINGERING}")
        process.terminate()
        self.assertEqual(process.wait(60), 1)
        self.assert_all_ended()

    def test_a_timeout(self):
        self.assertIn("timed out", self.failure(create=["sleep", 600], timeout=0.05))

    def test_what_it_leaves_behind_neither_holds_up_nor_outlives_the_step(self):
        self.assertEqual(self.stdout(create="sleep 600 & echo $! >pids; echo done"), "done\n")
        self.assert_all_ended()

    def test_other_groups_end_too_however_the_command_does(self):
        for end in signal.SIGTERM, signal.SIGKILL:
            process = self.start_command(["timeout", 600, "sh", "-c", LINGERING])
            process.send_signal(end)
            process.wait()
            self.assert_all_ended()
            (self.folder / "pids").unlink()
            self.hearth("destroy", "demo", "--retry-interrupted")
        self.stdout(
            create='timeout 600 sh -c "$LINGERING" & until [ -e pids ]; do sleep 0.01; done',
            environment={"LINGERING": LINGERING},
        )
        self.assert_all_ended()

    def test_a_session_that_it_waits_for_is_cancelled_with_it(self):
        process = self.start_command(["setsid", "sh", "-c", LINGERING])
        process.terminate()
        process.wait()
        self.assert_all_ended()

    def test_a_server_in_a_session_of_its_own_stays(self):
        pid = int(self.stdout(create="setsid sh -c 'sleep 600 >/dev/null 2>&1 & echo $!'"))
        self.assertTrue(is_running(pid))
        os.kill(pid, signal.SIGKILL)
