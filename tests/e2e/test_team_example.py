"""Plays the workflow of examples/project. Each job has a new clone, which is then removed."""

import re
import shutil
from contextlib import contextmanager

from harness import BUILD, SOURCE, HearthCase

EXAMPLE = SOURCE / "examples" / "project"
WORKFLOW = (EXAMPLE / ".github" / "workflows" / "hearth.yml").read_text()
PASSWORD = "Quartz7Heron"


def commands_of(job):
    """Those of its steps that have no condition."""
    text = re.search(rf"(?ms)^  {job}:\n(.*?)(?=^  \w|\Z)", WORKFLOW)[1]
    return re.findall(r"(?m)^ +- run: (.*)", text)


class Workflow(HearthCase):
    def setUp(self):
        super().setUp()
        self.origin, self.clones = self.folder / "origin", 0
        shutil.copytree(EXAMPLE, self.origin, copy_function=shutil.copyfile)
        for folder in self.origin, *self.origin.glob("**/"):
            folder.chmod(0o755)
        self.env.update(
            PATH=f"{BUILD}:{self.env['PATH']}",
            HEARTH_DB=str(self.db),
            HEARTH_KEY="k" * 64,
            HEARTH_KEY_FILE=str(self.write("key", "k" * 64)),
            GITHUB_STEP_SUMMARY=str(self.folder / "summary"),
        )
        self.shell("git init --quiet", self.origin)
        self.commit()

    def shell(self, command, folder, status=0, **variables):
        env = self.env | variables
        done = self.execute("bash", "-ec", command, status=status, cwd=folder, env=env)
        self.assertNotIn(PASSWORD, done.stdout + done.stderr)
        return done.stderr

    def commit(self, name=None, old="", new=""):
        if name:
            text = (self.origin / name).read_text()
            self.assertIn(old, text)
            (self.origin / name).write_text(text.replace(old, new))
        self.git("add", "-A", cwd=self.origin)
        self.git("commit", "--quiet", "-m", "change", cwd=self.origin)

    @contextmanager
    def clone(self):
        self.clones += 1
        folder = self.folder / f"runner-{self.clones}"
        self.shell(f"git clone --quiet origin {folder}", self.folder)
        yield folder
        shutil.rmtree(folder)

    def play(self, job, folder, stack, **variables):
        for command in commands_of(job):
            self.shell(command, folder, STACK=stack, HEARTH_KEY_FILE=".hearth-key", **variables)

    def ship(self, stack):
        """Gives the steps that the review has shown, and all its text."""
        with self.clone() as folder:
            self.play("review", folder, stack, DATABASE_PASSWORD=PASSWORD)
            review, plan = (folder / "preview.md").read_text(), (folder / "plan").read_bytes()
        self.assertNotIn(PASSWORD.encode(), review.encode() + plan)
        with self.clone() as folder:
            (folder / "plan").write_bytes(plan)
            self.play("apply", folder, stack)
        rows = re.findall(r"(?m)^\| \**(\w+)[^|]*\| `(.*?)` \|", review)
        return {path: action for action, path in rows}, review

    def ids(self, stack):
        return {row["path"]: row["physical_id"] for row in self.json("resources", stack)}

    def test_from_the_first_deployment_to_a_refused_destroy(self):
        for stack in "network", "staging", "production":
            self.assertEqual(set(self.ship(stack)[0].values()), {"create"})
        self.assertEqual(self.ship("production")[1], "### `production`: no changes\n")
        first, staging = self.ids("production"), self.ids("staging")

        self.commit("migrate.sh", "schema 1", "schema 2")
        steps, review = self.ship("production")
        self.assertEqual(steps, {"migration": "replace"})
        self.assertRegex(review, '(?m)^- +echo "schema 1"\n\\+ +echo "schema 2"$')
        self.assertEqual(self.json("outputs", "production", "schema").strip(), "schema 2")

        self.commit("app.yaml", "  server:\n", "  web:\n    lifecycle: {moved_from: server}\n")
        self.assertEqual(self.ship("production")[0], {"web": "update"})
        self.assertEqual(self.ids("production")["web"], first["server"])

        self.commit("production.yaml", "    cart: {size: 100}\n")
        steps, review = self.ship("production")
        gone = {"database/cart", "database/cart/instance", "database/cart/login"}
        self.assertEqual(steps, {"database": "update"} | dict.fromkeys(gone, "delete"))
        self.assertIn("postgresql://cart.internal", review)
        kept = {
            path: each for path, each in first.items() if "database" in path and path not in gone
        }
        self.assertEqual(
            {path: each for path, each in self.ids("production").items() if "database" in path},
            kept,
        )
        self.assertEqual(self.ids("staging"), staging)

        with self.clone() as folder:
            refusal = self.shell("hearth destroy network", folder, status=1)
            self.assertIn("staging/network, production/network", refusal)
            for stack in "production", "staging", "network":
                self.shell(f"hearth destroy {stack}", folder)
        self.assertEqual(self.json("list"), [])
