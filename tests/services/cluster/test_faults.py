"""Workers and callers that die, sleep or leave."""

import signal

from effects import param, resource, thing
from workers import DEPLOY, IMPATIENT, ClusterCase, temporal_script

ALL = list("abcdgh")


class Faults(ClusterCase):
    def setUp(self):
        super().setUp()
        self.family()

    def held_in(self, step, *argv, order="hold"):
        return self.start_until([step], *(argv or DEPLOY), *IMPATIENT, order=order)

    def replace(self, worker, step):
        """Kills a worker in this step, and starts another."""
        worker.kill()
        self.release(step)
        return self.worker()

    def test_a_killed_worker_that_held_the_whole_tree(self):
        worker = self.worker()
        deploy = self.held_in("create g")
        self.replace(worker, "create g")
        self.assertIn("demo/child/grandchild was interrupted, and goes on in", self.finish(deploy))
        self.assertEqual(sorted(self.steps()), [f"create {name}" for name in ALL])
        self.assert_whole(ALL)

    def test_a_killed_parent_leaves_its_child_running(self):
        self.stack("leaf.yaml", ["name"], it=thing(param("name")))
        self.stack(a=thing("a"), child=resource("leaf.yaml", name="c"))
        parent = self.worker("--slots", 1)
        self.tell("hold", "create c")
        deploy = self.start_until(["create a"], *DEPLOY, "--worker-timeout", "5s")
        other = self.worker()
        self.reach("create c")
        parent.kill()
        self.release("create a")
        other.says("Took demo (")
        self.release("create c")
        self.finish(deploy)
        self.assertEqual(self.steps(), ["create a", "create c"])
        self.assertEqual(other.taken(), ["demo/child", "demo"])
        self.assert_whole("ac")

    def test_a_create_that_cannot_be_found_is_reported(self):
        self.family("Blind")
        worker = self.worker()
        deploy = self.held_in("create g")
        self.replace(worker, "create g")
        shown = self.finish(deploy, 1)
        self.assertIn("its creation was interrupted, so it may exist", shown)
        self.assertIn("--resource child/grandchild/g=ID", shown)
        self.assertEqual(self.world(), list("acg"))

    def test_leave_to_retry_does_not_cover_a_later_interruption(self):
        self.family("Blind")
        worker = self.worker()
        deploy = self.held_in("create g", *DEPLOY, "--retry-interrupted")
        self.replace(worker, "create g")
        self.assertIn("so it may exist", self.finish(deploy, 1))
        self.assertEqual(self.world(), list("acg"))
        self.deploy("--retry-interrupted")

    def pause_and_overtake(self, step, order):
        """The worker is paused in a create until another has finished the deployment."""
        worker = self.worker()
        self.tell(order, "create g")
        deploy = self.start(*DEPLOY, *IMPATIENT)
        self.reach(step)
        worker.pause()
        self.release("create g")
        self.worker()
        self.finish(deploy)
        self.assert_whole(ALL)
        stored = self.rows(), self.json("events", "demo"), self.json("history", "demo")
        worker.signal(signal.SIGCONT)
        for path in "demo", "demo/child", "demo/child/grandchild":
            worker.says(f"Gave back {path}: ")
        self.assertEqual(
            (self.rows(), self.json("events", "demo"), self.json("history", "demo")), stored
        )
        self.assert_whole(ALL)
        return worker

    def test_a_paused_worker_writes_nothing_once_its_work_was_retried(self):
        self.pause_and_overtake("create g", "hold")
        self.assertEqual(sorted(self.steps()), [f"create {name}" for name in ALL])

    def test_a_paused_worker_deletes_what_it_makes_too_late(self):
        worker = self.pause_and_overtake("create g lags", "lag")
        self.assertEqual(self.steps()[-2:], ["create g", "delete g"])
        self.assertIn("child/grandchild/g: it was made after another worker", worker.log())

    def test_a_saved_plan_is_carried_on(self):
        worker = self.worker()
        self.preview("--out", "plan")
        deploy = self.held_in("create g", "deploy", "demo", "--plan", "plan")
        self.replace(worker, "create g")
        self.finish(deploy)
        self.assert_whole(ALL)
        self.assertIn(
            "has changed since the plan", self.refused("deploy", "demo", "--plan", "plan")
        )

    def test_a_forced_replacement_is_not_repeated(self):
        worker = self.worker()
        self.given(a=thing("a"), b=thing("b", depends_on="a"))
        deploy = self.held_in("create b", *DEPLOY, "--replace", "*")
        self.replace(worker, "create b")
        self.finish(deploy)
        self.assertEqual(self.effects(), ["create a", "create b", "delete b", "delete a"])
        self.assert_whole("ab")

    def test_a_rollback_undoes_earlier_attempts_too(self):
        worker = self.worker()
        self.given(a=thing("a", value=1))
        self.stack(
            a=thing("a", value=2), b=thing("b", depends_on="a"), c=thing("c", depends_on="b")
        )
        self.tell("fail", "create c")
        deploy = self.held_in("create b", *DEPLOY, "--enable-rollback")
        self.replace(worker, "create b")
        self.assertIn("the stack was rolled back", self.finish(deploy, 1))
        self.assertEqual(self.world(), ["a=1"])

    def test_a_cancel_still_rolls_back_if_the_worker_has_died(self):
        worker = self.worker()
        self.given(a=thing("a", value=1))
        self.stack(a=thing("a", value=2), b=thing("b", depends_on="a"))
        deploy = self.held_in("create b", *DEPLOY, "--enable-rollback")
        self.replace(worker, "create b")
        self.hearth("cancel", "demo")
        self.assertIn("the stack was rolled back", self.finish(deploy, 1))
        self.assertEqual(self.world(), ["a=1"])

    def test_a_destroy_is_carried_on(self):
        worker = self.worker()
        self.deploy()
        destroy = self.held_in("delete g", "destroy", "demo")
        self.replace(worker, "delete g")
        self.finish(destroy)
        self.assertEqual((self.world(), self.json("list")), ([], []))

    def test_a_worker_that_is_stopped_finishes_its_stack_and_gives_back_the_rest(self):
        worker = self.worker()
        deploy = self.start_until(["create g"])
        worker.signal(signal.SIGTERM)
        worker.says("Gave back demo: the worker is stopping")
        self.release("create g")
        self.assertEqual(worker.process.wait(60), 0)
        self.assertEqual(self.world(), list("acgh"))
        self.assertEqual(self.json("build", "list")["workers"], [])
        self.worker()
        self.finish(deploy)
        self.assert_whole(ALL)

    def test_an_operation_outlives_its_caller_even_before_it_is_started(self):
        deploy = self.start(*DEPLOY)
        self.hears(deploy, "No live worker")
        deploy.kill()
        self.sql("UPDATE units SET activity = activity || '-unknown-to-temporal'")
        self.worker().says("Finished demo.")
        self.assert_whole(ALL)

    def test_cancel_frees_a_stack_whose_workers_are_all_gone(self):
        worker = self.worker()
        deploy = self.start_until(["create g"])
        worker.kill()
        self.sql("UPDATE workers SET expires_at = 0")  # as it would be in 10 seconds
        self.hears(deploy, "No live worker")
        self.hearth("cancel", "demo")
        self.assertIn("cancelled while no worker was running it", self.finish(deploy, 1))
        self.release("create g")
        self.temporal = ()
        self.converges(ALL)

    def end_activity(self, verb):
        """That of the stack in the middle."""
        self.worker()
        deploy = self.held_in("create g")
        (_, (activity,), _) = self.sql("SELECT activity FROM units ORDER BY id")
        temporal_script('temporal_cli activity "$1" --activity-id "$2"', verb, activity)
        self.assertIn("hearth: cancelled", self.finish(deploy, 1))
        self.release("create g")
        self.converges(ALL)

    def test_an_activity_that_is_cancelled_cancels_its_operation(self):
        self.end_activity("cancel")

    def test_so_does_one_that_is_terminated(self):
        self.end_activity("terminate")

    def test_a_unit_that_keeps_being_interrupted_fails(self):
        worker = self.worker()
        deploy = self.held_in("create a")
        self.sql("UPDATE units SET claims = 10")
        self.replace(worker, "create a")
        self.assertIn("10 attempts at it were interrupted", self.finish(deploy, 1))
        self.converges(ALL)
