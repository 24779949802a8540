"""A database that a release left on PostgreSQL opens whole, and its stacks go on."""

from freeze_dump import SCHEMA, DumpCase


class Format1(DumpCase):
    archive = "postgresql-format-1.tar.xz"
    mode = "plain"

    def setUp(self):
        super().setUp()
        self.use_mode(self.mode)
        self.extract(self.archive, f"{self.mode}/")
        self.restore_dump()

    def test_it_reads_as_it_did_before_and_after_a_write(self):
        before = self.sql(SCHEMA)
        self.hearth("db", "check")
        self.assert_prints_what_the_release_did()
        self.assertEqual(self.sql(SCHEMA), before, "a reader migrates nothing")
        self.hearth("cancel", "values", status=1)  # it opens the database for writing
        self.assert_prints_what_the_release_did()

    def test_a_write_gives_it_the_schema_of_a_new_database(self):
        self.hearth("deploy", "values")
        migrated = self.database_format(), self.sql(SCHEMA)
        self.db.unlink()
        self.given()
        self.assertEqual(migrated, (self.database_format(), self.sql(SCHEMA)))

    def test_what_was_settled_has_nothing_to_do(self):
        for stack in ["values", "bound", "site", "pinned"]:
            self.assertEqual(self.json("preview", stack)["steps"], [], stack)

    def test_a_copy_to_a_file_reads_the_same(self):
        self.hearth("db", "copy", "copy.db")
        self.env["HEARTH_DB"] = "copy.db"
        self.assert_prints_what_the_release_did()

    def owned_by(self, stacks):
        rows = [row for stack in stacks for row in self.json("resources", stack, "--all")]
        return {row["physical_id"] for row in rows} - {"outside"}

    def test_its_stacks_are_updated_and_destroyed(self):
        stacks = ["values", "things", "crashed", "bound", "pinned", "native"]
        before = self.json("outputs", "values")
        others = {path.name for path in self.objects.iterdir()} - self.owned_by(stacks)
        for stack in stacks:
            self.hearth("deploy", stack, "--parameter", "rev=next")
        self.assertEqual(self.json("outputs", "values"), {**before, "revs": ["next", "next"]})
        self.assertEqual(self.json("metadata", "values/leaf"), {"tier": "back"})
        self.assertIn("update next, was first", self.lines())
        self.assertLessEqual({"cut=next", "new=next"}, set(self.world()))
        self.assertEqual(self.json("outputs", "native"), {"rev": "next"})
        self.assertNotIn("create cut", self.lines())
        others -= self.owned_by(stacks)  # the interrupted create has been adopted
        self.hearth("db", "check")
        for stack in stacks:
            self.hearth("destroy", stack)
        self.assertEqual([row["name"] for row in self.json("list")], ["site"])
        # The archive also has the objects of the other database.
        left = {path.name for path in self.objects.iterdir()}
        self.assertEqual(left, others)
        self.assertEqual([each for each in self.world() if each.endswith("=next")], [])
        self.assertIn("outside", left)


class Format1Sealed(Format1):
    mode = "sealed"
