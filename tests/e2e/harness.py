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


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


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

    def process_options(self):
        return {
            "cwd": self.folder,
            "env": self.env,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
        }

    def execute(self, *argv, status=0, timeout=300, **options):
        """Runs any program to the end, and checks the exit status unless `status` is None."""
        options = self.process_options() | options
        done = subprocess.run([*map(str, argv)], timeout=timeout, check=False, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{argv}\n{done.stdout}{done.stderr}")
        return done

    def spawn(self, *argv, **options):
        """Runs any program in the background; it is killed if it outlives the test."""
        process = subprocess.Popen([*map(str, argv)], **self.process_options() | options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def hearth(self, *argv, status=0, cwd=None):
        return self.execute(PROGRAM, *argv, status=status, cwd=cwd or self.folder)

    def start(self, *argv):
        return self.spawn(PROGRAM, *argv)

    def git(self, *argv, **options):
        settings = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false"
        return self.execute("git", *settings.split(), *argv, **options).stdout.strip()

    def json(self, *argv, status=0):
        return json.loads(self.hearth(*argv, "-f", "json", status=status).stdout)

    def stats(self, *argv):
        return json.loads(self.hearth(*argv, "--stats").stderr.splitlines()[-1])

    def deploy(self, *argv, status=0):
        return self.hearth("deploy", "demo", "-t", "main.yaml", *argv, status=status)

    def render(self, *argv):
        return self.json("render", "-t", "main.yaml", *argv)

    def preview(self, *argv):
        """The action at each path."""
        steps = self.json("preview", "demo", "-t", "main.yaml", *argv)["steps"]
        return {step["path"]: step["action"] for step in steps}

    def resources(self, *argv):
        return {row["path"]: row for row in self.json("resources", "demo", *argv)}

    def ids(self):
        return {path: row["physical_id"] for path, row in self.resources().items()}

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
