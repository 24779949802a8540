"""The lifecycle oracle tells made-up runs that break a rule from those that keep it."""

import itertools
import tempfile
import unittest
from pathlib import Path

from lifecycle_model import Resource, templates_of
from lifecycle_oracle import Oracle, Run
from lifecycle_world import THING, Instance, Object, Snapshot, World

ROLLED_BACK = {
    "argv": ("deploy", "--enable-rollback"),
    "status": 1,
    "errors": "the stack was rolled back",
}


def thing(**fields):
    return Resource("thing", **fields)


def snapshot(*ids, **changes):
    """The object "a1" is held by the resource "a". A change gives an object other properties."""
    usual = {"label": 0, "shape": 0, "uses": [], "stands_on": []}
    objects = {id: Object(usual | changes.get(id, {}), (id, "data")) for id in ids}
    instances = [
        Instance(id[0], THING, "CREATE_COMPLETE", False, id, each.properties)
        for id, each in objects.items()
    ]
    return Snapshot(objects, instances, set(ids))


def steps(action, *paths, certain=True):
    return [{"path": path, "action": action, "certain": certain} for path in paths]


class Verdicts(unittest.TestCase):
    def given(self, before, **tree):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.oracle, self.before = Oracle(World(Path(folder))), snapshot()
        self.assertEqual(self.kinds(tree, before), set())
        self.before = before

    def kinds(self, tree, after, **fields):
        deletes = [["delete", id] for id in self.before.objects.keys() - after.objects.keys()]
        usual = {"argv": ("deploy",), "steps": [], "status": 0, "errors": "", "journal": deletes}
        usual |= {"violations": [], "events": []}
        run = Run(templates=templates_of(tree), before=self.before, after=after, **usual | fields)
        return {line.partition(":")[0] for line in self.oracle.judge(run)}

    def test_only_a_forcing_value_excuses_a_replacement(self):
        for key, kinds in ("shape", set()), ("label", {"lost"}):
            self.given(snapshot("a1"), a=thing())
            tree, after = {"a": thing(**{key: 1})}, snapshot("a2", a2={key: 1})
            self.assertEqual(self.kinds(tree, after, steps=steps("replace", "a")), kinds)

    def test_an_object_with_the_same_id_but_no_data_is_lost(self):
        self.given(snapshot("a1"), a=thing())
        after = snapshot("a1")
        after.objects["a1"].marks = ("a1", "other data")
        self.assertEqual(self.kinds({"a": thing()}, after, steps=steps("replace", "a")), {"lost"})

    def test_a_dependent_goes_early_only_if_it_reads_an_unknown(self):
        for source, is_first in itertools.product(("a", ""), (True, False)):
            dependent = thing(shape_from=source, after=["a"])
            self.given(snapshot("a1", "b1"), a=thing(), b=dependent)
            tree = {"a": thing(shape=1, delete_first=is_first), "b": dependent}
            after = snapshot("a2", "b2", a2={"shape": 1})
            kinds = self.kinds(tree, after, steps=steps("replace", "a", "b"))
            loss = {"lost-on-a-guess" if is_first else "lost"}
            self.assertEqual(kinds, set() if source and is_first else loss)

    def test_a_move_keeps_the_object(self):
        self.given(snapshot("a1"), a=thing())
        kinds = self.kinds({"b": thing(moved_from="a")}, snapshot("b1"), steps=steps("delete", "a"))
        self.assertEqual(kinds, {"lost-in-move"})

    def test_a_delete_needs_a_step_that_shows_it(self):
        for action, kinds in ("delete", set()), ("update", {"unpreviewed"}):
            self.given(snapshot("a1"), a=thing())
            shown = steps(action, "a", certain=False)
            self.assertEqual(self.kinds({}, snapshot(), steps=shown), kinds)

    def test_protected_and_retained_objects_are_not_deleted(self):
        for key, kind in ("protect", "protected-deleted"), ("retain", "retained-deleted"):
            self.given(snapshot("a1"), a=thing(**{key: True}))
            self.assertEqual(self.kinds({}, snapshot(), steps=steps("delete", "a")), {kind})

    def test_only_a_retained_object_is_forgotten(self):
        for retain, kinds in (True, set()), (False, {"leaked"}):
            self.given(snapshot("a1"), a=thing(retain=retain))
            self.assertEqual(self.kinds({}, Snapshot(self.before.objects, [], set())), kinds)

    def test_a_destroy_keeps_to_its_selection(self):
        self.given(snapshot("a1", "b1"), a=thing(), b=thing())
        kinds = self.kinds({}, snapshot(), argv=("destroy", "--exclude", "a"))
        self.assertEqual(kinds, {"outside-selection"})

    def test_a_refused_run_changes_nothing(self):
        for label, kinds in (0, set()), (1, {"refused-run-changed"}):
            self.given(snapshot("a1"), a=thing())
            after = snapshot("a1", a1={"label": label})
            self.assertEqual(self.kinds({}, after, status=1, errors="nothing was changed"), kinds)

    def test_a_rollback_restores_the_world(self):
        for after, kinds in (
            (snapshot("a1"), set()),
            (snapshot("a1", "b1"), {"rollback-left"}),
            (snapshot("a1", a1={"label": 1}), {"rollback-changed"}),
            (snapshot("a2"), {"rollback-lost"}),
        ):
            self.given(snapshot("a1"), a=thing())
            tree = {"a": thing(shape=1), "b": thing()}
            self.assertEqual(self.kinds(tree, after, **ROLLED_BACK), kinds)

    def test_a_rollback_cannot_restore_what_went_first_or_delete_what_is_protected(self):
        self.given(snapshot("a1"), a=thing())
        tree = {"a": thing(shape=1, delete_first=True), "b": thing(protect=True)}
        self.assertEqual(self.kinds(tree, snapshot("a2", "b1"), **ROLLED_BACK), set())

    def test_a_rollback_that_is_asked_for_takes_place(self):
        self.given(snapshot("a1"), a=thing())
        kinds = self.kinds({"a": thing()}, self.before, **ROLLED_BACK | {"errors": "it failed"})
        self.assertEqual(kinds, {"not-rolled-back"})
