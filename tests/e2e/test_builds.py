"""Plugin builds and their compatible sets."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import time

from harness import SOURCE, TEST_PLUGINS, HearthCase

GUIDE = (SOURCE / "docs" / "builds.md").read_text(encoding="utf-8")


class BuildsCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.cache = self.folder / "cache" / "hearth" / "bundles"
        self.template("""
            plugins: [versioned]
            resources:
              inner: {type: inner.yaml}
            outputs:
              version: {value: {get_attr: [inner, version]}}
        """)
        self.template(
            """
            plugins: [versioned]
            resources:
              value: {type: OS::Heat::Value, properties: {value: {version: }}}
            outputs:
              version: {value: {get_attr: [value, value]}}
            """,
            "inner.yaml",
        )

    def plugins(self, version):
        """A plugin folder whose code gives this version."""
        self.write(f"v{version}/about/version", version)
        shutil.copy(TEST_PLUGINS / "versioned.so", self.folder / f"v{version}")
        return f"v{version}"

    def add(self, name, *argv):
        return self.json("build", "add", name, "--plugin-dir", self.plugins(name), *argv)

    def runs_on(self, stack, *argv):
        return self.json("deploy", stack, "-t", "main.yaml", *argv)["outputs"]["version"]

    def sets(self, *argv):
        """Each set's builds. A star marks the default ones, and a ! the default set."""
        return [
            " ".join(build["id"] + "*" * build["default"] for build in each["builds"])
            + "!" * each["default"]
            for each in self.json("build", "list", *argv)["sets"]
        ]

    def refused(self, line, words, status=1):
        self.assertIn(words, self.hearth(*shlex.split(line), status=status).stderr)

    def worker(self, name, build, bundles, seconds=600):
        now = int(time.time() * 1000)
        row = name, build, " ".join(bundles), now, now + seconds * 1000
        self.sql("INSERT INTO workers VALUES (?, ?, ?, ?, ?)", *row)


class Sets(BuildsCase):
    def tearDown(self):
        self.hearth("db", "check")

    def test_the_guide_does_what_it_says(self):
        for version in "1.0", "1.1", "2.0":
            self.plugins(version)
        lines = re.findall(r"(?m)^hearth ([^#\n]*)(?:# runs on (\S+))?", GUIDE.split("```")[1])
        self.assertGreater(len(lines), 10)
        for line, version in lines:
            result = self.json(*line.split())
            self.assertEqual(result.get("outputs", {}).get("version", ""), version, line)
        self.assertEqual(self.sets(), ["2.0*!"])

    def test_order_and_ids_outlast_promotions(self):
        first = self.add("z")["set"]
        second = self.add("b")["set"]
        self.assertEqual(self.add("a", "--compatible-with", "z")["set"], first)
        self.assertEqual(self.sets(), ["z a*", "b*!"])
        self.add("y", "--compatible-with", "z", "--make-default")
        self.assertEqual(self.sets(), ["z a y*!", "b*"])
        self.hearth("build", "promote", "b")
        self.hearth("build", "promote", "a")
        self.assertEqual(self.sets(), ["z a* y!", "b*"])
        self.hearth("build", "promote-set", "b")
        self.hearth("build", "remove", "z")
        self.assertEqual(self.sets(), ["a* y", "b*!"])
        self.assertEqual(
            [each["id"] for each in self.json("build", "list")["sets"]], [first, second]
        )

    def test_max_sets_keeps_the_default_and_the_newest(self):
        for name in "abcd":
            self.add(name)
        self.hearth("build", "promote-set", "b")
        self.assertEqual(self.sets("--max-sets", 1), ["b*!"])
        self.assertEqual(self.sets("--max-sets", 2), ["b*!", "d*"])
        self.assertEqual(self.sets("--max-sets", 9), ["a*", "b*!", "c*", "d*"])

    def test_the_list_shows_who_when_stacks_and_live_workers(self):
        old = self.add("a")["bundle"]
        new = self.add("b", "--compatible-with", "a")["bundle"]
        self.runs_on("two")
        self.runs_on("one")
        self.worker("behind", "a", [old])
        self.worker("fetched\x1b", "a", [old, new])
        self.worker("dead", "b", [new], seconds=-1)
        listed = self.json("build", "list")
        (only,) = listed["sets"]
        self.assertEqual((only["stacks"], only["workers"]), (["one", "two"], ["fetched\x1b"]))
        self.assertEqual([each["name"] for each in listed["workers"]], ["behind", "fetched\x1b"])
        signed = rf"since 20\S+Z, by \S+ on {os.uname().nodename}"
        shown = self.hearth("build", "list").stdout
        self.assertRegex(shown, rf"Set {only['id']}, the default {signed}\n")
        self.assertRegex(
            shown, rf"\na +{old[:12]} +20\S+Z +\S+ on \S+\nb +{new[:12]} .* {signed}\n"
        )
        self.assertIn("Stacks: one, two\nWorkers: fetched", shown)
        self.assertNotIn("\x1b", shown)
        self.hearth("build", "promote", "a")
        self.assertIn("Workers: behind, fetched", self.hearth("build", "list").stdout)

    def test_remove_refuses_what_is_needed_and_leaves_nothing(self):
        self.add("a")
        self.add("b", "--compatible-with", "a")
        self.runs_on("demo")
        self.worker("busy", "a", [])
        self.refused("build remove b", "its set's default")
        self.refused("build remove a", "needed by the worker busy")
        self.sql("UPDATE workers SET expires_at = 1")
        self.hearth("build", "remove", "a")
        self.add("c")
        self.refused("build remove b", "needed by the stack demo")
        self.refused("build remove c", "promote-set")
        shutil.rmtree(self.cache)
        self.assertEqual(self.runs_on("demo"), "b", "the file that it shared with a is still there")
        self.hearth("destroy", "demo")
        self.hearth("build", "remove", "b")
        self.hearth("build", "remove", "c")
        self.assertEqual(self.sql("SELECT digest FROM blobs UNION SELECT id FROM build_sets"), [])
        self.assertEqual(self.runs_on("demo", "--plugin-dir", self.plugins("path")), "path")

    def test_duplicate_and_unknown_ids_are_refused(self):
        self.add("release-1")
        self.refused("build add release-1 --plugin-dir vrelease-1", "already")
        for line in (
            "build add x --plugin-dir vrelease-1 --compatible-with",
            "build promote",
            "build promote-set",
            "build remove",
            "deploy demo -t main.yaml --build",
        ):
            self.refused(f"{line} release-2", 'no build "release-2". Did you mean "release-1"?')
        self.assertEqual((self.sets(), self.json("list")), (["release-1*!"], []))

    def test_the_limits_on_sets_and_builds(self):
        self.add("a")
        count = "WITH RECURSIVE n (i) AS (SELECT ? UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
        builds = "INSERT INTO builds (id, number, set_id, digest, added_by, added_at, is_default) "
        sets = "INSERT INTO build_sets (id, number) SELECT 's' || i, -i FROM n"
        self.sql(count + sets, 1, 98)
        self.sql(count + builds + "SELECT 'b' || i, -i, 's' || i, '', '', 1, 1 FROM n", 1, 98)
        self.add("hundredth")
        self.refused("build add x --plugin-dir va", "limit of 100 sets")
        self.sql(count + builds + "SELECT 'b' || i, -i, 's1', '', '', 1, 0 FROM n", 101, 999)
        self.add("thousandth", "--compatible-with", "a")
        self.refused("build add x --plugin-dir va --compatible-with a", "limit of 1000 builds")

    def test_racing_adds_each_get_a_turn(self):
        self.add("a")
        racers = [self.start("build", "add", name, "--plugin-dir", "va") for name in "bcdbcd"]
        self.assertEqual(sorted(racer.wait() for racer in racers), [0, 0, 0, 1, 1, 1])
        self.assertEqual(sorted("".join(self.sets())), sorted("a*b*c*d*!"))


class Pinning(BuildsCase):
    def tearDown(self):
        self.hearth("db", "check")

    def stamps(self, stack="demo"):
        """Of the latest deployment."""
        events = self.json("events", stack)
        last = [event for event in events if event["deployment"] == events[-1]["deployment"]]
        return {(event["build"], event["bundle"]) for event in last}

    def test_a_stack_needs_only_the_database(self):
        added = self.add("a")
        shutil.rmtree(self.folder / "va")
        self.assertEqual(self.runs_on("demo"), "a")
        self.assertEqual(self.stamps(), {("a", added["bundle"])})
        self.assertEqual(self.json("show", "demo")["build_set"], added["set"])
        self.add("b")
        self.assertEqual(self.json("eval", "demo/inner", "{version: }"), "a")
        self.assertEqual(self.preview(), {})
        self.assertIn("inner/value", self.preview("--build", "b"))
        self.hearth("refresh", "demo")
        self.assertEqual(self.stamps(), {("a", added["bundle"])})

    def test_a_stack_from_before_stays_on_the_plugin_path(self):
        self.env["HEARTH_PLUGIN_PATH"] = self.plugins("path")
        self.assertEqual(self.runs_on("demo"), "path")
        self.add("a")
        self.assertEqual(self.runs_on("demo"), "path")
        self.assertEqual(self.stamps(), {(None, None)})
        self.assertEqual(self.runs_on("demo", "--build", "a"), "a")
        self.assertIn("from the build a, and not from --plugin-dir", self.deploy().stderr)
        self.assertEqual(self.json("render", "-t", "main.yaml"), {"version": "path"})

    def test_a_build_has_the_bundled_plugins_and_no_others(self):
        self.add("a")
        self.template("resources: {f: {type: Local::File, properties: {path: f, content: x}}}")
        self.deploy()
        self.template("plugins: [effects]")
        line = f"deploy demo -t main.yaml --plugin-dir {TEST_PLUGINS}"
        self.refused(line, "effects.so is not in the stack's build")

    def test_a_move_names_a_set_and_is_stored_though_nothing_else_changes(self):
        self.add("a")
        self.add("b", "--compatible-with", "a")
        self.add("c")
        self.template("resources: {}")
        self.deploy()
        self.assertIn("build b, which is the default", self.deploy("--build", "a").stderr)
        self.assertEqual(
            [each["stacks"] for each in self.json("build", "list")["sets"]], [["demo"], []]
        )

    def test_a_move_stands_after_a_failure_but_not_after_a_refusal(self):
        old = self.add("a")["set"]
        self.runs_on("demo")
        new = self.add("b")
        self.template("resources: {x: {type: No::Such}}")
        self.deploy("--build", "b", status=1)
        self.assertEqual(self.json("show", "demo")["build_set"], old)
        self.template("resources: {x: {type: OS::Heat::TestResource, properties: {fail: true}}}")
        self.assertIn(
            "rolled back", self.deploy("--build", "b", "--enable-rollback", status=1).stderr
        )
        self.assertEqual(self.json("show", "demo")["build_set"], new["set"])
        self.assertEqual(self.stamps(), {("b", new["bundle"])})

    def test_a_saved_plan_keeps_the_move(self):
        self.add("a")
        self.runs_on("demo")
        self.add("b")
        self.hearth("preview", "demo", "--build", "b", "--out", "plan")
        self.refused("deploy demo --plan plan --build a", "saved plan", status=2)
        self.assertEqual(self.json("deploy", "demo", "--plan", "plan")["outputs"], {"version": "b"})

    def test_no_stack_is_pinned_to_a_set_that_went_while_it_was_read(self):
        self.add("a")
        text = (self.folder / "main.yaml").read_text()
        os.mkfifo(self.folder / "slow.yaml")
        deploying = self.start("deploy", "demo", "-t", "slow.yaml")
        with (self.folder / "slow.yaml").open("w") as pipe:
            self.hearth("build", "remove", "a")
            pipe.write(text)
        self.assertIn("has just been removed", deploying.communicate()[1])
        self.assertEqual((deploying.returncode, self.json("list")), (1, []))

    def test_commands_that_only_look_run_no_stored_code(self):
        self.add("a")
        self.assertFalse((self.folder / "loaded").exists())
        self.runs_on("demo")
        (self.folder / "loaded").unlink()
        shutil.rmtree(self.cache)
        for line in (
            *(
                f"{verb} demo"
                for verb in ["show", "resources", "outputs", "events", "history", "graph"]
            ),
            *("list", "metadata demo/inner", "build list", "db check", "plugins", "types"),
        ):
            self.hearth(*line.split())
        self.assertFalse((self.folder / "loaded").exists() or self.cache.exists())


class Bundles(BuildsCase):
    def test_the_digest_is_the_one_in_the_guide(self):
        folder = self.folder / self.plugins("a")
        for name in "-dash", ".hidden", "Zoë x", "about.txt", "about/deep/er":
            self.write(f"va/{name}", name * (name != ".hidden"))
        (folder / "link").symlink_to("about")
        (command,) = re.findall(r"(?m)^    (find .*)", GUIDE)
        printed = subprocess.check_output(command, shell=True, cwd=folder, text=True)
        self.assertEqual(self.add("a")["bundle"], printed.split()[0])
        self.assertEqual(self.runs_on("demo"), "a")

    def test_a_damaged_cache_is_unpacked_again(self):
        unpacked = self.cache / self.add("a")["bundle"]
        self.runs_on("demo")
        (unpacked / "about" / "version").unlink()
        (unpacked / "about" / "version").write_text("damaged")
        self.assertEqual(self.runs_on("demo"), "a")
        (unpacked / "local.so").touch()
        self.assertEqual(self.runs_on("demo"), "a")
        self.assertEqual(sorted(os.listdir(unpacked)), ["about", "versioned.so"])

    def test_many_unpack_the_same_at_once(self):
        digest = self.add("a")["bundle"]
        racers = [self.start("deploy", f"s{i}", "-t", "main.yaml") for i in range(6)]
        for racer in racers:
            complaint = racer.communicate()[1]
            self.assertEqual(racer.returncode, 0, complaint)
        self.assertEqual(os.listdir(self.cache), [digest])

    def test_a_bundle_damaged_in_the_database_is_not_loaded(self):
        digest = self.add("a")["bundle"]
        version = hashlib.sha256(b"a").hexdigest()
        escape = hashlib.sha256(f"{version}  ../../x\n".encode()).hexdigest()
        for statements in (
            [f"UPDATE blobs SET content = 'b' WHERE digest = '{version}'"],
            [
                f"UPDATE blobs SET content = 'a' WHERE digest = '{version}'",
                "UPDATE builds SET digest = '..'",
            ],
            [
                f"UPDATE builds SET digest = '{digest}'",
                "DELETE FROM blob_uses WHERE path LIKE '%.so'",
            ],
            [f"UPDATE builds SET digest = '{escape}'", "UPDATE blob_uses SET path = '../../x'"],
        ):
            for statement in statements:
                self.sql(statement)
            self.refused("deploy demo -t main.yaml", "the build a cannot be loaded")
            self.assertFalse((self.folder / "loaded").exists() or self.cache.parent.exists())

    def test_a_cache_that_cannot_be_written_is_named(self):
        self.add("a")
        self.write("cache", "a file")
        self.refused("deploy demo -t main.yaml", "XDG_CACHE_HOME")

    def test_with_a_key_the_files_are_sealed_and_the_digest_is_the_same(self):
        digest = self.add("plain-to-see", "--db", "clear.db")["bundle"]
        self.env["HEARTH_KEY_FILE"] = str(self.write("key", "k" * 32))
        self.assertEqual(self.add("plain-to-see")["bundle"], digest)
        self.assertEqual(self.runs_on("demo"), "plain-to-see")
        for (content,) in self.sql("SELECT content FROM blobs"):
            self.assertNotRegex(bytes(content), b"plain-to-see|hearth_plugin_init")

    def test_bad_input_makes_no_database(self):
        folder = self.folder / self.plugins("a")
        for name in "'a b'", "_a", "x" * 256, "''":
            self.refused(f"build add {name} --plugin-dir va", "cannot be a build's id")
        self.refused("build add a", "--plugin-dir", status=2)
        self.refused("build add a --plugin-dir va --plugin-dir .", "one folder", status=2)
        self.refused("build add a --plugin-dir absent", "absent")
        self.refused("build add a --plugin-dir va --compatible-with b", "no database")
        self.refused("deploy demo -t main.yaml --build a", 'no build "a"')
        odd = folder / "odd"
        for make, words in (
            (lambda: os.mkfifo(odd), "neither a file nor a folder"),
            (lambda: odd.symlink_to("nowhere"), "cannot read va/odd"),
            (lambda: odd.symlink_to("."), "cannot read va/odd/odd"),
            (lambda: (odd.touch(), os.truncate(odd, 257 << 20)), "limit of 256 MiB"),
        ):
            make()
            self.refused("build add a --plugin-dir va", words)
            odd.unlink()
        self.write("lines/a\nb", "")
        self.refused("build add a --plugin-dir lines", "control character")
        for number in range(1001):
            self.write(f"many/{number}", "")
        self.refused("build add a --plugin-dir many", "limit of 1000 files")
        self.assertEqual(self.json("build", "list"), {"sets": [], "workers": []})
        self.assertFalse(self.db.exists())


class Rehearsals(BuildsCase):
    def setUp(self):
        super().setUp()
        self.add("1")
        self.runs_on("one")
        self.runs_on("two")

    def test_a_dry_run_previews_each_stack_and_stores_nothing(self):
        stored = self.stored_bytes()
        stacks = self.add("2", "--compatible-with", "1", "--dry-run")["stacks"]
        self.assertEqual([stack["stack"] for stack in stacks], ["one", "two"])
        (step,) = stacks[0]["steps"]
        self.assertEqual(step["path"], "inner/value")
        self.assertIn("follows from the build 2 taking the place of 1", step["reasons"][0])
        self.assertEqual(self.add("3", "--dry-run")["stacks"], [])
        self.assertEqual(self.stored_bytes(), stored)
        self.refused("build add 1 --plugin-dir v1 --dry-run", "a build 1 already")

    def test_a_dry_run_of_a_promotion(self):
        self.add("2", "--compatible-with", "1")
        self.hearth("build", "promote", "1", "--dry-run", "--exit-code")
        self.runs_on("one")
        done = self.hearth("build", "promote", "1", "--dry-run", "--exit-code", status=3)
        self.assertIn("would change 1 of the 2 stacks", done.stdout)
        self.assertEqual(self.sets(), ["1 2*!"])

    def test_a_build_that_breaks_a_stack_fails_its_dry_run(self):
        (self.folder / "empty").mkdir()
        line = "build add 2 --plugin-dir empty --compatible-with 1 --dry-run"
        self.refused(line, "2 of them cannot be previewed")

    def test_the_history_says_that_a_build_caused_a_step(self):
        self.add("2", "--compatible-with", "1")
        self.hearth("refresh", "one")
        self.runs_on("one")
        (step,) = self.json("history", "one", "3")["steps"]
        self.assertIn("the build 2 taking the place of 1", step["reasons"][0])
