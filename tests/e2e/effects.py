"""For tests of the executor: templates as Python values, and the objects of the effects plugin."""

import json

from harness import TEST_PLUGINS, HearthCase

SECTIONS = {
    "depends_on",
    "lifecycle",
    "deletion_policy",
    "update_policy",
    "external_id",
    "metadata",
}


def resource(type_name, /, **fields):
    """Whatever is not a section of a resource is a property."""
    properties = {key: value for key, value in fields.items() if key not in SECTIONS}
    sections = {key: value for key, value in fields.items() if key in SECTIONS}
    return {"type": type_name, "properties": properties, **sections}


def thing(name, kind="Thing", **fields):
    return resource(f"Effects::{kind}", name=name, **fields)


def value(given, **fields):
    return resource("OS::Heat::Value", value=given, **fields)


def command(create, **fields):
    return resource("Local::Command", create=create, **fields)


def file(path, content="", **fields):
    return resource("Local::File", path=path, content=content, **fields)


def group(count, member, **fields):
    return resource("OS::Heat::ResourceGroup", count=count, resource_def=member, **fields)


def ref(name):
    return {"get_resource": name}


def attr(name, attribute="value"):
    return {"get_attr": [name, attribute]}


def param(name):
    return {"get_param": name}


def hot(parameters=(), outputs=None, **resources):
    """A template. A list of parameters makes each a string that is empty by default."""
    if not isinstance(parameters, dict):
        parameters = {key: {"type": "string", "default": ""} for key in parameters}
    return {
        "heat_template_version": "wallaby",
        "parameters": parameters,
        "resources": resources,
        "outputs": {key: {"value": value} for key, value in (outputs or {}).items()},
    }


class EffectsCase(HearthCase):
    """Ends each test with `db check`."""

    def setUp(self):
        super().setUp()
        self.env["HEARTH_PLUGIN_PATH"] = str(TEST_PLUGINS)
        self.objects = self.folder / "world"
        self.objects.mkdir()
        self.log = self.write("log", "")

    def tearDown(self):
        if self.db.exists():
            self.hearth("db", "check")

    def stack(self, name="main.yaml", /, parameters=(), outputs=None, **resources):
        """Writes hot() with the effects plugin."""
        template = {"heat_template_version": "wallaby", "plugins": ["effects"]}
        template |= hot(parameters, outputs, **resources)
        self.write(name, json.dumps(template, indent=1))

    def given(self, **parts):
        """Deploys a template, and forgets the steps that it took."""
        self.stack(**parts)
        self.deploy()
        self.steps()

    def tell(self, order, *steps):
        """As in tell("fail", "create a"); see effects.c."""
        for step in steps:
            self.write(f"{order}-{step.replace(' ', '-')}", "")

    def release(self, *steps):
        for step in steps:
            (order,) = self.folder.glob(f"*-{step.replace(' ', '-')}")
            order.unlink()

    def lines(self):
        return self.log.read_text().splitlines()

    def reach(self, *lines):
        self.wait_until(lambda: set(lines) <= set(self.lines()))

    def steps(self):
        """The steps that have started since this was last asked, in order."""
        started = [line for line in self.lines() if not line.endswith(" done")]
        self.log.write_text("")
        return started

    def effects(self):
        """Likewise, without the reads."""
        return [step for step in self.steps() if not step.startswith("read ")]

    def start_until(self, steps, *argv, order="hold"):
        """Starts a command, by default a deploy, and returns once it is held in these steps."""
        self.tell(order, *steps)
        process = self.start(*(argv or ("deploy", "demo", "-t", "main.yaml")))
        self.reach(*steps)
        return process

    def kill_in(self, step, *argv):
        process = self.start_until([step], *argv)
        process.kill()
        process.wait()
        self.release(step)
        self.steps()

    def finish(self, process, status=0):
        """Waits for a background command, and gives its standard error."""
        _, errors = process.communicate(timeout=60)
        self.assertEqual(process.returncode, status, errors)
        return errors

    def world(self):
        """The name and value of every object, sorted, as in ["a", "b=1"]."""
        found = [json.loads(path.read_text()) for path in self.objects.iterdir()]
        return sorted(
            each["name"] + ("" if each.get("value") is None else f"={each['value']}")
            for each in found
        )

    def object_of(self, path):
        return self.objects / self.resources()[path]["physical_id"]

    def statuses(self):
        return {path: row["status"] for path, row in self.resources().items()}

    def status(self):
        shown = self.json("show", "demo")
        return shown["status"], shown["status_reason"]

    def pending_deletes(self):
        rows = self.json("resources", "demo", "--all")
        return sorted(row["path"] for row in rows if row["pending_delete"])

    def rows(self):
        """Every column of every resource, by its path."""
        rows = self.sql("SELECT l.path, r.* FROM resource_list l JOIN resources r USING (id)")
        by_path = {}
        for path, *columns in rows:
            by_path.setdefault(path.removeprefix("demo/"), []).append(columns)
        return by_path

    def plan(self, *argv):
        """The whole step at each path."""
        steps = self.json("preview", "demo", "-t", "main.yaml", *argv)["steps"]
        return {step["path"]: step for step in steps}

    def refused(self, *argv):
        """Checks that a command, by default a deploy, fails and changes nothing; gives why."""
        before = self.rows(), self.world()
        errors = self.hearth(*(argv or ("deploy", "demo", "-t", "main.yaml")), status=1).stderr
        self.assertEqual((self.rows(), self.world()), before)
        return errors

    def converges(self, world, *argv):
        """Checks that one deploy gives this world, with nothing left to do or to leak."""
        self.deploy(*argv)
        self.assertEqual(self.world(), world)
        self.assertEqual(self.preview(), {})
        self.assertEqual([s for s in self.statuses().values() if "_COMPLETE" not in s], [])
        self.hearth("db", "check")
        self.hearth("destroy", "demo")
        self.assertEqual(self.world(), [])
