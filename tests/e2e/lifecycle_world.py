"""What the lifecycle tests observe: the objects of tests/plugins/world.c, files and rows."""

import json
from dataclasses import dataclass

THING, NAMED, FILE = "World::Thing", "World::Named", "Local::File"
GROUP, NESTED, VALUE = "OS::Heat::ResourceGroup", "template", "OS::Heat::Value"
# A file's birth mark is this mode: an update keeps it, and no new file has it.
MARKED_MODE = 0o706

ROWS = """
    SELECT l.path, r.id, s.owner_id, r.implementation, r.status, r.retired, r.physical_id, r.token,
           r.properties, r.*
    FROM resource_list l JOIN resources r USING (id) JOIN stacks s ON s.id = r.stack_id
"""


def ancestors(path):
    """The path itself is the last."""
    names = path.split("/")
    return ["/".join(names[:count]) for count in range(1, len(names) + 1)]


@dataclass
class Object:
    properties: dict
    marks: tuple  # its birth mark and its data


@dataclass
class Instance:
    path: str
    type: str
    status: str
    retired: bool
    id: str
    properties: dict
    owner: "Instance | None" = None

    @property
    def is_current(self):
        return not self.retired and (not self.owner or self.owner.is_current)

    @property
    def is_complete(self):
        return self.status.endswith("_COMPLETE")


@dataclass
class Snapshot:
    objects: dict
    instances: list
    rows: set

    def at(self, path):
        return [each for each in self.instances if each.path == path]

    def current(self, path):
        return next((each for each in self.at(path) if each.is_current), None)

    def holders(self, id):
        return [each for each in self.instances if each.id == id]


def take_lines(path):
    """The words of each line, which are given only once."""
    if not path.exists():
        return []
    lines = [line.split() for line in path.read_text().splitlines()]
    path.unlink()
    return lines


class World:
    def __init__(self, folder):
        self.things, self.files = folder / "world", folder / "files"
        self.things.mkdir()
        self.files.mkdir()

    def read(self, id):
        return json.loads((self.things / id).read_text())

    def write(self, id, content):
        (self.things / id).write_text(json.dumps(content))

    def remove(self, id):
        (self.things / id).unlink()  # a file's id is absolute

    def take_journal(self):
        return take_lines(self.things.with_suffix(".journal"))

    def take_violations(self):
        return take_lines(self.things.with_suffix(".violations"))

    def objects(self):
        """Gives data to each new object first, as its users would."""
        found = {}
        for path in self.things.iterdir():
            content = self.read(path.name)
            if "data" not in content:
                content["data"] = f"written at {path.stat().st_mtime_ns}"
                self.write(path.name, content)
            marks = content.pop("birth"), content.pop("data")
            found[path.name] = Object(content, marks)
        for path in self.files.iterdir():
            properties = {"path": f"files/{path.name}", "content": path.read_text()}
            is_marked = path.stat().st_mode & 0o777 == MARKED_MODE
            found[str(path)] = Object(properties, (is_marked,))
        return found

    def mark_files(self, objects):
        for id, each in objects.items():
            if each.marks == (False,):
                (self.files / id).chmod(MARKED_MODE)
                each.marks = (True,)

    def instances(self, rows):
        """From the result of ROWS. An interrupted create has the id that it would have got."""
        found = {}
        for path, row_id, _, type, status, retired, id, token, properties, *_ in rows:
            properties = json.loads(properties or "null") or {}
            if not id and status == "CREATE_IN_PROGRESS":
                id = token if type == THING else self.fixed_id(properties)
            path = path.removeprefix("demo/")
            found[row_id] = Instance(path, type, status, bool(retired), id, properties)
        for _, row_id, owner_id, *_ in rows:
            found[row_id].owner = found.get(owner_id)
        return list(found.values())

    def fixed_id(self, properties):
        """The id that a named thing or a file has, whoever makes it."""
        path = properties.get("path")
        return str(self.files.parent / path) if path else properties.get("name")
