"""Random trees of nested templates for the lifecycle tests, and random edits to them."""

from dataclasses import dataclass, field

NAMES = [f"r{number}" for number in range(7)]
KINDS = ["thing"] * 5 + ["value", "nested", "nested", "group", "file"]
DEEPEST = 2


@dataclass
class Resource:
    kind: str
    label: int = 0
    shape: int = 0
    count: int = 0
    # Names that a resource refers to; those that do not come before it are left out.
    uses: list = field(default_factory=list)
    stands_on: list = field(default_factory=list)
    after: list = field(default_factory=list)
    label_from: str = ""
    uses_input: bool = False
    counted_by_resource: bool = False
    inside: dict = field(default_factory=dict)


def some(rng, most=2):
    return rng.sample(NAMES, rng.randint(0, most))


def new_resource(rng, depth):
    kind = rng.choice([each for each in KINDS if each != "nested" or depth < DEEPEST])
    resource = Resource(kind, rng.randrange(3), rng.randrange(2), rng.randrange(4))
    rewire(rng, resource)
    if kind == "nested":
        resource.inside = new_stack(rng, depth + 1)
    return resource


def rewire(rng, resource):
    resource.uses, resource.stands_on, resource.after = some(rng), some(rng), some(rng, 1)
    resource.label_from = rng.choice(NAMES + [""] * 4)
    resource.uses_input = rng.random() < 0.5
    resource.counted_by_resource = rng.random() < 0.4


def new_stack(rng, depth=0):
    names = rng.sample(NAMES, rng.randint(1, 6 - depth))
    return {name: new_resource(rng, depth) for name in names}


def stacks_in(stack, depth=0):
    yield stack, depth
    for resource in stack.values():
        if resource.kind == "nested":
            yield from stacks_in(resource.inside, depth + 1)


def edit(rng, tree):
    stack, depth = rng.choice(list(stacks_in(tree)))
    name = rng.choice(NAMES if rng.random() < 0.25 or not stack else list(stack))
    change = rng.choice(["label", "shape", "shape", "count", "rewire", "remove", "renew", "order"])
    if name not in stack or change == "renew":
        stack[name] = new_resource(rng, depth)
    elif change == "remove":
        del stack[name]
    elif change == "rewire":
        rewire(rng, stack[name])
    elif change == "order":  # which turns dependencies round
        stack[name] = stack.pop(name)
    else:
        setattr(stack[name], change, rng.randrange(4))


def paths_in(stack, prefix=""):
    for name, resource in stack.items():
        yield prefix + name
        if resource.kind == "nested":
            yield from paths_in(resource.inside, f"{prefix}{name}/")


def ids_of(name, resource):
    """An expression for the ids of things that the resource has, or passes on."""
    return {
        "thing": {"get_resource": name},
        "value": {"get_attr": [name, "value"]},
        "nested": {"get_attr": [name, "ids"]},
        "group": {"get_attr": [name, "refs"]},
        "file": None,
    }[resource.kind]


def define(resource, earlier, path):
    def ids(names):
        return [ids_of(name, earlier[name]) for name in names if name in earlier]

    source = earlier.get(resource.label_from)
    label = resource.label
    if source and source.kind == "thing":
        label = {"get_attr": [resource.label_from, "label"]}
    uses = ids(resource.uses) + [{"get_param": "given"}] * resource.uses_input
    thing = {"label": label, "shape": resource.shape, "uses": uses}
    thing["stands_on"] = ids(resource.stands_on)
    count = label if resource.counted_by_resource else resource.count
    member = {"type": "World::Thing", "properties": thing}
    file = {"path": f"files/{path}-{resource.shape}", "content": f"text {resource.label}"}
    kind, properties = {
        "thing": ("World::Thing", thing),
        "value": ("OS::Heat::Value", {"value": uses}),
        "nested": (f"{path}.yaml", {"given": uses}),
        "group": ("OS::Heat::ResourceGroup", {"count": count, "resource_def": member}),
        "file": ("Local::File", file),
    }[resource.kind]
    after = [name for name in resource.after if name in earlier]
    return {"type": kind, "properties": properties, "depends_on": after}
