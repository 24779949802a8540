"""Each I/O call of a run fails in turn, or the power is cut at it. See tests/plugins/vfs."""

import itertools
import json
import signal
from collections import Counter
from unittest.mock import patch

from harness import TEST_PLUGINS
from sweeps import DEPLOY, IS_WHOLE, UPDATE, SweepCase, report, world_at

KINDS = ["once", "always", "power", "torn"]
STRIDE = 1 if IS_WHOLE else 13


class StorageFaults(SweepCase):
    def run_with(self, fault, command):
        preloading = {
            "LD_PRELOAD": str(TEST_PLUGINS / "vfs" / "faults.so"),
            "STORAGE_FAULT": fault,
            "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        }
        with patch.dict(self.env, preloading):
            return self.hearth(*command, status=None)

    def faults(self, command):
        """Runs the command from the saved state under each fault. Gives its name and the result."""
        self.save()
        counts = Counter()
        for offset, kind in enumerate(KINDS):
            for number in itertools.count(1 + offset * STRIDE // len(KINDS), STRIDE):
                self.restore()
                done = self.run_with(f"{kind} {number}", command)
                if "storage fault" not in done.stderr:
                    self.assertEqual(done.returncode, 0, done.stderr)
                    break
                endings = (0, 1) if kind in ("once", "always") else (-signal.SIGKILL,)
                self.assertIn(done.returncode, endings, f"{kind} {number}: {done.stderr}")
                counts[kind] += 1
                counts["survived"] += done.returncode == 0
                yield f"{kind} {number}", done
            self.assertGreater(counts[kind], 1)
        report(self, counts)

    def undo_half_written_objects(self):
        """The plugin may be killed between opening an object's file and writing it."""
        for path in self.objects.iterdir():
            if not path.read_bytes():
                path.write_bytes(self.saved[path]) if path in self.saved else path.unlink()

    def objects_by_name(self):
        return {json.loads(path.read_text())["name"]: path for path in self.objects.iterdir()}

    def check_database(self):
        done = self.hearth("db", "check", status=None)
        if done.returncode:
            self.assertIn("there is no database", done.stderr)
            self.assertEqual(self.world(), [])

    def sweep_deploy(self, command, world):
        stopped_midway = 0
        for fault, done in self.faults(command):
            with self.subTest(fault, errors=done.stderr):
                self.undo_half_written_objects()
                self.check_database()
                if done.returncode == 0:
                    self.assertEqual((self.world(), self.preview(*command[4:])), (world, {}))
                elif done.returncode == 1:
                    self.assertIn("hearth.db", done.stderr)
                    self.assertNotRegex(done.stderr, "corrupt|not a hearth database")
                stopped_midway += bool(done.returncode and self.lines())
                made = self.objects_by_name()
                self.hearth(*command)
                self.assertEqual(self.world(), world)
                for name, path in self.objects_by_name().items():
                    self.assertEqual(made.get(name, path), path, f"{name} was made twice")
                stored = self.sql("SELECT physical_id FROM resources WHERE token IS NOT NULL")
                self.assertCountEqual(stored, [(path.name,) for path in self.objects.iterdir()])
                self.hearth("db", "check")
        self.assertGreater(stopped_midway, 0)

    def test_a_create(self):
        self.sweep_deploy(DEPLOY, world_at(1))

    def test_an_update_with_a_replacement(self):
        self.hearth(*DEPLOY)
        self.sweep_deploy(UPDATE, world_at(2))

    def test_a_destroy(self):
        self.hearth(*DEPLOY)
        for fault, done in self.faults(("destroy", "demo")):
            with self.subTest(fault, errors=done.stderr):
                self.hearth("db", "check")
                if done.returncode and self.json("list"):
                    self.hearth("destroy", "demo")
                self.assertEqual((self.world(), self.json("list")), ([], []))

    def test_a_new_key_is_in_force_for_all_or_for_nothing(self):
        self.hearth(*DEPLOY)
        self.hearth(*UPDATE)
        self.write("key", "a key that is long enough")
        before = self.json("diff", "demo", 1, "--show-secrets")
        for fault, done in self.faults(("db", "rekey", "key")):
            (key_check,) = self.sql("SELECT key_check FROM settings")[0]
            with (
                self.subTest(fault, errors=done.stderr),
                patch.dict(self.env, {"HEARTH_KEY_FILE": "key" if key_check else ""}),
            ):
                self.assertTrue(key_check or done.returncode)
                self.hearth("db", "check")
                self.assertEqual(self.json("diff", "demo", 1, "--show-secrets"), before)
        self.env["HEARTH_KEY_FILE"] = "key"

    def test_a_backup_or_a_copy_is_whole_or_absent(self):
        self.hearth(*DEPLOY)
        resources = self.resources()
        for verb in "backup", "copy":
            for fault, done in self.faults(("db", verb, "copy.db")):
                with self.subTest(f"{verb}, {fault}", errors=done.stderr):
                    partials = list(self.folder.glob("hearth-partial-*"))
                    for partial in partials:
                        partial.unlink()
                    self.assertTrue(done.returncode == -signal.SIGKILL or not partials, partials)
                    if done.returncode == 0 or list(self.folder.glob("copy.db*")):
                        self.assertNotEqual(done.returncode, 1)
                        self.hearth("db", "check", "--db", "copy.db")
                        self.assertEqual(self.resources("--db", "copy.db"), resources)
