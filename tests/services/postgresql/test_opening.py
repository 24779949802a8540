"""Servers that cannot be used, and databases that are not ours or are damaged."""

import socket

from loopback import closed_port
from server import PASSWORD, SERVER, OnPostgresql, connect, read_file
from test_database import READERS, DatabaseCase

COMMANDS = [["list"], ["deploy", "demo", "-t", "main.yaml"], ["db", "backup", "copy.db"]]


class Case(DatabaseCase, OnPostgresql):
    def refusal(self, url, cause, commands=COMMANDS):
        before = self.files()
        for command in commands:
            errors = self.hearth(*command, "--db", url, status=1).stderr
            self.assertIn(cause, errors)
            self.assertNotIn("ter2", errors)
            self.assertEqual(len(errors.splitlines()), 1, errors)
        self.assertEqual(self.files(), before)


class Reaching(Case):
    def test_a_server_that_is_down(self):
        with closed_port() as port:
            place = f"127.0.0.1:{port}/state"
            for url in [f"ann:hunter2@{place}", f"ann@{place}?password=hunter2"]:
                self.refusal(f"postgresql://{url}", f"cannot connect to postgresql://ann@{place}: ")

    def test_a_server_that_says_nothing(self):
        with socket.create_server(("127.0.0.1", 0)) as mute:
            url = f"postgresql://127.0.0.1:{mute.getsockname()[1]}/state?connect_timeout=2"
            self.refusal(url, "timeout expired", COMMANDS[:1])

    def test_a_wrong_password_or_name(self):
        self.refusal(self.db.url.replace(PASSWORD, "hunter2"), "password authentication failed")
        self.refusal(f"{SERVER}/absent", 'database "absent" does not exist')

    def test_a_url_that_is_wrong_is_not_quoted(self):
        for url, cause in [
            (self.db.url.replace(PASSWORD, "hun@ter2"), "write @ as %40"),
            (self.db.url.replace(PASSWORD, "hun/ter2"), "/ as %2F"),
            (self.db.url.replace(PASSWORD, "hun%ter2"), "is malformed"),
            (f"{self.db.shown}?password=hun&ter2", "is malformed"),
            (self.db.url.replace("postgresql", "postgre"), "not postgre://..."),
        ]:
            with self.subTest(url):
                self.refusal(url, cause, COMMANDS[:2])

    def test_the_password_may_come_from_the_environment(self):
        self.env["PGPASSWORD"] = PASSWORD
        self.assertIn(f"Created the database {self.db.shown}.", self.deploy().stderr)
        self.assertEqual(self.json("outputs", "demo", "--db", self.db.shown)["port"], 80)

    def test_advice_repeats_the_url_without_its_password(self):
        self.template("resources: {a: {type: Local::Command, properties: {create: 'false'}}}")
        self.assertIn(f"--db {self.db.shown}", self.deploy("--db", self.db, status=1).stderr)

    def test_another_encoding(self):
        self.sql("CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'")
        self.addCleanup(self.sql, "DROP DATABASE latin WITH (FORCE)")
        self.refusal(f"{SERVER}/latin", "has the encoding LATIN1")

    def test_a_role_needs_only_a_schema_of_its_own(self):
        self.sql("CREATE ROLE ann LOGIN PASSWORD 'hunter2'")
        self.addCleanup(self.sql, "DROP OWNED BY ann CASCADE; DROP ROLE ann")
        url = self.db.url.replace(f"hearth:{PASSWORD}", "ann:hunter2")
        self.refusal(url, "permission denied for database", COMMANDS[1:2])
        self.sql("CREATE SCHEMA hearth AUTHORIZATION ann")
        self.deploy("--db", url)
        self.hearth("db", "check", "--db", url)


class Contents(Case):
    def test_only_a_deployment_creates_the_schema_and_once(self):
        for command in [*READERS, ["destroy", "demo"]]:
            self.assertIn(self.hearth(*command, status=None).returncode, (0, 1))
        self.assertFalse(self.db.exists())
        names = [f"stack{number}" for number in range(6)]
        runs = [self.start("deploy", name, "-t", "main.yaml") for name in names]
        messages = "".join(run.communicate()[1] for run in runs)
        self.assertEqual([run.returncode for run in runs], [0] * len(names), messages)
        self.assertEqual(messages.count("Created the database"), 1)
        self.assertEqual([row["name"] for row in self.json("list")], names)

    def test_a_schema_that_holds_something_else(self):
        self.sql("CREATE SCHEMA hearth; CREATE TABLE hearth.stacks AS SELECT 'mine' AS owner")
        self.refusal(self.db, f"{self.db.shown} is not a hearth database")
        self.assertEqual(self.sql("SELECT * FROM stacks"), [("mine",)])

    def test_other_schemas_are_left_alone(self):
        self.sql("CREATE TABLE public.stacks AS SELECT 'mine' AS owner")
        self.addCleanup(self.sql, "DROP TABLE public.stacks")
        self.deploy()
        self.hearth("destroy", "demo", "--purge")
        self.assertEqual(self.sql("SELECT * FROM public.stacks"), [("mine",)])
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'hearth' ORDER BY 1")
        filled = [name for (name,) in tables if self.sql(f"SELECT 1 FROM {name}")]
        self.assertEqual(filled, ["hearth_format", "settings"])

    def test_from_a_newer_hearth(self):
        self.deploy()
        self.sql("UPDATE hearth_format SET version = 999")
        self.refusal(self.db, "is from a newer hearth")

    def test_readers_do_not_wait_for_a_writer(self):
        self.deploy()
        with connect(self.db.url) as writer:
            writer.cursor().execute(
                "BEGIN; SELECT pg_advisory_xact_lock(1213355080); DELETE FROM resources"
            )
            for command in READERS:
                self.hearth(*command)
            impatient = f"{self.db}?options=-clock_timeout%3D50"
            self.refusal(impatient, "another transaction has kept it busy", COMMANDS[1:2])

    def test_check_names_what_is_broken(self):
        for script, finding in [
            ("UPDATE resources SET name = 'web'", "2 current instances of web"),
            ("UPDATE resources SET dependencies = '[' || id || ']'", "not another instance's id"),
            ("UPDATE resources SET dependencies = '[\"a\"]'", "not another instance's id"),
            ("UPDATE resources SET dependencies = '[99999]'", "not another instance's id"),
            ("UPDATE resources SET properties = '{'", "is corrupt"),
            ("UPDATE blobs SET content = content || ' '", "is damaged"),
            ("DELETE FROM blobs", "is missing"),
            ("UPDATE settings SET next_id = 2", "was never given out"),
        ]:
            with self.subTest(script):
                self.db.unlink()
                self.deploy()
                self.sql(script)
                self.assertIn(finding, self.hearth("db", "check", status=1).stderr)

    def test_the_views_say_what_those_of_sqlite_do(self):
        self.template(r'outputs: {nul: {value: "a\0b"}, slash: {value: \u0000}}', "child.yaml")
        self.deploy()
        self.assertEqual(
            dict(self.sql("SELECT key, value FROM output_list")),
            {"port": "80", "large": "x" * 5000, "nul": "a\ufffdb", "slash": r"\u0000"},
        )
        self.hearth("db", "backup", "copy.db")
        for query in [
            "SELECT id, path FROM stack_paths ORDER BY id",
            "SELECT path, type, status, physical_id, CAST(changed AS TEXT) FROM resource_list",
            "SELECT substr(CAST(time AS TEXT), 1, 19), path, status, deployment_id FROM event_log",
            "SELECT stack, path, length(content) FROM file_list ORDER BY path",
        ]:
            self.assertTrue(rows := self.sql(query))
            self.assertEqual(rows, read_file(self.folder / "copy.db", query))
