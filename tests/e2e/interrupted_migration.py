"""Kills the first command that writes to a frozen database, which is the one that migrates it.

strace sends SIGKILL as hearth enters a chosen system call, so every run stops at the same points.
"""

import signal
from collections import Counter

from harness import PROGRAM

# A new stack, so that no frozen row has a reason to change.
FIRST_WRITE = ("deploy", "demo", "-t", "main.yaml")
TEMPLATE = """
    resources: {value: {type: OS::Heat::Value, properties: {value: made}}}
    outputs: {value: {value: {get_attr: [value, value]}}}
"""


def spread(points, most):
    """At most so many of the points, evenly spaced, with the first and the last."""
    return sorted({points[index * (len(points) - 1) // (most - 1)] for index in range(most)})


class InterruptedMigration:
    """A mixin. The case has restore(), which puts the frozen database back; columns(), which lists
    each (table, column); and schema(), which gives the format's number and definitions."""

    def prepare(self):
        self.template(TEMPLATE)
        self.restore()
        self.frozen_columns = {}
        for table, column in self.columns():
            if (table, column) != ("settings", "next_id"):
                self.frozen_columns.setdefault(table, []).append(column)
        self.frozen_rows, self.frozen_schema = self.stored_rows(), self.schema()
        self.assertLessEqual({"events", "deployments"}, {table for table, _ in self.frozen_rows})
        self.hearth(*FIRST_WRITE)
        self.newest_schema = self.schema()

    def stored_rows(self):
        """In the columns that the frozen database has."""
        return Counter(
            (table, tuple(bytes(cell) if isinstance(cell, memoryview) else cell for cell in row))
            for table, columns in self.frozen_columns.items()
            for row in self.sql(f"SELECT {', '.join(columns)} FROM {table}")
        )

    def trace(self, call, *options):
        """Runs the first write on the frozen database. Gives its result and these calls."""
        self.restore()
        log = self.folder / "calls"
        # The leak checker cannot run in a process that is traced.
        env = {**self.env, "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":detect_leaks=0"}
        strace = ["strace", "-qq", "--signal=none", "-s65536", "-o", log, f"--trace={call}"]
        done = self.execute(*strace, *options, PROGRAM, *FIRST_WRITE, status=None, env=env)
        return done, log.read_text().splitlines()

    def numbers_of(self, call, text=""):
        """Numbers a whole run's calls from 1, and gives those whose arguments hold the text."""
        done, calls = self.trace(call)
        self.assertEqual(done.returncode, 0, done.stderr)
        numbers = [number for number, line in enumerate(calls, 1) if text in line]
        self.assertTrue(numbers, f"hearth made no such call: {call} {text}")
        return numbers

    def kill_at(self, call, number):
        """The chosen call is not carried out."""
        done, _ = self.trace(call, f"--inject={call}:signal=KILL:when={number}")
        self.assertEqual(done.returncode, -signal.SIGKILL, done.stderr)

    def assert_no_row_is_lost(self):
        self.assertEqual(list(self.frozen_rows - self.stored_rows()), [])

    def assert_intact(self):
        """hearth looks first, so that it is the one to recover what the kill left."""
        self.hearth("db", "check")
        self.assertIn(self.schema(), [self.frozen_schema, self.newest_schema], "half migrated")
        self.assert_no_row_is_lost()

    def assert_carries_on(self):
        self.assertEqual(self.json(*FIRST_WRITE)["outputs"], {"value": "made"})
        self.assertEqual(self.schema(), self.newest_schema)
        self.assert_no_row_is_lost()

    def assert_survives(self, call, numbers):
        for number in numbers:
            with self.subTest(call=call, number=number):
                self.kill_at(call, number)
                self.assert_intact()
                self.assert_carries_on()
