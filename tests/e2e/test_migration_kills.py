"""A kill at any point of the first write to a released SQLite database loses nothing."""

import shutil
import unittest

from archives import ArchiveCase
from freeze_database import DATABASES
from interrupted_migration import InterruptedMigration, spread

UNLINK = "/^unlink"  # some architectures have only unlinkat


@unittest.skipUnless(shutil.which("strace"), "needs strace")
class Format1(InterruptedMigration, ArchiveCase):
    archive = "format-1.tar.xz"
    name = "plain.db"

    def setUp(self):
        super().setUp()
        self.extract(self.archive)
        self.env.update(DATABASES[self.name])
        self.prepare()

    def restore(self):
        for path in self.folder.glob(f"{self.db.name}*"):
            path.unlink()
        shutil.copy(self.folder / self.name, self.db)

    def columns(self):
        return self.sql(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table'"
        )

    def schema(self):
        definitions = self.sql("SELECT name, sql FROM sqlite_schema ORDER BY name")
        return self.sql("PRAGMA user_version"), definitions

    def test_at_every_sync(self):
        """Each commit ends with one, so this finds a migration that takes several commits."""
        self.assert_survives("fdatasync", self.numbers_of("fdatasync"))

    def test_amid_the_writes_to_the_log_and_of_the_checkpoint(self):
        self.assert_survives("pwrite64", spread(self.numbers_of("pwrite64"), 12))

    def test_as_the_log_is_removed(self):
        self.assert_survives(UNLINK, self.numbers_of(UNLINK, f"{self.db.name}-"))

    def test_a_writer_may_be_the_first_to_find_it(self):
        for number in spread(self.numbers_of("pwrite64"), 8):
            with self.subTest(pwrite64=number):
                self.kill_at("pwrite64", number)
                self.assert_carries_on()
                self.assert_intact()


class Format1Sealed(Format1):
    name = "sealed.db"
