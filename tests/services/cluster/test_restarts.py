"""Either server is restarted in the middle of a deployment."""

from effects import thing
from server import control
from workers import DEPLOY, IMPATIENT, ClusterCase, temporal_script

FORGET = 'temporal_kill; rm "$TEMPORAL_FOLDER"/state.db*'


class Restarts(ClusterCase):
    def outlast(self, stop, start):
        """A create ends, and the next stack is due, while the server is away."""
        self.family()
        workers = [self.worker("--slots", 1), self.worker("--slots", 1)]
        deploy = self.start_until(["create c"], *DEPLOY, *IMPATIENT)
        stop()
        try:
            self.release("create c")
            self.reach("create c done")
        finally:
            start()
        self.finish(deploy)
        self.assertEqual(sorted(self.steps()), [f"create {name}" for name in "abcdgh"])
        self.assert_whole("abcdgh")
        self.assertEqual([worker.process.poll() for worker in workers], [None, None])

    def test_postgresql(self):
        self.outlast(lambda: control("stop", "--mode", "immediate"), lambda: control("start"))

    def test_temporal(self):
        self.outlast(lambda: temporal_script("temporal_kill"), self.launch)

    def test_temporal_with_all_its_state_lost(self):
        self.outlast(lambda: temporal_script(FORGET), self.launch)

    def launch(self):
        temporal_script("temporal_launch")

    def test_everything_but_the_database(self):
        self.family()
        worker = self.worker()
        deploy = self.start_until(["create g"], *DEPLOY, *IMPATIENT)
        deploy.kill()
        worker.kill()
        temporal_script(FORGET)
        self.release("create g")
        self.launch()
        self.worker().says("Finished demo.")
        self.assert_whole("abcdgh")

    def test_a_healthy_worker_keeps_its_create_while_temporal_starts_afresh(self):
        self.stack(a=thing("a", "Blind"))
        workers = [self.worker(), self.worker()]
        deploy = self.start_until(["create a"], *DEPLOY, *IMPATIENT)
        ((activity,),) = self.sql("SELECT activity FROM units")
        temporal_script(FORGET)
        self.launch()
        described = 'temporal_cli activity describe -a "$1" -o json 2>&1 || true'
        self.wait_until(lambda: "STATE_STARTED" in temporal_script(described, activity))
        self.release("create a")
        self.finish(deploy)
        self.assertEqual([path for worker in workers for path in worker.taken()], ["demo"])
        self.assert_whole("a")
