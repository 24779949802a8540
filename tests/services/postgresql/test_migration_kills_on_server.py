"""A kill at any point of the first write to a released PostgreSQL database loses nothing."""

from freeze_dump import SCHEMA, DumpCase
from interrupted_migration import FIRST_WRITE, InterruptedMigration
from server import connect

SESSIONS = """
    SELECT wait_event_type FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'hearth'
"""


class Format1(InterruptedMigration, DumpCase):
    archive = "postgresql-format-1.tar.xz"

    def setUp(self):
        super().setUp()
        self.extract(self.archive, "plain/")
        self.prepare()

    def restore(self):
        self.restore_dump()

    def columns(self):
        return self.sql(
            "SELECT table_name, column_name FROM information_schema.columns"
            " JOIN information_schema.tables USING (table_schema, table_name)"
            " WHERE table_schema = 'hearth' AND table_type = 'BASE TABLE'"
            " AND table_name != 'hearth_format'"
        )

    def schema(self):
        return self.database_format(), self.sql(SCHEMA)

    def wait_for_disconnect(self):
        """Until then, the server may still be running what a killed hearth had sent."""
        self.wait_until(lambda: not self.sql(SESSIONS))

    def kill_at(self, call, number):
        super().kill_at(call, number)
        self.wait_for_disconnect()

    def test_at_every_request_from_reading_the_format_to_locking_the_stack(self):
        first = self.numbers_of("sendto", "hearth.hearth_format")[0]
        last = self.numbers_of("sendto", "INSERT INTO hearth_locks")[0]
        self.assertLess(first, last)
        self.assert_survives("sendto", range(first + 1, last + 1))

    def test_before_and_after_the_last_commit(self):
        commit = self.numbers_of("sendto", r"COMMIT\0")[-1]
        self.assert_survives("sendto", [commit, commit + 1])

    def test_while_the_server_waits_for_a_table(self):
        for table in "deployments", "events":
            with self.subTest(table):
                self.restore()
                with connect(self.db.url) as other:
                    other.cursor().execute(f"BEGIN; LOCK TABLE {table} IN SHARE MODE")
                    run = self.start(*FIRST_WRITE)
                    self.wait_until(lambda: ("Lock",) in self.sql(SESSIONS))
                    run.kill()
                    run.wait()
                self.wait_for_disconnect()
                self.assert_intact()
                self.assert_carries_on()
