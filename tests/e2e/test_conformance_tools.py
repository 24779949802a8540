"""The conformance runner holds failing steps to their codes, and recording keeps those."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, SOURCE

TOOLS = SOURCE / "tests" / "conformance"
sys.path.append(str(TOOLS))
import casefile  # noqa: E402

UNKNOWN_RESOURCE = "a: {type: OS::Heat::None, depends_on: ghost} # x: error[cycle]: only text"


class Runner(unittest.TestCase):
    def run_case(self, folder, resources=UNKNOWN_RESOURCE, **pin):
        """Runs a copy of the runner, whose own cases are those in the folder "cases"."""
        top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in "run", "casefile.py":
            shutil.copy(TOOLS / name, top)
        (top / folder).mkdir()
        (top / folder / "one.cases").write_text(
            "#== case\n#-- main.yaml\nheat_template_version: wallaby\n"
            f"resources:\n  {resources}\n#>> -t main.yaml\n{json.dumps({'ok': False, **pin})}\n"
        )
        command = [sys.executable, "run", "--hearth", BUILD / "hearth", f"{folder}/one.cases"]
        return subprocess.run(command, cwd=top, capture_output=True, text=True, check=False)

    def assert_fails(self, done, text):
        self.assertEqual(done.returncode, 1)
        self.assertIn(text, done.stdout)

    def test_only_the_right_code_passes(self):
        for folder in "cases", "outside":
            self.assertEqual(self.run_case(folder, code="unknown-resource").returncode, 0)
            self.assert_fails(self.run_case(folder, code="cycle"), "expected error[cycle]")

    def test_a_second_kind_of_error_fails(self):
        both = f"{UNKNOWN_RESOURCE}\n  b: {{type: No::Such}}"
        self.assert_fails(self.run_case("cases", both, code="unknown-resource"), "unknown-type")

    def test_only_outside_cases_may_lack_a_code(self):
        self.assert_fails(self.run_case("cases"), 'needs a "code"')
        self.assertEqual(self.run_case("outside").returncode, 0)


class Recording(unittest.TestCase):
    def test_the_code_stays_for_as_long_as_the_step_fails(self):
        step = casefile.Step("-t main.yaml", '{"ok": false, "code": "cycle", "heat_says": "old"}')
        step.record({"ok": False, "heat_says": "new"})
        self.assertEqual(step.expected, {"ok": False, "code": "cycle", "heat_says": "new"})
        step.record({"ok": True})
        self.assertEqual(step.expected, {"ok": True})

    def test_a_new_step_gets_no_code(self):
        step = casefile.Step("-t main.yaml", "\n")
        step.record({"ok": False})
        self.assertEqual(step.expected, {"ok": False})
