"""Makes released/plans-format-N.tar.xz, for test_released_plans.py:

    cd tests/e2e && python3 -m unittest freeze_plans

Each of its folders holds a saved plan, with the database and the objects that the plan was made
for. The templates are left out, since a plan has its own copy. Every case is there twice: under
plain/, and under sealed/ with a key.
"""

import os

from archives import FreezeCase
from effects import EffectsCase, attr, file, group, param, resource, thing

LARGE = "a line that makes this value worth a blob\n" * 100
HIDDEN = {"password": {"type": "string", "hidden": True}}
PASSWORD = "--parameter=password=hunter2"


class Freeze(EffectsCase, FreezeCase):
    def save(self, *argv):
        self.hearth("preview", "demo", "-t", "main.yaml", "--out", "plan", *argv)

    def plan_new(self):
        """There is no database yet, and the size of the group is not known."""
        self.write("note.txt", LARGE)
        self.write("env.yaml", "{resource_registry: {My::Child: child.yaml}, parameters: {p: env}}")
        self.stack("child.yaml", parameters=["p"], inner=thing("inner", value=param("p")))
        self.stack(
            parameters={**HIDDEN, "p": {"type": "string"}},
            outputs={"secret": attr("secret")},
            child=resource("My::Child", p=param("p")),
            secret=thing("secret", value=param("password")),
            size=thing("size", value=2),
            members=group(attr("size"), thing("member%index%")),
            page=file("page", {"get_file": "note.txt"}),
        )
        self.save("-e", "env.yaml", PASSWORD)

    def plan_second_stack(self):
        self.stack(a=thing("first"))
        self.hearth("deploy", "first", "-t", "main.yaml")
        self.stack(a=thing("second"))
        self.save()

    def plan_changes(self):
        unchanged = {"same": thing("same"), "user": thing("user", value=attr("replaced", "shape"))}
        self.stack(
            parameters=HIDDEN,
            **unchanged,
            updated=thing("updated", value=param("password")),
            replaced=thing("replaced", shape="round"),
            exclusive=thing("exclusive", "Exclusive", shape="round"),
            deleted=thing("deleted"),
            retained=thing("retained", deletion_policy="Retain"),
            before=thing("moved"),
            members=group(2, thing("member%index%")),
        )
        self.deploy("--parameter=password=swordfish")
        self.stack("child.yaml", after=thing("moved", lifecycle={"moved_from": "../before"}))
        self.stack(
            parameters=HIDDEN,
            **unchanged,
            updated=thing("updated", value=param("password")),
            replaced=thing("replaced", shape="square"),
            exclusive=thing("exclusive", "Exclusive", shape="square"),
            created=thing("created"),
            child=resource("child.yaml"),
            members=group(1, thing("member%index%")),
        )
        self.save(PASSWORD)

    def plan_targets(self):
        """From the stored input."""
        self.stack(
            parameters={"p": {"type": "string", "default": "old"}},
            target=thing("target", value=param("p")),
            dependent=thing("dependent", value=attr("target")),
            other=thing("other", value=param("p")),
            members=group(2, thing("member%index%", value=param("p"))),
            forced=thing("forced"),
        )
        self.deploy()
        selection = ["--target=target", "--target-dependents", "--target=members/*"]
        selection += ["--exclude=members/0", "--target=forced", "--replace=forced"]
        self.hearth("preview", "demo", "--parameter=p=new", *selection, "--out", "plan")

    def plan_refresh(self):
        self.given(drifted=thing("drifted", value=1), gone=thing("gone"), same=thing("same"))
        self.object_of("drifted").write_text('{"name": "drifted", "value": 2}')
        self.object_of("gone").unlink()
        self.save("--refresh")

    def plan_policy(self):
        """The value that the policy forbids is not known until the plan is applied."""
        self.stack(
            source=thing("source", "Blind", value="forbidden"),
            judged=thing("judged", value=attr("source")),
        )
        self.save("--policy=effects")

    def plan_retry(self):
        self.stack(blind=thing("blind", "Blind"))
        self.kill_in("create blind")
        (made,) = self.objects.iterdir()
        made.unlink()
        self.save("--retry-interrupted")

    def plan_build(self):
        """For a build that is not the default."""
        for name in "1.0", "2.0":
            self.write("bundle/unused.so", f"never loaded, in {name}\n")
            self.hearth("build", "add", name, "--plugin-dir", "bundle")
        self.template("resources: {value: {type: OS::Heat::Value, properties: {value: 1}}}")
        self.save("--build=1.0")

    def plan_stale(self):
        self.given(parameters=["p"], a=thing("a", value=param("p")))
        self.save("--parameter=p=planned")
        self.deploy("--parameter=p=later")

    def freeze_case(self, archive, mode, name):
        self.setUp()
        if mode == "sealed":
            self.write("key", "a key that protects nothing but this fixture\n")
            self.env["HEARTH_KEY_FILE"] = "key"
        getattr(self, f"plan_{name}")()
        if self.db.exists():
            self.anonymize()
        for kept in {"plan", "hearth.db", "key", "world"} & set(os.listdir(self.folder)):
            archive.add(self.folder / kept, f"{mode}/{name}/{kept}")

    def test_freeze(self):
        self.given()
        names = [each.removeprefix("plan_") for each in vars(Freeze) if each.startswith("plan_")]
        with self.create_archive("plans") as archive:
            for mode in "plain", "sealed":
                for name in names:
                    self.freeze_case(archive, mode, name)
