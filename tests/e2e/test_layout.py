"""The source tree keeps to its layers."""

import graphlib
import re
import subprocess
import unittest
from collections import defaultdict

from harness import BUILD, SOURCE

HEADER = "plugins/hearth/plugin.h"
# The parts of base/ that know nothing of values or the engine.
HELPERS = ["base/pattern.h", "base/grpc/"]

# What each folder may include, besides its own files.
MAY_USE = {
    "base": [],
    "templates": ["base/"],
    "db": ["base/"],
    "plugins": [HEADER, *HELPERS, "plugins/common/"],
    "functions": [HEADER, *HELPERS],
    "core": ["base/", "templates/", "db/", HEADER],
    "api": ["base/", "templates/", "db/", "core/", HEADER],
    "ui": ["base/", "templates/", "db/", "core/", "api/guard.h", "api/listener.h"],
    "cli": ["base/", "templates/", "db/", "plugins/", "functions/", "core/", "api/", "ui/"],
    "examples": [HEADER],
}

# Each of these parts of core/ may use only those before it. engine.h is data that all of them
# share; engine.c puts the host together from the parts before it.
CORE_ORDER = ["host", "engine.h", "state", "eval", "engine.c", "scheduler", "plan", "execute"]
CORE_ORDER += ["guests", "takeover", "walk", "operations", "inspect", "testing", "watch", "cluster"]

# Opening a stack visits its resources, and visiting one may open a stack.
CALL_CYCLES = [{"core/walk/walk.c", "core/walk/decide.c", "core/walk/nested.c"}]

# What only these files may mention, of all those in core/, api/ and cli/.
RESERVED = {
    r"\bjournal_(save|put|remove)\(": ("core/state/",),
    r'"(protect|Retain)"|\b(registry_restricts|plan_allows|policies_ask_resource)\(': (
        "core/takeover/retaining.c",  # which tells Heat what to retain
        "core/plan/gate.c",
        "core/plan/plan.",  # defines plan_allows()
        "core/plan/policy.",  # defines policies_ask_resource()
        "core/walk/evaluate.c",  # spells the deletion policies
    ),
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


def rank(name):
    """Its place in CORE_ORDER; None outside core/."""
    return CORE_ORDER.index(name.split("/")[1]) if name.startswith("core/") else None


def symbols(*folders):
    """From the objects of the sources in these folders: where each is defined, and who uses it."""
    objects = {f"{n[:-2]}.o": n for n in SOURCES if n.startswith(folders) and n.endswith(".c")}
    built = [name for name in objects if (BUILD / name).exists()]  # some parts are optional
    listing = subprocess.check_output(["nm", "-APg", *built], cwd=BUILD, text=True)
    definers, users = defaultdict(list), defaultdict(list)
    for place, symbol, kind, *_ in map(str.split, listing.splitlines()):
        if kind in "UTDRB" and not symbol.startswith("_"):  # the compiler's own start with _
            (users if kind == "U" else definers)[symbol].append(objects[place[:-1]])
    return definers, users


def calls():
    """For each source of the program, the others whose functions or data it uses."""
    definers, users = symbols("base/", "templates/", "db/", "core/", "api/", "ui/", "cli/")
    used = defaultdict(set)
    for symbol, names in users.items():
        for name in names:
            used[name].update(definers[symbol])
    return dict(used)


def cycles(graph):
    """The sets of nodes that all reach each other."""
    reached = {}
    for start in graph:
        reached[start], news = set(), {start}
        while news := {far for near in news for far in graph.get(near, ())} - reached[start]:
            reached[start] |= news
    groups = {frozenset(b for b in reached[a] if a in reached.get(b, ())) for a in graph}
    return [set(group) for group in groups if group]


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

    def test_each_part_of_core_uses_only_those_before_it(self):
        used = calls()
        trespasses = [
            f"{name} uses {target}"
            for name in SOURCES
            for target in {*includes(name), *used.get(name, ())}
            if None not in (rank(name), rank(target)) and rank(target) > rank(name)
        ]
        self.assertEqual(trespasses, [])

    def test_files_call_each_other_in_one_cycle_only(self):
        self.assertEqual(cycles(calls()), CALL_CYCLES)

    def test_no_two_files_of_a_library_define_one_symbol(self):
        """The linker takes the first that it finds in an archive, and says nothing."""
        folders = "base/", "templates/", "db/", "core/", "api/", "functions/", "plugins/heat/"
        definers, _ = symbols(*folders)
        self.assertEqual(definers["operation_run"], ["core/operations/operation.c"])
        self.assertEqual({name: files for name, files in definers.items() if len(files) > 1}, {})

    def test_rows_are_written_and_steps_are_judged_in_one_place_each(self):
        for pattern, owners in RESERVED.items():
            users = [
                name
                for name, text in SOURCES.items()
                if name.startswith(("core/", "api/", "cli/")) and re.search(pattern, text)
            ]
            self.assertTrue(users, pattern)
            self.assertEqual([name for name in users if not name.startswith(owners)], [])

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
