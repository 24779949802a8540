"""The source tree keeps to its layers."""

import graphlib
import re
import unittest

from harness import SOURCE

HEADER = "plugins/hearth/plugin.h"
# The parts of base/ that know nothing of values or the engine.
HELPERS = ["base/pattern.h", "base/grpc/"]

# What each folder may include, besides its own files.
MAY_USE = {
    "base": [],
    "templates": ["base/"],
    "db": ["base/"],
    "plugins": [HEADER, *HELPERS],
    "functions": [HEADER, *HELPERS],
    "core": ["base/", "templates/", "db/", HEADER],
    "api": ["base/", "templates/", "db/", "core/", HEADER],
    "cli": ["base/", "templates/", "db/", "plugins/", "functions/", "core/", "api/"],
    "examples": [HEADER],
}

SQL = re.compile(
    r"\bsqlite3(_\w+|\.h)|"
    r'"[^"\n]*\b(SELECT |INSERT (OR \w+ )?INTO |UPDATE \w+ SET |DELETE FROM |PRAGMA |'
    r"(CREATE|ALTER|DROP) (TABLE|INDEX|VIEW|TRIGGER) )"
)

SOURCES = {
    path.relative_to(SOURCE).as_posix(): path.read_text(encoding="utf-8")
    for folder in MAY_USE
    for path in (SOURCE / folder).rglob("*.[ch]")
}


def includes(name):
    """The project's files that `name` includes. Angle brackets do not hide one."""
    for quote, target in re.findall(r'(?m)^\s*#\s*include\s*([<"])(.*?)[>"]', SOURCES[name]):
        if f"plugins/{target}" in SOURCES:
            yield f"plugins/{target}"
        elif quote == '"' or target in SOURCES:
            yield target


def home(name):
    """Each bundled plugin is a folder apart."""
    return "/".join(name.split("/")[: 2 if name.startswith("plugins/") else 1]) + "/"


class Layout(unittest.TestCase):
    maxDiff = None

    def test_every_folder_of_sources_has_a_rule(self):
        fragments = re.findall(r"(?m)^include (\w+)/", (SOURCE / "Makefile.am").read_text())
        self.assertEqual(set(fragments) - {"tests", "bench"}, set(MAY_USE))

    def test_includes_name_headers_from_the_top_of_the_tree(self):
        targets = {target for name in SOURCES for target in includes(name)}
        self.assertIn(HEADER, targets)
        self.assertEqual(targets - {name for name in SOURCES if name.endswith(".h")}, set())

    def test_each_folder_uses_only_what_it_may(self):
        trespasses = [
            f"{name} includes {target}"
            for name in SOURCES
            for target in includes(name)
            if not target.startswith((home(name), *MAY_USE[name.split("/")[0]]))
        ]
        self.assertEqual(trespasses, [])

    def test_helpers_bring_nothing_else_with_them(self):
        helpers = {name for name in SOURCES if name.startswith(tuple(HELPERS))}
        self.assertLessEqual({each for name in helpers for each in includes(name)}, helpers)

    def test_there_are_no_include_cycles(self):
        try:
            graphlib.TopologicalSorter({name: includes(name) for name in SOURCES}).prepare()
        except graphlib.CycleError as error:
            self.fail(" is included by ".join(error.args[1]))

    def test_a_tested_plugin_uses_every_slot_of_the_header(self):
        users = [
            text
            for name, text in SOURCES.items()
            if name.startswith(("plugins", "functions")) and name != HEADER
        ]
        users += [
            path.read_text()
            for path in (SOURCE / "tests" / "plugins").glob("*.c")
            if path.stem != "pinned"
        ]
        used = set(re.findall(r"(?:->|\.|\b(?=HEARTH_))(\w+)", "".join(users)))
        slots = set(re.findall(r"(?:\(\*|\b(?=HEARTH_\w+ = [1-9]))(\w+)", SOURCES[HEADER]))
        self.assertLessEqual({"recover", "HEARTH_FIELD_TOKEN"}, slots)
        self.assertEqual(slots - used, set())

    def test_all_sql_is_in_db(self):
        users = {name for name, text in SOURCES.items() if SQL.search(text)}
        self.assertEqual({home(name) for name in users}, {"db/"}, sorted(users))
