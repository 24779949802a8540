"""Cancelling, timeouts, and several processes on one database."""

import os
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from effects import EffectsCase, resource, thing

DEPLOY = ("deploy", "demo", "-t", "main.yaml")


class Busy(EffectsCase):
    def setUp(self):
        super().setUp()
        self.stack("child.yaml", slow=thing("slow"), after=thing("after", depends_on="slow"))
        self.stack(child=resource("child.yaml"))


class Cancel(Busy):
    def check_cancelled(self, deploy, why="cancelled"):
        self.assertIn(f"hearth: {why}", self.finish(deploy, status=1))
        self.assertEqual(self.status(), ("CREATE_FAILED", why))
        self.assertEqual(self.steps(), ["create slow"])
        self.assertEqual(
            self.sql("SELECT name, status FROM resources ORDER BY name"),
            [("child", "CREATE_FAILED"), ("slow", "CREATE_FAILED")],
        )
        self.release("create slow")
        self.converges(["after", "slow"])

    def test_a_signal_tells_the_running_step_and_starts_no_other(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number.name):
                self.steps()
                deploy = self.start_until(["create slow"])
                deploy.send_signal(number)
                self.check_cancelled(deploy)

    def test_the_cancel_command(self):
        deploy = self.start_until(["create slow"])
        done = self.hearth("cancel", "demo")
        self.assertIn(str(deploy.pid), done.stdout + done.stderr)
        self.check_cancelled(deploy)

    def test_a_timeout(self):
        self.tell("hold", "create slow")
        deploy = self.start(*DEPLOY, "--timeout", "1s")
        self.assertIn("timed out", self.finish(deploy, status=1))
        self.assertNotIn("create after", self.steps())
        self.release("create slow")
        self.converges(["after", "slow"])

    def test_a_step_that_finishes_regardless_is_recorded(self):
        deploy = self.start_until(["create slow"], order="hang")
        deploy.send_signal(signal.SIGINT)
        self.assertIn("second signal", self.read_to(deploy, "Cancelling"))
        self.release("create slow")
        self.finish(deploy, status=1)
        self.assertEqual(self.statuses()["child/slow"], "CREATE_COMPLETE")
        self.assertEqual(self.preview(), {"child": "update", "child/after": "create"})

    def read_to(self, process, word):
        return next(line for line in process.stderr if word in line)

    def test_a_second_signal_leaves_a_plugin_that_hangs(self):
        deploy = self.start_until(["create slow"], order="hang")
        deploy.send_signal(signal.SIGTERM)
        self.read_to(deploy, "Cancelling")
        deploy.send_signal(signal.SIGINT)
        self.finish(deploy, status=1)
        self.assertEqual(self.status(), ("CREATE_FAILED", "interrupted"))
        self.release("create slow")
        self.converges(["after", "slow"])

    def test_a_destroy_and_a_refresh_can_be_cancelled(self):
        self.deploy()
        for command, step in (("refresh", "read after"), ("destroy", "delete after")):
            with self.subTest(command):
                process = self.start_until([step], command, "demo")
                self.addCleanup(self.release, step)
                self.hearth("cancel", "demo")
                self.assertIn("cancelled", self.finish(process, status=1))
        self.assertIn("slow", self.world())

    def test_with_nothing_running_it_is_refused_and_spoils_no_later_run(self):
        self.deploy()
        self.assertIn("nothing is changing", self.refused("cancel", "demo"))
        self.deploy("--replace", "child")


class Writers(Busy):
    def test_a_second_writer_is_told_who_holds_the_stack(self):
        deploy = self.start_until(["create slow"])
        for command in (DEPLOY, ("destroy", "demo"), ("refresh", "demo")):
            errors = self.refused(*command)
            self.assertIn(f"process {deploy.pid}", errors)
            self.assertIn("hearth cancel demo", errors)
        self.release("create slow")
        self.finish(deploy)

    def test_also_when_the_holder_is_only_reading(self):
        self.deploy()
        refresh = self.start_until(["read slow"], "refresh", "demo")
        self.assertIn(f"process {refresh.pid}", self.refused())

    def test_different_stacks_deploy_at_once(self):
        deploy = self.start_until(["create slow"])
        self.stack("other.yaml", quick=thing("quick"))
        self.hearth("deploy", "other", "-t", "other.yaml")
        self.hearth("destroy", "other")
        self.release("create slow")
        self.finish(deploy)

    def test_rivals_for_a_new_database_make_each_object_once(self):
        rivals = [self.start(*DEPLOY) for _ in range(4)]
        others = [self.start("deploy", name, "-t", "main.yaml") for name in ("one", "two")]
        for other in others:
            self.finish(other)
        for rival in rivals:
            _, errors = rival.communicate()
            self.assertTrue(rival.returncode == 0 or "process" in errors, errors)
        self.assertEqual(self.world(), ["after"] * 3 + ["slow"] * 3)

    def test_readers_see_the_run_and_wait_for_no_transaction(self):
        deploy = self.start_until(["create slow"])
        with closing(sqlite3.connect(self.db)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            self.assertEqual(self.status(), ("CREATE_IN_PROGRESS", None))
            self.assertEqual(self.statuses()["child/slow"], "CREATE_IN_PROGRESS")
            for command in ("outputs", "events", "history", "graph"):
                self.hearth(command, "demo")
            self.assertIn("CREATE_IN_PROGRESS", self.hearth("list").stdout)
            self.assertIn("is being changed", self.hearth("preview", "demo").stderr)
        self.release("create slow")
        self.finish(deploy)


class SerialPlugins(EffectsCase):
    def test_a_timeout_reaches_a_serial_plugin_that_the_walk_is_waiting_for(self):
        self.template("""
            plugins: [serial]
            resources:
              slow: {type: Serial::Wait}
              pause: {type: OS::Heat::Delay, properties: {min_wait: 0.1}}
              v: {type: OS::Heat::Value, depends_on: pause, properties: {value: {same: 1}}}
        """)
        self.assertIn("heard the cancellation", self.deploy("--timeout", "1s", status=1).stderr)


class Unending(EffectsCase):
    """Each of these runs would go on for many minutes, or for ever."""

    def assert_heard(self, has_begun):
        self.assertIn("timed out", self.finish(self.start(*DEPLOY, "--timeout", "1s"), 1))
        run = self.start(*DEPLOY)
        self.wait_until(lambda: has_begun(run))
        run.terminate()
        self.assertIn("cancelled", self.finish(run, 1))

    def test_evaluating(self):
        def total(number):
            return {"yaql": {"expression": f"range({500000 + number}).sum()", "data": 1}}

        def has_worked(run):
            return int(Path(f"/proc/{run.pid}/stat").read_text().split()[13]) > 50

        self.stack(**{f"v{i}": resource("OS::Heat::Value", value=total(i)) for i in range(5000)})
        self.assert_heard(has_worked)
        self.stack(outputs={f"o{i}": total(i) for i in range(5000)})
        self.assert_heard(has_worked)

    def test_reading_a_pipe_that_nobody_writes_to(self):
        def has_opened_it(run):
            with suppress(FileNotFoundError):
                return pipe in [fd.readlink() for fd in Path(f"/proc/{run.pid}/fd").iterdir()]

        os.mkfifo(pipe := self.folder / "pipe")
        self.stack(outputs={"o": {"get_file": "pipe"}})
        self.assert_heard(has_opened_it)

    def test_waiting_for_the_database_while_a_step_runs(self):
        self.stack(quick=thing("quick"), slow=thing("slow"))
        run = self.start_until(["create quick", "create slow"])
        with closing(sqlite3.connect(self.db, timeout=60)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            self.release("create quick")
            self.reach("create quick done")
            run.terminate()
            self.finish(run, 1)
        self.release("create slow")
        self.converges(["quick", "slow"])
