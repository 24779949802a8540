"""Makes tests/e2e/released/postgresql-format-N.tar.xz, for test_released_dump.py:

    tests/services/postgresql/run freeze_dump

The release copies its frozen SQLite databases to the server, and deploys one more stack there. The
archive holds pg_dump's output and the objects: under plain/, and under sealed/ with a key.
"""

import re
import subprocess

from archives import PRINTED, ArchiveCase, FreezeCase
from effects import EffectsCase
from freeze_database import SETTINGS
from server import OnPostgresql

SCHEMA = """
    SELECT table_name, concat_ws(' ', column_name, data_type, collation_name, is_nullable,
      column_default) FROM information_schema.columns WHERE table_schema = 'hearth'
    UNION ALL SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'hearth'
    UNION ALL SELECT viewname, definition FROM pg_views WHERE schemaname = 'hearth' ORDER BY 1, 2
"""

# A new stack is pinned to the frozen database's default build, which has no effects plugin.
NATIVE = """
    parameters: {rev: {type: string}}
    resources:
      native:
        type: OS::Heat::TestResource
        properties:
          value: {get_param: rev}
          wait_secs: {if: [{equals: [{get_param: rev}, killed]}, -1, 0]}
    outputs: {rev: {value: {get_attr: [native, output]}}}
"""


class DumpCase(EffectsCase, ArchiveCase, OnPostgresql):
    def setUp(self):
        super().setUp()
        self.env.update(SETTINGS, XDG_CACHE_HOME=str(self.folder / "cache"))

    def use_mode(self, mode):
        if mode == "sealed":
            self.env["HEARTH_KEY_FILE"] = "key"

    def database_format(self):
        ((version,),) = self.sql("SELECT version FROM hearth_format")
        return version

    def restore_dump(self):
        self.db.unlink()
        command = ["psql", "--no-psqlrc", "--quiet", "--single-transaction", "-vON_ERROR_STOP=1"]
        command += ["--file", self.folder / "dump.sql", self.db.url]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


class Freeze(DumpCase, FreezeCase):
    def add_native(self):
        """Its update is killed, which leaves a row in hearth_locks."""
        self.template(NATIVE)
        self.hearth("deploy", "native", "-t", "main.yaml", "--parameter=rev=first")
        run = self.start("deploy", "native", "--parameter=rev=killed")
        updating = "SELECT FROM resources WHERE name = 'native' AND status = 'UPDATE_IN_PROGRESS'"
        self.wait_until(lambda: self.sql(updating))
        run.kill()
        run.wait()
        self.wait_until(lambda: not self.sql("SELECT FROM pg_locks WHERE locktype = 'advisory'"))
        self.sql("UPDATE hearth_locks SET holder = 'process 1 of user on host'")

    def freeze_case(self, archive, mode, version):
        self.setUp()
        self.use_mode(mode)
        self.extract(f"format-{version}.tar.xz")
        self.hearth("db", "copy", self.db, "--db", f"{mode}.db")
        self.assert_prints_what_the_release_did(f"{mode}.db.json")
        self.add_native()
        self.anonymize()
        self.record_printed()
        command = ["pg_dump", "--schema=hearth", "--no-owner", "--no-privileges", self.db.url]
        dump = subprocess.check_output(command)
        # Only recent releases of psql know these two commands.
        (self.folder / "dump.sql").write_bytes(re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump))
        for name in "dump.sql", "key", "world", PRINTED:
            archive.add(self.folder / name, f"{mode}/{name}")

    def test_freeze(self):
        self.given()
        version = self.database_format()
        with self.create_archive("postgresql") as archive:
            for mode in "plain", "sealed":
                self.freeze_case(archive, mode, version)
