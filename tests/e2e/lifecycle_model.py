"""Adds lifecycle options, renames and moves to random_trees, and gives a tree's templates.

Each sequence has only some of the FEATURES, so that those few meet often.
"""

from dataclasses import dataclass

import random_trees

FEATURES = [
    "renames",
    "moves",
    "imports",
    "delete-first",
    "named",
    "cascade",
    "protect",
    "retain",
    "ignore",
    "rolling",
    "rollbacks",
]
INPUT = "given"  # stands for the stack's parameter where a sibling's name is expected
# A value, and a nested stack's input and output, are lists: these are their items.
IDS, LABEL, PARENT = range(3)


@dataclass
class Resource(random_trees.Resource):
    fixed_name: str = ""  # makes a thing a World::Named
    shape_from: str = ""
    parent: str = ""
    delete_first: bool = False
    protect: bool = False
    retain: bool = False
    ignored: str = ""
    batch_size: int = 0
    moved_from: str = ""


def places_in(stack, prefix=""):
    """The path, the stack and the name of each resource."""
    for name, resource in stack.items():
        yield prefix + name, stack, name
        if resource.kind == "nested":
            yield from places_in(resource.inside, f"{prefix}{name}/")


def names_before(stack, name):
    return list(stack)[: list(stack).index(name)]


class Editor:
    def __init__(self, rng, features):
        self.rng, self.features = rng, features
        self.names_given = 0
        self.ignorable = ["label", "label", "shape", "stands_on"]
        # A child that ignores its parent's change is lost with it, through no fault of hearth's.
        self.ignorable += ["*"] * ("cascade" not in features)

    def chance(self, feature, probability):
        return feature in self.features and self.rng.random() < probability

    def equip(self, tree):
        """Gives options to the resources that random_trees has just made."""
        for _, stack, name in list(places_in(tree)):
            if self.features and not isinstance(stack[name], Resource):
                stack[name] = Resource(**vars(stack[name]))
                if self.chance("named", 0.5) or self.chance("renames", 0.3):
                    self.names_given += 1
                    stack[name].fixed_name = f"name-{self.names_given:03}"
                self.link(stack, name)
                self.choose_options(stack[name])

    def link(self, stack, name):
        resource, earlier = stack[name], names_before(stack, name)
        sources = [each for each in earlier if stack[each].kind in ("thing", "value", "nested")]
        things = [each for each in earlier if stack[each].kind == "thing"]
        if self.rng.random() < 0.5:
            resource.shape_from = self.rng.choice([*sources, *things, INPUT])
        if earlier and self.rng.random() < 0.3:
            resource.stands_on = [earlier[-1]]
        if self.chance("cascade", 0.6):
            resource.parent = self.rng.choice(things or [INPUT])

    def choose_options(self, resource):
        is_thing = resource.kind == "thing"
        goes_first = self.chance("delete-first", 0.5) or self.chance("cascade", 0.3)
        resource.delete_first = is_thing and goes_first
        resource.protect = self.chance("protect", 0.15)
        resource.retain = self.chance("retain", 0.25)
        resource.batch_size = self.rng.randint(1, 2) if self.chance("rolling", 0.8) else 0
        resource.ignored = ""
        if is_thing and self.chance("ignore", 0.5):
            resource.ignored = self.rng.choice(self.ignorable)

    def rename(self, stack, name):
        unused = [each for each in random_trees.NAMES if each not in stack]
        if not unused:
            return
        new_name = self.rng.choice(unused)

        def renamed(each):
            return new_name if each == name else each

        resources = [(renamed(each), stack.pop(each)) for each in list(stack)]
        stack.update(resources)
        for resource in stack.values():
            for key in ("uses", "stands_on", "after"):
                setattr(resource, key, [renamed(each) for each in getattr(resource, key)])
            for key in ("label_from", "shape_from", "parent"):
                setattr(resource, key, renamed(getattr(resource, key)))

    def move(self, tree, path, stack, name):
        resource = stack[name]
        resource.moved_from = path
        other, _ = self.rng.choice(list(random_trees.stacks_in(tree)))
        unused = [each for each in random_trees.NAMES if each not in other]
        if other is stack or resource.kind == "nested" or not unused:
            self.rename(stack, name)
        else:
            other[self.rng.choice(unused)] = stack.pop(name)

    def edit_once(self, tree):
        path, stack, name = self.rng.choice(list(places_in(tree)))
        moves = [each for each in ("renames", "moves") if each in self.features]
        change = self.rng.choice(["shape", "shape", "options", "link", *moves * 2])
        if change == "shape":
            # Replacing the first thing of a stack reaches the most dependents.
            resource = next((each for each in stack.values() if each.kind == "thing"), stack[name])
            resource.shape, resource.shape_from = self.rng.randrange(4), ""
        elif change == "options":
            self.choose_options(stack[name])
        elif change == "link":
            self.link(stack, name)
        elif change == "renames":
            self.rename(stack, name)
        else:
            self.move(tree, path, stack, name)

    def edit(self, tree):
        self.equip(tree)
        for _ in range(self.rng.randint(1, 2) if self.features and tree else 0):
            self.edit_once(tree)
        if self.features:
            drop_ambiguous_moves(tree)


def drop_ambiguous_moves(tree):
    """Leaves no path with two claims: from the template, a move, or the move of a whole stack."""
    resources = {path: stack[name] for path, stack, name in places_in(tree)}
    claimed = set(resources)
    for path, resource in resources.items():
        source = resource.moved_from
        claims = {
            source + each.removeprefix(path)
            for each in resources
            if f"{each}/".startswith(f"{path}/")
        }
        if source and claims & claimed:
            resource.moved_from = ""
        elif source:
            claimed |= claims


def unprotect(tree):
    for _, stack, name in places_in(tree):
        stack[name].protect = False


def label_of(name, earlier, default):
    if name == INPUT:
        return {"get_param": [INPUT, LABEL]}
    paths = {"thing": ["label"], "value": ["value", LABEL], "nested": ["ids", LABEL]}
    path = paths.get(earlier[name].kind) if name in earlier else None
    return {"get_attr": [name, *path]} if path else default


def parent_of(resource, earlier):
    if resource.parent == INPUT:
        return {"get_param": [INPUT, PARENT]}
    is_thing = resource.parent in earlier and earlier[resource.parent].kind == "thing"
    return {"get_resource": resource.parent} if is_thing else None


def lifecycle_of(resource):
    options = {
        "delete_before_replace": resource.delete_first,
        "protect": resource.protect,
        "ignore_changes": [resource.ignored] if resource.ignored else None,
        "moved_from": resource.moved_from and f"/{resource.moved_from}",
    }
    return {key: value for key, value in options.items() if value}


def define(resource, earlier, stem):
    definition = random_trees.define(resource, earlier, stem)
    if not isinstance(resource, Resource):
        return definition
    properties = definition["properties"]
    if resource.kind in ("thing", "group"):
        thing = properties["resource_def"]["properties"] if resource.kind == "group" else properties
        thing["shape"] = label_of(resource.shape_from, earlier, resource.shape)
        if parent := parent_of(resource, earlier):
            thing["parent"] = parent
    elif resource.kind in ("value", "nested"):
        key = "value" if resource.kind == "value" else INPUT
        label = label_of(resource.shape_from, earlier, resource.label)
        properties[key] = [properties[key], label, parent_of(resource, earlier)]
    if resource.kind == "thing" and resource.fixed_name:
        definition["type"], properties["name"] = "World::Named", resource.fixed_name
    if resource.kind == "group" and resource.batch_size:
        definition["update_policy"] = {"rolling_update": {"max_batch_size": resource.batch_size}}
    if resource.retain:
        definition["deletion_policy"] = "Retain"
    if lifecycle := lifecycle_of(resource):
        definition["lifecycle"] = lifecycle
    return definition


def templates_of(stack, stem="main"):
    """Each template of the tree, by the name of its file."""
    templates, earlier, definitions = {}, {}, {}
    for name, resource in stack.items():
        definitions[name] = define(resource, earlier, f"{stem}-{name}")
        earlier[name] = resource
        if resource.kind == "nested":
            templates |= templates_of(resource.inside, f"{stem}-{name}")
    ids = [random_trees.ids_of(*each) for each in list(stack.items())[-2:]]
    last = [name for name, resource in stack.items() if isinstance(resource, Resource)][-1:]
    templates[f"{stem}.yaml"] = {
        "heat_template_version": "wallaby",
        "plugins": ["world"],
        "parameters": {INPUT: {"type": "json", "default": [[], 0, None]}},
        "resources": definitions,
        "outputs": {"ids": {"value": [ids, label_of(last[0], stack, 0) if last else 0]}},
    }
    return templates
