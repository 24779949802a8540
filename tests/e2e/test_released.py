"""The database of every release opens whole, and its stacks go on."""

import json
import tarfile

from effects import EffectsCase
from freeze_database import DATABASES, RELEASED, SETTINGS

ARCHIVES = sorted(RELEASED.glob("format-*.tar.xz"))
PASSING = {"contended", "contended_until"}  # these depend on the clock


def as_far_as(old, new):
    """`new` without the keys that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {k: old[k] if k in PASSING else as_far_as(old[k], new.get(k)) for k in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


class Released(EffectsCase):
    def unpack(self, archive, name):
        with tarfile.open(archive) as files:
            files.extractall(self.folder)
        self.db = self.folder / name
        self.env.update(DATABASES[name], HEARTH_DB=name)
        self.env.update(SETTINGS, XDG_CACHE_HOME=str(self.folder / "cache"))

    def each_database(self):
        self.assertTrue(ARCHIVES)
        for archive in ARCHIVES:
            for name in DATABASES:
                self.setUp()
                self.unpack(archive, name)
                yield

    def test_every_command_prints_what_it_did(self):
        for _ in self.each_database():
            self.hearth("db", "check")
            printed = json.loads((self.folder / f"{self.db.name}.json").read_text())
            for line, then in printed.items():
                now = self.json(*line.split(), "--show-secrets")
                self.assertEqual(as_far_as(then, now), then, line)

    def test_the_past_goes_back_to_the_last_deployment_before_a_migration(self):
        for _ in self.each_database():
            history = self.json("history", "values")
            before = [self.json(what, "values") for what in ["resources", "outputs", "template"]]
            self.hearth("deploy", "values", "--parameter", "rev=next")
            at = ["values", "--at", history[-1]["number"]]
            self.assertEqual(
                [self.json(what, *at) for what in ["resources", "outputs", "template"]], before
            )
            done = self.hearth("history", "values", 1, "-f", "json")
            first = json.loads(done.stdout)
            self.assertIn(("random", "create"), [(s["path"], s["action"]) for s in first["steps"]])
            is_old = first["actor"] is None
            self.assertEqual(
                (first["events_only"], "older hearth" in done.stderr), (is_old, is_old)
            )
            done = self.hearth("show", "things", "--at", 1, status=int(is_old))
            self.assertEqual("older hearth" in done.stderr, is_old)

    def test_what_was_settled_has_nothing_to_do(self):
        for _ in self.each_database():
            for stack in ["values", "bound", "site", "pinned"]:
                self.assertEqual(self.json("preview", stack)["steps"], [], stack)

    def test_its_stacks_are_updated_and_destroyed(self):
        for _ in self.each_database():
            before = self.json("outputs", "values")
            objects = len(self.world())
            stacks = ["values", "things", "crashed", "bound", "pinned"]
            for stack in stacks:
                self.hearth("deploy", stack, "--parameter", "rev=next")
            self.assertEqual(self.json("outputs", "values"), {**before, "revs": ["next", "next"]})
            self.assertEqual(self.json("metadata", "values/leaf"), {"tier": "back"})
            self.assertIn("update next, was first", self.lines())
            self.assertLessEqual({"cut=next", "new=next"}, set(self.world()))
            self.assertEqual(len(self.world()), objects - 1)  # the one that was replaced
            self.hearth("db", "check")
            for stack in stacks:
                self.hearth("destroy", stack)
            left = {row["name"] for row in self.json("list")}
            self.assertEqual(left - {"early", "broken", "notes", "guests"}, {"site"})

    def test_the_present_format_has_one_with_something_in_every_column(self):
        self.given()
        ((version,),) = self.sql("PRAGMA user_version")
        schema = "SELECT sql FROM sqlite_schema WHERE type != 'view' ORDER BY name"
        present = self.sql(schema)
        self.unpack(RELEASED / f"format-{version}.tar.xz", "plain.db")
        self.assertEqual(self.sql(schema), present, "a released format is never edited")
        columns = self.sql(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND (t.name NOT LIKE 'past%' OR c.name IN ('since', 'until'))"
        )
        unused = [
            f"{table}.{column}"
            for table, column in columns
            if not self.sql(f"SELECT 1 FROM {table} WHERE {column} != 0")
        ]
        self.assertEqual(unused, ["settings.key_check"])
