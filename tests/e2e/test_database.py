"""The database file as users meet it: whose it is, who may write it, and what damage does."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import unittest
from contextlib import closing

from harness import PROGRAM, SOURCE, HearthCase

READERS = [
    ["list"],
    ["show", "demo"],
    ["resources", "demo"],
    ["outputs", "demo"],
    ["events", "demo"],
    ["history", "demo"],
    ["graph", "demo"],
    ["eval", "demo/web", "{resource_facade: metadata}"],
    ["metadata", "demo/web"],
    ["preview", "demo", "-t", "main.yaml"],
    ["db", "check"],
]
WRITERS = [
    ["deploy", "demo", "-t", "main.yaml"],
    ["import", "demo", "-t", "main.yaml", "--resource", "first=x"],
    ["refresh", "demo"],
    ["metadata", "demo/web", "--set", "{}"],
    ["cancel", "demo"],
    ["destroy", "demo"],
]
EVERY_COMMAND = [*READERS, ["db", "backup", "copy.db"], *WRITERS]
LARGE = "x" * 5000
NOBODY = 65534


class DatabaseCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.template(f"""
            resources:
              first: {{type: OS::Heat::None}}
              web: {{type: child.yaml, metadata: {{tier: front}}, depends_on: first}}
            outputs:
              port: {{value: 80}}
              large: {{value: {LARGE}}}
            """)
        self.template("resources: {inner: {type: OS::Heat::None}}", "child.yaml")

    def files(self):
        return {path.name: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}

    def assert_refused(self, cause, commands=EVERY_COMMAND):
        before = self.files()
        for command in commands:
            with self.subTest(command=command):
                done = self.hearth(*command, status=1)
                self.assertIn(str(self.db), done.stderr)
                self.assertIn(cause, done.stderr)
                self.assertTrue(self.files() == before, f"files changed: {sorted(self.files())}")


class NotOurs(DatabaseCase):
    def test_text(self):
        for text in ["x", "Notes on the database.\n" * 100]:
            self.db.write_text(text)
            self.assert_refused("is not a hearth database")

    def test_another_programs_database(self):
        for journal in ["DELETE", "WAL"]:
            self.db.unlink(missing_ok=True)
            self.sql(f"PRAGMA journal_mode = {journal}")
            self.sql("CREATE TABLE stacks (id)")
            self.assert_refused("is not a hearth database")

    def leave_unfinished(self, script):
        """Leaves the files as a program would that died after the script."""
        other = self.folder / "other"
        with closing(sqlite3.connect(other, isolation_level=None)) as connection:
            connection.executescript(script)
            for path in self.folder.glob("other*"):
                shutil.copy(path, self.folder / path.name.replace("other", self.db.name))

    def test_another_programs_hot_journal_is_not_replayed(self):
        self.leave_unfinished(
            "CREATE TABLE t (a); PRAGMA cache_size = 1; BEGIN;"
            "INSERT INTO t VALUES (zeroblob(200000))"
        )
        self.assertIn("hearth.db-journal", self.files())
        self.assert_refused("is not a hearth database")

    def test_another_programs_log_is_not_folded_in(self):
        self.leave_unfinished("PRAGMA journal_mode = WAL; CREATE TABLE t (a)")
        before = self.files()
        for command in EVERY_COMMAND:
            self.assertIn("is not a hearth database", self.hearth(*command, status=1).stderr)
        for name in ["hearth.db", "hearth.db-wal"]:  # the -shm file is only an index of the log
            self.assertEqual(self.files()[name], before[name])

    def test_a_folder(self):
        self.db.mkdir()
        self.assert_refused("Is a directory")
        self.assertEqual(list(self.db.iterdir()), [])

    def test_from_a_newer_hearth(self):
        self.deploy()
        self.sql("PRAGMA user_version = 999")
        self.assert_refused("is from a newer hearth")


class Damaged(DatabaseCase):
    def setUp(self):
        super().setUp()
        self.deploy()
        self.sound = self.db.read_bytes()

    def damage(self, script):
        self.db.write_bytes(self.sound)
        with closing(sqlite3.connect(self.db)) as connection:
            connection.executescript(script)

    def test_truncated(self):
        for length in [100, len(self.sound) // 2]:
            self.db.write_bytes(self.sound[:length])
            self.assert_refused("is corrupt")

    def test_garbage_after_the_first_page(self):
        self.db.write_bytes(self.sound[:4096].ljust(len(self.sound), b"\xa5"))
        self.assert_refused("is corrupt")

    def test_garbage_in_any_one_table_or_index(self):
        [(size,)] = self.sql("PRAGMA page_size")
        for name, page in self.sql("SELECT name, rootpage FROM sqlite_schema WHERE rootpage"):
            with self.subTest(name):
                pages = bytearray(self.sound)
                pages[(page - 1) * size : page * size] = b"\xa5" * size
                self.db.write_bytes(pages)
                self.assert_refused("corrupt", [["db", "check"]])

    def test_rows_that_make_no_sense(self):
        loaders = [["db", "check"], ["preview", "demo"], ["deploy", "demo"], ["destroy", "demo"]]
        for script in [
            "DELETE FROM settings",
            "UPDATE resources SET status = 'FINE'",
            "UPDATE resources SET properties = '{'",
            "UPDATE resources SET properties = '{\"$later\": 1}'",
            "UPDATE resources SET type = CAST(x'ff' AS TEXT)",
            "UPDATE resources SET type = x'35'",
            "UPDATE stacks SET outputs = '[1]'",
            "UPDATE blobs SET content = content || ' '",
        ]:
            with self.subTest(script):
                self.damage(script)
                self.assert_refused("is corrupt", loaders)

    def test_check_names_each_broken_invariant(self):
        self.hearth("db", "check")
        for script, finding in [
            ("UPDATE resources SET stack_id = 0 WHERE name = 'first'", "(first) is in no stack"),
            ("DELETE FROM resources WHERE name = 'web'", "cannot be reached from a root"),
            ("UPDATE stacks SET root_id = id", "names the wrong root"),
            ("UPDATE resources SET name = 'web'", "2 current instances of web"),
            ("UPDATE resources SET physical_id = NULL", "has no physical id"),
            ("DELETE FROM stacks WHERE owner_id", "(web) has lost its nested stack"),
            ("UPDATE resources SET dependencies = json_array(id)", "not another instance's id"),
            ("DELETE FROM inputs", "stack demo has lost its input"),
            ("INSERT INTO inputs VALUES (0, 0, '', '{}')", "input 0 belongs to no stack"),
            ("UPDATE deployments SET stack_id = 0", "belongs to no stack"),
            ("DELETE FROM deployments", "events remain of deployment"),
            ("DELETE FROM blobs", "is missing"),
            ("INSERT INTO blobs VALUES ('abc', '', NULL)", "nothing uses the blob abc"),
            ("UPDATE blobs SET base = 'abc'", "is corrupt"),
            ("UPDATE blob_uses SET owner_id = -1", "a past version of row 1 is gone"),
            ("UPDATE settings SET next_id = 2", "was never given out"),
            ("UPDATE blob_uses SET owner_id = 0", "row 0 is gone but still uses a blob"),
            (
                "PRAGMA writable_schema = ON; UPDATE sqlite_schema "
                "SET sql = replace(sql, 'stack_id, name', 'name, stack_id')",
                "missing from index resources_by_name",
            ),
        ]:
            with self.subTest(script):
                self.damage(script)
                done = self.hearth("db", "check", status=1)
                self.assertIn(finding, done.stdout + done.stderr)

    def test_check_finds_a_lost_nested_stack_under_every_type_that_holds_one(self):
        [groups] = [each for each in self.json("plugins") if each["name"] == "groups"]
        self.assertIn("Hearth::ForEach", groups["types"])
        for name in groups["types"]:
            with self.subTest(name):
                self.damage(f"UPDATE resources SET implementation = '{name}' WHERE name = 'first'")
                done = self.hearth("db", "check", status=1)
                self.assertIn("(first) has lost its nested stack", done.stdout + done.stderr)


class Files(DatabaseCase):
    def test_only_a_deployment_creates_it_and_only_its_owner_can_read_it(self):
        before = self.files()
        for command in EVERY_COMMAND:
            if command[0] not in ("deploy", "import"):
                self.assertIn(self.hearth(*command, status=None).returncode, (0, 1))
                self.assertEqual(self.files(), before, command)
        self.addCleanup(os.umask, os.umask(0))
        self.assertIn(f"Created the database {self.db}", self.deploy().stderr)
        self.hearth("db", "backup", "copy.db")
        modes = {path.name: path.stat().st_mode & 0o777 for path in self.folder.glob("*.db*")}
        self.assertEqual(modes, dict.fromkeys(["hearth.db", "hearth.db-lock", "copy.db"], 0o600))

    def test_an_empty_file_becomes_a_database_that_only_its_owner_can_read(self):
        self.db.touch()
        self.db.chmod(0o644)
        self.deploy()
        self.assertEqual(self.db.stat().st_mode & 0o777, 0o600)

    def test_a_name_is_never_a_uri(self):
        for name in [":memory:", "file:a?mode=memory"]:
            self.deploy("--db", name)
            self.assertEqual(self.json("outputs", "demo", "--db", name)["port"], 80)
            self.assertTrue((self.folder / name).is_file())

    def test_readers_write_nothing(self):
        self.deploy()
        (self.folder / "hearth.db-lock").unlink()
        before = self.files()
        for command in READERS:
            self.hearth(*command)
            self.assertTrue(self.files() == before, command)

    def test_readers_do_not_wait_for_a_writer(self):
        self.deploy()
        with closing(sqlite3.connect(self.db, isolation_level=None)) as writer:
            writer.executescript("BEGIN EXCLUSIVE; DELETE FROM resources")
            self.assertEqual(set(self.resources()), {"first", "web", "web/inner"})

    def test_readers_work_in_a_folder_that_they_cannot_write(self):
        self.deploy()
        program = shutil.copy(PROGRAM, self.folder)  # the build may be out of that user's reach
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        for path in [*self.folder.iterdir(), self.folder]:
            path.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)

        def run(command):
            options = {"cwd": self.folder, "env": self.env, "capture_output": True, "text": True}
            return subprocess.run([program, *command], check=False, **options, **user)

        before = self.files()
        for command in READERS:
            done = run(command)
            self.assertEqual(done.returncode, 0, f"{command}: {done.stderr}")
        refused = run(["destroy", "demo"])
        self.assertEqual(refused.returncode, 1)
        self.assertIn(str(self.db), refused.stderr)
        self.assertTrue(self.files() == before)

    def test_first_deployments_at_once_share_one_new_file(self):
        names = [f"stack{number}" for number in range(8)]
        for attempt in range(3):
            db = f"{attempt}.db"
            runs = [self.start("deploy", name, "-t", "main.yaml", "--db", db) for name in names]
            messages = "".join(run.communicate()[1] for run in runs)
            self.assertEqual([run.returncode for run in runs], [0] * len(names), messages)
            self.assertEqual(messages.count("Created the database"), 1)
            self.assertEqual([row["name"] for row in self.json("list", "--db", db)], names)
            self.hearth("db", "check", "--db", db)

    def test_a_backup_takes_the_place_of_the_original(self):
        self.deploy()
        resources = self.resources()
        self.hearth("db", "backup", "copy.db")
        self.hearth("destroy", "demo")
        self.assertIn("File exists", self.hearth("db", "backup", "copy.db", status=1).stderr)
        (self.folder / "copy.db").replace(self.db)
        self.assertEqual(self.resources(), resources)
        self.assertEqual(self.preview(), {})

    def test_a_purge_leaves_no_row(self):
        self.deploy()
        self.hearth("destroy", "demo", "--purge")
        tables = self.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")
        filled = [name for (name,) in tables if self.sql(f"SELECT 1 FROM {name}")]
        self.assertEqual(filled, ["settings"])


class Parent(DatabaseCase):
    """The rest of the parent proxy's paths are in tests/unit/parent_test.cc."""

    def test_a_root_stack_has_none_and_no_row_is_read_to_learn_that(self):
        self.deploy()
        done = self.hearth("eval", "demo", "{resource_facade: metadata}", "--stats", status=1)
        self.assertIn("this is the root stack", done.stderr)
        self.assertEqual(json.loads(done.stderr.splitlines()[-1]), self.stats("eval", "demo", "1"))

    def test_its_metadata_is_one_row_as_another_process_left_it(self):
        self.deploy()
        facade = ["eval", "demo/web", "{resource_facade: metadata}"]
        self.hearth("metadata", "demo/web", "--set", '{"tier": "back"}')
        self.assertEqual(self.json(*facade), {"tier": "back"})
        without = self.stats("eval", "demo/web", "1")["rows_read"]
        self.assertEqual(self.stats(*facade)["rows_read"], without + 1)


class Views(DatabaseCase):
    def setUp(self):
        super().setUp()
        self.deploy()

    def test_each_view(self):
        self.assertEqual(self.sql("SELECT path FROM stack_paths"), [("demo",), ("demo/web",)])
        self.assertEqual(
            self.sql("SELECT path, type, status FROM resource_list"),
            [
                ("demo/first", "OS::Heat::None", "CREATE_COMPLETE"),
                ("demo/web", "child.yaml", "CREATE_COMPLETE"),
                ("demo/web/inner", "OS::Heat::None", "CREATE_COMPLETE"),
            ],
        )
        self.assertEqual(
            self.sql("SELECT stack, key, value FROM output_list"),
            [("demo", "port", 80), ("demo", "large", LARGE)],
        )
        self.assertEqual(
            self.sql("SELECT path, status FROM event_log")[-1], ("demo", "CREATE_COMPLETE")
        )
        self.assertEqual(
            dict(self.sql("SELECT path, content FROM file_list WHERE stack = 'demo'")),
            {str(path): path.read_text() for path in self.folder.glob("*.yaml")},
        )

    def test_the_manual_has_every_table_view_and_column(self):
        manual = (SOURCE / "docs" / "database.md").read_text()
        for table, column in self.sql(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
        ):
            self.assertIn(f"`{table}`", manual)
            self.assertIn(f"`{column}`", manual, f"of {table}")

    @unittest.skipUnless(shutil.which("sqlite3"), "needs the sqlite3 shell")
    def test_the_manuals_queries_run_in_the_shell(self):
        manual = (SOURCE / "docs" / "database.md").read_text()
        queries = re.findall(r"^SELECT .*?;$", manual, re.MULTILINE | re.DOTALL)
        self.assertGreaterEqual(len(queries), 5)
        for query in queries:
            command = ["sqlite3", "-init", os.devnull, "-readonly", "-json", self.db, query]
            self.assertTrue(json.loads(subprocess.check_output(command) or "[]"), query)
