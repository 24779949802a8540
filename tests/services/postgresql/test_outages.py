"""Restarts, broken connections and paused processes; and how often the server is waited for."""

import itertools
import os
import signal

from effects import EffectsCase, group, param, resource, thing
from relay import Relay
from server import OnPostgresql, connect, control

DEPLOY = ("deploy", "demo", "-t", "main.yaml")
OURS = "FROM pg_stat_activity WHERE application_name = 'hearth' AND datname = current_database()"


class Case(EffectsCase, OnPostgresql):
    def setUp(self):
        super().setUp()
        self.stack(slow=thing("slow"), after=thing("after", depends_on="slow"))


class Restarts(Case):
    def test_a_run_rides_out_a_restart_and_keeps_its_lock(self):
        for mode in "fast", "immediate":
            deploy = self.start_until(["create slow"])
            control("restart", "--mode", mode)
            self.wait_until(lambda: self.status() == ("CREATE_IN_PROGRESS", None))
            self.assertRegex(self.refused(), rf"process {deploy.pid} of \S+ on \S+ \(deploy\)")
            self.release("create slow")
            self.finish(deploy)
            self.assertEqual(self.steps(), ["create slow", "create after"])
            self.hearth("destroy", "demo")
            self.steps()

    def test_a_server_that_stays_away_stops_the_run_and_loses_nothing(self):
        deploy = self.start_until(["create slow"], *DEPLOY, "--db", f"{self.db}?connect_timeout=1")
        control("stop")
        try:
            self.release("create slow")
            errors = self.finish(deploy, status=1)
        finally:
            control("start")
        self.assertIn(f"lost the connection, and cannot connect to {self.db.shown}", errors)
        self.assertIn("the next one carries on", errors)
        self.assertEqual(self.steps(), ["create slow"])
        self.assertEqual(self.status(), ("CREATE_FAILED", "interrupted"))
        self.converges(["after", "slow"])


class Frozen(Case):
    def test_a_signal_ends_the_wait_for_a_frozen_backend(self):
        deploy = self.start_until(["create slow"])
        [(backend,)] = self.sql(f"SELECT pid {OURS}")
        os.kill(backend, signal.SIGSTOP)
        try:
            self.release("create slow")
            self.reach("create slow done")
            deploy.terminate()
            self.assertIn("gave up waiting for", self.finish(deploy, status=1))
        finally:
            os.kill(backend, signal.SIGCONT)
        self.wait_until(lambda: not self.sql(f"SELECT {OURS}"))
        self.converges(["after", "slow"])


class Fencing(Case):
    def test_a_holder_that_was_cut_off_writes_nothing_once_another_has_had_the_stack(self):
        stale = self.start_until(["create slow"])
        stale.send_signal(signal.SIGSTOP)
        self.sql(f"SELECT pg_terminate_backend(pid, 60000) {OURS}")
        self.release("create slow")
        self.stack(slow=thing("slow"))
        self.deploy()
        before = self.rows(), self.json("events", "demo")
        stale.send_signal(signal.SIGCONT)
        self.assertIn("another process took the stack demo", self.finish(stale, status=1))
        self.assertEqual((self.rows(), self.json("events", "demo")), before)
        self.assertNotIn("create after", self.steps())

    def test_a_process_that_is_paused_in_a_transaction_holds_up_no_other(self):
        url = f"{self.db}?options=-cidle_in_transaction_session_timeout%3D2000"
        self.deploy()
        self.stack("other.yaml", quick=thing("quick"))
        with connect(self.db.url) as obstacle:
            obstacle.cursor().execute("BEGIN; LOCK settings IN EXCLUSIVE MODE")
            paused = self.start("destroy", "demo", "--db", url)
            self.wait_until(lambda: self.sql(f"SELECT {OURS} AND wait_event = 'relation'"))
            paused.send_signal(signal.SIGSTOP)
        self.hearth("deploy", "other", "-t", "other.yaml")
        paused.send_signal(signal.SIGCONT)
        self.assertIn(f"lost the connection to {self.db.shown}", self.finish(paused, status=1))
        self.assertEqual(self.world(), ["after", "quick", "slow"])


class Cuts(Case):
    def test_a_connection_that_breaks_at_any_turn_loses_nothing(self):
        self.stack(only=thing("only"))
        endings = set()
        for turn in itertools.count(1):
            with self.subTest(turn), Relay(self.db.url, turn, delivers=turn % 2) as relay:
                done = self.deploy("--db", relay.url, status=None)
                endings.add(done.returncode)
                if done.returncode:
                    self.assertIn("connect", done.stderr)
                    self.deploy()
                self.assertEqual(self.world(), ["only"])
                self.hearth("destroy", "demo")
                self.assertEqual(self.world(), [])
            if not relay.has_cut:
                break
        self.assertEqual(endings, {0, 1})


class RoundTrips(Case):
    def turns(self, *argv):
        with Relay(self.db.url) as relay:
            self.hearth(*argv, "--db", relay.url)
        return relay.turns

    def test_they_do_not_grow_with_the_rows(self):
        large = {"list_join": ["", [param("v"), "x" * 3000, param("n")]]}
        self.stack("child.yaml", ["v", "n"], a=resource("OS::Heat::Value", value=large))
        member = resource("child.yaml", v=param("v"), n="%index%")
        self.stack(parameters=["v"], many=group(300, member))
        for command in [
            DEPLOY,
            (*DEPLOY, "--parameter", "v=other"),
            ("resources", "demo"),
            ("db", "backup", "copy.db"),
            ("destroy", "demo"),
        ]:
            with self.subTest(command):
                self.assertLess(self.turns(*command), 150)
