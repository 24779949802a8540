"""A damaged database gives errors, never a crash or a hang."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

from harness import PROGRAM
from sweeps import DEPLOY, IS_WHOLE, UPDATE, SweepCase, report

ROLLBACK = (*DEPLOY, "--parameter", "v=3", "--enable-rollback")
COMMANDS = [
    ("list",),
    ("show", "demo"),
    ("resources", "demo", "--all"),
    ("outputs", "demo/child"),
    ("events", "demo"),
    ("history", "demo"),
    ("graph", "demo"),
    ("eval", "demo/child", "[{resource_facade: metadata}, {get_attr: [kept, value]}]"),
    ("metadata", "demo/child/kept"),
    ("metadata", "demo/child/kept", "--set", "{}"),
    ("preview", "demo", "--out", "plan"),
    ("db", "check"),
    ("db", "backup", "copy.db"),
    ("db", "copy", "copy.db"),
    ("watch", "demo", "--once"),
    ("cancel", "demo"),
    ("refresh", "demo"),
    ("import", "demo", "--resource", "base=other"),
    ROLLBACK,
    ("build", "list"),
    ("deploy", "demo"),
    DEPLOY,
    ("destroy", "demo"),
]
# As SQL. Any of them can be in any column after damage to a row's header, or to its text.
NONSENSE = ["NULL", "0", "1", "-1", "9223372036854775807", "''", "'x'", "x'ff'", "'[]'", "'{}'"]
NONSENSE += ["'[[], \"x\", null]'", '\'{"x": [1], "changed": 1}\'', "id"]


class Damage(SweepCase):
    def setUp(self):
        """The update fails midway, so that there are retired instances and steps to roll back."""
        super().setUp()
        self.hearth(*DEPLOY)
        self.tell("fail", "update top")
        self.hearth(*UPDATE, status=1)
        self.release("update top")
        self.tell("fail", "create inner3")
        self.save()
        self.sound = self.saved[self.db]
        self.counts = Counter()

    def tearDown(self):
        report(self, self.counts)
        self.assertGreater(self.counts["refused"], 0)

    def try_commands(self, damage, content, dice):
        self.saved[self.db] = content
        self.counts["databases"] += 1
        for command in COMMANDS if IS_WHOLE else dice.sample(COMMANDS, 4):
            self.restore()
            with self.subTest(damage, command=command):
                done = self.execute(PROGRAM, *command, status=None, timeout=120, encoding=None)
                self.counts["runs"] += 1
                self.counts["refused"] += b"is corrupt" in done.stderr
                errors = done.stderr.decode(errors="replace")
                self.assertIn(done.returncode, (0, 1, 3), errors)
                self.assertTrue(done.returncode != 1 or errors or done.stdout)

    def test_flipped_bits(self):
        """Most of the file is unused or is filler, so only bytes near other bytes are hit."""
        blank = b"\0x"
        places = [
            at for at in range(len(self.sound)) if self.sound[max(at - 2, 0) : at + 3].strip(blank)
        ]
        for seed in range(400 if IS_WHOLE else 60):
            dice = random.Random(seed)
            content = bytearray(self.sound)
            for at in dice.sample(places, dice.choice([1, 2, 8])):
                content[at] ^= 1 << dice.randrange(8)
            self.try_commands(f"seed {seed}", content, dice)

    def changed_by(self, statement):
        """The file after a statement that the schema's constraints might refuse; or None."""
        self.saved[self.db] = self.sound
        self.restore()
        rewrite = "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, {})"
        try:
            for script in [
                rewrite.format("' NOT NULL,', ' /**/,'"),
                statement,
                rewrite.format("' /**/,', ' NOT NULL,'"),
            ]:
                with closing(sqlite3.connect(self.db)) as connection:
                    connection.executescript(f"PRAGMA synchronous = OFF; {script}")
        except sqlite3.DatabaseError:
            return None
        return self.db.read_bytes()

    def test_rows_that_are_valid_alone_but_not_for_the_engine(self):
        group = "UPDATE resources SET {} WHERE name = 'members'"
        for statement in [
            "UPDATE resources SET retired = 0",
            *(
                group.format(f"properties = replace(properties, '\"{key}\"', '\"other\"')")
                for key in ("count", "index_var", "resource_def", "type")
            ),
        ]:
            with self.subTest(statement):
                self.assertTrue(self.changed_by(statement))
                self.assertIn("is corrupt", self.hearth(*ROLLBACK, status=1).stderr)
                self.counts["refused"] += 1

    def test_an_index_that_leads_to_one_row_twice(self):
        """The row is deleted while the index is switched off, and then added under another name."""
        index = "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = {} WHERE name = '{}'"
        for change in ["name = 'other'", "stack_id = (SELECT root_id FROM stacks)"]:
            self.restore()
            for script in [
                index.format("sql || ' WHERE 0'", "resources_by_name"),
                "CREATE TABLE kept AS SELECT * FROM resources WHERE retired;"
                f"DELETE FROM resources WHERE retired; UPDATE kept SET {change}",
                index.format("replace(sql, ' WHERE 0', '')", "resources_by_name"),
                "INSERT INTO resources SELECT * FROM kept; DROP TABLE kept",
            ]:
                with closing(sqlite3.connect(self.db)) as connection:
                    connection.executescript(script)
            with self.subTest(change):
                self.assertIn("is corrupt", self.hearth("deploy", "demo", status=1).stderr)
                self.assertEqual(self.log.read_text(), "")
                self.counts["refused"] += 1

    def test_nonsense_in_each_column(self):
        columns = self.sql(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' ORDER BY 1, 2"
        )
        statements = [
            f"UPDATE {table} SET {column} = {value}"
            for table, column in columns
            if self.sql(f"SELECT 1 FROM {table}")
            for value in NONSENSE
        ]
        dice = random.Random(0)
        for statement in statements if IS_WHOLE else dice.sample(statements, 60):
            if content := self.changed_by(statement):
                self.try_commands(statement, content, dice)
