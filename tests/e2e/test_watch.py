"""`hearth watch` on real files. That something does not happen is shown by what happens next."""

import json
import os
import shutil
import signal
import stat
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from harness import PROGRAM, TEST_PLUGINS, HearthCase


class Watcher:
    def __init__(self, case, *argv):
        self.case, self.events, self.taken = case, [], 0
        self.process = case.start("watch", "demo", "-f", "json", *argv)
        self.reader = threading.Thread(target=self.read)
        self.reader.start()
        case.addCleanup(self.reader.join)
        case.addCleanup(self.process.kill)
        self.expect("ready")

    def read(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line))

    def names(self):
        return [f"{event['event']} {event['path']}".strip() for event in self.events]

    def expect(self, *names):
        """The next events are these, in any order. Gives them."""
        start, self.taken = self.taken, self.taken + len(names)
        self.case.wait_until(lambda: len(self.events) >= self.taken or not self.reader.is_alive())
        self.case.assertCountEqual(self.names()[start : self.taken], names, self.events[start:])
        return self.events[start : self.taken]

    def expect_repair(self, *paths):
        return self.expect(
            *(f"{word} {path}" for word in ("drifted", "repaired") for path in paths)
        )

    def skip_to(self, name):
        self.case.wait_until(lambda: name in self.names()[self.taken :])
        self.taken = self.names().index(name, self.taken) + 1
        return self.events[self.taken - 1]

    @contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        yield
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        """Gives standard error."""
        self.process.terminate()
        errors = self.process.stderr.read()
        self.case.assertEqual(self.process.wait(), 0, errors)
        self.reader.join()
        return errors

    def finish(self):
        """Stops it, and there was nothing more."""
        self.case.assertEqual(self.stop(), "")
        self.case.assertEqual(self.events[self.taken :], [])


def file(path, content="good", **more):
    return {"type": "Local::File", "properties": {"path": path, "content": content}, **more}


class WatchCase(HearthCase):
    def declare(self, name="main.yaml", sections=None, **resources):
        document = {"heat_template_version": "wallaby", **(sections or {}), "resources": resources}
        self.write(name, json.dumps(document))

    def deploy_files(self, *names, **resources):
        self.declare(**{name: file(name) for name in names}, **resources)
        self.deploy()

    def use_world(self):
        """Gives the section that a template needs for World::Thing, which has no notifier."""
        self.env.update(HEARTH_PLUGIN_PATH=str(TEST_PLUGINS), WORLD=str(self.folder / "world"))
        (self.folder / "world").mkdir()
        return {"plugins": ["world"]}

    def lose_thing(self):
        next((self.folder / "world").iterdir()).unlink()

    def put(self, name, text="bad"):
        """In one step, so that no half of the change is seen."""
        self.write("draft", text).replace(self.folder / name)

    def text(self, name):
        return (self.folder / name).read_text()

    def once(self, *argv, status=0):
        printed = self.hearth("watch", "demo", "--once", "-f", "json", *argv, status=status).stdout
        return [f"{e['event']} {e['path']}" for e in map(json.loads, printed.splitlines())]

    def commands(self):
        return [row["command"] for row in self.json("history", "demo")]


class Repairs(WatchCase):
    def test_one_edit_gives_one_repair_of_that_file_alone(self):
        self.deploy_files("a", "b")
        untouched = (self.folder / "b").stat()
        watch = Watcher(self)
        with open(self.folder / "a", "r+") as edited:
            edited.write("evil")
        drifted, _ = watch.expect_repair("a")
        self.assertEqual(drifted["reason"], 'content is "evil" instead of "good"')
        self.assertEqual(
            [(c["before"], c["after"]) for c in drifted["changes"]], [("good", "evil")]
        )
        self.assertEqual(self.text("a"), "good")
        self.assertEqual((self.folder / "b").stat().st_ctime_ns, untouched.st_ctime_ns)
        self.put("b")
        watch.expect_repair("b")
        watch.finish()
        self.assertEqual(self.commands(), ["deploy", "repair", "repair"])
        stored = [event["status_reason"] for event in self.json("events", "demo/a")]
        self.assertLess(stored.index("drifted: " + drifted["reason"]), stored.index("repaired"))
        self.assertEqual(self.preview("--refresh"), {})
        self.hearth("db", "check")

    def test_every_kind_of_change_is_heard(self):
        moded = file("mode")
        moded["properties"]["mode"] = "0600"
        link = {"type": "Local::Symlink", "properties": {"path": "link", "target": "mode"}}
        self.deploy_files("gone", "moved", "swapped", mode=moded, link=link)
        watch = Watcher(self)
        for name, change in {
            "gone": Path.unlink,
            "moved": lambda path: path.rename(self.folder / "elsewhere"),
            "swapped": lambda path: (path.unlink(), path.symlink_to("elsewhere")),
            "mode": lambda path: path.chmod(0o666),
            "link": lambda path: (path.unlink(), path.symlink_to("gone")),
        }.items():
            with watch.paused():
                change(self.folder / name)
            watch.expect_repair(name)
        watch.finish()
        self.assertEqual(self.preview("--refresh"), {})
        self.assertEqual(stat.S_IMODE((self.folder / "mode").stat().st_mode), 0o600)
        self.assertFalse((self.folder / "swapped").is_symlink())

    def test_a_burst_is_one_repair(self):
        self.deploy_files("a", "b")
        watch = Watcher(self)
        with watch.paused():
            for number in range(50):
                self.write("ab"[number % 2], str(number))
        watch.expect_repair("a", "b")
        watch.finish()
        self.assertEqual(self.commands(), ["deploy", "repair"])

    def test_a_removed_folder_is_made_again_and_heard_again(self):
        folder = {"type": "Local::Directory", "properties": {"path": "etc"}}
        self.deploy_files(etc=folder, a=file("etc/a", depends_on="etc"))
        watch = Watcher(self)
        with watch.paused():
            shutil.rmtree(self.folder / "etc")
        watch.expect_repair("etc", "a")
        self.assertEqual(self.text("etc/a"), "good")
        self.put("etc/a")
        watch.expect("contended a")
        watch.finish()

    def test_a_folder_further_up_is_swapped(self):
        self.write("new/down/a", "bad")
        (self.folder / "up" / "down").mkdir(parents=True)
        self.deploy_files(a=file("up/down/a"))
        watch = Watcher(self)
        with watch.paused():
            (self.folder / "up").rename(self.folder / "old")
            (self.folder / "new").rename(self.folder / "up")
        watch.expect_repair("a")
        self.assertEqual(self.text("up/down/a"), "good")
        watch.finish()

    def test_a_change_that_the_queue_has_lost_is_found(self):
        self.deploy_files("a", "b")
        watch = Watcher(self)
        noise = [self.write(name, "") for name in "xy"]  # the same event twice would be merged
        with watch.paused():
            for number in range(
                int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 2
            ):
                os.utime(noise[number % 2])
            self.put("a")
        watch.expect_repair("a")
        watch.finish()

    def test_a_failure_backs_off_and_holds_up_nothing_else(self):
        (self.folder / "etc").mkdir()
        self.deploy_files("b", a=file("etc/a"), c=file("c", depends_on="a"))
        watch = Watcher(self)
        with watch.paused():
            shutil.rmtree(self.folder / "etc")
            self.put("b")
            self.put("c")
        self.assertRegex(watch.skip_to("failed a")["reason"], "folder does not exist.* in 1 s")
        self.assertRegex(watch.skip_to("failed a")["reason"], "in 2 s")
        self.assertEqual((self.text("b"), self.text("c")), ("good", "bad"))
        self.assertNotIn("repaired c", watch.names())
        self.write("backup/a", "old").parent.rename(self.folder / "etc")
        self.wait_until(lambda: {"repaired a", "repaired c"} <= set(watch.names()))
        watch.stop()
        self.assertEqual((self.text("etc/a"), self.text("c")), ("good", "good"))
        self.assertNotIn("contended", {event["event"] for event in watch.events})

    def test_an_edit_during_a_repair_is_not_lost(self):
        # The command runs after the file's write, and within the same repair.
        script = "[ ! -e armed ] || { echo late > draft; mv draft a; }"
        self.declare(
            sections=self.use_world(),
            a=file("a"),
            thing={"type": "World::Thing", "properties": {"label": "x"}, "depends_on": "a"},
            hook={
                "type": "Local::Command",
                "properties": {"create": script, "triggers": [{"get_resource": "thing"}]},
            },
        )
        self.deploy()
        watch = Watcher(self)
        with watch.paused():
            self.write("armed", "")
            self.lose_thing()
            self.put("a")
        watch.expect_repair("a")
        self.assertIn('"late\\n"', watch.expect("contended a")[0]["reason"])
        watch.finish()

    def test_a_refused_step_holds_up_nothing_else(self):
        self.declare(
            sections=self.use_world(),
            a=file("a"),
            thing={
                "type": "World::Thing",
                "properties": {"label": "x", "shape": "round"},
                "lifecycle": {"protect": True},
            },
        )
        self.deploy()
        next((self.folder / "world").iterdir()).write_text('{"label": "x", "shape": "flat"}')
        self.put("a")
        self.assertCountEqual(
            self.once(status=1), ["drifted a", "repaired a", "drifted thing", "failed thing"]
        )
        self.assertIn("is protected", self.hearth("events", "demo/thing").stdout)

    def test_ignored_properties_are_no_drift(self):
        self.deploy_files("b", a=file("a", lifecycle={"ignore_changes": ["content"]}))
        watch = Watcher(self)
        self.put("a", "mine")
        self.put("b")
        watch.expect_repair("b")
        self.assertEqual(self.text("a"), "mine")
        (self.folder / "a").unlink()
        watch.expect_repair("a")
        watch.finish()

    def test_nested_resources_are_repaired_from_the_stored_input(self):
        self.declare("child.yaml", **{"a*": file("a"), "ab": file("ab")})
        self.deploy_files(inner={"type": "child.yaml"})
        (self.folder / "child.yaml").unlink()
        watch = Watcher(self)
        self.put("a")
        watch.expect_repair("inner/a*")
        watch.finish()
        self.assertEqual(self.text("a"), "good")

    def test_what_changes_at_every_deployment_is_not_drift(self):
        chance = {"yaql": {"expression": "str(random())", "data": 1}}
        self.deploy_files("a", dice=file("dice", chance, depends_on="a"))
        thrown = self.text("dice")
        self.assertEqual(self.once(), [])
        self.put("a")
        self.assertEqual(self.once(), ["drifted a", "repaired a"])
        self.assertEqual((self.once(), self.text("dice")), ([], thrown))

    def test_a_create_in_doubt_holds_up_nothing_else(self):
        script = "touch object; while test -e hold; do sleep 0.05; done"
        job = {"type": "Local::Command", "properties": {"create": script, "read": "test -e object"}}
        self.deploy_files("a", job=job)
        hold = self.write("hold", "")
        (self.folder / "object").unlink()
        killed = self.start("watch", "demo")
        self.wait_until((self.folder / "object").exists)
        killed.kill()
        killed.wait()
        hold.unlink()
        self.put("a")
        self.assertLessEqual({"failed job", "repaired a"}, set(self.once(status=1)))
        self.assertEqual(self.text("a"), "good")

    def test_a_folder_that_is_mounted_over_is_heard_again(self):
        (self.folder / "etc").mkdir()
        self.deploy_files(a=file("etc/a"))
        script = """
            mended() { until grep -qs good etc/a; do sleep 0.02; done; }
            "$1" watch demo --contention-interval 1ms >events & trap 'kill $!; wait' EXIT
            until grep -qs ready events; do sleep 0.02; done
            mount -t tmpfs none etc && mended && rm etc/a && mended
        """
        apart = ["unshare", "--map-root-user", "--mount"]
        if subprocess.run([*apart, "true"], capture_output=True, check=False).returncode:
            self.skipTest("this kernel gives us no mount namespace")
        command = [*apart, "timeout", "60", "bash", "-c", script, "-", PROGRAM]
        self.assertEqual(subprocess.call(command, cwd=self.folder, env=self.env), 0)

    def test_an_idle_watch_writes_nothing(self):
        self.deploy_files("a")
        stats = json.loads(Watcher(self, "--stats", "--resync", "1ms").stop())
        self.assertEqual((stats["rows_written"], stats["commits"]), (0, 0))


class OtherWriters(WatchCase):
    def test_a_deployment_goes_through_and_is_followed(self):
        self.deploy_files("a", "dropped")
        watch = Watcher(self)
        self.deploy_files("added", a=file("a", "better"))
        self.put("added")
        watch.expect_repair("added")
        self.put("a", "good")
        watch.expect_repair("a")
        self.assertEqual(self.text("a"), "better")
        self.assertFalse((self.folder / "dropped").exists())
        self.hearth("destroy", "demo")
        self.assertEqual(watch.process.wait(60), 0)
        self.assertIn("destroyed", watch.stop())
        self.assertEqual(watch.events[watch.taken :], [])

    def test_a_state_that_cannot_be_followed_is_waited_out(self):
        self.deploy_files("a")
        watch = Watcher(self)
        thing = {"type": "World::Thing", "properties": {"label": "x"}}
        self.declare(sections=self.use_world(), a=file("a"), thing=thing)
        self.deploy()  # with a plugin that the watch cannot find
        self.assertIn("world", watch.expect("failed")[0]["reason"])
        self.deploy_files("a")
        self.put("a")
        watch.skip_to("repaired a")
        watch.finish()

    def test_what_a_partial_deployment_left_out_is_not_carried_out(self):
        self.deploy_files("a", "b")
        self.declare(a=file("a", "new"), b=file("b", "new"))
        self.deploy("--target", "a")
        self.assertEqual(self.once(), [])
        self.put("a")
        self.put("b")
        self.assertCountEqual(
            self.once(status=1), ["drifted a", "repaired a", "drifted b", "failed b"]
        )
        self.assertEqual((self.text("a"), self.text("b")), ("new", "bad"))

    def test_what_was_destroyed_on_purpose_stays_so(self):
        self.deploy_files("a", "b")
        self.hearth("destroy", "demo", "--target", "a")
        self.assertEqual(self.once(), [])
        self.assertFalse((self.folder / "a").exists())

    def test_even_after_something_else_was_deployed(self):
        self.deploy_files("a", "b")
        self.hearth("destroy", "demo", "--target", "b")
        self.hearth("deploy", "demo", "--target", "a")
        self.assertEqual(self.once(), [])
        self.assertFalse((self.folder / "b").exists())

    def test_drift_that_a_refresh_has_stored_is_repaired(self):
        self.deploy_files("a", "b")
        self.put("a")
        (self.folder / "b").unlink()
        self.hearth("refresh", "demo")
        self.assertEqual(self.once(), ["drifted a", "drifted b", "repaired a", "repaired b"])
        self.assertEqual((self.text("a"), self.text("b")), ("good", "good"))


class Contention(WatchCase):
    def test_a_second_change_is_left_alone_and_the_rest_is_repaired(self):
        self.declare(
            sections={"parameters": {"word": {"type": "string", "hidden": True}}},
            a=file("a", {"get_param": "word"}, depends_on="b"),
            b=file("b"),
        )
        self.deploy("--parameter", "word=sesame")
        watch = Watcher(self)
        self.put("a", "sesame too")
        watch.expect_repair("a")
        self.put("a", "sesame too")
        reason = watch.expect("contended a")[0]["reason"]
        self.assertIn("content is ****** instead of ******", reason)
        self.put("a", "third")
        self.put("b")
        watch.expect_repair("b")
        self.assertEqual(self.text("a"), "third")
        self.assertEqual([row["contended"] for row in self.resources().values()], [False, True])
        self.assertTrue(self.json("show", "demo/a")["contended"])
        self.assertRegex(self.hearth("resources", "demo").stdout, r"(?m)^a .* contended$")
        watch.finish()
        self.assertFalse(self.json("show", "demo/a")["contended"])
        self.assertNotIn("sesame", str([watch.events, self.sql("SELECT reason FROM events")]))

    def test_too_many_contentions_stop_all_repairs(self):
        self.deploy_files("a", "b", "c")
        watch = Watcher(self, "--max-contentions", "1")
        for name in "ab":
            self.put(name)
            watch.expect_repair(name)
            self.put(name)
            watch.expect(f"contended {name}")
        watch.expect("contended")
        self.put("c")
        watch.expect("drifted c")
        watch.finish()
        self.assertEqual(self.text("c"), "bad")

    def test_what_was_left_alone_catches_up_with_what_it_depends_on(self):
        self.declare(
            sections=self.use_world(),
            thing={"type": "World::Thing", "properties": {"label": "x"}},
            a=file("a", {"get_resource": "thing"}),
        )
        self.deploy()
        old_id = self.text("a")
        watch = Watcher(self, "--resync", "50ms", "--contention-interval", "3s")
        self.put("a")
        watch.expect_repair("a")
        self.put("a")
        watch.expect("contended a")
        self.lose_thing()
        self.put("a", old_id)
        watch.skip_to("repaired a")
        watch.stop()
        self.assertEqual([self.text("a")], os.listdir(self.folder / "world"))

    def test_two_watches_that_disagree_settle_and_both_say_why(self):
        watches = []
        for word in "one", "two":
            self.declare(a=file("a", word))
            self.put("a", word)
            self.deploy("--db", f"{word}.db")
        for word in "one", "two":
            watches.append(Watcher(self, "--db", f"{word}.db", "--contention-interval", "1500ms"))
        self.assertIn('"two" instead of "one"', watches[0].skip_to("contended a")["reason"])
        self.assertIn('"one" instead of "two"', watches[1].skip_to("contended a")["reason"])
        watches[0].skip_to("resumed a")
        watches[0].skip_to("repaired a")
        for watch in watches:
            watch.stop()


class Modes(WatchCase):
    def test_detect_only_changes_nothing(self):
        self.deploy_files("a")
        before = self.db.read_bytes()
        watch = Watcher(self, "--detect-only")
        for text in "first", "second":
            self.put("a", text)
            self.assertIn(text, watch.expect("drifted a")[0]["reason"])
        watch.finish()
        self.assertEqual(self.once("--detect-only", "--exit-code", status=3), ["drifted a"])
        self.assertEqual((self.text("a"), self.db.read_bytes()), ("second", before))

    def test_detect_only_follows_a_deployment(self):
        self.deploy_files("a")
        watch = Watcher(self, "--detect-only")
        self.deploy_files("b", a=file("a", "better"))
        self.put("b")
        watch.expect("drifted b")
        watch.finish()

    def test_once_in_words(self):
        self.deploy_files("a")
        self.put("a", "\033[2J")
        self.assertRegex(
            self.hearth("watch", "demo", "--once").stdout,
            r'\A\S+Z  drifted    a: content is "\\u001b\[2J" instead of "good"\n'
            r"\S+  repaired   a\n\Z",
        )
        self.assertEqual(self.once("--exit-code"), [])

    def test_refusals(self):
        self.hearth("watch", "demo", status=1)
        self.assertFalse(self.db.exists())
        self.deploy_files("a")
        self.assertIn('Did you mean "demo"', self.hearth("watch", "dem", status=1).stderr)
        for misuse in "--exit-code", "--once --resync 1s", "--detect-only --max-contentions 2":
            self.hearth("watch", "demo", *misuse.split(), status=2)

    def test_a_signal_cancels_a_repair(self):
        hook = {"create": "[ ! -e armed ] || { touch begun; sleep 600; }"}
        self.declare(
            sections=self.use_world(),
            thing={"type": "World::Thing", "properties": {"label": "x"}},
            hook={
                "type": "Local::Command",
                "properties": {**hook, "triggers": [{"get_resource": "thing"}]},
            },
        )
        self.deploy()
        watch = Watcher(self, "--resync", "50ms")
        self.write("armed", "")
        self.lose_thing()
        self.wait_until((self.folder / "begun").exists)
        watch.stop()
        self.assertEqual(self.json("show", "demo")["status_reason"], "cancelled")
        (self.folder / "armed").unlink()
        self.assertEqual(self.once(), ["drifted hook", "repaired hook"])


class Notifiers(WatchCase):
    def setUp(self):
        super().setUp()
        self.env["HEARTH_PLUGIN_PATH"] = str(TEST_PLUGINS)
        note = {"type": "Bell::Note", "properties": {"text": "good"}}
        self.declare(sections={"plugins": ["bell"]}, note=note, a=file("a"))
        self.deploy()
        os.mkfifo(self.folder / "bell")

    def test_the_echo_of_a_repair_costs_no_read(self):
        watch = Watcher(self)
        self.put("note")
        (self.folder / "bell").write_text("bad")
        watch.expect_repair("note")
        reads = self.text("reads")
        (self.folder / "bell").write_text("good")
        self.put("a")
        watch.expect_repair("a")
        watch.finish()
        self.assertEqual(self.text("reads"), reads)

    def test_a_resync_stands_in_for_a_notifier_that_fails(self):
        watch = Watcher(self, "--resync", "100ms")
        (self.folder / "bell").write_text("!")
        self.assertIn("the bell has cracked", watch.process.stderr.readline())
        self.put("note")
        watch.expect_repair("note")
        watch.finish()

    def test_an_object_that_cannot_be_read_is_tried_again(self):
        (self.folder / "note").unlink()
        watch = Watcher(self)
        self.assertIn("cannot read the note", watch.expect("failed note")[0]["reason"])
        self.put("note")
        watch.skip_to("repaired note")
        watch.finish()

    def test_a_pinned_stack_is_watched_with_its_build(self):
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.write("v1/bell.so", "").write_bytes((TEST_PLUGINS / "bell.so").read_bytes())
        del self.env["HEARTH_PLUGIN_PATH"]
        self.hearth("build", "add", "1", "--plugin-dir", "v1")
        self.deploy("--build", "1")
        watch = Watcher(self)
        self.put("note")
        (self.folder / "bell").write_text("bad")
        watch.expect_repair("note")
        watch.finish()

    def test_an_incomplete_notifier_is_refused(self):
        self.env["BELL_BROKEN"] = "1"
        self.assertIn("needs listen, drain", self.hearth("watch", "demo", status=1).stderr)
