"""What other people and programs do to the database's files, and a disk that is full."""

import fcntl
import hashlib
import json
import os
import resource as limits
import shutil
import signal
import sqlite3
import struct
import subprocess
import threading
import unittest
from contextlib import closing

from effects import EffectsCase, group, resource, thing
from harness import BUILD, PROGRAM
from test_database import NOBODY, READERS, DatabaseCase

DEPLOY = ("deploy", "demo", "-t", "main.yaml")
AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
needs_root = unittest.skipUnless(os.geteuid() == 0, "needs to be two users")


def run(case, *argv, program=PROGRAM, **options):
    """Gives standard output and error together."""
    return case.execute(program, *argv, stderr=subprocess.STDOUT, **options).stdout


def files_up_to(size):
    return {"preexec_fn": lambda: limits.setrlimit(limits.RLIMIT_FSIZE, (size, size))}


def lock_like_release_0_1(file, stack):
    """Tells whether it got the lock, which lasts until the file is closed."""
    start = int(hashlib.sha256(stack.encode()).hexdigest()[:10], 16) << 22
    request = struct.pack("hhqqi", fcntl.F_WRLCK, os.SEEK_SET, start, os.getpid(), 0)
    try:
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, request.ljust(32, b"\0"))
    except BlockingIOError:
        return False
    return True


class RunCase(EffectsCase):
    def setUp(self):
        super().setUp()
        self.stack(a=thing("a"), b=thing("b", depends_on="a"))

    def remove(self, *suffixes):
        for suffix in suffixes:
            (self.folder / f"hearth.db{suffix}").unlink()


class MovedDuringARun(RunCase):
    def stops(self, mishap, what="the file"):
        deploy = self.start_until(["create a"])
        mishap()
        self.release("create a")
        errors = self.finish(deploy, status=1)
        self.assertIn(f"{self.db}: {what} was deleted, renamed or replaced", errors)
        self.assertEqual(self.steps(), ["create a"])

    def carries_on(self):
        self.assertEqual(self.statuses()["a"], "CREATE_COMPLETE")
        self.converges(["a", "b"])

    def test_deleted(self):
        self.stops(lambda: self.remove("", "-wal", "-shm", "-lock"))

    def test_renamed_it_is_whole_without_its_log(self):
        self.stops(lambda: self.db.rename(self.folder / "moved"))
        for side_file in self.folder.glob("hearth.db-*"):
            side_file.unlink()
        (self.folder / "moved").rename(self.db)
        self.carries_on()

    def test_replaced_the_new_file_gets_nothing_of_the_old_log(self):
        self.template("resources: {}", "empty.yaml")
        self.hearth("deploy", "other", "-t", "empty.yaml", "--db", "other.db")
        self.stops(lambda: (self.folder / "other.db").replace(self.db))
        self.assertEqual([row["name"] for row in self.json("list")], ["other"])

    def test_overwritten_in_place_the_new_content_is_left_alone(self):
        self.template("resources: {}", "empty.yaml")
        self.hearth("deploy", "other", "-t", "empty.yaml", "--db", "other.db")
        deploy = self.start_until(["create a"])
        shutil.copyfile(self.folder / "other.db", self.db)
        self.release("create a")
        self.assertIn("remove its -wal and -shm files", self.finish(deploy, status=1))
        self.assertEqual(self.steps(), ["create a"])
        self.remove("-wal", "-shm")
        self.assertEqual([row["name"] for row in self.json("list")], ["other"])

    def test_checkpoints_by_another_process_are_no_mishap(self):
        for mode in "PASSIVE", "RESTART", "TRUNCATE":
            deploy = self.start_until(["create a"])
            self.sql(f"PRAGMA wal_checkpoint({mode})")
            self.release("create a")
            self.finish(deploy)
            self.hearth("destroy", "demo")
            self.steps()

    def test_a_link_that_is_pointed_elsewhere(self):
        self.db.symlink_to("real.db")
        self.stops(self.db.unlink)
        self.db.symlink_to("real.db")
        self.carries_on()

    def test_a_deleted_log_costs_nothing(self):
        for suffixes in ["-wal"], ["-shm"], ["-wal", "-shm"]:
            with self.subTest(suffixes):
                self.stops(lambda: self.remove(*suffixes), f"its {suffixes[0]} file")  # noqa: B023
                self.carries_on()
                self.steps()

    def test_a_writer_that_came_after_the_log_was_deleted_keeps_its_work(self):
        self.template("resources: {}", "empty.yaml")
        self.hearth("deploy", "first", "-t", "empty.yaml")

        def overtake():
            self.remove("-wal", "-shm")
            self.hearth("deploy", "other", "-t", "empty.yaml")

        self.stops(overtake, "its -wal file")
        self.assertEqual([row["name"] for row in self.json("list")], ["first", "other"])

    def test_a_watch_ends(self):
        self.deploy()
        watch = self.start("watch", "demo", "--detect-only")
        self.assertIn("ready", watch.stdout.readline())
        self.remove("")
        self.assertIn("was deleted", self.finish(watch, status=1))


class Locks(RunCase):
    def setUp(self):
        super().setUp()
        self.lock = self.folder / "hearth.db-lock"

    def test_removing_the_lock_file_lets_nobody_in(self):
        deploy = self.start_until(["create a"])
        self.lock.unlink()
        self.assertIn(f"process {deploy.pid}", self.refused(*DEPLOY, "--retry-interrupted"))
        self.assertEqual(self.status(), ("CREATE_IN_PROGRESS", None))
        self.tell("hold", "create b")
        self.release("create a")
        self.reach("create b")
        with self.lock.open("r+") as file:
            self.assertFalse(lock_like_release_0_1(file, "demo"))
        self.release("create b")
        self.finish(deploy)

    def test_a_released_hearth_and_this_one_keep_each_other_out(self):
        deploy = self.start_until(["create a"])
        with self.lock.open("r+") as file:
            self.assertFalse(lock_like_release_0_1(file, "demo"))
            self.release("create a")
            self.finish(deploy)
            self.assertTrue(lock_like_release_0_1(file, "demo"))
            self.assertIn(f"process {os.getpid()}", self.refused())

    def test_a_run_stops_if_a_released_hearth_has_taken_a_new_lock_file(self):
        deploy = self.start_until(["create a"])
        self.lock.unlink()
        with self.lock.open("w") as file:
            self.assertTrue(lock_like_release_0_1(file, "demo"))
            self.release("create a")
            self.assertIn("another process took the stack demo", self.finish(deploy, status=1))
        self.assertEqual(self.steps(), ["create a"])

    def test_the_lock_file_takes_the_mode_and_owner_of_the_database(self):
        self.deploy()
        self.db.chmod(0o660)
        if os.geteuid() == 0:
            os.chown(self.db, NOBODY, NOBODY)
        self.deploy()
        for field in "st_mode", "st_uid", "st_gid":
            self.assertEqual(getattr(self.lock.stat(), field), getattr(self.db.stat(), field))

    @needs_root
    def test_users_who_share_the_database_share_its_locks(self):
        nobody = {"program": shutil.copy(PROGRAM, self.folder), **AS_NOBODY}
        self.template("resources: {a: {type: OS::Heat::None}}", "plain.yaml")
        self.hearth("deploy", "first", "-t", "plain.yaml")
        self.folder.chmod(0o777)
        self.db.chmod(0o666)
        run(self, "deploy", "theirs", "-t", "plain.yaml", **nobody)
        deploy = self.start_until(["create a"])
        self.assertIn("CREATE_IN_PROGRESS", run(self, "show", "demo", **nobody))
        self.assertIn(f"process {deploy.pid}", run(self, "destroy", "demo", status=1, **nobody))
        self.release("create a")
        self.finish(deploy)


class Outputs(DatabaseCase):
    def setUp(self):
        super().setUp()
        self.env["HEARTH_KEY_FILE"] = str(self.write("key", "sixteen bytes or more"))

    def refuses(self, path, commands):
        before = self.files()
        for command in commands:
            with self.subTest(path, command=command):
                self.assertIn(path, self.hearth(*command, path, status=1).stderr)
                self.assertTrue(self.files() == before, sorted(self.files()))

    def test_none_lands_on_a_database_a_side_file_or_the_key(self):
        plan = ["preview", "demo", "-t", "main.yaml", "--out"]
        self.refuses("hearth.db", [plan])
        self.deploy()
        self.deploy("--db", "other.db")
        (self.folder / "here").symlink_to(".")
        suffixes = ["", "-wal", "-shm", "-journal", "-lock"]
        names = ["key", *(db + suffix for db in ("hearth.db", "other.db") for suffix in suffixes)]
        for name in list(names):
            (self.folder / f"soft-{name}").symlink_to(name)
            names += [f"soft-{name}", f"here/{name}"]
        for name in "hearth.db", "hearth.db-lock", "key":
            os.link(self.folder / name, self.folder / f"hard-{name}")
            names.append(f"hard-{name}")
        for name in names:
            self.refuses(name, [plan, ["db", "backup"], ["db", "copy"]])

    def test_a_backup_is_not_put_beside_the_log_of_another_database(self):
        self.deploy()
        self.write("copy.db-wal", "left behind")
        self.refuses("copy.db", [["db", "backup"], ["db", "copy"]])

    def test_a_plan_goes_through_a_link_or_into_a_pipe(self):
        del self.env["HEARTH_KEY_FILE"]
        old = self.write("plans/old", "an old plan")
        (self.folder / "plan").symlink_to(old)
        self.preview("--out", "plan")
        self.assertTrue((self.folder / "plan").is_symlink())
        self.assertEqual(old.stat().st_mode & 0o777, 0o600)
        piped = self.hearth("preview", "demo", "-t", "main.yaml", "--out", "/dev/stdout").stdout
        self.assertIn(old.read_text(), piped)

    def test_a_write_that_fails_leaves_everything_as_it_was(self):
        self.deploy()
        self.write("plan", "an old plan")
        before = self.files()
        for size, command in [
            (1000, ["preview", "demo", "--out", "plan"]),
            (40000, ["db", "backup", "copy.db"]),
            (40000, ["db", "copy", "copy.db"]),
        ]:
            self.assertIn(command[-1], run(self, *command, status=1, **files_up_to(size)))
            self.hearth("list")  # clears the log's files away
            self.assertTrue(self.files() == before, sorted(self.files()))


class Interrupted(EffectsCase):
    @unittest.skipUnless(shutil.which("strace"), "needs strace")
    def test_a_backup_or_a_copy_leaves_no_file(self):
        self.given(many=group(200, resource("OS::Heat::Value", value="x" * 1000 + "%index%")))
        self.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # which cannot run under strace
        for verb in "backup", "copy":
            for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
                strace = [
                    "-qq",
                    "-o",
                    os.devnull,
                    f"--inject=pwrite64:signal={number.name}:when=30",
                ]
                run(self, *strace, PROGRAM, "db", verb, "copy", program="strace", status=-number)
                self.assertEqual([*self.folder.glob("copy*"), *self.folder.glob("*partial*")], [])


class Readers(DatabaseCase):
    def setUp(self):
        super().setUp()
        self.deploy()

    def test_they_work_on_a_full_disk(self):
        for command in READERS:
            run(self, *command, **files_up_to(0))

    def test_on_a_full_disk_they_see_what_a_crash_left_in_the_log(self):
        with closing(sqlite3.connect(self.db, isolation_level=None)) as writer:
            writer.execute("UPDATE stacks SET name = 'logged' WHERE owner_id IS NULL")
            for suffix in "", "-wal":
                shutil.copy(f"{self.db}{suffix}", self.folder / f"crashed.db{suffix}")
        self.assertIn("logged", run(self, "list", "--db", "crashed.db", **files_up_to(0)))

    def test_a_writer_puts_a_copy_back_into_wal_mode(self):
        self.sql("VACUUM INTO ?", str(self.folder / "copy.db"))
        (self.folder / "copy.db").replace(self.db)
        self.hearth("list")
        self.assertEqual(self.sql("PRAGMA journal_mode"), [("delete",)])
        self.deploy()
        self.assertEqual(self.sql("PRAGMA journal_mode"), [("wal",)])

    def test_backups_and_copies_are_in_wal_mode(self):
        for verb in "backup", "copy":
            self.hearth("db", verb, verb)
            self.assertEqual((self.folder / verb).read_bytes()[18:20], b"\2\2")

    def follows(self, watch):
        """It can report that the new file is gone only once it has followed the deployment."""
        self.assertEqual(json.loads(watch.stdout.readline())["event"], "ready")
        self.template("resources: {new: {type: Local::File, properties: {path: new}}}")
        self.deploy()
        (self.folder / "new").unlink()
        deadline = threading.Timer(60, watch.kill)
        deadline.start()
        self.addCleanup(deadline.cancel)
        self.assertRegex(watch.stdout.readline(), r'"drifted".*"new"')

    def start_watch(self, program=PROGRAM, **options):
        return self.spawn(program, "watch", "demo", "--detect-only", "-f", "json", **options)

    @needs_root
    def test_a_watch_that_may_not_write_follows_a_deployment(self):
        self.folder.chmod(0o755)
        self.db.chmod(0o644)
        shutil.copy(BUILD / "plugins" / "local.so", self.folder)  # the build may be out of reach
        self.env["HEARTH_PLUGIN_PATH"] = str(self.folder)
        self.follows(self.start_watch(program=shutil.copy(PROGRAM, self.folder), **AS_NOBODY))

    def test_a_watch_that_began_on_a_full_disk_follows_a_deployment(self):
        self.follows(self.start_watch(**files_up_to(0)))
