"""The end-to-end tests of tests/e2e, on PostgreSQL. With ALL set, nearly all; else those closest to
the store."""

import importlib
import os

from harness import HearthCase
from server import OnPostgresql

CLOSEST = [
    "cancel",
    "crashes",
    "deployments",
    "history_replay",
    "retention",
    "secrets",
    "ui",
    "views",
]
FURTHER = [
    "commands",
    "costs",
    "files",
    "heat_types",
    "history",
    "hooks",
    "impact",
    "import",
    "lifecycle_options",
    "limits",
    "local",
    "plugins",
    "preview",
    "refresh",
    "replacement",
    "rollback",
    "scaling",
    "search",
    "skipping",
    "stored_input",
    "targets",
    "wait_conditions",
]

# These handle the SQLite file themselves. The other tests in this folder stand in for them.
FILE_BOUND = {
    "test_a_database_that_could_not_be_created_is_no_obstacle",
    "test_a_large_value_is_stored_once",
    "test_it_loses_nothing_wherever_it_strikes",
    "test_no_byte_of_the_database_its_wal_a_backup_or_a_plan",
    "test_no_change_writes_no_row_of_a_resource_or_stack",
    "test_readers_see_the_run_and_wait_for_no_transaction",
    "test_waiting_for_the_database_while_a_step_runs",
}


def load_tests(loader, tests, _pattern):
    for name in CLOSEST + FURTHER if os.environ.get("ALL") else CLOSEST:
        module = importlib.import_module(f"test_{name}")
        for case in vars(module).values():
            if getattr(case, "__module__", None) == module.__name__ and isinstance(case, type):
                assert issubclass(case, HearthCase)
                moved = type(case.__name__, (case, OnPostgresql), {"__module__": module.__name__})
                tests.addTests(
                    moved(test) for test in loader.getTestCaseNames(case) if test not in FILE_BOUND
                )
    return tests
