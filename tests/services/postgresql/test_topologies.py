"""A pooler in front of the server, a standby beside it, and names that are long for its indexes."""

import os
import random
import string
import subprocess

from effects import EffectsCase, resource, thing
from loopback import free_port
from server import (
    FOLDER,
    PASSWORD,
    PORT,
    OnPostgresql,
    answers,
    control,
    run_sql,
)

DEPLOY = ("deploy", "demo", "-t", "main.yaml")


class Case(EffectsCase, OnPostgresql):
    def setUp(self):
        super().setUp()
        self.stack(slow=thing("slow"), after=thing("after", depends_on="slow"))


class Pooler(Case):
    def pooled(self, **settings):
        """Starts PgBouncer, and gives the database's URL through it."""
        port = free_port()
        settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
        settings |= {"auth_type": "any", "ignore_startup_parameters": "options"}
        name = self.db.url.rsplit("/", 1)[1]
        config = FOLDER / f"pgbouncer-{port}.ini"
        config.write_text(
            f"[databases]\n{name} = host=127.0.0.1 port={PORT} user=hearth password={PASSWORD}\n"
            "[pgbouncer]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items())
        )
        user = ["--user", "postgres"] if os.geteuid() == 0 else []
        pooler = subprocess.Popen(["/usr/sbin/pgbouncer", "--quiet", *user, config])
        self.addCleanup(pooler.wait)
        self.addCleanup(pooler.kill)
        url = self.db.url.replace(f":{PORT}/", f":{port}/")
        self.wait_until(lambda: answers(url))
        return url

    def test_one_that_shares_sessions_is_refused_and_left_as_it_was(self):
        self.deploy()
        settings = (
            "SELECT name, setting FROM pg_settings "
            "WHERE source = 'session' AND name <> 'application_name'"
        )
        for mode, size, in_turn in [
            ("transaction", 1, 0),
            ("transaction", 5, 0),
            ("transaction", 2, 1),
            ("statement", 5, 0),
        ]:
            with self.subTest(mode=mode, size=size, in_turn=in_turn):
                url = self.pooled(
                    pool_mode=mode,
                    default_pool_size=size,
                    min_pool_size=size,
                    server_round_robin=in_turn,
                )
                before = run_sql(url, settings)
                for command in ("list",), DEPLOY:
                    errors = self.hearth(*command, "--db", url, status=1).stderr
                    self.assertIn("set pool_mode = session", errors)
                for _ in range(size):
                    self.assertEqual(run_sql(url, settings), before)

    def test_one_in_session_mode_works_even_with_a_single_session(self):
        for size in 1, 5:
            url = self.pooled(pool_mode="session", default_pool_size=size)
            self.deploy("--db", url)
            self.assertEqual(self.world(), ["after", "slow"])
            self.hearth("destroy", "demo", "--db", url)


class Standby(Case):
    def setUp(self):
        super().setUp()
        self.template("resources: {}", "empty.yaml")
        self.hearth("deploy", "first", "-t", "empty.yaml")
        port = self.copy_server("--write-recovery-conf")
        self.standby = self.db.url.replace(f":{PORT}/", f":{port}/")
        self.both = self.db.url.replace("@", f"@127.0.0.1:{port},")  # the standby first

    def test_runs_and_readers_keep_to_the_primary(self):
        deploy = self.start_until(["create slow"], *DEPLOY, "--db", self.both)
        self.assertEqual(
            self.json("show", "demo", "--db", self.both)["status"], "CREATE_IN_PROGRESS"
        )
        control("stop")
        try:
            self.release("create slow")
            self.reach("create slow done")
            self.assertIn("first", self.hearth("list", "--db", self.both).stdout)
        finally:
            control("start")
        self.finish(deploy)
        self.assertEqual(self.world(), ["after", "slow"])
        self.assertIn("first", self.hearth("list", "--db", self.standby).stdout)
        self.assertIn("read-only", self.deploy("--db", self.standby, status=1).stderr)


class LongNames(Case):
    def test_a_resource_and_a_file(self):
        """They are random, since an index compresses its entries."""
        letters = "".join(random.Random(0).choices(string.ascii_letters, k=3000))
        path = "/".join(letters[at : at + 200] for at in range(0, 3000, 200)) + ".yaml"
        self.stack(path, inner=thing("inner"))
        self.stack(**{letters: resource(path), letters + "2": thing("other")})
        self.deploy()
        self.assertEqual(self.json("show", f"demo/{letters}/inner")["status"], "CREATE_COMPLETE")
        self.hearth("deploy", "demo")
        self.converges(["inner", "other"])

    def test_a_search_by_name_still_reads_one_entry_of_the_index(self):
        self.stack(**{f"r{index}": resource("OS::Heat::None") for index in range(200)})
        self.deploy()
        counted = (
            "SELECT idx_tup_read FROM pg_stat_user_indexes WHERE indexrelname = 'resources_by_name'"
        )
        ours = "SELECT FROM pg_stat_activity WHERE application_name = 'hearth'"
        self.wait_until(lambda: not self.sql(ours))
        [(before,)] = self.sql(counted)
        self.hearth("metadata", "demo/r100")
        self.wait_until(lambda: self.sql(counted) != [(before,)])
        self.assertLess(self.sql(counted)[0][0] - before, 10)
