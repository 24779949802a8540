"""Seeded sequences of edits, targets, failures, kills and drift, held to the executor's promises.

LIFECYCLE_SEQUENCES sets how many are run, and LIFECYCLE_FIRST_SEED where they start. This file
drives them; lifecycle_model makes the templates, and lifecycle_oracle judges each run.
"""

import copy
import json
import os
import random
import signal

import lifecycle_model
import random_trees
from harness import TEST_PLUGINS, HearthCase
from lifecycle_forecast import has_unknown
from lifecycle_oracle import Oracle, Run
from lifecycle_story import Story
from lifecycle_world import FILE, GROUP, NAMED, NESTED, ROWS, THING, Snapshot, World, ancestors

SEQUENCES = int(os.environ.get("LIFECYCLE_SEQUENCES", "200"))
FIRST_SEED = int(os.environ.get("LIFECYCLE_FIRST_SEED", "0"))
STEPS = 4
REVERSED_BY_A_TARGET = 2623  # a seed whose stored dependencies form a cycle, if it has no features
FAULTS = ["fail-before", "fail-after", "kill-before", "kill-after", "cancel"]
FAULTS_THAT_ROLL_BACK = ["fail-before", "fail-after", "cancel"]
ALLOWED_BY = {
    "CREATE": {"create", "replace"},
    "UPDATE": {"update", "replace", "create"},  # the last two when an old instance is revived
    "DELETE": {"delete", "replace"},
}
INPUT = ("demo", "-t", "main.yaml")


class Lifecycle(HearthCase):
    def setUp(self):
        super().setUp()
        self.world = World(self.folder)
        self.env.update(WORLD=str(self.world.things), HEARTH_PLUGIN_PATH=str(TEST_PLUGINS))
        self.oracle = Oracle(self.world)
        self.now = Snapshot({}, [], set())
        self.templates = {}
        self.last_deployment = 0
        self.was_tampered_with = False

    def hearth(self, *argv, status=0, cwd=None):
        done = super().hearth(*argv, status=None, cwd=cwd)
        allowed = (0, 1, -signal.SIGKILL) if status is None else (status,)
        self.check(done.returncode in allowed, f"status: {done.returncode} {argv}\n{done.stderr}")
        return done

    def check(self, holds, what):
        if not holds:
            self.story.tell(f"BREACH {what}")
            self.fail(f"{what.partition(':')[0]}, in {self.story}")

    def exists(self):
        return self.db.exists() and bool(self.sql("SELECT 1 FROM stacks"))

    def take_events(self):
        """Those of deployments since the last call. No deployment's id is ever used again."""
        query = (
            "SELECT d.id, e.path, e.status, e.reason FROM events e"
            " JOIN deployments d ON d.id = deployment_id"
            " WHERE d.id > ? AND d.command = 'deploy' AND e.path <> ''"
        )
        events = self.sql(query, self.last_deployment) if self.db.exists() else []
        self.last_deployment = max([self.last_deployment, *(id for id, *_ in events)])
        return [event[1:] for event in events]

    def write_templates(self, tree):
        templates = lifecycle_model.templates_of(tree)
        for name, template in templates.items():
            (self.folder / name).write_text(json.dumps(template))
        self.templates = templates
        self.story.tell_edit(templates)

    def run_judged(self, *argv, steps=None, fault=""):
        """Runs a command that may change the world, and has the oracle judge it."""
        if fault:
            self.env["WORLD_FAULT"] = fault
        done = self.hearth(*argv, status=None)
        self.env.pop("WORLD_FAULT", None)
        rows = self.sql(ROWS) if self.db.exists() else []
        # Any dependent of an early delete is marked as unverified, in the last column but one.
        compared = {row[:-2] + row[-1:] for row in rows}
        after = Snapshot(self.world.objects(), self.world.instances(rows), compared)
        run = Run(
            argv=argv,
            templates=self.templates,
            steps=steps,
            status=done.returncode,
            errors=done.stderr,
            before=self.now,
            after=after,
            journal=self.world.take_journal(),
            violations=self.world.take_violations(),
            events=self.take_events() if argv[0] == "deploy" else [],
        )
        self.story.tell_run(run, fault)
        breaches = self.oracle.judge(run)
        self.check(not breaches, "\n       ".join(breaches))
        self.check_failure_has_cause(run)
        self.now = Snapshot(dict(after.objects), after.instances, after.rows)
        self.world.mark_files(self.now.objects)
        for id in after.objects:
            if not after.holders(id):  # retained: its owner takes it away
                self.remove(id)
        return run

    def remove(self, id):
        self.world.remove(id)
        del self.now.objects[id]
        self.oracle.removed.add(id)

    def is_guarded(self, run):
        """Whether the run says that it stopped for something that the sequence really has."""
        features = self.editor.features
        may_be_one_object = {"moves", "named", "renames"} & set(features)
        return ("protect" in features and "protected" in run.errors) or (
            may_be_one_object and "moved_from" in run.errors
        )

    def check_failure_has_cause(self, run):
        is_partial = run.selection.is_partial or run.selection.replaced or run.command == "import"
        # A run stops rather than destroy, unpreviewed, what stood on a lost object.
        is_overtaken = "could not foresee" in run.errors and (
            self.oracle.taken_along or (self.oracle.removed and run.deleted)
        )
        is_explained = run.ids("fault") or (run.is_refused and is_partial) or is_overtaken
        self.check(run.status == 0 or is_explained or self.is_guarded(run), "failed")
        self.check("rollback failed" not in run.errors or self.is_guarded(run), "rollback-failed")

    def check_within_preview(self, run):
        """Each step of the deployment itself, as its events show it, was in the preview."""
        doubted = {step["path"] for step in run.steps if not step["certain"]}
        above_steps = {above for step in run.steps for above in ancestors(step["path"])[:-1]}
        for path, status, reason in run.events:
            verb = status.split("_")[0]
            if verb == "CHECK" or "interrupt" in (reason or ""):
                continue  # found by looking at the world, before any step
            if verb != "DELETE" and self.follows_from_cascade(run, path):
                continue
            shown_at = path, run.forecast.destination(path)  # it may be deleted before it moves
            planned = {step["action"] for step in run.steps if step["path"] in shown_at}
            self.check(
                planned & ALLOWED_BY[verb]
                or doubted & set(ancestors(path))
                or (verb == "UPDATE" and path in above_steps),
                f"beyond-preview: {status} {path}, where the preview had {planned or 'no step'}",
            )

    def follows_from_cascade(self, run, path):
        """No preview can know what the service will take along, or what must then be updated."""
        found_gone = [*run.ids("cascade"), *(self.oracle.removed if run.deleted else ())]
        children = {each for id in found_gone for each in run.paths(id)}
        return any(
            path in ancestors(each) or run.forecast.dependencies.holds(path, each)
            for each in children
        )

    def check_untargeted(self, run):
        target = run.selection.target
        for path, *_ in run.before.rows - run.after.rows:
            path = path.removeprefix("demo/")
            if run.wants_rollback and any(
                each.type in (NESTED, GROUP) for each in run.before.at(path)
            ):
                continue  # a stack takes its status from the rollback's walk through it
            # Rules 2 and 5 have the dependents of what was deleted read again, or updated.
            went_early = any(self.oracle.may_go_early(run, id) for id in run.deleted)
            if went_early and run.forecast.any_dependencies.holds(path, target):
                continue
            self.check(
                any(
                    target in ancestors(each) or each in ancestors(target)
                    for each in (path, run.forecast.destination(path))
                ),
                f"untargeted: {path} was changed",
            )

    def check_world_matches_state(self):
        unsettled = [each for each in self.now.instances if each.retired or not each.is_complete]
        self.check(not unsettled, f"unsettled: {unsettled}")
        held = [each for each in self.now.instances if each.type in (THING, NAMED, FILE)]
        stored = {each.id: each.properties for each in held}
        real = {id: each.properties for id, each in self.now.objects.items()}
        for each in held:
            if each.type == FILE:
                stored[each.id] = {key: each.properties[key] for key in ("path", "content")}
        for id in stored.keys() | real.keys():
            self.check(
                stored.get(id) == real.get(id),
                f"state-differs: {id} is stored as {stored.get(id)}, but is {real.get(id)}",
            )

    def check_sound(self):
        if self.db.exists():
            self.hearth("db", "check")

    def with_fault(self, rng, *argv, steps=None):
        fault = f"{rng.choice(FAULTS)} {rng.randint(1, 5)}" if rng.random() < 0.6 else ""
        if steps and self.now.objects and self.editor.chance("rollbacks", 0.7):
            extra = self.editor.rng
            fault = f"{extra.choice(FAULTS_THAT_ROLL_BACK)} {extra.randint(1, min(len(steps), 6))}"
            argv += ("--enable-rollback",) * ("--enable-rollback" not in argv)
        parallel = rng.choice([1, 2, 16])
        return self.run_judged(*argv, "--parallel", parallel, steps=steps, fault=fault)

    def tamper(self, rng):
        """Changes a thing behind hearth's back, or removes one that nothing uses."""
        things = [each for each in self.now.instances if each.type in (THING, NAMED)]
        paths = {each.id: each.path for each in things if each.id in self.now.objects}
        if not paths:
            return
        id = rng.choice(sorted(paths, key=paths.get))
        others = [each.properties for other, each in self.now.objects.items() if other != id]
        if rng.random() < 0.5 and id not in str(others):
            self.remove(id)
            self.story.tell(f"behind hearth's back, {paths[id]} is removed")
        else:
            self.world.write(id, self.world.read(id) | {"label": 3})
            self.now.objects = self.world.objects()
            self.story.tell(f"behind hearth's back, {paths[id]} gets label=3")
        self.was_tampered_with = True

    def import_one(self):
        """Makes an object by hand for a thing that is new in the template, and adopts it."""
        rng = self.editor.rng
        forecast = self.oracle.forecast(self.templates, self.now)
        new = [
            each
            for each in forecast.wanted.values()
            if each.type in (THING, NAMED)
            and not self.now.at(each.source)
            and each.properties.get("name") not in self.now.objects
            and not has_unknown(list(each.properties.values()))
        ]
        if not new:
            return
        wanted = rng.choice(new)
        id = wanted.properties.get("name", f"found-{rng.getrandbits(32):08x}")
        difference = rng.choice([{}, {}, {"label": 3}, {"shape": 3}])
        self.world.write(id, wanted.properties | difference | {"birth": "by hand"})
        self.now.objects = self.world.objects()
        self.story.tell(f"{id} is made by hand, as {wanted.path} {difference or ''}")
        self.oracle.imported.add(id)
        self.run_judged("import", *INPUT, "--resource", f"{wanted.path}={id}")

    def preview_steps(self, *options):
        done = self.hearth("preview", *INPUT, "-f", "json", *options, status=None)
        return None if done.returncode else json.loads(done.stdout)["steps"]

    def risky_deploy(self, rng, tree):
        paths = list(random_trees.paths_in(tree))
        choice = rng.choice(["--target", "--exclude", "--replace", "", "", ""]) if paths else ""
        options = [choice, rng.choice(paths)] if choice else []
        if choice == "--target" and rng.random() < 0.5:
            options.append("--target-dependents")
        if rng.random() < 0.2:
            options.append("--refresh")
        steps = self.preview_steps(*options)
        extra = rng.choice([[], [], ["--enable-rollback"], ["--continue-on-error"]])
        run = self.with_fault(rng, "deploy", *INPUT, *options, *extra, steps=steps)
        if steps is None:
            self.check(run.status == 1, "beyond-refusal: only the preview was refused")
        elif not run.is_refused:
            self.check_within_preview(run)
            if choice == "--target" and len(options) == 2:
                self.check_untargeted(run)
        return run

    def risky_destroy(self, rng):
        paths = list(self.resources())
        options = []
        if paths and rng.random() < 0.8:
            options = [rng.choice(["--target", "--exclude"]), rng.choice(paths)]
            options += ["--target-dependents"] * (options[0] == "--target" and rng.random() < 0.7)
        return self.with_fault(rng, "destroy", "demo", *options)

    def settle(self, run=None):
        """Unless the last run did, deploys the whole tree, which only a guard may refuse."""
        if self.was_tampered_with or not run or not run.is_whole:
            options = ["--refresh"] * self.was_tampered_with
            run = self.run_judged("deploy", *INPUT, *options, steps=self.preview_steps(*options))
        if run.status == 0:
            self.was_tampered_with = False
            self.check_world_matches_state()
            steps = self.preview("--full")
            self.check(not steps, f"not-converged: an unchanged tree has the steps {steps}")
        return run

    def finish(self, tree):
        if self.exists() and self.run_judged("destroy", "demo").status:
            lifecycle_model.unprotect(tree)
            self.write_templates(tree)
            if self.settle().status:
                return  # a protected resource has left the template, and stays for good
            self.check(self.run_judged("destroy", "demo").status == 0, "failed: nothing protects")
        self.check_sound()
        self.check(not self.now.objects, f"left-behind: {list(self.now.objects)}")
        if self.db.exists():
            self.hearth("db", "prune", "--keep", 0)
        tables = ["stacks", "resources", "events", "blobs", "past_stacks", "past_resources"]
        query = " UNION ".join(f"SELECT '{table}' FROM {table}" for table in tables)
        used = self.sql(query) if self.db.exists() else []
        self.check(not used, f"left-behind: rows in {used}")

    def play(self, seed):
        # The features draw from a generator of their own, so that a new one keeps plain seeds.
        rng, extra = random.Random(seed), random.Random(f"features {seed}")
        count = 0 if seed == REVERSED_BY_A_TARGET else extra.randint(0, 5)
        self.editor = lifecycle_model.Editor(extra, extra.sample(lifecycle_model.FEATURES, count))
        self.story = Story(f"seed {seed}, with {', '.join(self.editor.features) or 'no features'}")
        versions = [random_trees.new_stack(rng)]
        self.editor.equip(versions[0])
        for _ in range(STEPS):
            tree = copy.deepcopy(versions[-1] if rng.random() < 0.8 else rng.choice(versions))
            for _ in range(rng.randint(0, 4)):
                random_trees.edit(rng, tree)
            self.editor.edit(tree)
            versions.append(tree)
            self.write_templates(tree)
            if rng.random() < 0.15:
                self.tamper(rng)
            if self.editor.chance("imports", 0.7):
                self.import_one()
            if rng.random() < 0.15 and self.exists():
                run = self.risky_destroy(rng)
            else:
                run = self.risky_deploy(rng, tree)
            self.check_sound()
            if rng.random() < 0.6:  # else the next step starts from whatever this one left
                run = self.settle(run)
            if run.status and self.is_guarded(run):
                versions.pop()  # its author takes the edit back
        self.finish(versions[-1])


for each in [*range(FIRST_SEED, FIRST_SEED + SEQUENCES), REVERSED_BY_A_TARGET]:
    setattr(Lifecycle, f"test_seed_{each}", lambda self, seed=each: self.play(seed))
