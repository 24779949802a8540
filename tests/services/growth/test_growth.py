"""Counts the instructions of each command at n and at 10n. Nothing may be worse than n log n."""

import json
import math
import os
import re
import shutil
import subprocess
from functools import partial

import shapes
from effects import resource
from harness import PROGRAM, HearthCase
from shapes import PARAMETERS, file_leaf, value_leaf

IS_WHOLE = os.environ.get("GROWTH") == "all"
N = 300 if IS_WHOLE else 100
# At the small size, a command that costs next to nothing is all noise.
NOISE = 2_000_000
VALGRIND = "valgrind --tool=cachegrind --cache-sim=no --LL=65536,2,64 --cachegrind-out-file=counts"
INPUT = "-t", "main.yaml"


class Growth(HearthCase):
    def write_stack(self, name, resources, output, more_parameters=None):
        template = {
            "heat_template_version": "wallaby",
            "parameters": PARAMETERS | (more_parameters or {}),
            "resources": resources,
            "outputs": {"out": {"value": output}},
        }
        self.write(name, json.dumps(template))

    def count(self, *argv, status=0):
        done = subprocess.run(
            [*VALGRIND.split(), PROGRAM, *argv],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, f"{argv[:6]}\n{done.stderr[-2000:]}")
        return int(re.search(r"I\s+refs:\s+([\d,]+)", done.stderr)[1].replace(",", ""))

    def measure(self, name, *argv, status=0):
        self.costs[name] = self.count(*argv, status=status) - self.start_up

    def change(self, name, *argv, status=0):
        """Deploys with a new value for every leaf."""
        self.measure(name, "deploy", "demo", "--parameter", f"rev={name}", *argv, status=status)

    def create(self):
        self.measure("validate", "validate", *INPUT)
        self.measure("render", "render", *INPUT)
        self.measure("preview", "preview", "demo", *INPUT)
        self.measure("create", "deploy", "demo", *INPUT)
        self.measure("no change", "deploy", "demo", *INPUT)

    def look(self, leaves):
        for command in "resources", "events", "history", "graph", "show", "outputs":
            self.measure(command, command, "demo")
        self.measure("resources as JSON", "resources", "demo", "--all", "-f", "json")
        self.measure("show a leaf", "show", f"demo/{leaves[-1]}")
        self.measure("metadata", "metadata", f"demo/{leaves[-1]}", "--set", '{"a": 1}')
        self.measure("eval", "eval", "demo", "{get_param: rev}")
        self.measure("db check", "db", "check")
        self.measure("db backup", "db", "backup", "backup.db")
        self.measure("db copy", "db", "copy", "copy.db")

    def look_back(self, leaves):
        self.measure("steps", "history", "demo", "1")
        self.measure("diff", "diff", "demo", "1")
        self.measure("events of a leaf", "events", f"demo/{leaves[-1]}")
        self.measure("find", "find", "--status", "*_COMPLETE")
        self.measure("impact", "impact", f"demo/{leaves[0]}")
        self.measure("db prune", "db", "prune", "--keep", "2")

    def select(self, leaves):
        tenth = leaves[::10]
        self.change("target the last", "--target", leaves[-1])
        self.change("target many", *(f"--target={path}" for path in tenth))
        self.change("target a pattern", "--target", re.sub(r"\d+", "*1", leaves[-1]))
        self.change("exclude the first", "--exclude", leaves[0])
        self.change("exclude many", *(f"--exclude={path}" for path in tenth[1:]))
        self.change("replace many", *(f"--replace={path}" for path in tenth))

    def edit(self):
        self.measure("save a plan", "preview", "demo", "--parameter", "rev=plan", "--out", "plan")
        self.measure("apply a plan", "deploy", "demo", "--plan", "plan")
        self.change("replace all", "--parameter", "folder=b")

    def roll_back(self):
        template = json.loads((self.folder / "main.yaml").read_text())
        others = list(template["resources"])
        template["resources"]["bad"] = resource(
            "OS::Heat::TestResource", fail=True, depends_on=others
        )
        self.write("failing.yaml", json.dumps(template))
        self.change("roll back", "-t", "failing.yaml", "--enable-rollback", status=1)

    def drift(self):
        for name, *argv in [
            ("refresh", "refresh", "demo"),
            ("deploy --refresh", "deploy", "demo", "--refresh"),
            ("watch", "watch", "demo", "--once"),
        ]:
            for path in (self.folder / "b").iterdir():
                path.write_text(name)
            self.measure(name, *argv)

    def destroy(self, leaves):
        tenth = (f"--target={path}" for path in leaves[len(leaves) // 2 :: 5])
        self.measure("destroy many", "destroy", "demo", "--target-dependents", *tenth)
        self.measure("destroy", "destroy", "demo")

    def adopt(self, leaves):
        self.deploy()
        rows = self.resources()
        for path in self.folder.glob("hearth.db*"):
            path.unlink()
        ids = (f"--resource={path}={rows[path]['physical_id']}" for path in leaves)
        self.measure("import", "import", "demo", *INPUT, *ids)

    def sweep(self, shape, leaf, count):
        shutil.rmtree(self.folder)
        for name in "ab":
            (self.folder / name).mkdir(parents=True)
        self.costs, self.start_up = {}, self.count("--version")
        leaves = shape(self.write_stack, leaf, count)
        self.create()
        self.look(leaves)
        self.select(leaves)
        self.measure("resources then", "resources", "demo", "--at", "1")
        if IS_WHOLE:
            self.look_back(leaves)
        self.edit()
        self.roll_back()
        if leaf is file_leaf:
            self.drift()
        shape(self.write_stack, partial(leaf, lifecycle={"delete_before_replace": True}), count)
        self.change("delete first", *INPUT, "--replace", re.sub(r"\d+", "*", leaves[-1]))
        self.destroy(leaves)
        if leaf is file_leaf:
            self.adopt(leaves)
        return self.costs

    def check(self, shape, leaf):
        small, large = self.sweep(shape, leaf, N), self.sweep(shape, leaf, 10 * N)
        bound = 10 * math.log(10 * N) / math.log(N)
        ratios = {name: round(large[name] / (small[name] + NOISE), 1) for name in small}
        worst = sorted(ratios.items(), key=lambda pair: -pair[1])[:4]
        print(f"{shape.__name__}, {leaf.__name__}: {worst}")
        self.assertEqual({name: ratio for name, ratio in ratios.items() if ratio > bound}, {})


SHAPES = shapes.wide, shapes.chained, shapes.grouped, shapes.nested
SWEPT = [(shape, leaf) for shape in SHAPES for leaf in (file_leaf, value_leaf)]
for pair in SWEPT if IS_WHOLE else [(shapes.nested, file_leaf)]:
    name = "_".join(["test", *(each.__name__ for each in pair)])
    setattr(Growth, name, lambda self, pair=pair: self.check(*pair))
