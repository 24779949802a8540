"""Seeded sequences of edits, targets, failures, kills and drift, held to the executor's promises.

LIFECYCLE_SEQUENCES sets how many are run, and LIFECYCLE_FIRST_SEED where they start.
"""

import copy
import json
import os
import random
import signal

import random_trees
from harness import TEST_PLUGINS, HearthCase

SEQUENCES = int(os.environ.get("LIFECYCLE_SEQUENCES", "200"))
FIRST_SEED = int(os.environ.get("LIFECYCLE_FIRST_SEED", "0"))
STEPS = 4
REVERSED_BY_A_TARGET = 2623  # a seed whose stored dependencies form a cycle
FAULTS = ["fail-before", "fail-after", "kill-before", "kill-after", "cancel"]
ALLOWED_BY = {
    "CREATE": {"create", "replace"},
    "UPDATE": {"update", "replace", "create"},  # the last two when an old instance is revived
    "DELETE": {"delete", "replace"},
}


def ancestors(path):
    names = path.split("/")
    return ["/".join(names[:count]) for count in range(1, len(names) + 1)]


class Lifecycle(HearthCase):
    def setUp(self):
        super().setUp()
        self.world, self.files = self.folder / "world", self.folder / "files"
        self.world.mkdir()
        self.files.mkdir()
        self.env.update(WORLD=str(self.world), HEARTH_PLUGIN_PATH=str(TEST_PLUGINS))
        self.log = []
        self.was_tampered_with = False

    def hearth(self, *argv, status=0, cwd=None):
        done = super().hearth(*argv, status=None, cwd=cwd)
        self.log.append(
            f"{self.env.get('WORLD_FAULT', '')} {argv} -> {done.returncode}\n{done.stderr}"
        )
        self.check(
            done.returncode in ((0, 1, -signal.SIGKILL) if status is None else (status,)), "status"
        )
        return done

    def check(self, holds, what):
        self.assertTrue(holds, what + "\n" + "\n".join(self.log))

    def exists(self):
        return self.db.exists() and bool(self.sql("SELECT 1 FROM stacks"))

    def last_deployment(self):
        return (
            self.sql("SELECT coalesce(max(id), 0) FROM deployments")[0][0] if self.exists() else 0
        )

    def rows(self):
        query = "SELECT l.path, r.* FROM resource_list l JOIN resources r USING (id)"
        return {row for row in self.sql(query)} if self.exists() else set()

    def check_within_preview(self, steps, since):
        """Each step of the deployment itself, as its events show it, was in the preview."""
        events = self.sql(
            "SELECT e.path, e.status, e.reason FROM events e"
            " JOIN deployments d ON d.id = deployment_id"
            " WHERE d.id > ? AND d.command = 'deploy' AND e.path <> ''",
            since,
        )
        doubted = {step["path"] for step in steps if not step["certain"]}
        above_steps = {above for step in steps for above in ancestors(step["path"])[:-1]}
        for path, status, reason in events:
            verb = status.split("_")[0]
            if verb == "CHECK" or "interrupt" in (reason or ""):
                continue  # found by looking at the world, before any step
            planned = {step["action"] for step in steps if step["path"] == path}
            self.check(
                planned & ALLOWED_BY[verb]
                or doubted & set(ancestors(path))
                or (verb == "UPDATE" and path in above_steps),
                f"{status} {path} was not in the preview {steps}",
            )

    def check_untargeted(self, before, target):
        for path, *_ in before - self.rows():
            path = path.removeprefix("demo/")
            self.check(
                target in ancestors(path) or path in ancestors(target), f"{path} was changed"
            )

    def check_world_matches_state(self):
        stored = self.sql(
            "SELECT implementation, physical_id, properties, status, retired FROM resources"
        )
        self.check(
            all(row[3].endswith("_COMPLETE") and not row[4] for row in stored),
            f"unsettled: {stored}",
        )
        things = {row[1]: json.loads(row[2]) for row in stored if row[0] == "World::Thing"}
        files = {row[1]: json.loads(row[2])["content"] for row in stored if row[0] == "Local::File"}
        real_things = {path.name: json.loads(path.read_text()) for path in self.world.iterdir()}
        self.check(things == real_things, f"things: {things} but {real_things}")
        real_files = {str(path): path.read_text() for path in self.files.iterdir()}
        self.check(files == real_files, f"files: {files} but {real_files}")

    def check_sound(self):
        if self.db.exists():
            self.hearth("db", "check")
        violations = self.folder / "world.violations"
        self.check(not violations.exists(), violations.read_text() if violations.exists() else "")

    def with_fault(self, rng, *argv):
        if rng.random() < 0.6:
            self.env["WORLD_FAULT"] = f"{rng.choice(FAULTS)} {rng.randint(1, 5)}"
        done = self.hearth(*argv, "--parallel", rng.choice([1, 2, 16]), status=None)
        self.check(
            done.returncode == 0
            or "WORLD_FAULT" in self.env
            or "nothing was changed" in done.stderr,
            "failed",
        )
        self.env.pop("WORLD_FAULT", None)
        return done

    def tamper(self, rng):
        """Changes a thing behind hearth's back, or removes one that nothing uses."""
        things = {path: path.read_text() for path in self.world.iterdir()}
        if not things:
            return
        path = rng.choice(sorted(things, key=lambda each: each.stat().st_mtime_ns))
        if rng.random() < 0.5 and not any(path.name in text for text in things.values()):
            path.unlink()
        else:
            path.write_text(json.dumps({**json.loads(things[path]), "label": 3}))
        self.was_tampered_with = True

    def risky_deploy(self, rng, tree):
        paths = list(random_trees.paths_in(tree))
        choice = rng.choice(["--target", "--exclude", "--replace", "", "", ""]) if paths else ""
        options = [choice, rng.choice(paths)] if choice else []
        if choice == "--target" and rng.random() < 0.5:
            options.append("--target-dependents")
        if rng.random() < 0.2:
            options.append("--refresh")
        previewed = self.hearth(
            "preview", "demo", "-t", "main.yaml", "-f", "json", *options, status=None
        )
        since, before = self.last_deployment(), self.rows()
        extra = rng.choice([[], [], ["--enable-rollback"], ["--continue-on-error"]])
        done = self.with_fault(rng, "deploy", "demo", "-t", "main.yaml", *options, *extra)
        if previewed.returncode:
            self.check(
                choice and done.returncode == 1 and before == self.rows(), "went beyond a refusal"
            )
            return
        self.check_within_preview(json.loads(previewed.stdout)["steps"], since)
        if choice == "--target" and len(options) == 2:
            self.check_untargeted(before, options[1])

    def risky_destroy(self, rng):
        paths = list(self.resources())
        options = []
        if paths and rng.random() < 0.8:
            options = [rng.choice(["--target", "--exclude"]), rng.choice(paths)]
            options += ["--target-dependents"] * (options[0] == "--target" and rng.random() < 0.7)
        self.with_fault(rng, "destroy", "demo", *options)

    def settle(self):
        self.deploy(*["--refresh"] * self.was_tampered_with)
        self.was_tampered_with = False
        self.check_world_matches_state()
        self.check(self.preview() == {}, "an unchanged tree has steps")

    def play(self, seed):
        rng = random.Random(seed)
        versions = [random_trees.new_stack(rng)]
        for _ in range(STEPS):
            tree = copy.deepcopy(versions[-1] if rng.random() < 0.8 else rng.choice(versions))
            for _ in range(rng.randint(0, 4)):
                random_trees.edit(rng, tree)
            versions.append(tree)
            random_trees.write_tree(self.folder, tree)
            if rng.random() < 0.15:
                self.tamper(rng)
            if rng.random() < 0.15 and self.exists():
                self.risky_destroy(rng)
            else:
                self.risky_deploy(rng, tree)
            self.check_sound()
            if rng.random() < 0.6:  # else the next step starts from whatever this one left
                self.settle()
        if self.exists():
            self.hearth("destroy", "demo")
        self.check_sound()
        self.check(not list(self.world.iterdir()) and not list(self.files.iterdir()), "left behind")
        for table in ["stacks", "resources", "events", "blobs"] * self.db.exists():
            self.check(not self.sql(f"SELECT * FROM {table}"), f"rows left in {table}")


for each in [*range(FIRST_SEED, FIRST_SEED + SEQUENCES), REVERSED_BY_A_TARGET]:
    setattr(Lifecycle, f"test_seed_{each}", lambda self, seed=each: self.play(seed))
