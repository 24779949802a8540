"""End-to-end tests of tests/e2e, with a worker running their operations. With ALL set, more."""

import importlib
import os
import subprocess

from test_lifecycle import Lifecycle
from workers import IMPATIENT, OnWorkers

ALL = bool(os.environ.get("ALL"))
SEEDS = range(60 if ALL else 3)
CLOSEST = ["history_of_runs", "policies"]
FURTHER = ["import", "lifecycle_options", "refresh", "replacement", "rollback", "targets"]

LOCAL = {
    # Killing the command does not end an operation on the workers.
    "test_a_killed_rollback_accepts_a_corrected_template",
    # These expect no database, and a worker has made one.
    "test_a_target_that_needs_what_is_not_deployed_says_what_to_add",
    "test_it_needs_a_stack",
}


class WithAWorker(OnWorkers):
    """It starts with the first operation, and so has the environment that the test has set."""

    def dispatched(self, argv):
        sent = super().dispatched(argv)
        if sent != argv and not self.workers:
            self.worker()
        return sent


class WithAFaultyWorker(WithAWorker):
    """A fault of the world plugin strikes a worker. If that ends it, a sound one carries on."""

    def hearth(self, *argv, **options):
        if "WORLD_FAULT" not in self.env:
            return super().hearth(*argv, **options)
        self.workers[-1].retire()
        faulty = self.worker()
        fault = self.env.pop("WORLD_FAULT")
        command = self.start(*argv)
        self.wait_until(lambda: (command.poll(), faulty.process.poll()) != (None, None))
        faulty.retire()
        self.worker()
        printed = command.communicate(timeout=120)
        self.env["WORLD_FAULT"] = fault
        return subprocess.CompletedProcess(argv, command.returncode, *printed)

    def dispatched(self, argv):
        sent = super().dispatched(argv)
        # A worker that leaves may take a unit with it.
        return (*sent, *IMPATIENT) if sent != argv else sent


def load_tests(loader, _tests, _pattern):
    eventful = type("Lifecycle", (Lifecycle, WithAFaultyWorker), {})
    tests = loader.suiteClass(eventful(f"test_seed_{seed}") for seed in SEEDS)
    for name in CLOSEST + FURTHER if ALL else CLOSEST:
        module = importlib.import_module(f"test_{name}")
        for case in vars(module).values():
            if getattr(case, "__module__", None) == module.__name__ and isinstance(case, type):
                moved = type(case.__name__, (case, WithAWorker), {"__module__": module.__name__})
                tests.addTests(
                    moved(test) for test in loader.getTestCaseNames(case) if test not in LOCAL
                )
    return tests
