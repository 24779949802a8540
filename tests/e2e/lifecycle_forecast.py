"""Works out from the templates, and from what exists, which objects a deployment has to keep.

It follows docs/deploying.md, and knows only the types and functions that lifecycle_model writes.
"""

from dataclasses import dataclass, field

from lifecycle_world import FILE, GROUP, NAMED, NESTED, THING, VALUE, ancestors

FORCING = {THING: ["shape", "stands_on"], NAMED: ["name", "shape", "stands_on"], FILE: ["path"]}
LARGEST_GROUP = 3


@dataclass
class Unknown:
    """A value that only the deployment gives, and what it will turn out to be."""

    value: object


NEW_ID = Unknown("(a new id)")
# The docs allow more than one value, as for a stale row outside the targets. It equals nothing.
UNDECIDED = Unknown("(undecided)")


def resolved(value):
    if isinstance(value, Unknown):
        return resolved(value.value)
    return [resolved(each) for each in value] if isinstance(value, list) else value


def has_unknown(value):
    return isinstance(value, Unknown) or (isinstance(value, list) and any(map(has_unknown, value)))


def is_decided(value):
    if isinstance(value, list):
        return all(map(is_decided, value))
    return value not in (NEW_ID.value, UNDECIDED.value)


def pick(value, indexes):
    if not indexes or value is UNDECIDED:
        return value
    if isinstance(value, Unknown):
        return Unknown(pick(value.value, indexes))
    return pick(value[indexes[0]], indexes[1:])


def names_read(expression):
    if isinstance(expression, list):
        return {name for each in expression for name in names_read(each)}
    if not isinstance(expression, dict):
        return set()
    if "get_resource" in expression:
        return {expression["get_resource"]}
    if "get_attr" in expression:
        return {expression["get_attr"][0]}
    return names_read(list(expression.values()))


class Dependencies:
    """Between siblings. What depends on a nested stack depends on all that it holds."""

    def __init__(self, edges=()):
        self.edges = set(edges)

    def holds(self, dependent, dependency):
        reached, count = set(ancestors(dependent)), 0
        needed = set()
        while count != len(reached):
            count = len(reached)
            needed |= {end for start, end in self.edges if start in reached}
            reached |= needed
        return not needed.isdisjoint(ancestors(dependency))


@dataclass
class Selection:
    target: str = ""
    with_dependents: bool = False
    excluded: str = ""
    replaced: str = ""

    @classmethod
    def of(cls, argv):
        def value(option):
            return argv[argv.index(option) + 1] if option in argv else ""

        dependents = "--target-dependents" in argv
        return cls(value("--target"), dependents, value("--exclude"), value("--replace"))

    @property
    def is_partial(self):
        return bool(self.target or self.excluded)

    def names(self, path):
        above = ancestors(path)
        return self.excluded not in above and (not self.target or self.target in above)

    def leaves_alone(self, path):
        return self.excluded in ancestors(path) or not (self.names(path) or self.with_dependents)


@dataclass
class Wanted:
    """A resource of the template, and what is to become of it."""

    path: str
    source: str  # where its instances are stored before any move
    type: str
    lifecycle: dict
    protect: bool
    retain: bool
    retain_own: bool
    is_rolling: bool
    is_optional: bool  # a member of a group whose count is undecided
    rival: str  # the source of a move, if this exists as well; either may then be kept
    properties: dict = field(default_factory=dict)
    keepers: list = field(default_factory=list)  # ids of objects, of which one has to survive
    replaces_delete_first: bool = False
    early_under: list = field(default_factory=list)  # paths of what may delete it early

    def ignores(self, key):
        return not {key, "*"}.isdisjoint(self.lifecycle.get("ignore_changes", []))


class Forecast:
    def __init__(self, templates, world, before, selection, earlier, taken_along=()):
        """`earlier` has the dependencies that stored instances may have been made with."""
        self.templates, self.world = templates, world
        self.before, self.selection = before, selection
        self.present = before.objects.keys() - set(taken_along)
        self.dependencies = Dependencies()
        self.any_dependencies = Dependencies(earlier.edges)
        self.wanted = {}
        self.walk("main.yaml", None, None)
        if any(each.replaces_delete_first for each in self.wanted.values()):
            # A stored dependent may now come before its dependency.
            self.walk("main.yaml", None, None)

    def walk(self, file, owner, given):
        template = self.templates[file]
        results = {"given": given if owner else template["parameters"]["given"]["default"]}
        for name, definition in template["resources"].items():
            wanted = self.want(name, definition, owner)
            for other in names_read(definition["properties"]) | set(definition["depends_on"]):
                edge = wanted.path, wanted.path.removesuffix(name) + other
                self.dependencies.edges.add(edge)
                self.any_dependencies.edges.add(edge)
            result = self.visit(wanted, definition, results)
            is_stale = not self.selection.names(wanted.path)
            results[name] = dict.fromkeys(result, UNDECIDED) if is_stale else result
        return evaluate(template["outputs"]["ids"]["value"], results)

    def want(self, name, definition, owner, is_optional=False):
        path, source = (f"{owner.path}/{name}", f"{owner.source}/{name}") if owner else (name, name)
        lifecycle = definition.get("lifecycle", {})
        origin = lifecycle.get("moved_from", "").removeprefix("/")
        for above in ancestors(origin)[:-1]:  # it may be named under its stack's new name
            if above in self.wanted and not self.before.at(origin):
                origin = self.wanted[above].source + origin.removeprefix(above)
        type = NESTED if definition["type"].endswith(".yaml") else definition["type"]
        if self.before.at(origin) and not self.exists(source, type):
            source = origin
        rival = origin if self.before.at(origin) and source != origin else ""
        if owner and owner.rival:
            rival = f"{owner.rival}/{name}"
        if self.before.at(path) and not self.before.at(source):
            source = path
        self.wanted[path] = Wanted(
            path,
            source,
            type,
            lifecycle,
            protect=lifecycle.get("protect", False) or bool(owner and owner.protect),
            retain="deletion_policy" in definition or bool(owner and owner.retain),
            retain_own="deletion_policy" in definition,
            is_rolling="update_policy" in definition or bool(owner and owner.is_rolling),
            is_optional=is_optional,
            rival=rival,
        )
        return self.wanted[path]

    def exists(self, path, type):
        current = self.before.current(path)
        if not current or current.type != type:
            return False
        return current.status != "CREATE_FAILED" or type in (NESTED, GROUP)

    def visit(self, wanted, definition, results):
        """Gives the resource's attributes, with its reference as "id"."""
        properties = definition["properties"]
        current = self.before.current(wanted.source)
        if wanted.type in FORCING:
            wanted.properties = {key: evaluate(each, results) for key, each in properties.items()}
            return self.visit_object(wanted, current)
        is_replaced = current and (
            current.type != wanted.type or self.selection.replaced == wanted.path
        )
        by_option = wanted.lifecycle.get("delete_before_replace", False)
        wanted.replaces_delete_first = bool(is_replaced and (by_option or current.type == NAMED))
        if wanted.type == VALUE:
            return {"value": evaluate(properties["value"], results)}
        if wanted.type == NESTED:
            given = evaluate(properties["given"], results)
            return {"ids": self.walk(definition["type"], wanted, given)}
        count = evaluate(properties["count"], results)
        is_undecided = not is_decided(resolved(count))
        member, refs = properties["resource_def"], []
        for index in range(LARGEST_GROUP if is_undecided else resolved(count)):
            each = self.want(str(index), member, wanted, is_undecided)
            refs.append(self.visit(each, member, results)["id"])
        if is_undecided:
            return {"refs": UNDECIDED}
        return {"refs": Unknown(refs) if has_unknown(count) else refs}

    def fits(self, wanted, instance, ignoring):
        """Whether the instance can become what is wanted without being replaced."""
        if instance.type != wanted.type or instance.id not in self.present:
            return False
        real = self.before.objects[instance.id].properties
        return instance.status != "CREATE_FAILED" and all(
            (ignoring and wanted.ignores(key)) or real[key] == resolved(wanted.properties[key])
            for key in FORCING[wanted.type]
        )

    def find_keepers(self, wanted, current):
        if self.selection.replaced in ancestors(wanted.path) or wanted.is_optional:
            return []
        if wanted.rival:
            return []
        if current and self.is_contested(current):
            # Either stack may win, and the loser's objects go with it.
            rivals = self.before.at(wanted.source)
            do_fit = all(self.fits(wanted, each, ignoring=True) for each in rivals)
            return rivals if do_fit and len(rivals) > 1 else []
        if current and self.fits(wanted, current, ignoring=True):
            return [current]
        if fixed_id := self.world.fixed_id(wanted.properties):
            others = self.before.holders(fixed_id)
        else:
            others = [each for each in self.before.at(wanted.source) if self.is_revivable(each)]
        return [each for each in others if self.fits(wanted, each, ignoring=False)]

    def is_contested(self, instance):
        """Whether it is in a stack that has yet to finish replacing another."""
        owner = instance.owner
        if not owner:
            return False
        has_rival = sum(each.type == owner.type for each in self.before.at(owner.path)) > 1
        return (has_rival and not owner.is_complete) or self.is_contested(owner)

    def is_revivable(self, instance):
        """A replaced stack is revived as a whole, so not while its successor serves."""
        owner = instance.owner
        if not owner:
            return True
        successor = self.before.current(owner.path)
        is_superseded = successor and successor is not owner and successor.type == owner.type
        return not is_superseded and self.is_revivable(owner)

    def visit_object(self, wanted, current):
        keepers = self.find_keepers(wanted, current)
        wanted.keepers = [each.id for each in keepers]
        stays = current in keepers
        if current and not stays:
            by_option = wanted.lifecycle.get("delete_before_replace", False)
            wanted.replaces_delete_first = by_option or NAMED in (current.type, wanted.type)
        forcing = [key for key in FORCING[wanted.type] if not (stays and wanted.ignores(key))]
        is_in_doubt = any(has_unknown(wanted.properties[key]) for key in forcing)
        if is_in_doubt:
            wanted.early_under = self.delete_first_above(wanted.path, wanted.source)
        if wanted.type == FILE:
            return {}

        label = wanted.properties["label"]
        is_kept = len(keepers) == 1 and not wanted.early_under
        if keepers and wanted.ignores("label"):
            real = self.before.objects[keepers[0].id].properties["label"]
            options = {real, keepers[0].properties["label"]}
            options |= set() if is_kept and stays else {resolved(label)}
            label = UNDECIDED if len(options) > 1 else Unknown(real) if is_in_doubt else real
        is_idle = is_kept and stays and self.is_unchanged(wanted, current)
        id = wanted.properties.get("name") or (keepers[0].id if is_kept else NEW_ID)
        is_id_known = is_kept and stays and not is_in_doubt and current.is_complete
        return {
            "id": id if is_id_known else Unknown(id),
            "label": label if is_idle or wanted.type == NAMED else Unknown(label),
        }

    def is_unchanged(self, wanted, current):
        real = self.before.objects[current.id].properties
        return current.is_complete and all(
            real.get(key) == current.properties.get(key)
            and (wanted.ignores(key) or real.get(key) == wanted.properties.get(key))
            for key in real.keys() | wanted.properties.keys()
        )

    def delete_first_above(self, *paths):
        """The delete-first replacements that hold something at these paths, or that it needs."""
        return [
            each.path
            for each in self.wanted.values()
            if each.replaces_delete_first
            and any(
                self.any_dependencies.holds(path, other) or other in ancestors(path)[:-1]
                for path in paths
                for other in (each.path, each.source)
            )
        ]

    def keeps_a_stack_around(self, path):
        stacks = [self.wanted.get(each) for each in ancestors(path)[:-1]]
        return any(
            each
            and each.type in (NESTED, GROUP)
            and self.selection.replaced not in ancestors(each.path)
            for each in stacks
        )

    def destination(self, path):
        """Where what is stored at the path ends up, once it or a stack above it has moved."""
        moves = {
            each.source: each.path for each in self.wanted.values() if each.source != each.path
        }
        above = [each for each in ancestors(path) if each in moves]
        return moves[above[-1]] + path.removeprefix(above[-1]) if above else path

    def successor(self, path):
        return self.wanted.get(self.destination(path))


def evaluate(expression, results):
    match expression:
        case list():
            return [evaluate(each, results) for each in expression]
        case {"get_param": str(name)}:
            return results[name]
        case {"get_param": [name, *indexes]}:
            return pick(results[name], indexes)
        case {"get_resource": name}:
            return results[name]["id"]
        case {"get_attr": [name, attribute, *indexes]}:
            return pick(results[name][attribute], indexes)
    return expression
