"""Judges each run of a lifecycle sequence by the rules on destroying in docs/deploying.md.

It believes the world, its journal and the templates. Stored rows only say who holds an object.
"""

import re
from dataclasses import dataclass, field

from lifecycle_forecast import (
    FORCING,
    Dependencies,
    Forecast,
    Selection,
    has_unknown,
    is_decided,
    resolved,
)
from lifecycle_world import NAMED, Snapshot, ancestors

MADE = ("CREATE_COMPLETE", "UPDATE_COMPLETE")


@dataclass
class Run:
    argv: tuple
    templates: dict
    steps: list | None  # of its preview; None if that was refused, or there is none
    status: int
    errors: str
    before: Snapshot
    after: Snapshot
    journal: list
    violations: list
    events: list  # the path, status and reason of each, without those of a rollback
    forecast: Forecast = field(init=False)

    def __post_init__(self):
        self.command, self.selection = self.argv[0], Selection.of(self.argv)

    def ids(self, act):
        return [id for what, id in self.journal if what == act]

    def kept(self, id):
        after = self.after.objects.get(id)
        return bool(after) and after.marks == self.before.objects[id].marks

    @property
    def deleted(self):
        """What was there before, and was lost other than by the service taking it along."""
        along = self.ids("cascade")
        return [id for id in self.before.objects if not self.kept(id) and id not in along]

    @property
    def is_refused(self):
        is_unpreviewed = self.command == "deploy" and self.steps is None
        return is_unpreviewed or "nothing was changed" in self.errors

    @property
    def is_rolled_back(self):
        return "was rolled back" in self.errors

    @property
    def wants_rollback(self):
        return self.status != 0 and "--enable-rollback" in self.argv

    @property
    def is_refreshed(self):
        return "--refresh" in self.argv and not self.selection.is_partial

    @property
    def is_whole(self):
        return self.command == "deploy" and self.status == 0 and not self.selection.is_partial

    def name(self, id):
        holders = self.before.holders(id) or self.after.holders(id)
        return holders[0].path if holders else id

    def paths(self, id):
        """Where the object was stored, and where the run moves it."""
        stored = {each.path for each in self.before.holders(id)}
        moved = map(self.forecast.destination, stored) if self.command == "deploy" else ()
        wanted = self.forecast.wanted.values()
        return stored.union(moved, (each.path for each in wanted if each.rival in stored))

    def successors(self, id):
        found = (self.forecast.successor(each.path) for each in self.before.holders(id))
        return [each for each in found if each]


@dataclass(frozen=True)
class Options:
    """What one template said of an object."""

    protect: bool
    retain: bool
    retain_own: bool = False
    ignores_references: bool = False


class Oracle:
    def __init__(self, world):
        self.world = world
        # Both cover every template tried since the last whole deployment: a run that failed, or
        # was partial, may or may not have stored them.
        self.dependencies = Dependencies()
        self.options = {}
        self.removed = set()  # behind hearth's back
        self.taken_along = set()
        self.imported = set()

    def forecast(self, templates, snapshot, selection=None, taken_along=()):
        selection = selection or Selection()
        return Forecast(templates, self.world, snapshot, selection, self.dependencies, taken_along)

    def judge(self, run):
        """Gives a line for each breach, which starts with its kind."""
        run.forecast = self.forecast(run.templates, run.before, run.selection, run.ids("cascade"))
        self.taken_along.update(run.ids("cascade"))
        if run.is_refused or run.command == "import":
            breaches = list(self.check_unchanged(run))
        else:
            checks = [self.check_selection, self.check_options, self.check_order]
            if run.command == "deploy":
                checks += [self.check_survival, self.check_preview, self.check_stop]
                checks += [self.check_ignored, self.check_rollback_starts]
            checks += [self.check_rollback] * run.is_rolled_back + [self.check_goal] * run.is_whole
            breaches = [breach for check in checks for breach in check(run)]
        self.remember(run)
        return breaches

    def remember(self, run):
        self.options = {id: self.options_of(run, id) for id in run.after.objects}
        if run.is_refused or run.command == "destroy":
            return
        self.dependencies = run.forecast.any_dependencies
        if run.is_whole:
            self.dependencies = run.forecast.dependencies
            self.imported.clear()
            for id in self.options:
                holders = run.after.holders(id)
                self.options[id] = {options_at(run.forecast, each.path) for each in holders}

    def options_of(self, run, id):
        """All that may be in force for the object during the run."""
        found = set(self.options.get(id, ()))
        if run.is_refused or run.command == "destroy":
            return found
        paths = [each.path for each in run.after.holders(id) + run.successors(id)]
        if id not in run.before.objects and run.wants_rollback:
            # A rollback makes things again with the options of the instance that they stand for.
            for instance in (each for path in paths for each in run.before.at(path)):
                found |= self.options.get(instance.id, set())
        found |= {options_at(run.forecast, path) for path in paths if path in run.forecast.wanted}
        for holder in run.before.holders(id):
            # One that is dropped keeps its own options, while those of its stack may change.
            for path in {holder.path, run.forecast.destination(holder.path)}:
                if any(each in run.forecast.wanted for each in ancestors(path)):
                    found.add(options_at(run.forecast, path))
        return found

    def check_unchanged(self, run):
        if run.before.objects != run.after.objects or run.journal:
            yield f"refused-run-changed: the {run.command} changed the world"
        if run.is_refused and run.before.rows != run.after.rows:
            yield "refused-run-changed: the stored resources changed"

    def check_selection(self, run):
        for id in run.deleted:
            if all(map(run.selection.leaves_alone, run.paths(id))):
                yield f"outside-selection: {run.name(id)} was deleted"

    def check_options(self, run):
        for id in run.deleted:
            holders, options = run.before.holders(id), self.options_of(run, id)
            made = [each for each in holders if each.status != "CREATE_FAILED"]
            if not made or not options:
                continue
            # As in Heat, a stack's Retain counts only when that stack itself goes.
            stack_stays = run.command == "deploy" and any(
                run.forecast.keeps_a_stack_around(path) for path in run.paths(id)
            )
            if all(each.retain_own if stack_stays else each.retain for each in options):
                yield f"retained-deleted: {run.name(id)}"
            if all(each.protect for each in options) and any(each.is_current for each in made):
                yield f"protected-deleted: {run.name(id)}"
        for id in run.after.objects:
            if not run.after.holders(id) and not self.may_be_forgotten(run, id):
                yield f"leaked: {run.name(id)} exists, but is neither stored nor retained"

    def may_be_forgotten(self, run, id):
        if id in run.before.objects:
            return any(each.retain for each in self.options_of(run, id))
        # It was made and dropped in one run, so no row tells whose it was.
        real = run.after.objects[id].properties
        return any(
            wanted.retain and wanted.properties.keys() >= {k for k in real if real[k] is not None}
            for wanted in run.forecast.wanted.values()
        )

    def check_survival(self, run):
        """An object keeps its birth mark and data until a value forces its replacement."""
        for wanted in run.forecast.wanted.values():
            if wanted.early_under or self.is_renamed_and_left_out(run, wanted):
                continue
            if wanted.keepers and not any(map(run.kept, wanted.keepers)):
                yield f"{self.kind_of_loss(run, wanted)}: {wanted.path} lost its object and data"
            elif run.status == 0 and not run.selection.leaves_alone(wanted.path):
                yield from self.check_successor(run, wanted)

    def is_renamed_and_left_out(self, run, wanted):
        """A partial run may be asked to delete the old resource, and not to make the new one."""
        is_renamed = all(each.id not in wanted.keepers for each in run.before.at(wanted.source))
        return is_renamed and run.selection.is_partial

    def kind_of_loss(self, run, wanted):
        holders = [each for id in wanted.keepers for each in run.before.holders(id)]
        if any(each.status.startswith("DELETE") for each in holders):
            return "lost-after-failed-delete"
        if wanted.source != wanted.path:
            return "lost-in-move"
        if all(each.path != wanted.path for each in holders):
            return "lost-in-rename"
        if run.forecast.delete_first_above(wanted.path):
            return "lost-on-a-guess"
        return "lost" if any(each.is_current for each in holders) else "lost-pending-delete"

    def check_successor(self, run, wanted):
        """Compares real values, and so also covers what the forecast left undecided."""
        old, new = run.before.current(wanted.source), run.after.current(wanted.path)
        if not old or not new or not old.type == new.type == wanted.type:
            return
        if old.id not in run.forecast.present or new.id not in run.after.objects:
            return
        if old.status == "CREATE_FAILED" or run.selection.replaced in ancestors(wanted.path):
            return
        if run.forecast.is_contested(old) or wanted.rival:
            return
        was, now = run.before.objects[old.id], run.after.objects[new.id]
        is_same = all(was.properties[key] == now.properties[key] for key in FORCING[wanted.type])
        if is_same and was.marks != now.marks:
            yield f"replaced-by-its-equal: {wanted.path}"

    def check_preview(self, run):
        """Every delete was in the preview, and rule 2's early deletes were certain there."""
        steps = [each for each in run.steps if each["action"] in ("delete", "replace")]
        shown = {each["path"] for each in steps}
        certain = {each["path"] for each in steps if each["certain"]}
        doubted = {each["path"] for each in run.steps if not each["certain"]}
        for id in self.deleted_going_forward(run):
            paths = run.paths(id)
            above = {each for path in paths for each in ancestors(path)[:-1]}
            if shown.isdisjoint(paths) and doubted.isdisjoint(above):
                kind = "unpreviewed-after-cascade" if self.taken_along else "unpreviewed"
                yield f"{kind}: {run.name(id)} was deleted"
            for wanted in run.successors(id):
                is_foreseen = wanted.early_under and certain.issuperset(wanted.early_under)
                if wanted.keepers == [id] and is_foreseen and certain.isdisjoint(paths):
                    yield f"early-delete-uncertain: {wanted.path} was deleted first"

    def deleted_going_forward(self, run):
        """Leaves out what a rollback may have deleted, since that has no preview."""
        if not run.wants_rollback:
            return run.deleted
        acts = [what for what, _ in run.journal]
        end = acts.index("fault") if "fault" in acts else 0
        # A cancel lets the change that it interrupts finish.
        forward = run.journal[: end + 2 * (run.ids("fault") == ["cancel"])]
        return [id for id in run.deleted if ["delete", id] in forward]

    def check_stop(self, run):
        """A run that stops at a protected resource has deleted nothing to make way for it."""
        stops = set(re.findall(r"(?m)^\s*([\w/]+): .*\bprotected\b", run.errors))
        for id in self.deleted_going_forward(run) if stops else []:
            own = [each.path for each in run.successors(id) if each.replaces_delete_first]
            causes = own + run.forecast.delete_first_above(*run.paths(id))
            if causes and all(self.is_stopped(run, each, stops) for each in causes):
                yield f"deleted-before-refusal: {run.name(id)} went, and {min(stops)} was refused"

    def is_stopped(self, run, replacement, stops):
        """Whether the replacement, or one of its early deletes, is what the run stopped at."""
        refused = [run.forecast.wanted[path] for path in stops & run.forecast.wanted.keys()]
        return any(
            replacement == each.path
            or (replacement in each.early_under and self.stands_on(run, each, replacement))
            for each in refused
        )

    def stands_on(self, run, wanted, path):
        """Whether it must be replaced with that; another unknown may only turn out to differ."""
        base, user = run.before.current(path), run.before.current(wanted.source)
        is_forced = "stands_on" in wanted.properties and not wanted.ignores("stands_on")
        return (
            bool(base and base.id and user and is_forced)
            and base.id in str(user.properties.get("stands_on"))
            and has_unknown(wanted.properties["stands_on"])
        )

    def check_ignored(self, run):
        for wanted in run.forecast.wanted.values():
            current = run.before.current(wanted.source)
            if not current or current.id not in wanted.keepers or not run.kept(current.id):
                continue
            was, now = (each.objects[current.id].properties for each in (run.before, run.after))
            for key in was:
                if wanted.ignores(key) and was[key] != now.get(key):
                    yield f"ignored-written: {key} of {wanted.path}: {was[key]} -> {now.get(key)}"

    def check_goal(self, run):
        """After a whole deployment, each object that the template wants is there, as wanted."""
        goal = self.forecast(run.templates, run.after)
        for wanted in goal.wanted.values():
            current = run.after.current(wanted.path)
            if wanted.type not in FORCING or wanted.is_optional:
                continue
            if not current or current.id not in run.after.objects:
                if not current or current.id not in self.removed:
                    is_along = current and current.id in self.taken_along
                    when = "" if is_along and current.id in run.ids("cascade") else "earlier-"
                    kind = f"missing-after-{when}cascade" if is_along else "missing"
                    yield f"{kind}: the run succeeded, but {wanted.path} does not exist"
                return  # what reads it cannot be judged
            for key, value in wanted.properties.items():
                stored, value = current.properties.get(key), resolved(value)
                if stored != value and not wanted.ignores(key) and is_decided(value):
                    yield f"not-as-wanted: {key} of {wanted.path} is {stored}, not {value}"

    def may_go_early(self, run, id):
        """Whether a delete-first replacement or a batch deletes it before the end of the run."""
        if run.command != "deploy":
            return False
        made = {path for path, status, _ in run.events if status in MADE}
        for wanted in run.successors(id):
            if wanted.replaces_delete_first or wanted.early_under:
                return True
            if wanted.is_rolling and id not in wanted.keepers and wanted.path in made:
                return True
        if any(id in each.keepers for each in run.forecast.wanted.values()):
            return False
        paths = run.paths(id)
        owners = [run.forecast.wanted.get(path.rpartition("/")[0]) for path in paths]
        is_surplus = not run.successors(id) and any(each and each.is_rolling for each in owners)
        return is_surplus or bool(run.forecast.delete_first_above(*paths))

    def check_order(self, run):
        for what, id, *user in run.violations:
            if what == "deleted-in-use":
                if not self.may_be_in_use(run, id, user[0]):
                    yield f"{what}: {run.name(id)}, by {run.name(user[0])}"
            elif what == "made-twice" or id not in self.removed:
                yield f"{what}: {run.name(id)}"

    def may_be_in_use(self, run, id, user):
        if any(each.retain or each.ignores_references for each in self.options_of(run, user)):
            return True
        if user in run.after.objects and not run.after.holders(user):
            return True  # forgotten, which check_options judges
        if id in run.before.objects and user in str(run.before.objects[id].properties):
            return True  # partial runs have made each use the other
        if id in run.ids("cascade") or self.may_go_early(run, id) or user in self.imported:
            return True
        # A rollback may itself replace delete-first, or in batches.
        return run.wants_rollback and any(
            each.replaces_delete_first or each.is_rolling or each.type == NAMED
            for each in run.forecast.wanted.values()
        )

    def check_rollback_starts(self, run):
        """Only a run that has begun to delete may be too late to take back."""
        has_begun = any(status.startswith("DELETE") for _, status, _ in run.events)
        was_tried = run.is_rolled_back or "rollback failed" in run.errors
        if run.wants_rollback and run.status == 1 and not was_tried and not has_begun:
            yield "not-rolled-back: the run failed, and was left so"

    def check_rollback(self, run):
        """The world is as it was, but for what had to go early and what has to stay."""
        before, after = run.before, run.after
        lost = [id for id in before.objects if not run.kept(id)]
        # Unless a refresh has dropped it, a vanished object is still part of what to go back to.
        vanished = [] if run.is_refreshed else self.removed - before.objects.keys()
        remade = {}
        for id in [*lost, *vanished]:
            for holder in before.holders(id):
                if holder.is_current and (new := after.current(holder.path)):
                    remade[id] = new.id
        for id in lost:
            if not self.may_be_lost_in_rollback(run, id, lost):
                is_late = id in self.deleted_going_forward(run)
                kind = "rollback-after-clean-up" if is_late else "rollback-lost"
                yield f"{kind}: {run.name(id)} lost its object and data"
        for id, now in after.objects.items():
            if id in before.objects and run.kept(id):
                yield from self.check_restored(run, id, remade)
            elif id in self.removed and id in run.ids("update"):
                continue  # the world's update makes what is missing
            elif id not in remade.values() and not self.may_stay(run, id):
                yield f"rollback-left: {run.name(id)} is new, with {now.properties}"

    def may_be_lost_in_rollback(self, run, id, lost):
        holders = run.before.holders(id)
        # An earlier run had already given these up.
        if all(not each.is_current or each.status == "CREATE_FAILED" for each in holders):
            return True
        if all(each.status.startswith("DELETE") for each in holders):
            return True
        stands_on = str(run.before.objects[id].properties.get("stands_on"))
        has_new_base = any(each in stands_on for each in lost)
        return id in run.ids("cascade") or self.may_go_early(run, id) or has_new_base

    def check_restored(self, run, id, remade):
        def with_new_ids(value):
            if isinstance(value, list):
                return [with_new_ids(each) for each in value]
            return remade.get(value, value)

        holders = run.before.holders(id)
        # Of drift that the run has not read, it knows only the stored value.
        unread = [each for each in holders if not (run.is_refreshed and each.is_complete)]
        versions = [each.properties for each in (run.before.objects[id], *unread)]
        for key, value in run.after.objects[id].properties.items():
            was = [each.get(key) for each in versions]
            if value not in was + with_new_ids(was):
                yield f"rollback-changed: {key} of {run.name(id)} was {was[0]}, and is {value}"
        for holder in holders:
            now = run.after.current(holder.path)
            if holder.is_current and holder.is_complete and (not now or now.id != id):
                yield f"rollback-dropped: {holder.path} no longer holds its object"

    def may_stay(self, run, id):
        """A new object stays if it is retained or protected, or a protected one depends on it."""
        paths = [each.path for each in run.after.holders(id)]
        protected = [
            each.path
            for each in run.forecast.wanted.values()
            if each.protect and run.after.at(each.path)
        ]
        return not paths or any(
            other == path or run.forecast.dependencies.holds(other, path)
            for path in paths
            for other in protected
        )


def options_at(forecast, path):
    """For a path that the template lacks, those of the nearest stack above it."""
    found = [forecast.wanted[each] for each in ancestors(path) if each in forecast.wanted]
    if not found:
        return Options(protect=False, retain=False)
    nearest = found[-1]
    retain_own = nearest.retain_own and nearest.path == path
    return Options(nearest.protect, nearest.retain, retain_own, nearest.ignores("stands_on"))
