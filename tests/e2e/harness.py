"""Runs the built program as a user would, in a scratch folder with a database of its own."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import textwrap
import time
import unittest
from contextlib import closing
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEARTH_BUILD", SOURCE)).resolve()
PROGRAM = BUILD / "hearth"
TEST_PLUGINS = BUILD / "tests" / "plugins"

# The sanitizers' default status, 1, would pass for a refusal.
SANITIZER_STATUS = "halt_on_error=1:exitcode=99"


class HearthCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="hearth-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.db = self.folder / "hearth.db"
        self.env = {
            name: text for name, text in os.environ.items() if not name.startswith("HEARTH_")
        }
        self.env.update(
            G_DEBUG="fatal-warnings", ASAN_OPTIONS=SANITIZER_STATUS, UBSAN_OPTIONS=SANITIZER_STATUS
        )

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def template(self, text, name="main.yaml"):
        """Writes a template, with its version as line 1."""
        return self.write(
            name, "heat_template_version: wallaby\n" + textwrap.dedent(text).lstrip("\n")
        )

    def hearth(self, *argv, status=0, cwd=None):
        """Runs to the end, and checks the exit status unless `status` is None."""
        done = subprocess.run(
            [PROGRAM, *map(str, argv)],
            cwd=cwd or self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"hearth {argv}\n{done.stdout}{done.stderr}")
        return done

    def start(self, *argv):
        """Runs in the background; it is killed if it outlives the test."""
        process = subprocess.Popen(
            [PROGRAM, *map(str, argv)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def json(self, *argv, status=0):
        return json.loads(self.hearth(*argv, "-f", "json", status=status).stdout)

    def stats(self, *argv):
        return json.loads(self.hearth(*argv, "--stats").stderr.splitlines()[-1])

    def deploy(self, *argv, status=0):
        return self.hearth("deploy", "demo", "-t", "main.yaml", *argv, status=status)

    def preview(self, *argv):
        """The action at each path."""
        steps = self.json("preview", "demo", "-t", "main.yaml", *argv)["steps"]
        return {step["path"]: step["action"] for step in steps}

    def resources(self, *argv):
        return {row["path"]: row for row in self.json("resources", "demo", *argv)}

    def sql(self, statement, *arguments):
        with closing(sqlite3.connect(self.db, timeout=60)) as connection, connection:
            return connection.execute(statement, arguments).fetchall()

    def stored_bytes(self):
        """All that the database holds."""
        return b"".join(path.read_bytes() for path in self.folder.glob(f"{self.db.name}*"))

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.005)
