"""Either server is restarted in the middle of a deployment."""

from server import control
from workers import DEPLOY, IMPATIENT, ClusterCase, temporal_script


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
        forget = 'temporal_kill; rm "$TEMPORAL_FOLDER"/state.db*'
        self.outlast(lambda: temporal_script(forget), self.launch)

    def launch(self):
        temporal_script("temporal_launch")
