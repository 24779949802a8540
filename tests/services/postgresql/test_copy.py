"""`db copy` and `db backup`, between a file and the server."""

import os

from effects import EffectsCase, param, resource, thing
from server import Database, OnPostgresql, read_file

SECRET = {"password": {"type": "string", "hidden": True, "default": "hunter2"}}


class Copy(EffectsCase, OnPostgresql):
    def setUp(self):
        super().setUp()
        (self.folder / "bytes").write_bytes(bytes(range(1, 128)))
        self.stack("child.yaml", inner=thing("inner", value={"get_file": "bytes"}))
        self.stack(
            parameters=SECRET,
            child=resource("child.yaml"),
            large=resource("OS::Heat::Value", value="x" * 5000),
            named=resource("Local::File", path=param("password"), content=""),
            **{"$value:": resource("OS::Heat::None")},
        )

    def tables(self, name):
        """With each value's type, which tells a secret text from a plain one."""
        path = self.folder / name
        names = read_file(path, "SELECT name FROM sqlite_schema WHERE type = 'table'")
        return {n: sorted(map(repr, read_file(path, f"SELECT * FROM {n}"))) for (n,) in names}

    def there_and_back(self):
        self.deploy("--db", "first.db")
        self.assertEqual(
            self.json("db", "copy", self.db, "--db", "first.db"), {"copy": self.db.shown}
        )
        self.hearth("db", "copy", "second.db")
        self.assertEqual(self.tables("second.db"), self.tables("first.db"))
        self.assertEqual((self.folder / "second.db").stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.resources(), self.resources("--db", "first.db"))
        self.assertEqual(self.preview("--db", "second.db"), {})
        self.hearth("db", "check", "--db", "second.db")

    def test_every_row_comes_back_and_work_goes_on_from_the_copy(self):
        self.there_and_back()
        self.stack(new=thing("new"))
        self.converges(["new"])

    def test_what_is_encrypted_stays_so(self):
        self.env["HEARTH_KEY_FILE"] = str(self.write("key", os.urandom(32).hex()))
        self.there_and_back()
        self.assertNotIn(b"hunter2", (self.folder / "second.db").read_bytes())
        key = self.env.pop("HEARTH_KEY_FILE")
        self.assertIn("is encrypted", self.hearth("preview", "demo", status=1).stderr)
        self.env["HEARTH_KEY_FILE"] = key

    def test_from_server_to_server(self):
        other = Database("other")
        self.deploy()
        self.hearth("db", "copy", other)
        self.assertEqual(self.resources("--db", other), self.resources())

    def test_nothing_is_overwritten(self):
        self.deploy()
        self.hearth("db", "backup", "copy.db")
        self.write("notes", "mine")
        before = self.rows(), self.tables("copy.db")
        for argv, cause in [
            (("copy", self.db), "holds a hearth database already"),
            (("copy", self.db, "--db", "copy.db"), "holds a hearth database already"),
            (("copy", "copy.db"), "holds a hearth database already"),
            (("copy", "notes"), "is not a hearth database"),
            (("copy", self.db, "--db", "absent.db"), "there is no database at"),
            (("backup", "copy.db"), "File exists"),
            (("backup", self.db), "use: hearth db copy"),
        ]:
            self.assertIn(cause, self.hearth("db", *argv, status=1).stderr)
        self.assertEqual((self.rows(), self.tables("copy.db")), before)
        self.assertEqual((self.folder / "notes").read_text(), "mine")

    def test_a_copy_that_fails_leaves_nothing(self):
        self.deploy("--db", "first.db")
        read_file(self.folder / "first.db", "ALTER TABLE inputs RENAME fingerprint TO lost")
        done = self.hearth("db", "copy", self.db, "--db", "first.db", status=1)
        self.assertIn("no such column: fingerprint", done.stderr)
        self.assertFalse(self.db.exists())

    def test_during_a_run_a_backup_is_made_but_a_copy_is_refused(self):
        deploy = self.start_until(["create inner"])
        self.assertIn(f"process {deploy.pid}", self.hearth("db", "copy", "a.db", status=1).stderr)
        self.assertFalse((self.folder / "a.db").exists())
        self.hearth("db", "backup", "b.db")
        self.hearth("db", "check", "--db", "b.db")
        self.assertEqual(self.resources("--db", "b.db")["child/inner"]["status"], "CREATE_FAILED")
        self.release("create inner")
        self.finish(deploy)
