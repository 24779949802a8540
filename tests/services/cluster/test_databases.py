"""The database is copied or restored under its workers, or a reply from it is lost."""

import itertools
import signal

from effects import thing
from relay import Relay
from server import PORT, SERVER, run_sql
from workers import DEPLOY, IMPATIENT, ClusterCase


class Databases(ClusterCase):
    def setUp(self):
        super().setUp()
        self.stack(a=thing("a"))

    def test_a_worker_of_a_clone_gives_the_originals_work_back(self):
        self.worker().retire()  # it has made the schema
        stranger = self.worker("--db", self.db.url.replace(f":{PORT}/", f":{self.copy_server()}/"))
        deploy = self.start(*DEPLOY, *IMPATIENT)
        stranger.says("it may belong to a copy of this database")
        self.worker()
        self.finish(deploy)
        self.assertEqual(stranger.taken(), [])
        self.assert_whole("a")

    def test_a_worker_follows_a_restored_database(self):
        worker = self.worker()
        self.deploy()
        name, server = self.db.url.rsplit("/", 1)[1], f"{SERVER}/postgres"
        worker.pause()
        run_sql(
            server,
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = ?",
            name,
        )
        run_sql(server, f"ALTER DATABASE {name} RENAME TO {name}_old")
        run_sql(server, f"CREATE DATABASE {name} TEMPLATE {name}_old")
        worker.signal(signal.SIGCONT)
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), [])

    def test_a_command_that_fails_has_left_no_work_behind(self):
        """Each of its requests in turn reaches the server, and gets no reply."""
        self.worker()
        outcomes = set()
        for turn in itertools.count(1):
            if not self.world():
                self.deploy()
            with Relay(self.db.url, cut_at=turn, delivers=True) as relay:
                done = self.hearth("destroy", "demo", "--db", relay.url, status=None)
            self.wait_until(lambda: not self.sql("SELECT id FROM units WHERE report IS NULL"))
            self.assertEqual(self.world(), ["a"] if done.returncode else [], (turn, done.stderr))
            outcomes.add(done.returncode)
            if not relay.has_cut or turn == 40:  # by then it only polls
                break
        self.assertEqual(outcomes, {0, 1})
