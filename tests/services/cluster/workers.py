"""Has workers run the operations of an end-to-end test."""

import itertools
import os
import re
import signal
import subprocess

from effects import EffectsCase, resource, thing
from harness import PROGRAM, SOURCE
from server import Database, OnPostgresql

ADDRESS = os.environ["TEMPORAL_ADDRESS"]
DISPATCHED = {"preview", "deploy", "refresh", "import", "destroy"}
DEPLOY = ("deploy", "demo", "-t", "main.yaml")
IMPATIENT = ("--worker-timeout", "2s")
NUMBERS = itertools.count()


def temporal_script(script, *argv):
    """Runs a script that has the functions of scripts/temporal.sh, and gives its output."""
    script = f"set -e; source scripts/setup.sh; source scripts/temporal.sh; {script}"
    command = ["bash", "-c", script, "-", *argv]
    return subprocess.run(command, cwd=SOURCE, check=True, stdout=subprocess.PIPE, text=True).stdout


class Worker:
    """In a folder of its own, as on another machine."""

    def __init__(self, case, argv):
        self.case = case
        self.folder = case.folder / f"worker{next(NUMBERS)}"
        self.folder.mkdir()
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "worker", *map(str, argv)],
                cwd=self.folder,
                env=case.env | {"XDG_CACHE_HOME": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stderr=log,
            )
        case.addCleanup(self.retire)

    def log(self):
        return (self.folder / "log").read_text()

    def says(self, text):
        self.case.wait_until(lambda: self.process.poll() is not None or text in self.log())
        self.case.assertIn(text, self.log())

    def taken(self):
        return re.findall(r"(?m)^Took (\S+)", self.log())

    def signal(self, number):
        self.process.send_signal(number)

    def pause(self):
        """Returns once every thread has stopped."""
        self.signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def retire(self):
        """Checks that it leaves in good order, unless it was killed."""
        if self.process.returncode is not None:
            return
        try:
            self.signal(signal.SIGCONT)
            if "Stopping" not in self.log():  # a second signal would cut it short
                self.signal(signal.SIGTERM)
            self.case.assertEqual(self.process.wait(60), 0, self.log())
        finally:
            self.kill()


class OnWorkers(OnPostgresql):
    """As the last base of a case, it sends each operation through Temporal."""

    temporal = ("--temporal", ADDRESS)

    def setUp(self):
        super().setUp()
        self.db = Database(f"workers{next(NUMBERS)}")  # a queue is named after its database
        self.env["HEARTH_DB"] = self.db.url
        self.workers = []

    def dispatched(self, argv):
        return (*argv, *self.temporal) if argv[0] in DISPATCHED else argv

    def hearth(self, *argv, **options):
        return super().hearth(*self.dispatched(argv), **options)

    def start(self, *argv):
        return super().start(*self.dispatched(argv))

    def worker(self, *argv):
        worker = Worker(self, (*self.temporal, *argv))
        self.workers.append(worker)
        worker.says("Working as")
        return worker

    def holder(self, path):
        """The worker that has taken this stack, and that only one has."""
        (worker,) = [worker for worker in self.workers if path in worker.taken()]
        return worker

    def hears(self, process, text):
        """Reads a background command's standard error up to a line with this text."""
        heard = ""
        while text not in heard:
            more = os.read(process.stderr.fileno(), 1)
            self.assertTrue(more, heard)
            heard += more.decode()


class ClusterCase(EffectsCase, OnWorkers):
    def tearDown(self):
        for pattern in "hold-*", "hang-*", "lag-*":
            for order in self.folder.glob(pattern):
                order.unlink()
        super().tearDown()

    def family(self, kind="Thing"):
        """Three generations, with a thing before and after each nested stack."""
        self.stack("grandchild.yaml", g=thing("g", kind), h=thing("h", depends_on="g"))
        for file, inner, first, last in ("child", "grandchild", *"cd"), ("main", "child", *"ab"):
            parts = {
                first: thing(first),
                inner: resource(f"{inner}.yaml", depends_on=first),
                last: thing(last, depends_on=inner),
            }
            self.stack(f"{file}.yaml", **parts)

    def assert_whole(self, names):
        """The stack is complete and has exactly one object of each name, and there is no other."""
        self.assertEqual(self.world(), sorted(names))
        self.assertRegex(self.status()[0], "(CREATE|UPDATE)_COMPLETE")
        rows = self.resources().values()
        self.assertEqual([row for row in rows if "_COMPLETE" not in row["status"]], [])
        self.assertEqual(
            sorted(row["physical_id"] for row in rows if row["type"].startswith("Effects::")),
            sorted(path.name for path in self.objects.iterdir()),
        )
