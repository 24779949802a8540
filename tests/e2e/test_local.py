"""Local::File, Local::Directory and Local::Symlink, on the real file system."""

import hashlib
import itertools
import os
import shutil
import stat

from harness import SOURCE, HearthCase


class PathCase(HearthCase):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        self.it = self.folder / "it"

    def one(self, kind, properties="", path="it"):
        self.template(f"""
            resources:
              it: {{type: Local::{kind}, properties: {{path: {path}, {properties}}}}}
            outputs:
              path: {{value: {{get_attr: [it, path]}}}}
            """)

    def mode(self):
        return stat.S_IMODE(self.it.lstat().st_mode)

    def made(self):
        names = (path.name for path in self.folder.iterdir())
        return sorted(name for name in names if not name.startswith(("hearth.db", "main.yaml")))

    def adopt(self, name="it", status=0):
        argv = ("import", "demo", "-t", "main.yaml", "--resource", f"it={name}")
        return self.hearth(*argv, status=status)

    def assert_no_drift(self):
        self.assertIn("0 drifted, 0 vanished", self.hearth("refresh", "demo").stdout)
        self.assertEqual(self.preview(), {})


class Life(PathCase):
    def test_a_file(self):
        self.one("File", 'content: "a\\0é"')
        self.deploy()
        self.assertEqual((self.it.read_text("utf-8"), self.mode()), ("a\0é", 0o644))
        self.assertEqual(self.resources()["it"]["physical_id"], str(self.it))
        self.assert_no_drift()

        self.it.chmod(0o640)
        self.one("File", "content: b")
        with self.it.open(encoding="utf-8") as reader:
            self.deploy()
            self.assertEqual(reader.read(), "a\0é", "it was written in place")
        self.assertEqual((self.it.read_text(), self.mode()), ("b", 0o640))

        self.one("File", "content: b", path="x" * 255)
        self.assertEqual(self.preview(), {"it": "replace"})
        self.deploy()
        self.one("File", "content: c", path="x" * 255)
        self.deploy()
        self.assertEqual(self.made(), ["x" * 255])
        self.hearth("destroy", "demo")
        self.assertEqual(self.made(), [])

    def test_each_kind_can_take_the_place_of_each_other(self):
        kinds = {
            "F": ("File", "", stat.S_ISREG),
            "D": ("Directory", "", stat.S_ISDIR),
            "S": ("Symlink", "target: nowhere", stat.S_ISLNK),
        }
        for kind, properties, is_kind in map(kinds.get, "FDSFSDF"):
            self.one(kind, properties)
            self.deploy()
            self.assertTrue(is_kind(self.it.lstat().st_mode), kind)
            self.assertEqual(self.made(), ["it"])

    def test_the_mode_is_exact_whatever_the_umask(self):
        for kind in ("File", "Directory"):
            for mode, bits in (("0777", 0o777), ("'1750'", 0o1750), ("'0700'", 0o700)):
                self.one(kind, f"mode: {mode}")
                self.deploy()
                self.assertEqual(self.mode(), bits)
                self.assert_no_drift()

    def test_another_spelling_is_no_change(self):
        self.one("File", "mode: 0644")
        self.deploy()
        (self.folder / "here").symlink_to(".")
        for mode, path in (("'644'", "./it"), ("'0644'", self.it), ("0644", "here/it")):
            self.one("File", f"mode: {mode}", path)
            self.assertEqual(self.preview(), {})

    def test_paths_stay_with_the_folder_of_the_first_deployment(self):
        self.one("File", "content: a")
        self.deploy()
        self.one("File", "content: a", path="other")
        (self.folder / "sub").mkdir()
        argv = ("deploy", "demo", "-t", "../main.yaml", "--db", self.db)
        self.hearth(*argv, cwd=self.folder / "sub")
        self.assertEqual(self.made(), ["other", "sub"])

    def test_secret_content_is_never_shown_and_leaves_the_path_public(self):
        self.template("""
            parameters:
              key: {type: string, hidden: true, default: opensesame}
            resources:
              it: {type: Local::File, properties: {path: it, content: {get_param: key}}}
            outputs:
              path: {value: {get_attr: [it, path]}}
            """)
        self.deploy()
        self.it.write_text("opensesame2")
        self.assertNotIn("opensesame", self.hearth("refresh", "demo").stdout)
        self.deploy()
        self.assertEqual(self.it.read_text(), "opensesame")
        self.assertEqual(self.resources()["it"]["physical_id"], str(self.it))
        self.assertIn(str(self.it), self.hearth("outputs", "demo").stdout)

    def test_bad_properties_are_refused(self):
        for mode in ("644", "400", "'0999'", "'17777'", "rw", "''", "[1]", "true"):
            self.one("File", f"mode: {mode}")
            self.assertIn("mode must be", self.deploy(status=1).stderr)
        for path in ("''", '"a\\0b"'):
            self.one("File", path=path)
            self.assertIn("path must be", self.deploy(status=1).stderr)
        self.one("File", path="absent/it")
        self.assertIn("its folder does not exist", self.deploy(status=1).stderr)
        self.assertEqual(self.made(), [])


class OtherPeoplesThings(PathCase):
    def test_what_differs_is_refused_and_survives_destroy(self):
        self.it.write_text("theirs")
        for kind, properties in (
            ("File", "content: ours"),
            ("File", "content: theirs, mode: '0600'"),
            ("Directory", ""),
            ("Symlink", "target: x"),
        ):
            self.one(kind, properties)
            self.assertIn("import", self.deploy(status=1).stderr)
            self.hearth("destroy", "demo")
            self.assertEqual((self.it.read_text(), self.mode()), ("theirs", 0o644))

    def test_what_is_identical_is_taken_on_untouched(self):
        self.it.write_text("same")
        inode = self.it.stat().st_ino
        self.one("File", "content: same")
        self.deploy()
        self.hearth("deploy", "demo", "--replace", "it")
        self.assertEqual(self.it.stat().st_ino, inode)

    def test_an_import_shows_only_true_differences(self):
        self.it.write_text("same")
        self.one("File", "content: same, mode: '644'")
        self.assertIn("there is no", self.adopt("absent", status=1).stderr)
        self.adopt("./it")
        self.assertEqual(self.resources()["it"]["physical_id"], str(self.it))
        self.assert_no_drift()

    def test_ignored_content_that_is_not_text_is_never_rewritten(self):
        self.it.write_bytes(b"\xff\xfe")
        self.template("""
            resources:
              it:
                type: Local::File
                properties: {path: it, mode: '0600'}
                lifecycle: {ignore_changes: [content]}
            """)
        self.adopt()
        self.deploy()
        self.assertEqual((self.it.read_bytes(), self.mode()), (b"\xff\xfe", 0o600))

    def test_a_directory_is_deleted_only_when_it_is_empty(self):
        self.one("Directory")
        self.deploy()
        theirs = self.write("it/theirs", "data")
        self.assertIn("not empty", self.hearth("destroy", "demo", status=1).stderr)
        theirs.unlink()
        self.hearth("destroy", "demo")
        self.assertEqual(self.made(), [])

    def test_a_directory_that_was_in_use_stays(self):
        theirs = self.write("it/theirs", "data")
        self.one("Directory")
        self.deploy()
        self.hearth("destroy", "demo")
        self.assertEqual(theirs.read_text(), "data")

    def test_no_symlink_is_followed_to_update_or_delete(self):
        theirs = self.write("theirs/it", "data")
        for link, target in (("ours", "theirs"), ("ours/it", theirs)):
            (self.folder / "ours").mkdir()
            self.one("File", "content: a", path="ours/it")
            self.deploy()
            (self.folder / link).rename(self.folder / f"moved-{len(link)}")
            (self.folder / link).symlink_to(target)
            self.one("File", "content: b", path="ours/it")
            self.deploy(status=1 if link == "ours" else 0)
            self.hearth("destroy", "demo")
            self.assertEqual(theirs.read_text(), "data")
            (self.folder / link).unlink(missing_ok=True)

    def test_a_file_in_the_place_of_a_symlink_is_left_alone(self):
        self.one("Symlink", "target: a")
        self.deploy()
        self.it.unlink()
        self.it.write_text("theirs")
        self.one("Symlink", "target: b")
        self.assertIn("another kind", self.deploy(status=1).stderr)
        self.hearth("destroy", "demo")
        self.assertEqual(self.it.read_text(), "theirs")


class Drift(PathCase):
    def test_a_refresh_finds_it_and_the_next_deployment_repairs_it(self):
        self.one("File", "content: a, mode: '0640'")
        self.deploy()
        for damage, action in (
            (lambda: self.it.write_text("b"), "update"),
            (lambda: self.it.write_bytes(b"\xff"), "update"),
            (lambda: self.it.chmod(0o666), "update"),
            (self.it.unlink, "create"),
        ):
            damage()
            self.hearth("refresh", "demo")
            self.assertEqual(self.preview(), {"it": action})
            self.deploy()
            self.assertEqual((self.it.read_text(), self.mode()), ("a", 0o640))

    def test_a_symlink_is_read_and_not_followed(self):
        self.one("Symlink", "target: main.yaml")
        self.deploy()
        self.assert_no_drift()
        self.it.unlink()
        self.it.symlink_to("elsewhere")
        self.deploy("--refresh")
        self.assertEqual(os.readlink(self.it), "main.yaml")
        self.hearth("destroy", "demo")
        self.assertTrue((self.folder / "main.yaml").exists())

    def test_a_pipe_or_a_device_at_the_path_is_neither_opened_nor_removed(self):
        formats = [stat.S_IFIFO] + ([] if os.geteuid() else [stat.S_IFCHR])
        changes = {
            "File": ("", "content: new"),
            "Directory": ("", "mode: '0700'"),
            "Symlink": ("target: a", "target: b"),
        }
        for found, (kind, (before, after)) in itertools.product(formats, changes.items()):
            self.one(kind, before)
            self.deploy()
            (self.it.rmdir if kind == "Directory" else self.it.unlink)()
            os.mknod(self.it, found | 0o600, os.stat("/dev/zero").st_rdev)
            self.one(kind, after)
            self.assertIn("another kind of thing", self.deploy(status=1).stderr)
            self.assertIn("another kind of thing", self.deploy("--replace", "it", status=1).stderr)
            self.assertIn("1 vanished", self.hearth("refresh", "demo").stdout)
            self.assertIn("another kind of thing", self.deploy(status=1).stderr)
            self.hearth("destroy", "demo")
            self.adopt(status=1)
            self.assertEqual(stat.S_IFMT(self.it.lstat().st_mode), found)
            self.it.unlink()

    def test_what_has_vanished_can_be_updated_and_destroyed(self):
        self.one("Directory", "mode: '0700'")
        self.deploy()
        self.it.rmdir()
        self.one("Directory", "mode: '0750'")
        self.deploy()
        self.assertEqual(self.mode(), 0o750)
        self.it.rmdir()
        self.hearth("destroy", "demo")


class Crashes(PathCase):
    def interrupt(self):
        """Turns the row into what it was while the create ran."""
        self.sql("UPDATE resources SET status = 'CREATE_IN_PROGRESS', physical_id = NULL")

    def test_an_interrupted_create_is_found(self):
        self.one("File", "content: a")
        self.deploy()
        self.interrupt()
        self.hearth("destroy", "demo")
        self.assertEqual(self.made(), [])

    def test_what_another_made_after_an_interruption_is_not_claimed(self):
        self.one("File", "content: a")
        self.deploy()
        self.interrupt()
        self.it.write_text("theirs")
        self.hearth("destroy", "demo")
        self.assertEqual(self.it.read_text(), "theirs")

    def test_a_directory_interrupted_before_its_chmod_is_finished(self):
        self.one("Directory", "mode: '0777'")
        self.deploy()
        self.interrupt()
        self.it.chmod(0o755)
        self.deploy()
        self.assertEqual(self.mode(), 0o777)

    def test_a_temporary_file_is_swept_but_not_by_a_preview(self):
        stray = ".hearth-" + hashlib.sha256(b"it").hexdigest()[:16]
        self.one("File", "content: a")
        self.deploy()
        for command, left in (("deploy", ["it"]), ("destroy", [])):
            self.write(stray, "b")
            self.sql("UPDATE resources SET status = 'UPDATE_IN_PROGRESS'")
            self.preview()
            self.assertEqual(self.made(), [stray, "it"])
            self.hearth(command, "demo")
            self.assertEqual(self.made(), left)

    def test_a_kill_among_many_writes_leaves_only_whole_files(self):
        self.template("""
            parameters:
              text: {type: string}
            resources:
              many:
                type: OS::Heat::ResourceGroup
                properties:
                  count: 60
                  resource_def:
                    type: Local::File
                    properties: {path: f%index%, content: {get_param: text}}
            """)
        first = self.folder / "f0"
        for text in ("a" * 9000, "b" * 9000):
            process = self.start("deploy", "demo", "-t", "main.yaml", "--parameter", f"text={text}")
            self.wait_until(lambda text=text: first.exists() and first.read_text() == text)
            process.kill()
            process.wait()
            self.assertEqual({path.stat().st_size for path in self.folder.glob("f*")}, {9000})
            self.deploy("--parameter", f"text={text}")
            self.assertEqual([(self.folder / n).read_text() for n in self.made()], [text] * 60)
        self.hearth("destroy", "demo")
        self.assertEqual(self.made(), [])


class Example(PathCase):
    def test_the_site_is_released_and_destroyed_without_a_trace(self):
        site = self.folder / "demo-site"
        self.hearth("deploy", "demo", "-t", SOURCE / "examples/local/main.yaml")
        token = self.json("outputs", "demo")["admin_token"]
        for change in ("release=2", "title=Changed"):
            self.hearth("deploy", "demo", "--parameter", change)
            self.assertEqual(sorted(os.listdir(site)), ["current", "release-2", "site.env"])
            digest = hashlib.sha256((site / "current/index.html").read_bytes()).hexdigest()
            self.assertEqual((site / "current/SHA256SUMS").read_text(), f"{digest}  index.html\n")
        shutil.rmtree(site)
        self.hearth("deploy", "demo", "--refresh")
        self.assertIn("<h1>Changed</h1>", (site / "current/index.html").read_text())
        self.assertEqual((site / "site.env").read_text(), f"ADMIN_TOKEN={token}\n")
        self.hearth("destroy", "demo")
        self.assertEqual(self.made(), [])
