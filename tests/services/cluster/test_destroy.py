"""How a destroy spreads over workers."""

from effects import file, group, param, resource, thing
from workers import ClusterCase


class Destroying(ClusterCase):
    def taken_by_destroy(self, *argv, status=0):
        (worker,) = self.workers
        before = len(worker.taken())
        self.steps()
        self.errors = self.hearth("destroy", "demo", *argv, status=status).stderr
        return worker.taken()[before:]

    def test_three_workers_share_it(self):
        names = ["x", "y", "z"]
        self.stack("leaf.yaml", ["name"], it=thing(param("name")))
        self.stack(**{name: resource("leaf.yaml", name=name) for name in names})
        first = self.worker()
        self.deploy()
        first.retire()
        self.workers.clear()
        for _ in names:
            self.worker("--slots", 1)
        deletes = [f"delete {name}" for name in names]
        destroy = self.start_until(deletes, "destroy", "demo")
        self.assertEqual(len({self.holder(f"demo/{name}") for name in names}), 3)
        self.release(*deletes)
        self.finish(destroy)
        made = {each["number"]: each for each in self.json("history", "demo")}
        self.assertEqual(made[2]["steps"]["delete"], 6)
        self.assertEqual((self.world(), self.sql("SELECT id FROM resources")), ([], []))
        steps = self.json("history", "demo", 2)["steps"]
        self.assertCountEqual(
            [step["path"] for step in steps], [*names, *(f"{name}/it" for name in names)]
        )
        self.assertEqual(len(self.json("resources", "demo", "--at", 1)), 6)

    def test_the_order_holds_through_every_level(self):
        self.family()
        self.worker("--slots", 1)
        self.deploy()
        self.assertEqual(self.taken_by_destroy(), ["demo", "demo/child", "demo/child/grandchild"])
        self.assertEqual(self.effects(), [f"delete {name}" for name in "bdhgca"])

    def test_a_failure_keeps_what_it_stands_on(self):
        self.family()
        self.worker()
        self.deploy()
        self.tell("fail", "delete g")
        self.taken_by_destroy(status=1)
        self.assertIn("child/grandchild/g", self.errors)
        self.assertEqual(self.world(), ["a", "c", "g"])
        failed = [path for path, status in self.statuses().items() if status == "DELETE_FAILED"]
        self.assertCountEqual(failed, ["child", "child/grandchild", "child/grandchild/g"])
        self.release("delete g")
        self.taken_by_destroy()
        self.assertEqual((self.world(), self.json("list")), ([], []))

    def test_only_stacks_with_objects_to_delete_are_handed_off(self):
        self.stack("leaf.yaml", ["name"], it=thing(param("name")))
        self.stack("pure.yaml", it=resource("OS::Heat::Value", value=1))
        self.stack("mixed.yaml", it=thing("goes"), inner=thing("stays", deletion_policy="Retain"))
        self.stack(
            pure=resource("pure.yaml"),
            kept=resource("leaf.yaml", name="kept", deletion_policy="Retain"),
            mixed=resource("mixed.yaml"),
            many=group(2, resource("leaf.yaml", name="m%index%")),
        )
        self.worker()
        self.deploy()
        self.assertCountEqual(
            self.taken_by_destroy(), ["demo", "demo/mixed", "demo/many/0", "demo/many/1"]
        )
        self.assertEqual(self.world(), ["kept", "stays"])

    def test_a_stack_whose_object_another_retains_stays_with_the_whole_tree(self):
        shared = self.folder / "shared"
        self.stack("child.yaml", it=file(str(shared)))
        self.stack(
            keeper=file(str(shared), deletion_policy="Retain"),
            child=resource("child.yaml", depends_on="keeper"),
        )
        self.worker()
        self.deploy()
        self.assertEqual(self.taken_by_destroy(), ["demo"])
        self.assertTrue(shared.exists())
