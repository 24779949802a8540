"""refresh, and --refresh."""

import json

from effects import EffectsCase, attr, file, ref, resource, thing


class Refresh(EffectsCase):
    def drift(self, *argv, status=0):
        found = self.json("refresh", "demo", *argv, status=status)["drift"]
        return {step["path"]: step["action"] for step in found}

    def tamper(self, path, **properties):
        stored = self.object_of(path)
        stored.write_text(json.dumps(json.loads(stored.read_text()) | properties))

    def test_without_drift_no_row_changes(self):
        self.given(a=thing("a", value={"k": [1]}), page=file("page", "text"))
        before = self.rows()
        self.assertEqual(self.drift("--exit-code"), {})
        self.assertEqual(self.rows(), before)

    def test_drift_is_reported_and_the_next_deploy_puts_it_right(self):
        self.stack("child.yaml", edited=file("edited", "ours"), lost=file("lost", "ours"))
        self.given(child=resource("child.yaml"))
        edited, lost = self.write("edited", "theirs"), self.folder / "lost"
        lost.unlink()
        self.assertEqual(self.preview(), {})
        report = self.hearth("refresh", "demo", "--exit-code", status=3).stdout
        self.assertIn('content: "ours" -> "theirs"', report)
        self.assertIn("1 drifted, 1 vanished", report)
        self.assertEqual((edited.read_text(), lost.exists()), ("theirs", False))
        self.assertEqual(self.preview(), {"child/edited": "update", "child/lost": "create"})
        self.deploy()
        self.assertEqual((edited.read_text(), lost.read_text()), ("ours", "ours"))

    def test_preview_reads_and_stores_nothing_and_deploy_mends_in_one_run(self):
        self.given(a=thing("a", value=1), b=thing("b"), user=thing("user", value=ref("b")))
        self.tamper("a", value=2)
        self.object_of("b").unlink()
        before = self.rows()
        self.assertEqual(
            self.preview("--refresh"), {"a": "update", "b": "create", "user": "update"}
        )
        self.assertEqual(self.rows(), before)
        self.assertIn("Changed outside hearth", self.deploy("--refresh").stdout)
        self.assertEqual(self.world(), ["a=1", "b", f"user={self.ids()['b']}"])

    def test_drift_that_is_ignored_reaches_dependents_and_outputs(self):
        self.given(
            outputs={"seen": attr("a")},
            a=thing("a", value=1, lifecycle={"ignore_changes": ["value"]}),
            user=thing("user", value=attr("a")),
        )
        self.tamper("a", value=2)
        self.deploy("--refresh")
        self.assertEqual(self.world(), ["a=2", "user=2"])
        self.assertEqual(self.json("outputs", "demo"), {"seen": 2})

    def test_dependencies_are_repaired_around_what_has_vanished(self):
        self.given(a=thing("a"), b=thing("b", depends_on="a"), c=thing("c", depends_on="b"))
        self.object_of("b").unlink()
        self.assertEqual(self.drift(), {"b": "delete"})
        self.assertEqual(self.resources()["c"]["depends_on"], ["a"])
        self.assertIn("c", self.refused("destroy", "demo", "--target", "a"))
        self.deploy()
        self.assertEqual(self.resources()["c"]["depends_on"], ["b"])

    def test_reads_run_at_once_whatever_depends_on_what(self):
        self.stack("child.yaml", b=thing("b"))
        self.given(a=thing("a"), child=resource("child.yaml", depends_on="a"))
        refresh = self.start_until(["read a", "read b"], "refresh", "demo")
        self.release("read a", "read b")
        self.finish(refresh)

    def test_a_failed_read_drops_nothing(self):
        self.given(a=thing("a"), b=thing("b"))
        self.object_of("b").unlink()
        self.tell("fail", "read a")
        self.assertIn("a: told to fail", self.refused("refresh", "demo"))
        self.hearth("refresh", "demo", "--continue-on-error", status=1)
        self.assertEqual(list(self.resources()), ["a"])

    def test_a_pending_delete_that_has_vanished_is_not_revived(self):
        self.given(a=thing("old"))
        old = self.object_of("a")
        self.stack(a=thing("new"))
        self.tell("fail", "create new")
        self.deploy(status=1)
        old.unlink()
        self.stack(a=thing("old"))
        self.converges(["old"], "--refresh")

    def test_it_needs_a_stack(self):
        self.hearth("refresh", "demo", status=1)
        self.assertFalse(self.db.exists())
